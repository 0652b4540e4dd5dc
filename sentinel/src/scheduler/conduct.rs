//! What a settlement means for the nodes in it: strikes, passed audits and quarantines.

use std::collections::BTreeMap;

use muster_protocol::NodeId;
use muster_sentinel_core::{FinishedAudit, Settlement, Timing, Trust};

use super::Announcer;
use crate::store::{Db, deployment, nodes, quarantines};

/// Comes after the contributions. Gives the audits that caught a node for the first time.
pub(super) async fn store<'a>(
    db: &mut Db,
    settlement: &'a Settlement<'a>,
    trust: &BTreeMap<NodeId, Trust>,
    timing: Timing,
) -> sqlx::Result<Vec<&'a FinishedAudit<'a>>> {
    for strike in &settlement.strikes {
        let mut strikes = nodes::lock_strikes(db, strike.node).await?;
        strikes.add(&strike.message, timing, deployment::now(db).await?);
        nodes::save_strikes(db, strike.node, &strikes).await?;
    }
    let (passed, failed): (Vec<_>, Vec<_>) = settlement.audits.iter().partition(|audit| audit.agrees);
    if !passed.is_empty() {
        nodes::pass_audits(db, &Vec::from_iter(passed.iter().map(|audit| audit.audited.node))).await?;
    }
    let mut catches = Vec::new();
    for audit in failed {
        let owner = trust[&audit.delivery.node()].speaks_for();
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
