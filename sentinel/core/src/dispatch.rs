//! Who gets which chunk. The least loaded node is served first; it gets work from its own owner, or
//! else from the owner who holds the least, and of that owner's jobs from the most urgent and then the oldest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::time::Duration;

use muster_engine::{Chunk, Round};
use muster_protocol::api::JobStatus;
use muster_protocol::node::{CLAIMS_MAX, Claim};
use muster_protocol::{ClaimId, NodeId, OwnerId};
use uuid::Uuid;

use crate::retry::OpenChunk;
use crate::sizing::{chunk_size, in_whole_blocks};
use crate::{Abilities, ClaimState, ClaimStatus, JobState, Pace, Role, Time, Timing, Trust};

/// Each slot has one chunk waiting behind the one it runs, or more if together they are shorter than this.
const PREFETCH_SECS: f64 = 0.1;
const CLAIMS_PER_SLOT_MAX: u64 = 1024;
/// Near a round's end, a chunk longer than this waits for a free slot rather than behind a busy one.
const LONG_CHUNK_SECS: f64 = 1.0;
/// A node that has failed this many of a job's open chunks gets no new ones until others have tried.
const OPEN_FAILURES_MAX: usize = 3;
/// Strangers get no new chunks while more audits than this wait, besides one for each of the fleet's slots.
const AUDITS_OPEN_MAX: u64 = 64;
/// Mistakes show at once, so a first chunk that runs this long without failing frees its job.
const CANARY: Duration = Duration::from_secs(3);

/// A node that is online and takes work.
#[derive(Debug, Clone)]
pub struct NodeState {
    pub id: NodeId,
    pub trust: Trust,
    pub slots: u64,
    pub abilities: Abilities,
    /// How long it may wait between heartbeats.
    pub heartbeat: Duration,
    /// Its live claims, and how long they were expected to take.
    pub held: u64,
    pub held_secs: f64,
    /// It has lately been given an isolated chunk. With a second, nobody could tell which of them killed it.
    pub holds_isolated: bool,
    /// While long chunks fill its slots: the owners whose claims it holds. Empty otherwise.
    pub blocked_by: Vec<OwnerId>,
}

#[derive(Debug, Clone)]
pub struct Fleet {
    pub nodes: Vec<NodeState>,
    /// `nodes` are all that take work. Only then can it be said that no other node could do better.
    pub is_whole: bool,
    /// Nodes that fell silent less than a lease ago. A failed chunk waits for them before it is given up.
    pub expected: Vec<NodeState>,
    /// How many nodes there are in all.
    pub size: u64,
    /// Of all nodes that take work.
    pub slots: u64,
    /// Live claims by their job's owner.
    pub held_by_owner: BTreeMap<OwnerId, u64>,
}

/// A job and what is out of it.
#[derive(Debug, Clone)]
pub struct Backlog {
    pub job: JobState,
    pub round: Round,
    /// Every claim on the open chunks that matter: the job's first, those with a lapsed or failed
    /// claim, and, where spare copies are wanted, all the others.
    pub claims: Vec<ClaimState>,
    pub paces: BTreeMap<NodeId, Pace>,
}

#[derive(Debug, Default)]
pub struct Dispatch {
    pub claims: Vec<ClaimState>,
    /// The same, as their nodes see them.
    pub offers: Vec<Offer>,
    /// Those that changed. One that has failed needs its claims closed.
    pub jobs: Vec<JobState>,
}

#[derive(Debug)]
pub struct Offer {
    pub node: NodeId,
    pub claim: Claim,
    /// It runs ahead of those that wait, since it starts a job whose owner held nothing while others did.
    pub is_urgent: bool,
}

impl Backlog {
    pub fn new(job: JobState, round: Round) -> Self {
        Self { job, round, claims: Vec::new(), paces: BTreeMap::new() }
    }
}

impl NodeState {
    pub fn has_room(&self) -> bool {
        let is_short = self.held_secs < self.slots as f64 * PREFETCH_SECS;
        let limit = self.slots * if is_short { CLAIMS_PER_SLOT_MAX } else { 2 };
        self.held < limit.min(CLAIMS_MAX as u64)
    }

    /// One more for each slot, so that a newcomer need not wait for room.
    fn has_room_for_urgent(&self) -> bool {
        self.held < (3 * self.slots).min(CLAIMS_MAX as u64)
    }

    /// A blocked node runs one chunk more, so that no job can keep another owner waiting.
    fn has_extra_slot_for(&self, owner: OwnerId) -> bool {
        !self.blocked_by.is_empty() && !self.blocked_by.contains(&owner)
    }

    pub fn has_idle_slot(&self) -> bool {
        self.held < self.slots
    }

    /// None if it cannot or may not run the job.
    fn role(&self, job: &JobState) -> Option<Role> {
        self.trust.role(job).filter(|_| self.abilities.can_run(&job.terms))
    }

    fn may_take(&self, chunk: &OpenChunk, job: &JobState) -> bool {
        self.role(job).is_some_and(|role| {
            if chunk.needs_auditor(job) { role != Role::Stranger } else { !self.trust.is_audit_only }
        })
    }

    fn may_take_now(&self, chunk: &OpenChunk, job: &JobState) -> bool {
        self.may_take(chunk, job) && !(self.holds_isolated && chunk.needs_isolation())
    }

    fn hold(&mut self, claim: &ClaimState, owner: OwnerId) {
        self.held += 1;
        self.held_secs += claim.expected_secs;
        self.holds_isolated |= claim.is_isolated;
        if self.has_extra_slot_for(owner) {
            self.blocked_by.push(owner);
        }
    }

    fn load(&self) -> u64 {
        (self.held << 16) / self.slots.max(1)
    }
}

/// Jobs of an earlier or a later release are neither handed out nor failed.
pub fn dispatch(backlogs: Vec<Backlog>, mut fleet: Fleet, timing: Timing, now: Time) -> Dispatch {
    let current = backlogs.into_iter().filter(|backlog| backlog.job.terms.is_current());
    let mut queues: Vec<_> = current.map(|backlog| Queue::new(backlog, &fleet, now)).collect();
    queues.sort_by_key(|queue| (Reverse(queue.job.terms.schedule.priority), queue.job.id));
    let mut served_at: BTreeMap<OwnerId, Option<Time>> = BTreeMap::new();
    for job in queues.iter().map(|queue| &queue.job) {
        let time = served_at.entry(job.owner).or_default();
        *time = job.carved_at.max(*time);
    }

    let mut outcome = Dispatch::default();
    let mut turns: BinaryHeap<_> = fleet.nodes.iter().map(NodeState::load).zip(0..).map(Reverse).collect();
    while let Some(Reverse((_, turn))) = turns.pop() {
        let node = &fleet.nodes[turn];
        let held_by = |queue: &Queue| fleet.held_by_owner.get(&queue.job.owner).copied().unwrap_or(0);
        let is_own = |queue: &Queue| queue.job.owner == node.trust.owner;
        let has_own_work = queues.iter().any(|queue| {
            is_own(queue)
                && queue.job.iterations_carved < queue.job.iterations_planned
                && queue.is_for(node, now)
        });
        let is_urgent = |queue: &Queue| {
            let is_newcomer = queue.job.chunks_carved == 0 && held_by(queue) == 0;
            is_newcomer && !fleet.held_by_owner.is_empty() && (is_own(queue) || !has_own_work)
        };
        let fits = |queue: &Queue| {
            node.has_room()
                || node.has_extra_slot_for(queue.job.owner)
                || (is_urgent(queue) && node.has_room_for_urgent())
        };
        // The sort is stable, so each owner's jobs keep their order.
        let mut order: Vec<_> =
            queues.iter_mut().filter(|queue| fits(queue) && queue.is_for(node, now)).collect();
        order.sort_by_key(|queue| (!is_own(queue), held_by(queue), served_at[&queue.job.owner]));
        let work =
            order.iter().enumerate().find_map(|(at, queue)| Some((at, queue.work_for(node, &fleet, now)?)));
        let spare =
            || order.iter().enumerate().find_map(|(at, queue)| Some((at, queue.spare_for(node, now)?)));
        let Some((at, work)) = work.or_else(spare) else { continue };

        let queue = &mut order[at];
        let is_urgent = is_urgent(queue);
        let claim = queue.claim(work, node, timing, now);
        outcome.offers.push(Offer { node: node.id, claim: claim.offer(&queue.job), is_urgent });
        let owner = queue.job.owner;
        *fleet.held_by_owner.entry(owner).or_default() += 1;
        served_at.insert(owner, Some(now));
        let node = &mut fleet.nodes[turn];
        node.hold(&claim, owner);
        turns.push(Reverse((node.load(), turn)));
        outcome.claims.push(claim);
    }
    outcome.jobs = queues.into_iter().filter_map(Queue::into_changed_job).collect();
    outcome
}

/// A backlog while it is being handed out.
struct Queue {
    before: JobState,
    job: JobState,
    round: Round,
    open: BTreeMap<u64, OpenChunk>,
    /// The open chunks that nobody holds, and those that would straggle for the fastest node. With these,
    /// each of many nodes need not look at each of many chunks.
    queued: BTreeSet<u64>,
    slow: BTreeSet<u64>,
    /// How many open chunks each node has failed.
    failures: BTreeMap<NodeId, usize>,
    paces: BTreeMap<NodeId, Pace>,
    fastest: Option<Pace>,
}

struct NumberedChunk {
    number: u64,
    chunk: Chunk,
}

impl Queue {
    fn new(Backlog { job, round, mut claims, paces }: Backlog, fleet: &Fleet, now: Time) -> Self {
        let mut open: BTreeMap<_, OpenChunk> = BTreeMap::new();
        claims.sort_by_key(|claim| (claim.created_at, claim.id));
        for claim in claims {
            open.entry(claim.chunk_number).or_default().claims.push(claim);
        }
        let fastest = paces.values().copied().min_by(|a, b| a.secs_for(1).total_cmp(&b.secs_for(1)));
        let mut queued = BTreeSet::new();
        let mut slow = BTreeSet::new();
        let mut failures = BTreeMap::new();
        for (&number, chunk) in &open {
            queued.extend(chunk.is_queued().then_some(number));
            slow.extend(chunk.is_slow(fastest, now).then_some(number));
            chunk.failed_nodes().into_iter().for_each(|node| *failures.entry(node).or_default() += 1);
        }
        let mut queue =
            Self { before: job.clone(), job, round, open, queued, slow, failures, paces, fastest };
        let exhausted = queue
            .open
            .values()
            .find_map(|chunk| chunk.exhausted(&queue.job, queue.has_untried_node(chunk, fleet)));
        if let Some(failure) = exhausted.filter(|_| !queue.job.status.has_ended()) {
            queue.job.end(JobStatus::Failed, Some(failure));
        }
        queue
    }

    fn has_untried_node(&self, chunk: &OpenChunk, fleet: &Fleet) -> bool {
        !fleet.is_whole
            || fleet
                .nodes
                .iter()
                .chain(&fleet.expected)
                .any(|node| node.may_take(chunk, &self.job) && !chunk.failed_on(node.id))
    }

    /// The first chunk of a job that may fail, while it has yet to show that the job can run at all.
    fn canary(&self, now: Time) -> Option<&OpenChunk> {
        let first = self.open.get(&0).filter(|_| self.job.terms.may_fail);
        first.filter(|first| first.live().all(|claim| now < claim.created_at + CANARY))
    }

    /// A canary's job goes only to the node that holds it, and only to that node's idle slots.
    fn is_for(&self, node: &NodeState, now: Time) -> bool {
        let may_join = |canary: &OpenChunk| {
            node.has_idle_slot() && canary.live().any(|claim| claim.node == Some(node.id))
        };
        !self.job.status.has_ended()
            && node.role(&self.job).is_some()
            && self.canary(now).is_none_or(|canary| canary.is_queued() || may_join(canary))
    }

    fn work_for(&self, node: &NodeState, fleet: &Fleet, now: Time) -> Option<NumberedChunk> {
        let suits = |chunk: &OpenChunk| {
            chunk.is_queued()
                && node.may_take_now(chunk, &self.job)
                && (!chunk.failed_on(node.id) || !self.has_untried_node(chunk, fleet))
        };
        if let Some(canary) = self.canary(now).filter(|canary| canary.is_queued()) {
            return suits(canary).then(|| again(canary));
        }
        if let Some(chunk) = self.queued.iter().map(|number| &self.open[number]).find(|chunk| suits(chunk)) {
            return Some(again(chunk));
        }
        let failures = self.failures.get(&node.id).copied().unwrap_or(0);
        let outruns_audits = node.role(&self.job) == Some(Role::Stranger)
            && self.job.audits_open > AUDITS_OPEN_MAX + fleet.slots;
        if failures >= OPEN_FAILURES_MAX || outruns_audits || node.trust.is_audit_only {
            return None;
        }

        let job = &self.job;
        let pace = self.paces.get(&node.id).copied();
        let uncarved = job.iterations_planned - job.iterations_carved;
        let is_extra = node.has_extra_slot_for(job.owner);
        let size = chunk_size(job, pace, fleet, is_extra);
        let is_long = pace.is_some_and(|pace| pace.secs_for(size) > LONG_CHUNK_SECS);
        if is_long && !is_extra && !node.has_idle_slot() && uncarved <= size.saturating_mul(fleet.slots) {
            return None;
        }
        let carved = self.round.iterations() - uncarved;
        let size = in_whole_blocks(job, &self.round, carved, size);
        let chunk = self.round.carve(carved, size, job.terms.chunk_variants_max)?;
        Some(NumberedChunk { number: job.chunks_carved, chunk })
    }

    /// A copy of a straggling chunk, for a slot that would otherwise sit idle.
    fn spare_for(&self, node: &NodeState, now: Time) -> Option<NumberedChunk> {
        if !node.has_idle_slot() || !self.job.terms.is_repeatable {
            return None;
        }
        let pace = self.paces.get(&node.id).copied().or(self.fastest);
        let role = node.role(&self.job)?;
        let slow = self.slow.iter().map(|number| &self.open[number]);
        let mut allowed = slow.filter(|chunk| node.may_take_now(chunk, &self.job));
        allowed.find(|chunk| chunk.straggles_for(node.id, role, pace, now)).map(again)
    }

    fn claim(&mut self, work: NumberedChunk, node: &NodeState, timing: Timing, now: Time) -> ClaimState {
        let NumberedChunk { number, chunk } = work;
        let pace = self.paces.get(&node.id);
        let job = &mut self.job;
        let is_new = number == job.chunks_carved;
        if is_new {
            job.chunks_carved += 1;
            job.iterations_carved += chunk.iterations();
        }
        job.status = JobStatus::Running;
        job.started_at = job.started_at.or(Some(now));
        job.carved_at = Some(now);
        let claim = ClaimState {
            id: ClaimId(Uuid::now_v7()),
            job: job.id,
            node: Some(node.id),
            chunk_number: number,
            round: job.round,
            audited: self.open.get(&number).and_then(|open| open.claims[0].audited),
            is_strangers: node.role(job) == Some(Role::Stranger),
            is_isolated: self.open.get(&number).is_some_and(OpenChunk::needs_isolation),
            status: ClaimStatus::Live,
            lost_after_secs: None,
            is_chunk_open: true,
            expected_secs: pace.map_or(LONG_CHUNK_SECS, |pace| pace.secs_for(chunk.iterations())),
            chunk,
            iterations_done: None,
            created_at: now,
            expires_at: now + timing.slowed_to(node.heartbeat).silence(),
        };
        self.queued.remove(&number);
        self.slow.remove(&number);
        if !is_new || number == 0 {
            self.open.entry(number).or_default().claims.push(claim.clone());
        }
        claim
    }

    fn into_changed_job(mut self) -> Option<JobState> {
        let is_carved = self.job.iterations_carved == self.job.iterations_planned;
        self.job.has_work = !self.job.status.has_ended() && (!is_carved || !self.queued.is_empty());
        (self.job != self.before).then_some(self.job)
    }
}

fn again(open: &OpenChunk) -> NumberedChunk {
    NumberedChunk { number: open.claims[0].chunk_number, chunk: open.claims[0].chunk.clone() }
}
