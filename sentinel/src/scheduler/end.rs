//! Ending a job before its last round, and deleting one that has ended.

use std::time::Duration;

use muster_protocol::JobId;
use muster_protocol::api::JobStatus;
use muster_sentinel_core::{Cancellation, ClaimState, JobState};

use super::Announcer;
use crate::store::{Db, Store, artifacts, claims, intents, jobs, reports};

/// A job that has ended stays as it is.
pub(crate) async fn cancel(store: &Store, announcer: &Announcer, id: JobId) -> anyhow::Result<()> {
    let mut db = store.begin().await?;
    jobs::end_unread(&mut db, id, JobStatus::Cancelled, None).await?;
    let Some(mut job) = jobs::lock(&mut db, &[id]).await?.pop().filter(|job| !job.status.has_ended()) else {
        return Ok(db.commit().await?);
    };
    job.end(JobStatus::Cancelled, None);
    jobs::save(&mut db, std::slice::from_ref(&job)).await?;
    let cancellations = close_claims(&mut db, id).await?;
    db.commit().await?;
    announce(announcer, &job, &cancellations);
    Ok(())
}

/// With its work, and with its intent and files unless other jobs need them. False if it has not ended.
pub(crate) async fn delete(store: &Store, id: JobId) -> sqlx::Result<bool> {
    let mut db = store.begin().await?;
    let files = artifacts::of_job(&mut db, id).await?;
    let Some(job) = jobs::delete(&mut db, id).await? else { return Ok(false) };
    reports::delete_work(&mut db, id).await?;
    artifacts::delete_unneeded(&mut db, &files, Some(job.owner), Duration::ZERO).await?;
    if let Some(hash) = job.intent_hash {
        intents::delete_unneeded(&mut db, hash).await?;
    }
    db.commit().await.map(|()| true)
}

/// Closes a locked job's open chunks.
pub(super) async fn close_claims(db: &mut Db, job: JobId) -> sqlx::Result<Vec<Cancellation>> {
    let open = claims::on_open_chunks(db, &[job]).await?;
    close(db, open).await
}

pub(super) async fn close(db: &mut Db, mut open: Vec<ClaimState>) -> sqlx::Result<Vec<Cancellation>> {
    let cancellations = open.iter_mut().filter_map(ClaimState::close).collect();
    claims::save(db, &open).await.map(|()| cancellations)
}

/// Its slots are free for other jobs, and its figures are to be kept.
pub(super) fn announce(announcer: &Announcer, job: &JobState, cancellations: &[Cancellation]) {
    announcer.push_cancellations(cancellations);
    announcer.push_progress(job);
    announcer.to_plan.post([job.id]);
    announcer.to_dispatch.post_all();
}
