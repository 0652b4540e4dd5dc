//! Retention: a finished job's chunks go, and its figures and contributions stay.

use std::time::Duration;

use super::{Intents, results};
use crate::store::{Store, jobs, reports};

/// Small steps keep transactions short, however large a job was.
const JOBS_PER_STEP: usize = 100;
const REPORTS_PER_STEP: u64 = 20_000;

/// Says whether there may be more to do. Jobs that another sentinel is pruning are skipped.
pub(crate) async fn prune_some(
    store: &Store,
    intents: &Intents,
    retention: Duration,
) -> anyhow::Result<bool> {
    let due = jobs::to_prune(&mut *store.read().await?, retention, JOBS_PER_STEP).await?;
    if due.is_empty() {
        return Ok(false);
    }
    let states = jobs::peek(&mut *store.read().await?, &due).await?;
    for job in states {
        results::keep_figures(store, intents, &job).await?;
    }
    let mut db = store.begin().await?;
    let locked = jobs::lock_to_prune(&mut db, &due, retention).await?;
    if reports::delete_some(&mut db, &locked, REPORTS_PER_STEP).await? < REPORTS_PER_STEP {
        reports::delete_work(&mut db, &locked).await?;
        jobs::mark_pruned(&mut db, &locked).await?;
    }
    db.commit().await?;
    Ok(!locked.is_empty())
}
