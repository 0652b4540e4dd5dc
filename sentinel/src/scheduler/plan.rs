//! Moves jobs on: reads those that came through SQL, and follows a whole round with the next or the result.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use muster_engine::{Planner, Report, Round};
use muster_protocol::api::JobStatus;
use muster_protocol::{Failure, JobId};
use muster_sentinel_core::JobState;
use tokio::task::JoinHandle;

use super::compute::compute;
use super::{Announcer, Planners, Reach, Wanted, admit, end, figures, totals, withdraw};
use crate::attempt::{attempt, complain, in_time, in_time_for};
use crate::files::Files;
use crate::spool::Spool;
use crate::store::{contributions, jobs, results, rounds};

/// A job whose planning takes longer goes on beside the others, for as long as it needs.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Planning {
    planners: Arc<Planners>,
    files: Arc<Files>,
    announcer: Arc<Announcer>,
}

/// What follows a whole round.
enum Decision {
    GoOn { round: Round, totals: Spool },
    Complete(Spool),
    Fail(Failure),
}

impl Planning {
    pub fn new(planners: Arc<Planners>, files: Arc<Files>, announcer: Arc<Announcer>) -> Self {
        Self { planners, files, announcer }
    }

    pub(crate) async fn keep_planning(self) {
        let mut slow: BTreeMap<JobId, JoinHandle<()>> = BTreeMap::new();
        loop {
            let Wanted { mut items, reach } = self.announcer.to_plan.take().await;
            if reach != Reach::Named {
                attempt(
                    "withdraw reports",
                    withdraw::withdraw_doubted(&self.planners.store, &self.announcer),
                )
                .await;
                items.extend(attempt("look for jobs", self.waiting_jobs()).await.unwrap_or_default());
            }
            slow.retain(|_, task| !task.is_finished());
            items.retain(|job| !slow.contains_key(job));
            for job in items {
                let planning = self.clone();
                let mut task = tokio::spawn(async move {
                    planning
                        .plan(job)
                        .await
                        .unwrap_or_else(|error| complain(&format!("plan job {job}"), &error));
                });
                if tokio::time::timeout(PATIENCE, &mut task).await.is_err() {
                    slow.insert(job, task);
                }
            }
        }
    }

    pub async fn waiting_jobs(&self) -> sqlx::Result<Vec<JobId>> {
        jobs::to_plan(&mut *self.planners.store.read().await?).await
    }

    /// Only its waits for the database have time-outs.
    pub async fn plan(&self, id: JobId) -> anyhow::Result<()> {
        let Self { planners, files, announcer } = self;
        let Planners { store, intents, .. } = &**planners;
        match planners.peek(id).await? {
            None => admit::admit_unread(store, intents, files, announcer, id).await,
            Some(job) if job.status.has_ended() => figures::keep(planners, &job).await,
            Some(job) if job.terms.is_retired() => {
                in_time(withdraw::restart(store, intents, announcer, &job)).await
            }
            Some(job) if !job.terms.is_current() => Ok(()),
            Some(job) if job.is_round_whole() => self.advance(&job).await,
            Some(job) if job.chunks_done > 0 => {
                let turn = planners.turn(id, intents.of_current(&job).await?).await;
                totals::fold(store, &job, &turn.intent).await
            }
            Some(_) => Ok(()),
        }
    }

    /// Decides without the job's lock, since a whole round cannot change. Of two sentinels, one commits.
    async fn advance(&self, seen: &JobState) -> anyhow::Result<()> {
        let Planners { store, intents, .. } = &*self.planners;
        let mut turn = self.planners.turn(seen.id, intents.of_current(seen).await?).await;
        let planner = turn.take_planner(seen).await?;
        let totals = totals::of_round(store, seen, seen.round, &turn.intent).await?;
        let Advanced { planner, totals } = compute(&turn.intent, || take_round(planner, totals)).await??;
        let decision = if let Some(round) = planner.round().cloned() {
            turn.keep_planner(seen, planner);
            Decision::GoOn { round, totals }
        } else if let Some(muster_engine::Failure { message, variant, iteration, log }) = planner.failure() {
            Decision::Fail(Failure { message, variant, iteration, log }.tidied())
        } else {
            Decision::Complete(figures::json(store, seen, planner).await?)
        };
        in_time_for(decision.bytes(), self.commit(seen, decision)).await
    }

    async fn commit(&self, seen: &JobState, decision: Decision) -> sqlx::Result<()> {
        let mut db = self.planners.store.begin_settling().await?;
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
        match decision {
            Decision::GoOn { round, totals } => {
                rounds::save_totals(&mut db, &job, totals).await?;
                job.begin_round(&round);
                rounds::insert(&mut db, &job, &round).await?;
            }
            Decision::Complete(json) => {
                job.end(JobStatus::Completed, None);
                results::insert(&mut db, job.id, job.status, json).await?;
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
        if job.has_work {
            self.announcer.to_dispatch.post_all();
        }
        Ok(())
    }
}

impl Decision {
    fn bytes(&self) -> usize {
        match self {
            Self::GoOn { totals: stored, .. } | Self::Complete(stored) => stored.len(),
            Self::Fail(_) => 0,
        }
    }
}

/// A planner that has taken a round's totals, and those as they are stored.
struct Advanced {
    planner: Planner,
    totals: Spool,
}

fn take_round(mut planner: Planner, totals: Report) -> std::io::Result<Advanced> {
    let encoded = Spool::of(&totals.encode())?;
    planner.advance(totals);
    Ok(Advanced { planner, totals: encoded })
}
