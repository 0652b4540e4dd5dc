//! What a settlement means for the nodes in it: their contributions, strikes and quarantines.

use std::collections::BTreeMap;

use muster_protocol::{JobId, NodeId};
use muster_sentinel_core::{Delivery, Ledger, Settlement};

use super::Scheduler;
use crate::store::contributions::{self, Work};
use crate::store::{Db, Write, nodes, quarantines};

/// Adds to each node's contribution, and forgives the strikes of those that delivered.
pub(super) fn credit_work(
    ledger: &Ledger,
    settlement: &Settlement,
    deliveries: &[Delivery],
) -> Write<'static> {
    let work = work_done(ledger, settlement, deliveries);
    let workers = work.iter().filter(|(_, work)| work.timed_iterations > 0).map(|(&(_, node), _)| node);
    nodes::wipe_strikes(workers.collect()).and(contributions::add(work))
}

impl Scheduler {
    /// Comes after [`credit_work`]. Gives the nodes that were caught just now, each with the job.
    pub(super) async fn store_conduct(
        &self,
        db: &mut Db,
        ledger: &Ledger,
        settlement: &Settlement,
    ) -> sqlx::Result<Vec<(NodeId, JobId)>> {
        for (node, message) in &settlement.strikes {
            let mut record = nodes::lock_record(db, *node).await?;
            record.strike(message, self.timing, self.clock.now());
            nodes::save_record(db, *node, &record).await?;
        }

        let audits = |wanted: bool| {
            let claims = settlement.audits.iter().filter(move |(_, _, agrees)| *agrees == wanted);
            claims.filter_map(|(_, id, _)| Some((&ledger.claims[id], ledger.claims[id].audited?.node)))
        };
        let passed: Vec<_> = audits(true).map(|(_, node)| node).collect();
        if !passed.is_empty() {
            nodes::pass_audits(db, &passed).await?;
        }
        let mut caught = Vec::new();
        for (audit, liar) in audits(false) {
            let owner = ledger.standings[&audit.node].speaks_for();
            if quarantines::insert(db, liar, owner, audit.job).await? {
                quarantines::doubt_their_work(db).await?;
                caught.push((liar, audit.job));
            }
        }
        Ok(caught)
    }

    pub(super) fn announce_catches(&self, caught: &[(NodeId, JobId)]) {
        for &(node, job) in caught {
            tracing::warn!(%node, %job, "an audit found a wrong report, so its node is quarantined");
            self.push_poll(node);
            self.to_plan.post_all();
        }
    }
}

fn work_done(
    ledger: &Ledger,
    settlement: &Settlement,
    deliveries: &[Delivery],
) -> BTreeMap<(JobId, NodeId), Work> {
    let mut work: BTreeMap<_, Work> = BTreeMap::new();
    let reports = settlement.reports.iter().map(|&(position, claim, _)| (position, claim, true));
    for (position, claim, agrees) in reports.chain(settlement.audits.iter().copied()) {
        let claim = &ledger.claims[&claim];
        let (own, iterations) = (work.entry((claim.job, claim.node)).or_default(), claim.chunk.iterations());
        own.timed_iterations += iterations;
        own.busy_secs += deliveries[position].completion.busy_micros.max(1) as f64 / 1e6;
        own.is_strangers = claim.is_strangers;
        let Some(audited) = claim.audited else {
            own.chunks += 1;
            own.iterations += iterations;
            own.unaudited_iterations += if claim.is_strangers { iterations as i64 } else { 0 };
            continue;
        };
        own.audits += 1;
        let theirs = work.entry((claim.job, audited.node)).or_default();
        theirs.unaudited_iterations -= if agrees { iterations as i64 } else { 0 };
        theirs.is_doubted |= !agrees;
    }
    work
}
