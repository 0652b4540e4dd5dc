//! Which of strangers' reports are recomputed, and what a caught node's job falls back to.

use std::collections::BTreeSet;

use muster_engine::Chunk;
use muster_protocol::NodeId;

use crate::{AcceptedReport, Audited, ClaimState, JobState, LockedRows, PROBATION_AUDITS, Time};

/// Queues audits for some of the reports just accepted. `draw` gives secret numbers from 0 to below 1.
///
/// The lot falls only after a report is signed and stored, so nothing that a node sees can foretell it.
pub fn choose_audits(
    rows: &mut LockedRows,
    reports: &[AcceptedReport<'_>],
    now: Time,
    mut draw: impl FnMut() -> f64,
) -> Vec<ClaimState> {
    let mut audits = Vec::new();
    for AcceptedReport { claim, delivery, .. } in reports.iter().filter(|report| report.claim.is_strangers) {
        let job = rows.jobs.get_mut(&claim.job).expect("a report without its job is refused");
        let node = delivery.node();
        let passed = rows.audits_passed.get(&(node, job.owner)).unwrap_or(&rows.trust[&node].audits_passed);
        if job.terms.is_audited() && (*passed < PROBATION_AUDITS || draw() < job.terms.schedule.audit) {
            let audited = Audited { chunk_number: claim.chunk_number, node, hash: delivery.report_hash };
            job.audits_open += 1;
            audits.push(ClaimState { audited: Some(audited), ..job.queue(claim.chunk.clone(), now) });
        }
    }
    audits
}

/// The unaudited reports of caught nodes, from the first round that has any.
#[derive(Debug, Clone)]
pub struct Withdrawal {
    pub nodes: Vec<NodeId>,
    pub round: u32,
    /// Of that round and all before it.
    pub iterations_planned: u64,
    pub chunks: Vec<Chunk>,
}

impl Withdrawal {
    /// Whether a claim on an open chunk goes too: it was planned from the reports, or audits one.
    pub fn voids(&self, claim: &ClaimState) -> bool {
        claim.round > self.round || claim.audited.is_some_and(|audited| self.nodes.contains(&audited.node))
    }

    /// Takes the job back to that round, and queues the chunks again. Later rounds must be forgotten.
    pub fn apply(self, job: &mut JobState, open: &[ClaimState], now: Time) -> Vec<ClaimState> {
        if self.round < job.round {
            job.round = self.round;
            job.iterations_planned = self.iterations_planned;
            job.iterations_carved = self.iterations_planned;
            job.iterations_done = self.iterations_planned;
        }
        let audits = open.iter().filter(|claim| claim.audited.is_some() && !self.voids(claim));
        job.audits_open = audits.map(|claim| claim.chunk_number).collect::<BTreeSet<_>>().len() as u64;
        job.iterations_done -= self.chunks.iter().map(Chunk::iterations).sum::<u64>();
        job.generation += 1;
        self.chunks.into_iter().map(|chunk| job.queue(chunk, now)).collect()
    }
}
