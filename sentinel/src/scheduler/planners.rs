//! Jobs' planners, kept from round to round for planning and for provisional figures.

use std::sync::Arc;

use muster_engine::{Intent, Planner};
use muster_protocol::JobId;
use muster_sentinel_core::JobState;
use tokio::sync::{Mutex, MutexGuard};

use super::compute::{compute, is_large};
use super::{Intents, totals};
use crate::attempt::in_time;
use crate::cache::{Cache, Slot};
use crate::store::{Store, jobs, reports};

/// In variants times metrics, over all cached planners. One that was dropped is rebuilt from its rounds' totals.
const CACHED_SUMMARIES_MAX: usize = 30_000;

pub struct Planners {
    pub(super) store: Store,
    pub(super) intents: Arc<Intents>,
    cache: Cache<JobId, KeptPlanner>,
    /// Large jobs are worked on one at a time.
    large_job: Mutex<()>,
}

struct KeptPlanner {
    generation: u32,
    planner: Planner,
}

/// The sole right, on this sentinel, to merge one job's reports.
pub(super) struct Turn<'a> {
    pub(super) intent: Arc<Intent>,
    store: &'a Store,
    slot: Slot<KeptPlanner>,
    _large_job: Option<MutexGuard<'a, ()>>,
}

impl Planners {
    pub fn new(store: Store, intents: Arc<Intents>) -> Self {
        let cache = Cache::new(|kept: &KeptPlanner| kept.planner.intent().summaries(), CACHED_SUMMARIES_MAX);
        Self { store, intents, cache, large_job: Mutex::default() }
    }

    pub(crate) fn trim(&self) {
        self.cache.trim();
    }

    pub(super) async fn peek(&self, id: JobId) -> anyhow::Result<Option<JobState>> {
        Ok(in_time(async { jobs::peek(&mut *self.store.read().await?, &[id]).await }).await?.pop())
    }

    /// The planner that gave a completed job its result. None once its reports are pruned, or its version is retired.
    pub(crate) async fn finished(&self, job: &JobState) -> anyhow::Result<Option<Planner>> {
        let kept =
            in_time(async { reports::iterations(&mut *self.store.read().await?, job.id).await }).await?;
        if !job.terms.is_current() || kept != job.iterations_done {
            return Ok(None);
        }
        let mut turn = self.turn(job.id, self.intents.of_current(job).await?).await;
        let mut planner = turn.take_planner(job).await?;
        let totals = totals::of_round(&self.store, job, job.round, &turn.intent).await?;
        let is_whole = planner.round().is_some_and(|round| round.iterations() == totals.iterations());
        let finish = move || {
            planner.advance(totals);
            planner
        };
        Ok(if is_whole { Some(compute(&turn.intent, finish).await?) } else { None })
    }

    pub(super) async fn turn(&self, job: JobId, intent: Arc<Intent>) -> Turn<'_> {
        let _large_job = if is_large(&intent) { Some(self.large_job.lock().await) } else { None };
        Turn { intent, store: &self.store, slot: self.cache.lock(job).await, _large_job }
    }
}

impl Turn<'_> {
    /// The planner as it stood when the job's current round began.
    pub(super) async fn take_planner(&mut self, job: &JobState) -> anyhow::Result<Planner> {
        let round_of = |planner: &Planner| planner.round().map_or(u32::MAX, |round| round.number);
        let kept = self.slot.take();
        let kept =
            kept.filter(|kept| kept.generation == job.generation && round_of(&kept.planner) <= job.round);
        let mut planner = kept.map_or_else(|| Planner::new(self.intent.clone()), |kept| kept.planner);
        for round in round_of(&planner)..job.round {
            let totals = totals::of_round(self.store, job, round, &self.intent).await?;
            let advance = move || {
                planner.advance(totals);
                planner
            };
            planner = compute(&self.intent, advance).await?;
        }
        Ok(planner)
    }

    pub(super) fn keep_planner(&mut self, job: &JobState, planner: Planner) {
        *self.slot = (!job.status.has_ended()).then_some(KeptPlanner { generation: job.generation, planner });
    }
}
