//! Moves jobs on: reads those that came through SQL, and follows a whole round with the next or the result.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use muster_engine::{JobResult, Planner, Report, Round};
use muster_protocol::api::JobStatus;
use muster_protocol::{Failure, JobId};
use muster_sentinel_core::JobState;
use tokio::task::spawn_blocking;

use super::{Announcer, Intents, Reach, Wanted, admit, end, results, totals, withdraw};
use crate::attempt::attempt;
use crate::store::{self, Store, contributions, jobs, rounds};

/// A job whose planner was dropped has it rebuilt from its rounds' totals.
const PLANNERS_MAX: NonZeroUsize = NonZeroUsize::new(16).unwrap();

pub struct Planning {
    store: Store,
    intents: Arc<Intents>,
    announcer: Arc<Announcer>,
    /// By job, generation and round.
    planners: LruCache<(JobId, u32, u32), Planner>,
}

/// What follows a whole round.
enum Decision {
    GoOn { planner: Box<Planner>, round: Round, totals: Vec<u8> },
    Complete(Box<JobResult>),
    Fail(Failure),
}

impl Planning {
    pub fn new(store: Store, intents: Arc<Intents>, announcer: Arc<Announcer>) -> Self {
        Self { store, intents, announcer, planners: LruCache::new(PLANNERS_MAX) }
    }

    pub(crate) async fn keep_planning(mut self) {
        loop {
            let Wanted { mut items, reach } = self.announcer.to_plan.take().await;
            if reach != Reach::Named {
                attempt("withdraw reports", withdraw::withdraw_doubted(&self.store, &self.announcer)).await;
                items.extend(attempt("look for jobs", self.waiting_jobs()).await.unwrap_or_default());
            }
            for job in items {
                attempt("plan a job", self.plan(job)).await;
            }
        }
    }

    pub async fn waiting_jobs(&self) -> sqlx::Result<Vec<JobId>> {
        jobs::to_plan(&mut *self.store.read().await?).await
    }

    pub async fn plan(&mut self, id: JobId) -> anyhow::Result<()> {
        let Self { store, intents, announcer, .. } = self;
        let job = jobs::peek(&mut *store.read().await?, &[id]).await?.pop();
        match job {
            None => admit::admit_unread(store, intents, announcer, id).await,
            Some(job) if job.status.has_ended() => results::keep_figures(store, intents, &job).await,
            Some(job) if job.terms.is_retired() => withdraw::restart(store, intents, announcer, &job).await,
            Some(job) if !job.terms.is_current() => Ok(()),
            Some(job) if job.is_round_whole() => self.advance(&job).await,
            Some(job) if job.chunks_done > 0 => {
                totals::fold(store, &job, &intents.of_current(&job).await?).await
            }
            Some(_) => Ok(()),
        }
    }

    /// Decides without the lock, since a whole round cannot change. Of two sentinels, one commits.
    async fn advance(&mut self, seen: &JobState) -> anyhow::Result<()> {
        let planner = match self.planners.pop(&(seen.id, seen.generation, seen.round)) {
            Some(planner) => planner,
            None => totals::replay(&self.store, seen, self.intents.of_current(seen).await?).await?,
        };
        let totals = totals::of_round(&self.store, seen, seen.round, planner.intent()).await?;
        let decision = spawn_blocking(|| decide(planner, totals)).await?;

        let mut db = self.store.begin().await?;
        let is_unchanged = |job: &JobState| {
            job.is_round_whole() && job.round == seen.round && job.generation == seen.generation
        };
        let Some(mut job) = jobs::lock(&mut db, &[seen.id]).await?.pop().filter(is_unchanged) else {
            return Ok(());
        };
        // A failed audit is over, but the round is not whole until the refuted report is replaced.
        if job.terms.schedule.strangers && !contributions::doubted(&mut db, job.id).await?.is_empty() {
            return Ok(());
        }
        let mut next_planner = None;
        match decision {
            Decision::GoOn { planner, round, totals } => {
                rounds::save_totals(&mut db, &job, &totals).await?;
                job.begin_round(&round);
                rounds::insert(&mut db, &job, &round).await?;
                next_planner = Some(*planner);
            }
            Decision::Complete(result) => {
                job.end(JobStatus::Completed, None);
                let json = results::annotated(&mut db, &job, *result).await?;
                store::results::insert(&mut db, job.id, job.status, &json).await?;
            }
            Decision::Fail(failure) => job.end(JobStatus::Failed, Some(failure)),
        }
        jobs::save(&mut db, std::slice::from_ref(&job)).await?;
        db.commit().await?;

        if job.failure.is_some() {
            end::announce(&self.announcer, &job, &[]);
        } else {
            self.announcer.push_progress(&job);
        }
        if let Some(planner) = next_planner {
            self.planners.put((job.id, job.generation, job.round), planner);
            self.announcer.to_dispatch.post_all();
        }
        Ok(())
    }
}

fn decide(mut planner: Planner, totals: Report) -> Decision {
    let encoded = totals.encode();
    planner.advance(totals);
    if let Some(round) = planner.round().cloned() {
        return Decision::GoOn { planner: Box::new(planner), round, totals: encoded };
    }
    match planner.failure() {
        Some(muster_engine::Failure { message, variant, iteration, log }) => {
            Decision::Fail(Failure { message, variant, iteration, log }.tidied())
        }
        None => Decision::Complete(Box::new(planner.result())),
    }
}
