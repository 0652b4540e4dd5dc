use std::collections::BTreeMap;

use muster_protocol::api::Contribution;
use muster_protocol::{JobId, NodeId};
use muster_sentinel_core::Pace;
use sqlx::Row;

use super::{Db, Result, Write, column, count};

/// What one commit adds to a node's row.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Work {
    pub(crate) chunks: u64,
    pub(crate) iterations: u64,
    pub(crate) audits: u64,
    /// Of chunks and audits together, done in `busy_secs`.
    pub(crate) timed_iterations: u64,
    pub(crate) busy_secs: f64,
    pub(crate) is_strangers: bool,
    /// Negative where audits have passed.
    pub(crate) unaudited_iterations: i64,
    pub(crate) is_doubted: bool,
}

/// A job's iterations, by how far they can be believed.
#[derive(sqlx::FromRow)]
pub(crate) struct Tally {
    pub(crate) all: i64,
    pub(crate) strangers: i64,
    pub(crate) unaudited: i64,
}

pub(crate) fn add(work: BTreeMap<(JobId, NodeId), Work>) -> Write<'static> {
    let work = Vec::from_iter(work);
    Write::of(
        &work,
        "INSERT INTO muster.contributions AS old (
             job_id, node_id, chunks, iterations, audits, recent_iterations, busy_secs, recent_secs,
             is_strangers, unaudited_iterations, is_doubted)
         SELECT * FROM unnest($1, $2, $3, $4, $5, $6, $7, $7, $8, $9, $10)
         ON CONFLICT (job_id, node_id) DO UPDATE SET
             chunks = old.chunks + excluded.chunks,
             iterations = old.iterations + excluded.iterations,
             audits = old.audits + excluded.audits,
             busy_secs = old.busy_secs + excluded.busy_secs,
             recent_iterations = old.recent_iterations * CASE WHEN excluded.busy_secs > 0 THEN $11 ELSE 1 END
                                 + excluded.recent_iterations,
             recent_secs = old.recent_secs * CASE WHEN excluded.busy_secs > 0 THEN $11 ELSE 1 END
                           + excluded.busy_secs,
             unaudited_iterations = old.unaudited_iterations + excluded.unaudited_iterations,
             is_doubted = old.is_doubted OR excluded.is_doubted",
    )
    .bind(column(&work, |((job, _), _)| *job))
    .bind(column(&work, |((_, node), _)| *node))
    .bind(column(&work, |(_, work)| work.chunks as i64))
    .bind(column(&work, |(_, work)| work.iterations as i64))
    .bind(column(&work, |(_, work)| work.audits as i64))
    .bind(column(&work, |(_, work)| work.timed_iterations as f64))
    .bind(column(&work, |(_, work)| work.busy_secs))
    .bind(column(&work, |(_, work)| work.is_strangers))
    .bind(column(&work, |(_, work)| work.unaudited_iterations))
    .bind(column(&work, |(_, work)| work.is_doubted))
    .bind(Pace::FADE)
}

/// After reports were taken back. Doubt stays only where there is still something to doubt.
pub(crate) async fn recount(db: &mut Db, job: JobId) -> Result<()> {
    sqlx::query(
        "WITH kept AS (
             SELECT node_id, count(*) AS chunks, sum(size) AS iterations, sum(size) FILTER (WHERE is_unaudited) AS unaudited
             FROM muster.reports, LATERAL (SELECT (end_iteration - start_iteration) * cardinality(variants)) AS _ (size)
             WHERE job_id = $1 GROUP BY node_id
         )
         UPDATE muster.contributions AS work SET (chunks, iterations, unaudited_iterations, is_doubted) = (
             SELECT coalesce(sum(chunks), 0), coalesce(sum(iterations), 0), coalesce(sum(unaudited), 0),
                    work.is_doubted AND sum(unaudited) IS NOT NULL
             FROM kept WHERE kept.node_id = work.node_id)
         WHERE job_id = $1",
    )
    .bind(job)
    .execute(db)
    .await
    .map(drop)
}

/// The caught nodes whose unaudited reports the job holds.
pub(crate) async fn doubted(db: &mut Db, job: JobId) -> Result<Vec<NodeId>> {
    let sql = "SELECT node_id FROM muster.contributions WHERE job_id = $1 AND unaudited_iterations > 0 AND is_doubted";
    sqlx::query_scalar(sql).bind(job).fetch_all(db).await
}

pub(crate) async fn unfinished_jobs_in_doubt(db: &mut Db) -> Result<Vec<JobId>> {
    sqlx::query_scalar(
        "SELECT DISTINCT job_id FROM muster.contributions JOIN muster.jobs ON id = job_id
         WHERE unaudited_iterations > 0 AND is_doubted AND finished_at IS NULL",
    )
    .fetch_all(db)
    .await
}

pub(crate) async fn tally(db: &mut Db, job: JobId) -> Result<Tally> {
    sqlx::query_as(
        "SELECT coalesce(sum(iterations), 0)::bigint AS all,
                coalesce(sum(iterations) FILTER (WHERE is_strangers), 0)::bigint AS strangers,
                coalesce(sum(unaudited_iterations), 0)::bigint AS unaudited
         FROM muster.contributions WHERE job_id = $1",
    )
    .bind(job)
    .fetch_one(db)
    .await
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
        "SELECT node_id, name, chunks, iterations, busy_secs, is_strangers, unaudited_iterations, audits
         FROM muster.contributions JOIN muster.nodes ON id = node_id
         WHERE job_id = $1 ORDER BY iterations DESC, node_id",
    );
    Ok(column(&rows.bind(job).fetch_all(db).await?, |row| Contribution {
        node_id: row.get("node_id"),
        node_name: row.get("name"),
        chunks: count(row, "chunks"),
        iterations: count(row, "iterations"),
        stranger: row.get("is_strangers"),
        unaudited_iterations: count(row, "unaudited_iterations"),
        audits: count(row, "audits"),
        busy_secs: row.get("busy_secs"),
    }))
}
