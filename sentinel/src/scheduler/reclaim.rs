//! Queues again what went missing.

use std::collections::BTreeMap;

use muster_sentinel_core::{ClaimState, Time, is_outage, lapse};

use super::Scheduler;
use crate::store::{claims, deployment, jobs, nodes};

impl Scheduler {
    /// Does nothing while another sentinel is at it.
    pub(crate) async fn reclaim(&self) -> anyhow::Result<()> {
        let mut db = self.store.begin().await?;
        let Some((last_sweep, now)) = deployment::begin_sweep(&mut db).await? else {
            self.clock.set(deployment::now(&mut db).await?);
            return Ok(());
        };
        self.clock.set(now);
        if is_outage(last_sweep, now) {
            claims::extend_all(&mut db, now + self.timing.lease).await?;
            nodes::expect_longer(&mut db, last_sweep, now + self.timing.lease).await?;
        }
        let expired = claims::expired(&mut db, now).await?;
        db.commit().await?;
        let lapsed = self.requeue(&expired, now).await?;
        if lapsed > 0 {
            tracing::info!("queued the chunks of {lapsed} lapsed claims again");
            self.metrics.reclaims.inc_by(lapsed as u64);
        }
        Ok(())
    }

    /// Presence only hastens things: a node that is still there renews its leases as ever.
    pub(crate) async fn check_presence(&self) -> anyhow::Result<()> {
        let Some((transport, present)) = self.beacon.presence().await else { return Ok(()) };
        let mut db = self.store.begin().await?;
        let until = deployment::now(&mut db).await? + self.timing.absence();
        claims::shorten_if_absent(&mut db, transport, &present, until).await?;
        Ok(db.commit().await?)
    }

    /// Lapses those of `candidates` that, once locked, are still live and expire by `deadline`.
    pub(super) async fn requeue(&self, candidates: &[ClaimState], deadline: Time) -> anyhow::Result<usize> {
        if candidates.is_empty() {
            return Ok(0);
        }
        let (job_ids, claim_ids): (Vec<_>, Vec<_>) =
            candidates.iter().map(|claim| (claim.job, claim.id)).unzip();
        let mut db = self.store.begin().await?;
        let mut jobs: BTreeMap<_, _> =
            jobs::lock(&mut db, &job_ids).await?.into_iter().map(|job| (job.id, job)).collect();
        let mut lapsed = claims::lock(&mut db, &claim_ids).await?;
        lapsed.retain_mut(|claim| jobs.get_mut(&claim.job).is_some_and(|job| lapse(claim, job, deadline)));
        claims::save(&lapsed).and(jobs::save(&Vec::from_iter(jobs.into_values()))).run(&mut db).await?;
        db.commit().await?;
        self.to_dispatch.post_all();
        Ok(lapsed.len())
    }
}
