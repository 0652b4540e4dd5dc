//! A job's row is the lock for everything about it. Whoever changes a job locks it first, several
//! in id order, and reads afterwards: otherwise two sentinels could each commit one of the last two
//! chunks, and neither would see that the round is whole.

use std::time::Duration;

use muster_engine::{METHOD, Schedule};
use muster_protocol::api::JobStatus;
use muster_protocol::{Failure, Hash, JobId, OwnerId};
use muster_sentinel_core::{JobState, JobTerms, Time, Version, retired_engine_versions};
use sqlx::Row;
use sqlx::postgres::PgRow;
use sqlx::types::Json;

use super::{Db, Result, Write, column, count, small_count};

/// None for a job from SQL that was never read.
pub(super) fn state(row: &PgRow) -> Option<JobState> {
    let mut schedule = Schedule::default();
    schedule.priority = row.get("priority");
    schedule.chunk_iterations = row.get::<Option<i64>, _>("chunk_iterations").map(|size| size as u64);
    (schedule.strangers, schedule.audit) = (row.get("allows_strangers"), row.get("audit_share"));
    let terms = JobTerms {
        schedule,
        intent_hash: row.get::<Option<_>, _>("intent_hash")?,
        engine_version: row.get("engine_version"),
        method: small_count(row, "method"),
        features: row.get("features"),
        needs_trust: row.get("needs_trust"),
        is_repeatable: row.get("is_repeatable"),
        may_fail: row.get("may_fail"),
        may_stop_early: row.get("may_stop_early"),
        first_chunk_iterations: count(row, "first_chunk_iterations"),
        chunk_variants_max: small_count(row, "chunk_variants_max"),
        iterations_max: count(row, "iterations_max"),
    };
    Some(JobState {
        id: row.get("id"),
        owner: row.get("owner_id"),
        terms,
        status: row.get("status"),
        failure: failure(row),
        round: small_count(row, "round"),
        iterations_planned: count(row, "iterations_planned"),
        iterations_carved: count(row, "iterations_carved"),
        iterations_done: count(row, "iterations_done"),
        chunks_carved: count(row, "chunks_carved"),
        chunks_done: count(row, "chunks_done"),
        audits_open: count(row, "audits_open"),
        generation: small_count(row, "generation"),
        has_work: row.get("has_work"),
        started_at: row.get("started_at"),
        carved_at: row.get("carved_at"),
    })
}

pub(super) fn failure(row: &PgRow) -> Option<Failure> {
    row.get::<Option<Json<Failure>>, _>("failure").map(|json| json.0)
}

/// Named one by one, so that a later release can add columns while this one runs.
macro_rules! state_columns {
    () => {
        "jobs.id, owner_id, intent_hash, engine_version, priority, chunk_iterations, needs_trust, is_repeatable,
         may_fail, may_stop_early, first_chunk_iterations, chunk_variants_max, iterations_max, jobs.status, jobs.failure,
         jobs.round, iterations_planned, iterations_carved, jobs.iterations_done, chunks_carved, chunks_done,
         has_work, started_at, carved_at, allows_strangers, audit_share, audits_open, generation, method,
         features"
    };
}
pub(super) use state_columns;

pub(crate) async fn lock(db: &mut Db, ids: &[JobId]) -> Result<Vec<JobState>> {
    let sql = concat!(
        "SELECT ",
        state_columns!(),
        " FROM muster.jobs WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE"
    );
    Ok(sqlx::query(sql).bind(ids).fetch_all(db).await?.iter().filter_map(state).collect())
}

/// Without a lock, so it may be out of date at once.
pub(crate) async fn peek(db: &mut Db, ids: &[JobId]) -> Result<Vec<JobState>> {
    let sql = concat!("SELECT ", state_columns!(), " FROM muster.jobs WHERE id = ANY($1)");
    Ok(sqlx::query(sql).bind(ids).fetch_all(db).await?.iter().filter_map(state).collect())
}

pub(crate) fn save(jobs: &[JobState]) -> Write<'static> {
    Write::of(
        jobs,
        "UPDATE muster.jobs SET
             status = new.status, failure = new.failure, round = new.round,
             iterations_planned = new.planned, iterations_carved = new.carved, iterations_done = new.done,
             chunks_carved = new.chunks_carved, chunks_done = new.chunks_done, has_work = new.has_work,
             started_at = new.started_at, carved_at = new.carved_at,
             audits_open = new.audits_open, generation = new.generation,
             finished_at = CASE WHEN new.has_ended THEN coalesce(finished_at, clock_timestamp()) END
         FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) AS new (
             id, status, failure, round, planned, carved, done, chunks_carved, chunks_done, has_work,
             started_at, carved_at, has_ended, audits_open, generation)
         WHERE jobs.id = new.id AND jobs.id = ANY($1)",
    )
    .bind(column(jobs, |job| job.id))
    .bind(column(jobs, |job| job.status.to_string()))
    .bind(column(jobs, |job| job.failure.clone().map(Json)))
    .bind(column(jobs, |job| job.round as i32))
    .bind(column(jobs, |job| job.iterations_planned as i64))
    .bind(column(jobs, |job| job.iterations_carved as i64))
    .bind(column(jobs, |job| job.iterations_done as i64))
    .bind(column(jobs, |job| job.chunks_carved as i64))
    .bind(column(jobs, |job| job.chunks_done as i64))
    .bind(column(jobs, |job| job.has_work))
    .bind(column(jobs, |job| job.started_at))
    .bind(column(jobs, |job| job.carved_at))
    .bind(column(jobs, |job| job.status.has_ended()))
    .bind(column(jobs, |job| job.audits_open as i64))
    .bind(column(jobs, |job| job.generation as i32))
    .joining(jobs.len())
}

#[derive(sqlx::FromRow)]
pub(crate) struct Inserted {
    pub(crate) id: JobId,
    pub(crate) now: Time,
    /// No other job has work.
    pub(crate) is_alone: bool,
}

/// Does [`super::owners::lock`] too. None if the owner is revoked, or has used this key before.
pub(crate) async fn insert(
    db: &mut Db,
    owner: OwnerId,
    key: Option<&str>,
    request: Hash,
) -> Result<Option<Inserted>> {
    sqlx::query_as(
        "INSERT INTO muster.jobs (owner_id, idempotency_key, request_hash)
         SELECT $1, $2, $3 WHERE (SELECT muster.lock_owner($1) FROM set_config('lock_timeout', $4, true))
         ON CONFLICT (owner_id, idempotency_key) DO NOTHING
         RETURNING id, clock_timestamp() AS now, NOT EXISTS (SELECT FROM muster.jobs WHERE has_work) AS is_alone",
    )
    .bind(owner)
    .bind(key)
    .bind(request)
    .bind(super::owners::LOCK_TIMEOUT)
    .fetch_optional(db)
    .await
}

/// The job that this very request made earlier.
pub(crate) async fn repeated(
    db: &mut Db,
    owner: OwnerId,
    key: Option<&str>,
    request: Hash,
) -> Result<Option<JobId>> {
    sqlx::query_scalar(
        "SELECT id FROM muster.jobs WHERE owner_id = $1 AND idempotency_key = $2 AND request_hash = $3",
    )
    .bind(owner)
    .bind(key)
    .bind(request)
    .fetch_optional(db)
    .await
}

/// What a job file says about how its job is shown.
pub(crate) struct Labels {
    pub(crate) name: Option<String>,
    pub(crate) metric_order: Vec<String>,
}

/// Writes the terms of a job, and puts it at the start of its first round, with nothing done yet.
/// Without labels, the job keeps those that it has.
pub(crate) fn start<'a>(job: &'a JobState, labels: Option<&'a Labels>) -> Write<'a> {
    let terms = &job.terms;
    Write::new(
        "UPDATE muster.jobs SET
             unread_file = NULL, name = coalesce($2, name), priority = $3, chunk_iterations = $4, intent_hash = $5,
             engine_version = $6, method = $23, features = $24, metric_order = coalesce($25, metric_order),
             needs_trust = $7, is_repeatable = $8, may_fail = $9, may_stop_early = $10,
             first_chunk_iterations = $11, chunk_variants_max = $12, iterations_max = $13,
             allows_strangers = $14, audit_share = $15, iterations_planned = $16, generation = $17,
             status = $18, has_work = $19, iterations_carved = $20, chunks_carved = $21, started_at = $22, carved_at = $22,
             round = 0, iterations_done = 0, chunks_done = 0, audits_open = 0, failure = NULL, finished_at = NULL
         WHERE id = $1",
    )
    .bind(job.id)
    .bind(labels.and_then(|labels| labels.name.as_deref()))
    .bind(terms.schedule.priority)
    .bind(terms.schedule.chunk_iterations.map(|size| size as i64))
    .bind(terms.intent_hash)
    .bind(&terms.engine_version)
    .bind(terms.needs_trust)
    .bind(terms.is_repeatable)
    .bind(terms.may_fail)
    .bind(terms.may_stop_early)
    .bind(terms.first_chunk_iterations as i64)
    .bind(terms.chunk_variants_max as i32)
    .bind(terms.iterations_max as i64)
    .bind(terms.schedule.strangers)
    .bind(terms.schedule.audit)
    .bind(job.iterations_planned as i64)
    .bind(job.generation as i32)
    .bind(job.status)
    .bind(job.has_work)
    .bind(job.iterations_carved as i64)
    .bind(job.chunks_carved as i64)
    .bind(job.started_at)
    .bind(terms.method as i32)
    .bind(&terms.features)
    .bind(labels.map(|labels| &labels.metric_order))
}

/// Of several restarts, the first is remembered.
pub(crate) async fn note_restart(db: &mut Db, id: JobId, retired: &Version) -> Result<()> {
    let sql = "UPDATE muster.jobs SET restarted_from = coalesce(restarted_from, $2) WHERE id = $1";
    sqlx::query(sql).bind(id).bind(retired.to_string()).execute(db).await.map(drop)
}

pub(crate) async fn unread_file(db: &mut Db, id: JobId) -> Result<Option<(OwnerId, String)>> {
    sqlx::query_as("SELECT owner_id, unread_file FROM muster.jobs WHERE id = $1 AND unread_file IS NOT NULL")
        .bind(id)
        .fetch_optional(db)
        .await
}

/// Locks a job from SQL, and says whether it is still unread and not cancelled.
pub(crate) async fn lock_unread(db: &mut Db, id: JobId) -> Result<bool> {
    sqlx::query_scalar("SELECT unread_file IS NOT NULL FROM muster.jobs WHERE id = $1 FOR NO KEY UPDATE")
        .bind(id)
        .fetch_one(db)
        .await
}

/// Ends a job from SQL that has not been read. Any other is left alone.
pub(crate) async fn end_unread(
    db: &mut Db,
    id: JobId,
    status: JobStatus,
    failure: Option<Failure>,
) -> Result<()> {
    sqlx::query(
        "UPDATE muster.jobs SET unread_file = NULL, status = $2, failure = $3, finished_at = clock_timestamp()
         WHERE id = $1 AND unread_file IS NOT NULL",
    )
    .bind(id)
    .bind(status)
    .bind(failure.map(Json))
    .execute(db)
    .await
    .map(drop)
}

/// Locks the jobs `also`, and the first `depth` of each queue, and gives the time after that. Jobs share a
/// queue if they have one owner and ask the same of sentinels and nodes. So neither one owner's long queue nor a
/// job that some node cannot run hides another from it.
pub(crate) async fn lock_with_work(
    db: &mut Db,
    depth: usize,
    also: &[JobId],
) -> Result<Option<(Vec<JobState>, Time)>> {
    let sql = concat!(
        "WITH RECURSIVE queues AS (
             (SELECT owner_id, engine_version, method, features, allows_strangers FROM muster.jobs
              WHERE has_work ORDER BY 1, 2, 3, 4, 5 LIMIT 1)
             UNION ALL SELECT following.* FROM queues AS queue, LATERAL (
                 SELECT owner_id, engine_version, method, features, allows_strangers FROM muster.jobs
                 WHERE has_work AND (owner_id, engine_version, method, features, allows_strangers)
                     > (queue.owner_id, queue.engine_version, queue.method, queue.features, queue.allows_strangers)
                 ORDER BY 1, 2, 3, 4, 5 LIMIT 1
             ) AS following
         )
         SELECT *, clock_timestamp() AS now FROM (SELECT ",
        state_columns!(),
        "    FROM muster.jobs WHERE id = ANY($2 || ARRAY(
                 SELECT queued.id FROM queues AS queue, LATERAL (
                     SELECT id FROM muster.jobs
                     WHERE has_work AND (owner_id, engine_version, method, features, allows_strangers)
                         = (queue.owner_id, queue.engine_version, queue.method, queue.features, queue.allows_strangers)
                     ORDER BY priority DESC, id LIMIT $1
                 ) AS queued
             )) ORDER BY id FOR NO KEY UPDATE
         ) AS locked"
    );
    let rows = sqlx::query(sql).bind(depth as i64).bind(also).fetch_all(db).await?;
    Ok(rows.last().map(|last| (rows.iter().filter_map(state).collect(), last.get("now"))))
}

/// Jobs that wait for the planner: unread ones, those with a whole round, and those that may be retired.
pub(crate) async fn to_plan(db: &mut Db) -> Result<Vec<JobId>> {
    sqlx::query_scalar(
        "SELECT id FROM muster.jobs
         WHERE finished_at IS NULL AND NOT has_work AND iterations_done = iterations_planned AND audits_open = 0
         UNION SELECT id FROM muster.jobs WHERE finished_at IS NULL AND engine_version = ANY($1)
         UNION SELECT id FROM muster.jobs WHERE finished_at IS NULL AND method < $2",
    )
    .bind(retired_engine_versions())
    .bind(METHOD as i32)
    .fetch_all(db)
    .await
}

/// Unknown ones count as ended.
pub(crate) async fn ended_among(db: &mut Db, ids: &[JobId]) -> Result<Vec<JobId>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let sql =
        "SELECT unnest($1) EXCEPT SELECT id FROM muster.jobs WHERE id = ANY($1) AND finished_at IS NULL";
    sqlx::query_scalar(sql).bind(ids).fetch_all(db).await
}

/// Jobs of a later method are left out: only their own sentinels can keep their figures.
pub(crate) async fn to_prune(db: &mut Db, retention: Duration, limit: usize) -> Result<Vec<JobId>> {
    sqlx::query_scalar(
        "SELECT id FROM muster.jobs WHERE finished_at < now() - $1 AND pruned_at IS NULL AND method <= $3
         ORDER BY finished_at LIMIT $2",
    )
    .bind(retention)
    .bind(limit as i64)
    .bind(METHOD as i32)
    .fetch_all(db)
    .await
}

/// Those of `ids` that nobody else has locked, and that no new revision has reopened.
pub(crate) async fn lock_to_prune(db: &mut Db, ids: &[JobId], retention: Duration) -> Result<Vec<JobId>> {
    let sql = "SELECT id FROM muster.jobs WHERE id = ANY($1) AND finished_at < now() - $2
               FOR NO KEY UPDATE SKIP LOCKED";
    sqlx::query_scalar(sql).bind(ids).bind(retention).fetch_all(db).await
}

pub(crate) async fn mark_pruned(db: &mut Db, ids: &[JobId]) -> Result<()> {
    sqlx::query("UPDATE muster.jobs SET pruned_at = now() WHERE id = ANY($1)")
        .bind(ids)
        .execute(db)
        .await
        .map(drop)
}

/// What a result takes from its job's row.
#[derive(sqlx::FromRow)]
pub(crate) struct Notes {
    /// The retired version that the job first ran under, in words.
    pub(crate) restarted_from: Option<String>,
    #[sqlx(try_from = "i32")]
    pub(crate) revision: u32,
    pub(crate) metric_order: Vec<String>,
}

pub(crate) async fn notes(db: &mut Db, id: JobId) -> Result<Notes> {
    let sql = "SELECT restarted_from, revision, metric_order FROM muster.jobs WHERE id = $1";
    sqlx::query_as(sql).bind(id).fetch_one(db).await
}

pub(crate) async fn begin_revision(db: &mut Db, id: JobId) -> Result<()> {
    let sql = "UPDATE muster.jobs SET revision = revision + 1, pruned_at = NULL WHERE id = $1";
    sqlx::query(sql).bind(id).execute(db).await.map(drop)
}
