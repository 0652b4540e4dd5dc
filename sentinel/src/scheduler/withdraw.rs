//! Takes reports back: those of caught nodes, and all those of a retired job.

use std::sync::Arc;

use anyhow::bail;
use muster_engine::Intent;
use muster_protocol::api::JobStatus;
use muster_protocol::{Failure, JobId};
use muster_sentinel_core::{Age, Cancellation, JobState, JobTerms};
use sqlx::PgTransaction;

use super::{Announcer, Intents, admit, end};
use crate::store::{Db, Store, claims, contributions, deployment, jobs, quarantines, reports, rounds};

/// Sends unfinished jobs back to the first round with a caught node's unaudited report.
pub async fn withdraw_doubted(store: &Store, announcer: &Announcer) -> anyhow::Result<()> {
    let mut db = store.begin().await?;
    quarantines::doubt_their_work(&mut db).await?;
    let affected = contributions::unfinished_jobs_in_doubt(&mut db).await?;
    db.commit().await?;
    let mut outcome = Ok(());
    for id in affected {
        outcome = outcome.and(withdraw_from(store, announcer, id).await);
    }
    outcome
}

async fn withdraw_from(store: &Store, announcer: &Announcer, id: JobId) -> anyhow::Result<()> {
    let mut db = store.begin().await?;
    let goes_on = |job: &JobState| !job.status.has_ended() && job.terms.is_current();
    let Some(job) = jobs::lock(&mut db, &[id]).await?.pop().filter(goes_on) else { return Ok(()) };
    let cancellations = withdraw(&mut db, job).await?;
    commit(db, announcer, &cancellations).await
}

/// Opens a flagged job's next revision. Any other job stays as it is.
pub(crate) async fn recompute(
    store: &Store,
    intents: &Intents,
    announcer: &Announcer,
    seen: &JobState,
) -> anyhow::Result<()> {
    let id = seen.id;
    if let Age::Later(version) = seen.terms.age() {
        bail!("job {id} needs a sentinel with {version}");
    }
    let intent = intents.of_any(seen).await??;
    let mut db = store.begin().await?;
    let is_unchanged = |job: &JobState| job.status == JobStatus::Completed && job.terms == seen.terms;
    let Some(job) = jobs::lock(&mut db, &[id]).await?.pop().filter(is_unchanged) else { return Ok(()) };
    if contributions::doubted(&mut db, id).await?.is_empty() {
        return Ok(());
    }
    jobs::begin_revision(&mut db, id).await?;
    let is_whole = reports::iterations(&mut db, id).await? == job.iterations_done;
    let cancellations = if is_whole && job.terms.is_current() {
        withdraw(&mut db, JobState { status: JobStatus::Running, ..job }).await?
    } else {
        start_over(&mut db, job, intent).await?
    };
    commit(db, announcer, &cancellations).await
}

/// Neither the reports of two engine versions nor the rounds of two methods go together, so a retired
/// job starts again.
pub(super) async fn restart(
    store: &Store,
    intents: &Intents,
    announcer: &Announcer,
    seen: &JobState,
) -> anyhow::Result<()> {
    let intent = intents.of_any(seen).await?;
    let mut db = store.begin().await?;
    let is_unchanged = |job: &JobState| !job.status.has_ended() && job.terms == seen.terms;
    let Some(mut job) = jobs::lock(&mut db, &[seen.id]).await?.pop().filter(is_unchanged) else {
        return Ok(());
    };
    let cancellations = match intent {
        Ok(intent) => start_over(&mut db, job, intent).await?,
        Err(error) => {
            let message = format!("it must start again under this release, which refuses it: {error}");
            job.end(JobStatus::Failed, Some(Failure::new(message).tidied()));
            jobs::save(&mut db, &[job]).await?;
            end::close_claims(&mut db, seen.id).await?
        }
    };
    commit(db, announcer, &cancellations).await
}

/// The job is locked.
async fn withdraw(db: &mut Db, mut job: JobState) -> sqlx::Result<Vec<Cancellation>> {
    let doubted = contributions::doubted(db, job.id).await?;
    let withdrawal = reports::withdraw(db, job.id, doubted).await?;
    contributions::recount(db, job.id).await?;
    let Some(withdrawal) = withdrawal else { return Ok(Vec::new()) };
    let mut open = claims::on_open_chunks(db, &[job.id]).await?;
    let void = Vec::from_iter(open.extract_if(.., |claim| withdrawal.voids(claim)));
    let done = job.iterations_done;
    let queued = withdrawal.apply(&mut job, &open, deployment::now(db).await?);
    let lost = done - job.iterations_done;
    tracing::info!(job = %job.id, round = job.round, "withdrew {lost} iterations that rested on a caught node");
    rounds::void_totals(db, &job).await?;
    claims::save(db, &queued).await?;
    jobs::save(db, &[job]).await?;
    end::close(db, void).await
}

/// Forgets all work on a locked job, and plans its first round under this release's versions.
async fn start_over(db: &mut Db, job: JobState, intent: Arc<Intent>) -> sqlx::Result<Vec<Cancellation>> {
    if let Age::Retired(version) = job.terms.age() {
        jobs::note_restart(db, job.id, &version).await?;
        tracing::info!(job = %job.id, "starting again, because {version} is retired");
    }
    let cancellations = end::close_claims(db, job.id).await?;
    reports::delete_work(db, job.id).await?;
    contributions::recount(db, job.id).await?;
    let fresh = JobState::new(job.id, job.owner, JobTerms::new(&intent, job.terms.schedule));
    admit::start(db, &JobState { generation: job.generation + 1, ..fresh }, intent, None).await?;
    Ok(cancellations)
}

async fn commit(
    db: PgTransaction<'_>,
    announcer: &Announcer,
    cancellations: &[Cancellation],
) -> anyhow::Result<()> {
    db.commit().await?;
    announcer.push_cancellations(cancellations);
    announcer.to_dispatch.post_all();
    Ok(())
}
