//! Queues again what went missing.

use std::collections::BTreeMap;

use muster_beacon::{Beacon, Presence};
use muster_sentinel_core::{ClaimState, JobState, Timing, is_outage};

use super::Announcer;
use crate::store::deployment::Sweep;
use crate::store::{Store, claims, deployment, jobs, nodes};

/// Lapses the claims whose leases have run out. Does nothing while another sentinel is at it.
pub async fn sweep(store: &Store, announcer: &Announcer, timing: Timing) -> anyhow::Result<()> {
    let mut db = store.begin().await?;
    let Some(Sweep { last, now }) = deployment::begin_sweep(&mut db).await? else { return Ok(()) };
    if is_outage(last, now) {
        nodes::expect_longer(&mut db, last, now + timing.lease).await?;
        claims::extend_all(&mut db, now + timing.lease).await?;
    }
    let expired = claims::expired(&mut db, now).await?;
    let heard_at =
        nodes::last_heard(&mut db, &Vec::from_iter(expired.iter().filter_map(|claim| claim.node))).await?;
    db.commit().await?;
    let lose = |claim: &mut ClaimState, job: &mut JobState| {
        let heard_at = claim.node.and_then(|node| heard_at.get(&node).copied());
        claim.expires_at <= now && claim.lose(job, heard_at.unwrap_or_default())
    };
    let lapsed = requeue(store, announcer, &expired, lose).await?;
    if lapsed > 0 {
        tracing::info!("queued the chunks of {lapsed} lapsed claims again");
        announcer.metrics.reclaims.inc_by(lapsed as u64);
    }
    Ok(())
}

/// Presence only hastens things: a node that is still there renews its leases as ever.
pub(crate) async fn check_presence(store: &Store, beacon: &Beacon, timing: Timing) -> sqlx::Result<()> {
    let Some(Presence { transport, nodes }) = beacon.presence().await else { return Ok(()) };
    let mut db = store.begin_leasing().await?;
    let until = deployment::now(&mut db).await? + timing.absence();
    claims::shorten_if_absent(&mut db, transport, &nodes, until).await?;
    db.commit().await
}

/// Locks `candidates`, and gives each to `lapse`, which says whether it has lapsed. Says how many have.
pub(super) async fn requeue(
    store: &Store,
    announcer: &Announcer,
    candidates: &[ClaimState],
    lapse: impl Fn(&mut ClaimState, &mut JobState) -> bool,
) -> sqlx::Result<usize> {
    if candidates.is_empty() {
        return Ok(0);
    }
    let mut db = store.begin().await?;
    let jobs = jobs::lock(&mut db, &Vec::from_iter(candidates.iter().map(|claim| claim.job))).await?;
    let mut jobs = BTreeMap::from_iter(jobs.into_iter().map(|job| (job.id, job)));
    let mut lapsed = claims::lock(&mut db, &Vec::from_iter(candidates.iter().map(|claim| claim.id))).await?;
    lapsed.retain_mut(|claim| jobs.get_mut(&claim.job).is_some_and(|job| lapse(claim, job)));
    claims::save(&mut db, &lapsed).await?;
    jobs::save(&mut db, &Vec::from_iter(jobs.into_values())).await?;
    db.commit().await?;
    announcer.to_dispatch.post_all();
    Ok(lapsed.len())
}
