//! Queues again what went missing.

use std::collections::BTreeMap;

use muster_beacon::{Beacon, Presence};
use muster_sentinel_core::{ClaimState, Timing, is_outage};

use super::Announcer;
use crate::store::deployment::Sweep;
use crate::store::{Store, claims, deployment, jobs, nodes};

/// Lapses the claims whose leases have run out. Does nothing while another sentinel is at it.
pub async fn sweep(store: &Store, announcer: &Announcer, timing: Timing) -> anyhow::Result<()> {
    let mut db = store.begin().await?;
    let Some(Sweep { last, now }) = deployment::begin_sweep(&mut db).await? else { return Ok(()) };
    if is_outage(last, now) {
        claims::extend_all(&mut db, now + timing.lease).await?;
        nodes::expect_longer(&mut db, last, now + timing.lease).await?;
    }
    let expired = claims::expired(&mut db, now).await?;
    db.commit().await?;
    let lapsed = requeue(store, announcer, &expired, |claim| claim.expires_at <= now).await?;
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

/// Lapses those of `candidates` that, once locked, are still live and due. Says how many.
pub(super) async fn requeue(
    store: &Store,
    announcer: &Announcer,
    candidates: &[ClaimState],
    is_due: impl Fn(&ClaimState) -> bool,
) -> sqlx::Result<usize> {
    if candidates.is_empty() {
        return Ok(0);
    }
    let mut db = store.begin().await?;
    let jobs = jobs::lock(&mut db, &Vec::from_iter(candidates.iter().map(|claim| claim.job))).await?;
    let mut jobs = BTreeMap::from_iter(jobs.into_iter().map(|job| (job.id, job)));
    let mut lapsed = claims::lock(&mut db, &Vec::from_iter(candidates.iter().map(|claim| claim.id))).await?;
    lapsed.retain_mut(|claim| is_due(claim) && jobs.get_mut(&claim.job).is_some_and(|job| claim.lapse(job)));
    claims::save(&mut db, &lapsed).await?;
    jobs::save(&mut db, &Vec::from_iter(jobs.into_values())).await?;
    db.commit().await?;
    announcer.to_dispatch.post_all();
    Ok(lapsed.len())
}
