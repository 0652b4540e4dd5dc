//! What a settlement adds to each node's contribution to a job.

use std::collections::BTreeMap;

use muster_protocol::{JobId, NodeId};

use crate::{ClaimState, Delivery, Settlement};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contributor {
    pub job: JobId,
    pub node: NodeId,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Credit {
    pub chunks: u64,
    pub iterations: u64,
    pub audits: u64,
    /// Of chunks and audits together, done in `busy_secs`.
    pub timed_iterations: u64,
    pub busy_secs: f64,
    pub is_strangers: bool,
    /// Negative where audits have passed.
    pub unaudited_iterations: i64,
    pub is_doubted: bool,
}

pub type Credits = BTreeMap<Contributor, Credit>;

pub fn credits(settlement: &Settlement<'_>) -> Credits {
    let mut credits = Credits::new();
    for report in &settlement.reports {
        let iterations = report.claim.chunk.iterations();
        let credit = add_time(&mut credits, &report.claim, report.delivery);
        credit.chunks += 1;
        credit.iterations += iterations;
        credit.unaudited_iterations += if report.claim.is_strangers { iterations as i64 } else { 0 };
    }
    for audit in &settlement.audits {
        add_time(&mut credits, &audit.claim, audit.delivery).audits += 1;
        let audited =
            credits.entry(Contributor { job: audit.claim.job, node: audit.audited.node }).or_default();
        audited.unaudited_iterations -= if audit.agrees { audit.claim.chunk.iterations() as i64 } else { 0 };
        audited.is_doubted |= !audit.agrees;
    }
    credits
}

fn add_time<'a>(credits: &'a mut Credits, claim: &ClaimState, delivery: &Delivery) -> &'a mut Credit {
    let credit = credits.entry(Contributor { job: claim.job, node: delivery.node() }).or_default();
    credit.timed_iterations += claim.chunk.iterations();
    credit.busy_secs += delivery.completion.busy_micros.max(1) as f64 / 1e6;
    credit.is_strangers = claim.is_strangers;
    credit
}
