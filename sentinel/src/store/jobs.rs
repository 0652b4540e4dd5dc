//! A job's row is the lock for everything about it. Whoever changes a job locks it first, several
//! in id order, and reads afterwards: otherwise two sentinels could each commit one of the last two
//! chunks, and neither would see that the round is whole.

use std::time::Duration;

use muster_engine::{METHOD, Round};
use muster_protocol::api::JobStatus;
use muster_protocol::source::Source;
use muster_protocol::{Failure, Hash, JobId, OwnerId};
use muster_sentinel_core::{JobState, JobTerms, Time, Version, retired_engine_versions};
use sqlx::types::Json;
use sqlx::{query, query_as, query_scalar};

use super::{Db, Result, column, owners, sources, variants_literal};

/// A query with the columns of a job's state between two pieces of SQL.
macro_rules! select_jobs {
    ($before:literal, $after:literal, $($arguments:tt)*) => {
        sqlx::query!(
            $before + " jobs.id, owner_id, intent_hash, engine_version, method, features, priority, chunk_iterations,
                allows_strangers, audit_share, needs_trust, is_repeatable, may_fail, may_stop_early,
                first_chunk_iterations, chunk_variants_max, iterations_max, jobs.status, jobs.failure, jobs.round,
                iterations_planned, iterations_carved, jobs.iterations_done, chunks_carved, chunks_done, audits_open,
                generation, has_work, started_at, carved_at " + $after,
            $($arguments)*
        )
    };
}

/// The state in a row of [`select_jobs`]. None for a job from SQL that was never read.
macro_rules! job_state {
    ($row:ident) => {
        $row.intent_hash.map(|intent_hash| muster_sentinel_core::JobState {
            id: $row.id,
            owner: $row.owner_id,
            terms: muster_sentinel_core::JobTerms {
                schedule: muster_engine::Schedule {
                    priority: $row.priority,
                    chunk_iterations: $row.chunk_iterations.map(|size| size as u64),
                    strangers: $row.allows_strangers,
                    audit: $row.audit_share,
                },
                intent_hash,
                engine_version: $row.engine_version.clone().unwrap_or_default(),
                method: $row.method as u32,
                features: $row.features.clone(),
                needs_trust: $row.needs_trust,
                is_repeatable: $row.is_repeatable,
                may_fail: $row.may_fail,
                may_stop_early: $row.may_stop_early,
                first_chunk_iterations: $row.first_chunk_iterations as u64,
                chunk_variants_max: $row.chunk_variants_max as u32,
                iterations_max: $row.iterations_max as u64,
            },
            status: $row.status,
            failure: $row.failure.as_deref().cloned(),
            round: $row.round as u32,
            iterations_planned: $row.iterations_planned as u64,
            iterations_carved: $row.iterations_carved as u64,
            iterations_done: $row.iterations_done as u64,
            chunks_carved: $row.chunks_carved as u64,
            chunks_done: $row.chunks_done as u64,
            audits_open: $row.audits_open as u64,
            generation: $row.generation as u32,
            has_work: $row.has_work,
            started_at: $row.started_at,
            carved_at: $row.carved_at,
        })
    };
}
pub(super) use {job_state, select_jobs};

/// What a job file says about how its job is shown.
pub(crate) struct Labels {
    pub(crate) name: Option<String>,
    pub(crate) metric_order: Vec<String>,
    pub(crate) source: Option<Source>,
}

/// A job from SQL, as it came.
pub(crate) struct UnreadJob {
    pub(crate) owner: OwnerId,
    pub(crate) file: String,
}

pub(crate) struct DeletedJob {
    pub(crate) owner: OwnerId,
    pub(crate) intent_hash: Option<Hash>,
}

pub(crate) struct JobsWithWork {
    pub(crate) jobs: Vec<JobState>,
    /// After the wait for their locks.
    pub(crate) now: Time,
}

/// What a result takes from its job's row.
pub(crate) struct Notes {
    /// The retired version that the job first ran under, in words.
    pub(crate) restarted_from: Option<String>,
    pub(crate) revision: i32,
    /// The revisions below it rested on a caught node.
    pub(crate) recomputed_revision: i32,
    pub(crate) metric_order: Vec<String>,
}

pub(crate) async fn lock(db: &mut Db, ids: &[JobId]) -> Result<Vec<JobState>> {
    let select =
        select_jobs!("SELECT", "FROM muster.jobs WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE", ids as _);
    Ok(select.fetch_all(db).await?.iter().filter_map(|row| job_state!(row)).collect())
}

/// Without a lock, so it may be out of date at once.
pub(crate) async fn peek(db: &mut Db, ids: &[JobId]) -> Result<Vec<JobState>> {
    let select = select_jobs!("SELECT", "FROM muster.jobs WHERE id = ANY($1)", ids as _);
    Ok(select.fetch_all(db).await?.iter().filter_map(|row| job_state!(row)).collect())
}

/// Locks the jobs `also`, and the first `depth` of each queue. Jobs share a queue if they have one owner and
/// ask the same of sentinels and nodes. So neither one owner's long queue nor a job that some node cannot run
/// hides another from it. Owners who have reached their cap are left out.
pub(crate) async fn lock_with_work(
    db: &mut Db,
    depth: usize,
    also: &[JobId],
) -> Result<Option<JobsWithWork>> {
    let select = select_jobs!(
        r#"WITH RECURSIVE queues AS (
               (SELECT owner_id, engine_version, method, features, allows_strangers FROM muster.jobs
                WHERE has_work ORDER BY 1, 2, 3, 4, 5 LIMIT 1)
               UNION ALL SELECT following.* FROM queues AS queue, LATERAL (
                   SELECT owner_id, engine_version, method, features, allows_strangers FROM muster.jobs
                   WHERE has_work AND (owner_id, engine_version, method, features, allows_strangers)
                       > (queue.owner_id, queue.engine_version, queue.method, queue.features, queue.allows_strangers)
                   ORDER BY 1, 2, 3, 4, 5 LIMIT 1
               ) AS following
           )
           SELECT *, clock_timestamp() AS "now!" FROM (SELECT"#,
        "FROM muster.jobs WHERE id = ANY($2::uuid[] || ARRAY(
             SELECT queued.id FROM queues AS queue, LATERAL (
                 SELECT id FROM muster.jobs
                 WHERE has_work AND (owner_id, engine_version, method, features, allows_strangers)
                     = (queue.owner_id, queue.engine_version, queue.method, queue.features, queue.allows_strangers)
                 ORDER BY priority DESC, id LIMIT $1
             ) AS queued
         )) AND owner_id <> ALL(ARRAY(TABLE muster.capped)) ORDER BY id FOR NO KEY UPDATE) AS locked",
        depth as i64, also as _
    );
    let rows = select.fetch_all(db).await?;
    let jobs = rows.iter().filter_map(|row| job_state!(row)).collect();
    Ok(rows.last().map(|last| JobsWithWork { jobs, now: last.now }))
}

pub(crate) async fn save(db: &mut Db, jobs: &[JobState]) -> Result<()> {
    let update = query!(
        "UPDATE muster.jobs SET
             status = new.status, failure = new.failure, round = new.round,
             iterations_planned = new.planned, iterations_carved = new.carved, iterations_done = new.done,
             chunks_carved = new.chunks_carved, chunks_done = new.chunks_done, has_work = new.has_work,
             started_at = new.started_at, carved_at = new.carved_at,
             audits_open = new.audits_open, generation = new.generation,
             finished_at = CASE WHEN new.has_ended THEN coalesce(finished_at, clock_timestamp()) END
         FROM unnest($1::uuid[], $2::text[], $3::jsonb[], $4::integer[], $5::bigint[], $6::bigint[], $7::bigint[],
                     $8::bigint[], $9::bigint[], $10::boolean[], $11::timestamptz[], $12::timestamptz[],
                     $13::boolean[], $14::bigint[], $15::integer[]) AS new (
             id, status, failure, round, planned, carved, done, chunks_carved, chunks_done, has_work,
             started_at, carved_at, has_ended, audits_open, generation)
         WHERE jobs.id = new.id AND jobs.id = ANY($1)",
        column(jobs, |job| job.id) as _,
        &column(jobs, |job| job.status.to_string()),
        column(jobs, |job| job.failure.as_ref().map(Json)) as _,
        &column(jobs, |job| job.round as i32),
        &column(jobs, |job| job.iterations_planned as i64),
        &column(jobs, |job| job.iterations_carved as i64),
        &column(jobs, |job| job.iterations_done as i64),
        &column(jobs, |job| job.chunks_carved as i64),
        &column(jobs, |job| job.chunks_done as i64),
        &column(jobs, |job| job.has_work),
        column(jobs, |job| job.started_at) as _,
        column(jobs, |job| job.carved_at) as _,
        &column(jobs, |job| job.status.has_ended()),
        &column(jobs, |job| job.audits_open as i64),
        &column(jobs, |job| job.generation as i32),
    );
    update.execute(db).await.map(drop)
}

/// Does [`owners::lock`] too. None if the owner is revoked, or has used this key before.
pub(crate) async fn insert(
    db: &mut Db,
    owner: OwnerId,
    key: Option<&str>,
    request: Hash,
) -> Result<Option<JobId>> {
    let insert = query_scalar!(
        "INSERT INTO muster.jobs (owner_id, idempotency_key, request_hash)
         SELECT $1, $2, $3 WHERE (SELECT muster.lock_owner($1) FROM set_config('lock_timeout', $4, true))
         ON CONFLICT (owner_id, idempotency_key) DO NOTHING RETURNING id",
        owner as _,
        key,
        request as _,
        owners::LOCK_TIMEOUT
    );
    insert.fetch_optional(db).await
}

/// The job that this very request made earlier.
pub(crate) async fn repeated(
    db: &mut Db,
    owner: OwnerId,
    key: Option<&str>,
    request: Hash,
) -> Result<Option<JobId>> {
    let select = query_scalar!(
        "SELECT id FROM muster.jobs WHERE owner_id = $1 AND idempotency_key = $2 AND request_hash = $3",
        owner as _,
        key,
        request as _
    );
    select.fetch_optional(db).await
}

/// Writes a job's intent, terms and first round, with nothing done yet. Without labels, it keeps those that it has.
pub(crate) async fn start(
    db: &mut Db,
    job: &JobState,
    intent: &str,
    round: &Round,
    labels: Option<&Labels>,
) -> Result<()> {
    let terms = &job.terms;
    let update = query!(
        "WITH intent AS (
             -- This locks an intent that is there already, so that it is not deleted with another job meanwhile.
             INSERT INTO muster.intents (hash, canonical) VALUES ($2, $3)
             ON CONFLICT (hash) DO UPDATE SET canonical = '' WHERE false
         ),
         source AS (INSERT INTO muster.sources SELECT $1, $25 WHERE $25::bytea IS NOT NULL),
         first_round AS (
             INSERT INTO muster.rounds (job_id, number, variants, start_iteration, end_iteration, folded_through, generation)
             VALUES ($1, 0, $4::text::integer[], $5, $6, 0, $7)
         )
         UPDATE muster.jobs SET
             intent_hash = $2, generation = $7, iterations_planned = $8, name = coalesce($9, name),
             metric_order = coalesce($10, metric_order), priority = $11, chunk_iterations = $12, allows_strangers = $13,
             audit_share = $14, engine_version = $15, method = $16, features = $17, needs_trust = $18,
             is_repeatable = $19, may_fail = $20, may_stop_early = $21, first_chunk_iterations = $22,
             chunk_variants_max = $23, iterations_max = $24, status = 'pending', has_work = true, round = 0,
             iterations_carved = 0, iterations_done = 0, chunks_carved = 0, chunks_done = 0, audits_open = 0,
             unread_file = NULL, failure = NULL, started_at = NULL, carved_at = NULL, finished_at = NULL
         WHERE id = $1",
        job.id as _,
        terms.intent_hash as _,
        intent.as_bytes(),
        variants_literal(&round.variants),
        round.start as i64,
        round.end as i64,
        job.generation as i32,
        round.iterations() as i64,
        labels.and_then(|labels| labels.name.as_deref()),
        labels.map(|labels| labels.metric_order.as_slice()),
        terms.schedule.priority,
        terms.schedule.chunk_iterations.map(|size| size as i64),
        terms.schedule.strangers,
        terms.schedule.audit,
        terms.engine_version,
        terms.method as i32,
        &terms.features,
        terms.needs_trust,
        terms.is_repeatable,
        terms.may_fail,
        terms.may_stop_early,
        terms.first_chunk_iterations as i64,
        terms.chunk_variants_max as i32,
        terms.iterations_max as i64,
        labels.and_then(|labels| labels.source.as_ref()).map(sources::encode),
    );
    update.execute(db).await.map(drop)
}

/// Of several restarts, the first is remembered.
pub(crate) async fn note_restart(db: &mut Db, id: JobId, retired: &Version) -> Result<()> {
    let update = query!(
        "UPDATE muster.jobs SET restarted_from = coalesce(restarted_from, $2) WHERE id = $1",
        id as _,
        retired.to_string()
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn unread(db: &mut Db, id: JobId) -> Result<Option<UnreadJob>> {
    let select = query_as!(
        UnreadJob,
        r#"SELECT owner_id AS owner, unread_file AS "file!" FROM muster.jobs WHERE id = $1 AND unread_file IS NOT NULL"#,
        id as _
    );
    select.fetch_optional(db).await
}

/// Locks a job from SQL, and says whether it is still unread and not cancelled.
pub(crate) async fn lock_unread(db: &mut Db, id: JobId) -> Result<bool> {
    let select = query!("SELECT unread_file FROM muster.jobs WHERE id = $1 FOR NO KEY UPDATE", id as _);
    Ok(select.fetch_one(db).await?.unread_file.is_some())
}

/// Ends a job from SQL that has not been read. Any other is left alone.
pub(crate) async fn end_unread(
    db: &mut Db,
    id: JobId,
    status: JobStatus,
    failure: Option<Failure>,
) -> Result<()> {
    let update = query!(
        "UPDATE muster.jobs SET unread_file = NULL, status = $2, failure = $3, finished_at = clock_timestamp()
         WHERE id = $1 AND unread_file IS NOT NULL",
        id as _, status as _, failure.map(Json) as _
    );
    update.execute(db).await.map(drop)
}

/// Jobs that wait for the planner: unread ones, those with a whole round, and those that may be retired.
pub(crate) async fn to_plan(db: &mut Db) -> Result<Vec<JobId>> {
    let select = query_scalar!(
        r#"SELECT id AS "id!: JobId" FROM muster.jobs
           WHERE finished_at IS NULL AND NOT has_work AND iterations_done = iterations_planned AND audits_open = 0
           UNION SELECT id FROM muster.jobs WHERE finished_at IS NULL AND engine_version = ANY($1)
           UNION SELECT id FROM muster.jobs WHERE finished_at IS NULL AND method < $2"#,
        &retired_engine_versions(),
        METHOD as i32
    );
    select.fetch_all(db).await
}

/// Unknown ones count as ended.
pub(crate) async fn ended_among(db: &mut Db, ids: &[JobId]) -> Result<Vec<JobId>> {
    let select = query_scalar!(
        r#"SELECT unnest($1::uuid[]) AS "id!: JobId"
           EXCEPT SELECT id FROM muster.jobs WHERE id = ANY($1) AND finished_at IS NULL"#,
        ids as _
    );
    select.fetch_all(db).await
}

/// Jobs of a later method are left out: only their own sentinels can keep their figures.
pub(crate) async fn to_prune(db: &mut Db, retention: Duration, except: &[JobId]) -> Result<Vec<JobId>> {
    let select = query_scalar!(
        "SELECT id FROM muster.jobs
         WHERE finished_at < now() - $1::interval AND pruned_at IS NULL AND method <= $3 AND id <> ALL($2)
         ORDER BY finished_at LIMIT 1000",
        retention as _,
        except as _,
        METHOD as i32
    );
    select.fetch_all(db).await
}

/// False if someone else has locked it, or a new revision has reopened it.
pub(crate) async fn lock_to_prune(db: &mut Db, id: JobId, retention: Duration) -> Result<bool> {
    let select = query!(
        "SELECT id FROM muster.jobs WHERE id = $1 AND finished_at < now() - $2::interval FOR NO KEY UPDATE SKIP LOCKED",
        id as _,
        retention as _
    );
    Ok(select.fetch_optional(db).await?.is_some())
}

pub(crate) async fn mark_pruned(db: &mut Db, id: JobId) -> Result<()> {
    query!("UPDATE muster.jobs SET pruned_at = now() WHERE id = $1", id as _).execute(db).await.map(drop)
}

/// With its results, link and contributions. None if it has not ended.
pub(crate) async fn delete(db: &mut Db, id: JobId) -> Result<Option<DeletedJob>> {
    let delete = query_as!(
        DeletedJob,
        "WITH ended AS (SELECT id FROM muster.jobs WHERE id = $1 AND finished_at IS NOT NULL FOR UPDATE),
              link AS (DELETE FROM muster.shares WHERE job_id IN (TABLE ended)),
              work AS (DELETE FROM muster.contributions WHERE job_id IN (TABLE ended))
         DELETE FROM muster.jobs WHERE id IN (TABLE ended) RETURNING owner_id AS owner, intent_hash",
        id as _
    );
    delete.fetch_optional(db).await
}

pub(crate) async fn notes(db: &mut Db, id: JobId) -> Result<Notes> {
    let select = query_as!(
        Notes,
        "SELECT restarted_from, revision, recomputed_revision, metric_order FROM muster.jobs WHERE id = $1",
        id as _
    );
    select.fetch_one(db).await
}

pub(crate) async fn begin_revision(db: &mut Db, id: JobId) -> Result<()> {
    let update = query!(
        "UPDATE muster.jobs SET revision = revision + 1, recomputed_revision = revision + 1, pruned_at = NULL WHERE id = $1",
        id as _
    );
    update.execute(db).await.map(drop)
}

/// Opens a completed job's next revision, under another intent. Gives the start that it would have had without the pause.
pub(crate) async fn extend(db: &mut Db, id: JobId, terms: &JobTerms, intent: &str) -> Result<Option<Time>> {
    let update = query_scalar!(
        "WITH intent AS (
             INSERT INTO muster.intents (hash, canonical) VALUES ($2, $3)
             ON CONFLICT (hash) DO UPDATE SET canonical = '' WHERE false
         )
         UPDATE muster.jobs SET intent_hash = $2, may_stop_early = $4, iterations_max = $5, revision = revision + 1
         WHERE id = $1 RETURNING clock_timestamp() - (finished_at - started_at)",
        id as _,
        terms.intent_hash as _,
        intent.as_bytes(),
        terms.may_stop_early,
        terms.iterations_max as i64,
    );
    update.fetch_one(db).await
}
