//! From stored reports to a round's totals, and from those to the planner's state.
//!
//! All of this runs without the job's lock: within one generation of a job, accepted reports never change.

use std::sync::Arc;

use anyhow::{Context, bail};
use muster_engine::{Intent, Planner, Report, ReportError};
use muster_sentinel_core::{Age, JobState};
use tokio::task::spawn_blocking;

use super::Scheduler;
use crate::store::rounds::Totals;
use crate::store::{reports, rounds};

impl Scheduler {
    /// The intent of a job that runs under this sentinel's method and engine version.
    pub(super) async fn current_intent(&self, job: &JobState) -> anyhow::Result<Arc<Intent>> {
        if let Age::Retired(version) | Age::Later(version) = job.terms.age() {
            bail!("job {} has {version}, and this sentinel has not", job.id);
        }
        self.intent_of(job).await
    }

    /// The planner as it stood when the job's current round began.
    pub(super) async fn replay(&self, job: &JobState) -> anyhow::Result<Planner> {
        let mut planner = Planner::new(self.current_intent(job).await?);
        for round in 0..job.round {
            let bytes = self.whole_totals(job, round).await?;
            let advanced = spawn_blocking(move || {
                Report::decode(&bytes).map(|totals| planner.advance(totals)).map(|()| planner)
            });
            planner = advanced.await??;
        }
        Ok(planner)
    }

    /// The current round's totals: the stored ones, and the reports since, a page at a time.
    pub(super) async fn fold(&self, job: &JobState, intent: &Arc<Intent>) -> anyhow::Result<Report> {
        let stored = self.stored_totals(job, job.round).await?;
        let (mut totals, mut through) = (Report::default(), stored.folded_through);
        let mut page = Vec::from_iter(stored.report);
        loop {
            if through < job.chunks_done {
                let reports = reports::page(&mut *self.store.read().await?, job, through).await?;
                through = reports.last().map_or(job.chunks_done, |&(sequence, _)| sequence as u64);
                page.extend(reports.into_iter().map(|(_, report)| report));
            }
            let (intent, page) = (intent.clone(), std::mem::take(&mut page));
            totals = spawn_blocking(move || {
                merge_all(&page, &intent).map(|merged| totals.merge(merged, &intent)).map(|()| totals)
            })
            .await??;
            if through >= job.chunks_done {
                break;
            }
        }
        if job.terms.schedule.strangers {
            // Fails if reports were withdrawn between two pages.
            self.stored_totals(job, job.round).await?;
        }
        Ok(totals)
    }

    /// All of a job's reports, whatever its rounds were for.
    pub(super) async fn fold_all_rounds(
        &self,
        job: &JobState,
        intent: &Arc<Intent>,
    ) -> anyhow::Result<Report> {
        let mut totals = self.fold(job, intent).await?;
        for round in 0..job.round {
            let bytes = self.whole_totals(job, round).await?;
            let intent = intent.clone();
            let merge =
                move || Report::decode(&bytes).map(|whole| totals.merge(whole, &intent)).map(|()| totals);
            totals = spawn_blocking(merge).await??;
        }
        Ok(totals)
    }

    async fn whole_totals(&self, job: &JobState, round: u32) -> anyhow::Result<Vec<u8>> {
        self.stored_totals(job, round).await?.report.context("a whole round has no totals")
    }

    async fn stored_totals(&self, job: &JobState, round: u32) -> anyhow::Result<Totals> {
        let stored = rounds::totals(&mut *self.store.read().await?, job, round).await?;
        stored.with_context(|| format!("job {} had reports withdrawn while they were being merged", job.id))
    }
}

/// By halves, since merging a small report into a large one costs as much as the large one.
pub(super) fn merge_all(encoded: &[Vec<u8>], intent: &Intent) -> Result<Report, ReportError> {
    match encoded {
        [] => Ok(Report::default()),
        [only] => Report::decode(only),
        _ => {
            let (first, second) = encoded.split_at(encoded.len() / 2);
            let mut merged = merge_all(first, intent)?;
            merged.merge(merge_all(second, intent)?, intent);
            Ok(merged)
        }
    }
}
