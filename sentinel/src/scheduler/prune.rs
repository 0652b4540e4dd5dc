//! Retention: a finished job's chunks go, and its figures and contributions stay. Files that no job needs go too.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use muster_protocol::JobId;

use super::{Planners, figures};
use crate::attempt::{attempt, in_time};
use crate::store::vacuum::Vacuum;
use crate::store::{Store, artifacts, jobs, parts, reports};

const PAUSE: Duration = Duration::from_secs(5);
/// Small steps keep transactions short, however large a job was.
const REPORTS_PER_STEP: u64 = 20_000;
/// A job that could not be pruned is left alone for so long.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// An upload waits for its job for the time of retention, and at least this long.
const UPLOAD_GRACE_MIN: Duration = Duration::from_secs(24 * 3600);

pub(crate) async fn keep_pruning(planners: Arc<Planners>, retention: Duration) {
    let store = &planners.store;
    let mut vacuum = Vacuum::default();
    let mut failed_at: BTreeMap<JobId, Instant> = BTreeMap::new();
    loop {
        tokio::time::sleep(PAUSE).await;
        failed_at.retain(|_, time| time.elapsed() < RETRY_AFTER);
        let failed = Vec::from_iter(failed_at.keys().copied());
        let due = async { jobs::to_prune(&mut *store.read().await?, retention, &failed).await };
        for job in attempt("look for jobs to prune", due).await.unwrap_or_default() {
            if let Err(error) = prune(&planners, job, retention).await {
                tracing::warn!(%job, "cannot prune a job: {error:#}");
                failed_at.insert(job, Instant::now());
            }
        }
        attempt("delete unneeded files", delete_unneeded(store, retention.max(UPLOAD_GRACE_MIN))).await;
        attempt("vacuum", vacuum.run(store)).await;
    }
}

async fn prune(planners: &Planners, id: JobId, retention: Duration) -> anyhow::Result<()> {
    if let Some(job) = planners.peek(id).await? {
        figures::keep(planners, &job).await?;
    }
    while in_time(prune_some(&planners.store, id, retention)).await? {}
    Ok(())
}

/// Says whether there is more to do. A job that another sentinel is pruning is left to it.
async fn prune_some(store: &Store, id: JobId, retention: Duration) -> sqlx::Result<bool> {
    let mut db = store.begin().await?;
    if !jobs::lock_to_prune(&mut db, id, retention).await? {
        return Ok(false);
    }
    let has_more = reports::delete_some(&mut db, id, REPORTS_PER_STEP).await? == REPORTS_PER_STEP;
    if !has_more {
        reports::delete_work(&mut db, id).await?;
        jobs::mark_pruned(&mut db, id).await?;
    }
    db.commit().await.map(|()| has_more)
}

async fn delete_unneeded(store: &Store, age: Duration) -> sqlx::Result<()> {
    let mut db = store.begin().await?;
    parts::delete_unused(&mut db).await?;
    let files = artifacts::long_unneeded(&mut db, age).await?;
    artifacts::delete_unneeded(&mut db, &files, None, age).await?;
    db.commit().await
}
