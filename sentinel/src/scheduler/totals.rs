//! From stored reports to a round's totals.
//!
//! All of this runs without the job's lock: within one generation of a job, accepted reports never change.

use std::sync::Arc;

use anyhow::{Context, ensure};
use muster_engine::{Intent, Report, ReportError};
use muster_sentinel_core::JobState;

use super::compute::compute;
use crate::attempt::in_time_for;
use crate::spool::Spool;
use crate::store::{Store, rounds};

/// About what one metric of one variant takes in stored totals.
const SUMMARY_BYTES: usize = 2000;

/// The round's stored totals, and the reports since.
pub(super) async fn of_round(
    store: &Store,
    job: &JobState,
    round: u32,
    intent: &Arc<Intent>,
) -> anyhow::Result<Report> {
    let mut totals = Report::default();
    let mut after = None;
    loop {
        let read = async { rounds::page(&mut *store.read().await?, job, round, after).await };
        let page = in_time_for(intent.summaries() * SUMMARY_BYTES, read).await?;
        let page =
            page.with_context(|| format!("job {} had reports withdrawn while they were merged", job.id))?;
        ensure!(round == job.round || !page.reports.is_empty(), "a whole round has no totals");
        after = page.next;
        let shared = intent.clone();
        let merge = move || {
            merge_all(&page.reports, &shared).map(|merged| totals.merge(merged, &shared)).map(|()| totals)
        };
        totals = compute(intent, merge).await??;
        if after.is_none() {
            return Ok(totals);
        }
    }
}

/// Stores the current round's totals so far, which leaves less to merge at its end.
pub(super) async fn fold(store: &Store, job: &JobState, intent: &Arc<Intent>) -> anyhow::Result<()> {
    let totals = of_round(store, job, job.round, intent).await?;
    let encoded = compute(intent, move || Spool::of(&totals.encode())).await??;
    in_time_for(encoded.len(), store.write(async |db| rounds::save_totals(db, job, encoded).await)).await
}

/// All of a job's reports, whatever its rounds were for.
pub(super) async fn of_all_rounds(
    store: &Store,
    job: &JobState,
    intent: &Arc<Intent>,
) -> anyhow::Result<Report> {
    let mut totals = Report::default();
    for round in 0..=job.round {
        totals.merge(of_round(store, job, round, intent).await?, intent);
    }
    Ok(totals)
}

/// By halves, since merging a small report into a large one costs as much as the large one.
fn merge_all(encoded: &[Vec<u8>], intent: &Intent) -> Result<Report, ReportError> {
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
