use chrono::{DateTime, Utc};
use muster_engine::{Chunk, Intent, METHOD, Round, Schedule};
use muster_protocol::api::{JobStatus, Progress};
use muster_protocol::node::Claim;
use muster_protocol::{ClaimId, Failure, Hash, JobId, NodeId, OwnerId};
use uuid::Uuid;

/// Always the database's clock, never a sentinel's or a node's.
pub type Time = DateTime<Utc>;

/// What scheduling needs to know of a job's intent and options. It does not change as the job runs.
#[derive(Debug, Clone, PartialEq)]
pub struct JobTerms {
    pub schedule: Schedule,
    pub intent_hash: Hash,
    pub engine_version: String,
    pub method: u32,
    /// What it needs of a node, sorted.
    pub features: Vec<String>,
    pub needs_trust: bool,
    pub is_repeatable: bool,
    pub may_fail: bool,
    pub may_stop_early: bool,
    pub first_chunk_iterations: u64,
    pub chunk_variants_max: u32,
    pub iterations_max: u64,
}

/// Iterations are counted over all variants and rounds.
#[derive(Debug, Clone, PartialEq)]
pub struct JobState {
    pub id: JobId,
    pub owner: OwnerId,
    pub terms: JobTerms,
    pub status: JobStatus,
    pub failure: Option<Failure>,
    pub round: u32,
    pub iterations_planned: u64,
    pub iterations_carved: u64,
    pub iterations_done: u64,
    pub chunks_carved: u64,
    /// Withdrawn ones included, so that it numbers the reports in order of acceptance.
    pub chunks_done: u64,
    pub audits_open: u64,
    /// Counts the times that reports were taken back, which voids whatever was merged from them.
    pub generation: u32,
    /// It has uncarved iterations, or chunks that nobody holds.
    pub has_work: bool,
    pub started_at: Option<Time>,
    pub carved_at: Option<Time>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ClaimState {
    pub id: ClaimId,
    pub job: JobId,
    /// None for the claim that stands for a chunk from its queueing, before any node has had it.
    pub node: Option<NodeId>,
    /// Within the job, in order of carving. All claims on one chunk share it.
    pub chunk_number: u64,
    pub round: u32,
    pub chunk: Chunk,
    /// Set if the chunk is an audit: its report is compared, and not counted.
    pub audited: Option<Audited>,
    /// Its node is neither the job's owner's nor trusted.
    pub is_strangers: bool,
    /// Its node was told to run it in a process of its own.
    pub is_isolated: bool,
    pub status: ClaimStatus,
    /// Set if it lapsed because its node died or fell silent: for how long the node was still heard.
    pub lost_after_secs: Option<f64>,
    /// No report was accepted for the chunk, and its job goes on.
    pub is_chunk_open: bool,
    pub expected_secs: f64,
    /// From the last heartbeat. None until the node says that it has started.
    pub iterations_done: Option<u64>,
    pub created_at: Time,
    pub expires_at: Time,
}

/// The stranger's report that an audit checks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Audited {
    pub chunk_number: u64,
    pub node: NodeId,
    pub hash: Hash,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cancellation {
    pub node: NodeId,
    pub claim: ClaimId,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ClaimStatus {
    Live,
    /// Its lease ran out or it was given back. Its report is still welcome while the chunk is open.
    Lapsed,
    Failed(Failure),
    Cancelled,
    /// With the hash of its report.
    Accepted(Hash),
}

impl JobTerms {
    pub fn new(intent: &Intent, schedule: Schedule) -> Self {
        Self {
            schedule,
            intent_hash: Hash::of(intent.canonical().as_bytes()),
            engine_version: intent.kind().engine_version.to_owned(),
            method: METHOD,
            features: intent.features().into_iter().map(str::to_owned).collect(),
            needs_trust: intent.kind().needs_trust,
            is_repeatable: intent.is_repeatable(),
            may_fail: intent.may_fail(),
            may_stop_early: intent.may_stop_early(),
            first_chunk_iterations: intent.first_chunk_iterations(),
            chunk_variants_max: intent.chunk_variants_max(),
            iterations_max: intent.total_iterations(),
        }
    }

    /// Whether strangers' word is checked at all.
    pub fn is_audited(&self) -> bool {
        self.schedule.strangers && self.schedule.audit > 0.0
    }
}

impl JobState {
    /// A job with nothing planned yet.
    pub fn new(id: JobId, owner: OwnerId, terms: JobTerms) -> Self {
        Self {
            id,
            owner,
            terms,
            status: JobStatus::Pending,
            failure: None,
            round: 0,
            iterations_planned: 0,
            iterations_carved: 0,
            iterations_done: 0,
            chunks_carved: 0,
            chunks_done: 0,
            audits_open: 0,
            generation: 0,
            has_work: false,
            started_at: None,
            carved_at: None,
        }
    }

    pub fn begin_round(&mut self, round: &Round) {
        self.round = round.number;
        self.iterations_planned += round.iterations();
        self.has_work = true;
    }

    pub fn is_round_whole(&self) -> bool {
        !self.status.has_ended() && self.iterations_done == self.iterations_planned && self.audits_open == 0
    }

    /// Opens a chunk that carving does not give: an audit, or one whose report was withdrawn.
    pub(crate) fn queue(&mut self, chunk: Chunk, now: Time) -> ClaimState {
        self.chunks_carved += 1;
        self.has_work = true;
        ClaimState {
            id: ClaimId(Uuid::now_v7()),
            job: self.id,
            node: None,
            chunk_number: self.chunks_carved - 1,
            round: self.round,
            chunk,
            audited: None,
            is_strangers: false,
            is_isolated: false,
            status: ClaimStatus::Lapsed,
            lost_after_secs: None,
            is_chunk_open: true,
            expected_secs: 0.0,
            iterations_done: None,
            created_at: now,
            expires_at: now,
        }
    }

    /// The job's claims must be closed with it.
    pub fn end(&mut self, status: JobStatus, failure: Option<Failure>) {
        self.status = status;
        self.failure = failure;
        self.has_work = false;
    }

    /// `running` counts the finished iterations of chunks that are still out.
    pub fn progress(&self, running: u64, now: Time) -> Progress {
        let done = (self.iterations_done + running).min(self.iterations_planned);
        let planned =
            if self.terms.may_stop_early { self.iterations_planned } else { self.terms.iterations_max };
        let elapsed =
            self.started_at.filter(|_| done > 0 && !self.status.has_ended()).map(|start| now - start);
        let eta_secs =
            elapsed.map(|elapsed| elapsed.as_seconds_f64() * (planned - done) as f64 / done as f64);
        Progress { done, planned, ceiling: self.terms.iterations_max, round: self.round, eta_secs }
    }
}

impl ClaimState {
    pub fn is_live(&self) -> bool {
        self.status == ClaimStatus::Live
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let ClaimStatus::Failed(failure) = &self.status { Some(failure) } else { None }
    }

    /// Queues a live claim's chunk again, which costs the chunk no attempt. Says whether it was live.
    pub fn lapse(&mut self, job: &mut JobState) -> bool {
        let was_live = self.is_live();
        if was_live {
            self.status = ClaimStatus::Lapsed;
            job.has_work = true;
        }
        was_live
    }

    /// The same, for a claim that went with its node, which was last heard at `heard_at`.
    pub fn lose(&mut self, job: &mut JobState, heard_at: Time) -> bool {
        if self.is_live() {
            self.lost_after_secs = Some((heard_at - self.created_at).as_seconds_f64().max(0.0));
        }
        self.lapse(job)
    }

    /// Takes it from a node that may no longer run its job. Unlike a lapsed one, it is not to be finished.
    pub fn recall(&mut self, job: &mut JobState) -> bool {
        let is_held = self.is_chunk_open && matches!(self.status, ClaimStatus::Live | ClaimStatus::Lapsed);
        if is_held {
            self.lapse(job);
            self.status = ClaimStatus::Cancelled;
        }
        is_held
    }

    /// Marks its chunk as needed no more. A node that may still be working on it has to be told.
    pub fn close(&mut self) -> Option<Cancellation> {
        self.is_chunk_open = false;
        if !matches!(self.status, ClaimStatus::Live | ClaimStatus::Lapsed) {
            return None;
        }
        self.status = ClaimStatus::Cancelled;
        Some(Cancellation { node: self.node?, claim: self.id })
    }

    /// As its node sees it.
    pub fn offer(&self, job: &JobState) -> Claim {
        Claim {
            id: self.id,
            job_id: self.job,
            intent_hash: job.terms.intent_hash,
            engine_version: job.terms.engine_version.clone(),
            variants: self.chunk.variants.clone(),
            start: self.chunk.start,
            end: self.chunk.end,
            steering: self.chunk.steering.clone(),
            owner: Some(job.owner),
            isolate: self.is_isolated,
        }
    }
}
