//! Retention: a finished job's chunks go, and its figures and contributions stay.

use super::Scheduler;
use crate::store::{jobs, reports};

/// Small steps keep transactions short, however large a job was.
const JOBS_PER_STEP: usize = 100;
const REPORTS_PER_STEP: u64 = 20_000;

impl Scheduler {
    /// Says whether there may be more to do. Jobs that another sentinel is pruning are skipped.
    pub(crate) async fn prune_some(&self) -> anyhow::Result<bool> {
        let due = jobs::to_prune(&mut *self.store.read().await?, self.retention, JOBS_PER_STEP).await?;
        if due.is_empty() {
            return Ok(false);
        }
        let states = jobs::peek(&mut *self.store.read().await?, &due).await?;
        for job in states {
            self.keep_figures(&job).await?;
        }
        let mut db = self.store.begin().await?;
        let locked = jobs::lock_to_prune(&mut db, &due, self.retention).await?;
        if reports::delete_some(&mut db, &locked, REPORTS_PER_STEP).await? < REPORTS_PER_STEP {
            reports::delete_work(&mut db, &locked).await?;
            jobs::mark_pruned(&mut db, &locked).await?;
        }
        db.commit().await?;
        Ok(!locked.is_empty())
    }
}
