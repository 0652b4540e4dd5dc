//! What becomes of a chunk that was carved and is not yet done: another attempt, a spare copy, or
//! the end of its job.

use std::collections::BTreeSet;

use muster_engine::Chunk;
use muster_protocol::{Failure, NodeId};

use crate::{ClaimState, JobState, Pace, Role, Time};

const ATTEMPTS_MAX: usize = 3;
/// A chunk that was lost with this many nodes may be what killed them.
const LOSSES_TO_ISOLATE: usize = 2;
/// An isolated chunk that is lost this often in a row, each time after about as long, is what kills its nodes.
const ISOLATED_LOSSES_MAX: usize = 8;
/// A node's death is known only to within a heartbeat.
const LOSS_PRECISION_SECS: f64 = 2.0;
const COPIES_MAX: usize = 3;
/// Covers the time that a report spends on its way.
const STRAGGLE_SECS_MIN: f64 = 0.25;
/// With no pace to judge by, how long a chunk may show no progress before it is copied.
const BLIND_STRAGGLE_SECS: f64 = 30.0;

/// All claims on one open chunk, oldest first. Never empty.
#[derive(Debug, Default)]
pub(crate) struct OpenChunk {
    pub(crate) claims: Vec<ClaimState>,
}

impl OpenChunk {
    pub(crate) fn live(&self) -> impl Iterator<Item = &ClaimState> {
        self.claims.iter().filter(|claim| claim.is_live())
    }

    pub(crate) fn is_queued(&self) -> bool {
        self.live().next().is_none()
    }

    pub(crate) fn failed_on(&self, node: NodeId) -> bool {
        self.claims.iter().any(|claim| claim.node == Some(node) && claim.failure().is_some())
    }

    pub(crate) fn failed_nodes(&self) -> BTreeSet<NodeId> {
        self.claims.iter().filter(|claim| claim.failure().is_some()).filter_map(|claim| claim.node).collect()
    }

    /// It is an audit, or a stranger says that it fails. Either way no stranger's word will do.
    pub(crate) fn needs_auditor(&self, job: &JobState) -> bool {
        let is_disputed = |claim: &ClaimState| claim.is_strangers && claim.failure().is_some();
        let is_doubtful =
            || self.claims.iter().any(is_disputed) || self.kills_nodes(|claim| claim.is_strangers);
        self.claims[0].audited.is_some() || (job.terms.is_audited() && is_doubtful())
    }

    /// In a process of its own, a chunk's crash is a failure like any other, and a node that is switched off is not.
    pub(crate) fn needs_isolation(&self) -> bool {
        self.claims.iter().filter(|claim| claim.lost_after_secs.is_some()).count() >= LOSSES_TO_ISOLATE
    }

    /// For a chunk that takes the whole node with it all the same. Machines that come and go do so at any time.
    fn kills_nodes(&self, counts: impl Fn(&ClaimState) -> bool) -> bool {
        let isolated = self.claims.iter().rev().filter(|claim| claim.is_isolated && counts(claim));
        let latest =
            Vec::from_iter(isolated.filter_map(|claim| claim.lost_after_secs).take(ISOLATED_LOSSES_MAX));
        let soonest = latest.iter().copied().fold(f64::INFINITY, f64::min);
        latest.len() == ISOLATED_LOSSES_MAX
            && latest.iter().all(|&secs| secs <= 1.5 * soonest + LOSS_PRECISION_SECS)
    }

    /// The last failure, once the chunk has failed on three nodes, or three times with no node left
    /// to try. So one broken node cannot fail a job that others can do, and no stranger can.
    pub(crate) fn exhausted(&self, job: &JobState, has_untried_node: bool) -> Option<Failure> {
        let counts = |claim: &ClaimState| !(claim.is_strangers && job.terms.is_audited());
        if self.is_queued() && self.kills_nodes(counts) {
            return Some(deadly(&self.claims[0].chunk));
        }
        let failed: Vec<_> = self
            .claims
            .iter()
            .filter(|claim| claim.failure().is_some())
            .filter(|claim| counts(claim))
            .collect();
        let nodes: BTreeSet<_> = failed.iter().map(|claim| claim.node).collect();
        let is_exhausted = nodes.len() >= ATTEMPTS_MAX || (failed.len() >= ATTEMPTS_MAX && !has_untried_node);
        failed.last().filter(|_| is_exhausted && self.is_queued())?.failure().cloned()
    }

    /// Whether an idle node that works at `pace` would finish well before all who hold the chunk.
    pub(crate) fn is_slow(&self, pace: Option<Pace>, now: Time) -> bool {
        let iterations = self.claims[0].chunk.iterations();
        let is_slow = |claim: &ClaimState| {
            let age = (now - claim.created_at).as_seconds_f64();
            let done = claim.iterations_done.unwrap_or(0);
            let Some(own) = pace.map(|pace| pace.secs_for(iterations)) else {
                return done == 0 && age > BLIND_STRAGGLE_SECS;
            };
            let remaining = age * (iterations - done) as f64 / done as f64;
            // The second limit catches a node that is nearly done, and stays so.
            (age > 2.0 * own + STRAGGLE_SECS_MIN && remaining > 2.0 * own)
                || age > 10.0 * (own + STRAGGLE_SECS_MIN)
        };
        !self.is_queued() && self.live().all(is_slow)
    }

    /// Whether `node` should get a spare copy.
    pub(crate) fn straggles_for(&self, node: NodeId, role: Role, pace: Option<Pace>, now: Time) -> bool {
        // Strangers who sit on a chunk must not use up its copies.
        let copies = self.live().filter(|claim| role == Role::Stranger || !claim.is_strangers).count();
        self.is_slow(pace, now)
            && copies < COPIES_MAX
            && !self.failed_on(node)
            && self.live().all(|claim| claim.node != Some(node))
    }
}

fn deadly(chunk: &Chunk) -> Failure {
    Failure::new(format!(
        "the chunk of iterations {} to {}, from variant number {} on, kills its nodes: {ISOLATED_LOSSES_MAX} in a row \
         were lost while they ran it, each after about as long",
        chunk.start,
        chunk.end - 1,
        chunk.variants[0],
    ))
}
