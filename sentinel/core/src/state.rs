use chrono::{DateTime, Utc};
use muster_engine::{Chunk, Intent, Round, Schedule};
use muster_protocol::api::{JobStatus, Progress};
use muster_protocol::node::Claim;
use muster_protocol::{ClaimId, Failure, Hash, JobId, NodeId, OwnerId};

/// Always the database's clock, never a sentinel's or a node's.
pub type Time = DateTime<Utc>;

/// What scheduling needs to know of a job's intent and options. It does not change as the job runs.
#[derive(Debug, Clone, PartialEq)]
pub struct JobTerms {
    pub priority: i32,
    pub chunk_iterations: Option<u64>,
    pub intent_hash: Hash,
    pub engine_version: String,
    pub needs_trust: bool,
    pub is_repeatable: bool,
    pub may_fail: bool,
    pub may_stop_early: bool,
    pub probe_iterations: u64,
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
    pub chunks_done: u64,
    /// It has uncarved iterations, or chunks that nobody holds.
    pub has_work: bool,
    pub started_at: Option<Time>,
    pub carved_at: Option<Time>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ClaimState {
    pub id: ClaimId,
    pub job: JobId,
    pub node: NodeId,
    /// Within the job, in order of carving. All claims on one chunk share it.
    pub chunk_number: u64,
    pub round: u32,
    pub chunk: Chunk,
    pub status: ClaimStatus,
    /// No report was accepted for the chunk, and its job goes on.
    pub is_chunk_open: bool,
    pub expected_secs: f64,
    /// From the last heartbeat. None until the node says that it has started.
    pub iterations_done: Option<u64>,
    pub created_at: Time,
    pub expires_at: Time,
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
            priority: schedule.priority,
            chunk_iterations: schedule.chunk_iterations,
            intent_hash: Hash::of(intent.canonical().as_bytes()),
            engine_version: intent.kind().engine_version.to_owned(),
            needs_trust: intent.kind().needs_trust,
            is_repeatable: intent.is_repeatable(),
            may_fail: intent.may_fail(),
            may_stop_early: intent.may_stop_early(),
            probe_iterations: intent.probe_iterations(),
            chunk_variants_max: intent.chunk_variants_max(),
            iterations_max: intent.total_iterations(),
        }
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
        !self.status.has_ended() && self.iterations_done == self.iterations_planned
    }

    /// The job's claims must be closed with it.
    pub fn end(&mut self, status: JobStatus, failure: Option<Failure>) {
        (self.status, self.failure, self.has_work) = (status, failure, false);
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

    /// Marks its chunk as needed no more, and says whether its node may still be working on it.
    pub fn close(&mut self) -> bool {
        let is_held = matches!(self.status, ClaimStatus::Live | ClaimStatus::Lapsed);
        if is_held {
            self.status = ClaimStatus::Cancelled;
        }
        self.is_chunk_open = false;
        is_held
    }

    /// As its node sees it.
    pub fn offer(&self, terms: &JobTerms) -> Claim {
        Claim {
            id: self.id,
            job_id: self.job,
            intent_hash: terms.intent_hash,
            engine_version: terms.engine_version.clone(),
            variants: self.chunk.variants.clone(),
            start: self.chunk.start,
            end: self.chunk.end,
        }
    }
}
