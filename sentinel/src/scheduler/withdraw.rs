//! Takes reports back: those of caught nodes, and all those of a retired job.

use std::sync::Arc;

use anyhow::bail;
use muster_engine::Intent;
use muster_protocol::api::JobStatus;
use muster_protocol::{ClaimId, Failure, JobId, NodeId};
use muster_sentinel_core::{Age, JobState, JobTerms};
use uuid::Uuid;

use super::{Scheduler, admit, end};
use crate::store::{Db, claims, contributions, jobs, quarantines, reports, rounds};

type Cancelled = Vec<(NodeId, ClaimId)>;

impl Scheduler {
    /// Sends unfinished jobs back to the first round with a caught node's unaudited report.
    pub(super) async fn withdraw_doubted(&self) -> anyhow::Result<()> {
        if !quarantines::may_affect_jobs(&mut *self.store.read().await?).await? {
            return Ok(());
        }
        let mut db = self.store.begin().await?;
        quarantines::doubt_their_work(&mut db).await?;
        let affected = contributions::unfinished_jobs_in_doubt(&mut db).await?;
        db.commit().await?;
        for id in affected {
            let mut db = self.store.begin().await?;
            let goes_on = |job: &JobState| !job.status.has_ended() && job.terms.is_current();
            let Some(job) = jobs::lock(&mut db, &[id]).await?.pop().filter(goes_on) else {
                continue;
            };
            let cancelled = self.withdraw(&mut db, job).await?;
            db.commit().await?;
            self.resume(cancelled);
        }
        Ok(())
    }

    /// Opens a flagged job's next revision. Any other job stays as it is.
    pub(crate) async fn recompute(&self, id: JobId) -> anyhow::Result<()> {
        let Some(seen) = jobs::peek(&mut *self.store.read().await?, &[id]).await?.pop() else {
            return Ok(());
        };
        if let Age::Later(version) = seen.terms.age() {
            bail!("job {id} needs a sentinel with {version}");
        }
        let intent = self.intent_of(&seen).await?;
        let mut db = self.store.begin().await?;
        let is_unchanged = |job: &JobState| job.status == JobStatus::Completed && job.terms == seen.terms;
        let Some(job) = jobs::lock(&mut db, &[id]).await?.pop().filter(is_unchanged) else { return Ok(()) };
        if contributions::doubted(&mut db, id).await?.is_empty() {
            return Ok(());
        }
        jobs::begin_revision(&mut db, id).await?;
        let is_whole = reports::iterations(&mut db, id).await? == job.iterations_done;
        let cancelled = if is_whole && job.terms.is_current() {
            self.withdraw(&mut db, JobState { status: JobStatus::Running, ..job }).await?
        } else {
            start_over(&mut db, job, intent).await?
        };
        db.commit().await?;
        self.resume(cancelled);
        Ok(())
    }

    /// Neither the reports of two engine versions nor the rounds of two methods go together, so a retired
    /// job starts again.
    pub(super) async fn restart(&self, seen: &JobState) -> anyhow::Result<()> {
        let intent = self.retired_intent(seen).await?;
        let mut db = self.store.begin().await?;
        let is_unchanged = |job: &JobState| !job.status.has_ended() && job.terms == seen.terms;
        let Some(mut job) = jobs::lock(&mut db, &[seen.id]).await?.pop().filter(is_unchanged) else {
            return Ok(());
        };
        let cancelled = match intent {
            Ok(intent) => start_over(&mut db, job, intent).await?,
            Err(error) => {
                let message = format!("it must start again under this release, which refuses it: {error}");
                job.end(JobStatus::Failed, Some(Failure::new(message).tidied()));
                jobs::save(std::slice::from_ref(&job)).run(&mut db).await?;
                end::close_claims(&mut db, job.id).await?
            }
        };
        db.commit().await?;
        self.resume(cancelled);
        Ok(())
    }

    /// The job is locked.
    async fn withdraw(&self, db: &mut Db, mut job: JobState) -> sqlx::Result<Cancelled> {
        let (doubted, mut cancelled) = (contributions::doubted(db, job.id).await?, Vec::new());
        if let Some(withdrawal) = reports::withdraw(db, job.id, doubted).await? {
            let (void, open): (Vec<_>, Vec<_>) = claims::on_open_chunks(db, &[job.id])
                .await?
                .into_iter()
                .partition(|claim| withdrawal.voids(claim));
            cancelled = end::close(db, void).await?;
            let done = job.iterations_done;
            let queued = withdrawal.apply(&mut job, &open, self.clock.now(), || ClaimId(Uuid::now_v7()));
            rounds::void_totals(db, &job).await?;
            let (round, lost) = (job.round, done - job.iterations_done);
            tracing::info!(job = %job.id, round, "withdrew {lost} iterations that rested on a caught node");
            claims::insert(&queued).and(jobs::save(std::slice::from_ref(&job))).run(db).await?;
        }
        contributions::recount(db, job.id).await?;
        Ok(cancelled)
    }

    fn resume(&self, cancelled: Cancelled) {
        self.push_cancellations(cancelled);
        self.to_dispatch.post_all();
    }
}

/// Forgets all work on a locked job, and plans its first round under this release's versions.
async fn start_over(db: &mut Db, job: JobState, intent: Arc<Intent>) -> sqlx::Result<Cancelled> {
    if let Age::Retired(version) = job.terms.age() {
        jobs::note_restart(db, job.id, &version).await?;
        tracing::info!(job = %job.id, "starting again, because {version} is retired");
    }
    let cancelled = end::close_claims(db, job.id).await?;
    reports::delete_work(db, &[job.id]).await?;
    contributions::recount(db, job.id).await?;
    let fresh = JobState::new(job.id, job.owner, JobTerms::new(&intent, job.terms.schedule));
    admit::start(db, JobState { generation: job.generation + 1, ..fresh }, None, intent).await?;
    Ok(cancelled)
}
