//! What a settlement means for the nodes in it: strikes, passed audits and quarantines.

use std::collections::BTreeMap;

use muster_protocol::NodeId;
use muster_sentinel_core::{FinishedAudit, Settlement, Timing, Trust};

use super::Announcer;
use crate::store::{Db, deployment, nodes, probations, quarantines};

/// Comes after the contributions. Gives the audits that caught a node for the first time.
pub(super) async fn store<'a>(
    db: &mut Db,
    settlement: &'a Settlement<'a>,
    trust: &BTreeMap<NodeId, Trust>,
    timing: Timing,
) -> sqlx::Result<Vec<&'a FinishedAudit<'a>>> {
    for strike in &settlement.strikes {
        let known = nodes::trust_of(db, &[strike.node, strike.finisher]).await?;
        if !known[&strike.finisher].may_judge(&known[&strike.node]) {
            continue;
        }
        let mut strikes = nodes::lock_strikes(db, strike.node).await?;
        strikes.add(&strike.message, timing, deployment::now(db).await?);
        nodes::save_strikes(db, strike.node, &strikes).await?;
    }
    let speaks_for = |audit: &FinishedAudit<'_>| trust[&audit.delivery.node()].speaks_for();
    let mut passed = BTreeMap::new();
    for audit in settlement.audits.iter().filter(|audit| audit.agrees) {
        *passed.entry((audit.audited.node, speaks_for(audit))).or_default() += 1;
    }
    for ((node, owner), audits) in passed {
        probations::pass(db, node, owner, audits).await?;
    }
    let mut catches = Vec::new();
    for audit in settlement.audits.iter().filter(|audit| !audit.agrees) {
        let owner = speaks_for(audit);
        probations::begin_again(db, audit.audited.node, owner).await?;
        if quarantines::insert(db, audit.audited.node, owner, audit.claim.job).await? {
            quarantines::doubt_their_work(db).await?;
            catches.push(audit);
        }
    }
    Ok(catches)
}

pub(super) fn announce(announcer: &Announcer, catches: &[&FinishedAudit<'_>]) {
    for FinishedAudit { audited, claim, .. } in catches {
        tracing::warn!(node = %audited.node, job = %claim.job, "an audit found a wrong report, so its node is quarantined");
        announcer.push_poll(audited.node);
        announcer.to_plan.post_all();
    }
}
