//! Ending a job before its last round.

use muster_protocol::api::JobStatus;
use muster_protocol::{ClaimId, JobId, NodeId};
use muster_sentinel_core::ClaimState;

use super::Scheduler;
use crate::store::{Db, claims, jobs};

impl Scheduler {
    /// A job that has ended stays as it is.
    pub(crate) async fn cancel(&self, id: JobId) -> anyhow::Result<()> {
        let mut db = self.store.begin().await?;
        jobs::end_unread(&mut db, id, JobStatus::Cancelled, None).await?;
        let Some(mut job) = jobs::lock(&mut db, &[id]).await?.pop().filter(|job| !job.status.has_ended())
        else {
            return Ok(db.commit().await?);
        };
        job.end(JobStatus::Cancelled, None);
        jobs::save(std::slice::from_ref(&job)).run(&mut db).await?;
        let cancelled = close_claims(&mut db, id).await?;
        db.commit().await?;
        self.push_cancellations(cancelled);
        self.push_progress(&job);
        self.to_plan.post([id]);
        self.to_dispatch.post_all();
        Ok(())
    }
}

/// Closes a locked job's open chunks, and gives the claims that nodes should stop working on.
pub(super) async fn close_claims(db: &mut Db, job: JobId) -> sqlx::Result<Vec<(NodeId, ClaimId)>> {
    let open = claims::on_open_chunks(db, &[job]).await?;
    close(db, open).await
}

pub(super) async fn close(db: &mut Db, mut open: Vec<ClaimState>) -> sqlx::Result<Vec<(NodeId, ClaimId)>> {
    let held = open.iter_mut().filter_map(|claim| claim.close().then_some((claim.node, claim.id))).collect();
    claims::save(&open).run(db).await?;
    Ok(held)
}
