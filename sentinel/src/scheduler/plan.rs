//! Moves jobs on: reads those that came through SQL, and follows a whole round with the next or the result.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use lru::LruCache;
use muster_engine::Planner;
use muster_protocol::JobId;
use muster_sentinel_core::JobState;
use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::Scheduler;
use super::decide::Decision;
use crate::store::{contributions, jobs, rounds};

const RESCAN: Duration = Duration::from_secs(1);
/// A job whose planner was dropped has it rebuilt from its rounds' totals.
const PLANNERS_MAX: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// By job and generation.
type Planners = LruCache<(JobId, u32), Planner>;

impl Scheduler {
    pub(super) async fn keep_planning(self: Arc<Self>) {
        let mut rescan_at = Instant::now();
        let mut planners = Planners::new(PLANNERS_MAX);
        loop {
            let mut batch = self.to_plan.take(&mut rescan_at, RESCAN).await;
            if batch.is_all {
                self.attempt("withdraw reports", self.withdraw_doubted()).await;
                let rescan = async { Ok(jobs::to_plan(&mut *self.store.read().await?).await?) };
                batch.items.extend(self.attempt("look for jobs", rescan).await.unwrap_or_default());
            }
            for job in batch.items {
                self.attempt("plan a job", self.plan(job, &mut planners)).await;
            }
        }
    }

    async fn plan(&self, id: JobId, planners: &mut Planners) -> anyhow::Result<()> {
        let job = jobs::peek(&mut *self.store.read().await?, &[id]).await?.pop();
        match job {
            None => self.admit(id).await,
            Some(job) if job.status.has_ended() => self.keep_figures(&job).await,
            Some(job) if job.terms.is_retired() => self.restart(&job).await,
            Some(job) if !job.terms.is_current() => Ok(()),
            Some(job) if job.is_round_whole() => self.advance(&job, planners).await,
            Some(job) if job.chunks_done > 0 => {
                let totals = self.fold(&job, &self.current_intent(&job).await?).await?;
                let mut db = self.store.begin().await?;
                rounds::save_totals(&job, totals.encode()).run(&mut db).await?;
                Ok(db.commit().await?)
            }
            Some(_) => Ok(()),
        }
    }

    /// Decides without the lock, since a whole round cannot change. Of two sentinels, one commits.
    async fn advance(&self, seen: &JobState, planners: &mut Planners) -> anyhow::Result<()> {
        let is_current = |planner: &Planner| planner.round().is_some_and(|round| round.number == seen.round);
        let planner = match planners.pop(&(seen.id, seen.generation)).filter(is_current) {
            Some(planner) => planner,
            None => self.replay(seen).await?,
        };
        let totals = self.fold(seen, planner.intent()).await?;
        let decision = spawn_blocking(|| Decision::new(planner, totals)).await?;

        let mut db = self.store.begin().await?;
        let is_unchanged = |job: &JobState| {
            job.is_round_whole() && (job.round, job.generation) == (seen.round, seen.generation)
        };
        let Some(mut job) = jobs::lock(&mut db, &[seen.id]).await?.pop().filter(is_unchanged) else {
            return Ok(());
        };
        // A failed audit is over, but the round is not whole until the refuted report is replaced.
        if job.terms.schedule.strangers && !contributions::doubted(&mut db, job.id).await?.is_empty() {
            return Ok(());
        }
        let (write, planner) = decision.apply(&mut db, &mut job).await?;
        write.and(jobs::save(std::slice::from_ref(&job))).run(&mut db).await?;
        db.commit().await?;

        self.push_progress(&job);
        if job.failure.is_some() {
            self.to_plan.post([job.id]);
        }
        if job.has_work {
            planners.put((job.id, job.generation), planner);
            self.to_dispatch.post_all();
        }
        Ok(())
    }
}
