use std::collections::BTreeMap;

use muster_protocol::api::Contribution;
use muster_protocol::{JobId, NodeId};
use muster_sentinel_core::Pace;
use sqlx::Row;

use super::{Db, Result, column, count};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Work {
    pub(crate) chunks: u64,
    pub(crate) iterations: u64,
    pub(crate) busy_secs: f64,
}

pub(crate) async fn add(db: &mut Db, work: BTreeMap<(JobId, NodeId), Work>) -> Result<()> {
    if work.is_empty() {
        return Ok(());
    }
    let work = Vec::from_iter(work);
    sqlx::query(
        "INSERT INTO muster.contributions AS old
             (job_id, node_id, chunks, iterations, busy_secs, recent_iterations, recent_secs)
         SELECT *, iterations, secs FROM unnest($1, $2, $3, $4, $5) AS new (job, node, chunks, iterations, secs)
         ON CONFLICT (job_id, node_id) DO UPDATE SET
             chunks = old.chunks + excluded.chunks,
             iterations = old.iterations + excluded.iterations,
             busy_secs = old.busy_secs + excluded.busy_secs,
             recent_iterations = old.recent_iterations * $6 + excluded.iterations,
             recent_secs = old.recent_secs * $6 + excluded.busy_secs",
    )
    .bind(column(&work, |((job, _), _)| *job))
    .bind(column(&work, |((_, node), _)| *node))
    .bind(column(&work, |(_, work)| work.chunks as i64))
    .bind(column(&work, |(_, work)| work.iterations as i64))
    .bind(column(&work, |(_, work)| work.busy_secs))
    .bind(Pace::FADE)
    .execute(db)
    .await
    .map(drop)
}

pub(crate) async fn paces(
    db: &mut Db,
    jobs: &[JobId],
    nodes: &[NodeId],
) -> Result<Vec<(JobId, NodeId, Pace)>> {
    let rows: Vec<(JobId, NodeId, f64, f64)> = sqlx::query_as(
        "SELECT job_id, node_id, recent_iterations, recent_secs FROM muster.contributions
         WHERE job_id = ANY($1) AND node_id = ANY($2)",
    )
    .bind(jobs)
    .bind(nodes)
    .fetch_all(db)
    .await?;
    Ok(column(&rows, |&(job, node, iterations, secs)| (job, node, Pace { iterations, secs })))
}

/// Most iterations first.
pub(crate) async fn of_job(db: &mut Db, job: JobId) -> Result<Vec<Contribution>> {
    let rows = sqlx::query(
        "SELECT node_id, name, chunks, iterations, busy_secs FROM muster.contributions JOIN muster.nodes ON id = node_id
         WHERE job_id = $1 ORDER BY iterations DESC, node_id",
    );
    Ok(column(&rows.bind(job).fetch_all(db).await?, |row| Contribution {
        node_id: row.get("node_id"),
        node_name: row.get("name"),
        chunks: count(row, "chunks"),
        iterations: count(row, "iterations"),
        busy_secs: row.get("busy_secs"),
    }))
}
