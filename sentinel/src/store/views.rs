//! Jobs and nodes as clients see them.

use muster_protocol::api::{Job, JobStatus, Node, NodeStatus, NodeWork};
use muster_protocol::{JobId, NodeId, OwnerId};
use muster_sentinel_core::{Abilities, JobState, Standing, Time};
use sqlx::Row;
use sqlx::postgres::PgRow;

use super::jobs::{self, state_columns};
use super::nodes::{abilities, standing, standing_columns};
use super::{Db, Result, column, count, small_count};

/// Counting further would make a long queue slow to look at.
pub(crate) const JOBS_AHEAD_MAX: i64 = 1000;

pub(crate) struct JobView {
    pub(crate) job: Job,
    /// None for a job from SQL that was never read.
    pub(crate) state: Option<JobState>,
    pub(crate) has_live_claims: bool,
}

/// The nodes that are online with the same abilities and standing.
pub(crate) struct Capability {
    pub(crate) abilities: Abilities,
    pub(crate) standing: Standing,
    /// At least one of them is not draining, paused or benched.
    pub(crate) takes_work: bool,
}

macro_rules! select_jobs {
    ($rest:literal) => {
        concat!(
            "SELECT ",
            state_columns!(),
            ", name, created_at, finished_at, clock_timestamp() AS now, revision,
               (SELECT name FROM muster.owners WHERE id = owner_id) AS owner,
               allows_strangers AND EXISTS (
                   SELECT FROM muster.contributions WHERE job_id = jobs.id AND unaudited_iterations > 0 AND is_doubted
               ) AS is_flagged,
               CASE WHEN finished_at IS NULL THEN (
                   SELECT sum(done)::bigint FROM (
                       SELECT coalesce(max(claims.iterations_done), 0) AS done FROM muster.claims
                       WHERE job_id = jobs.id AND claims.status = 'live' GROUP BY chunk
                   ) AS chunks
               ) END AS running
             FROM muster.jobs ",
            $rest
        )
    };
}

fn job_view(row: &PgRow) -> JobView {
    let (state, running) = (jobs::state(row), row.get::<Option<i64>, _>("running"));
    let progress = state.as_ref().map(|state| state.progress(running.unwrap_or(0) as u64, row.get("now")));
    let job = Job {
        id: row.get("id"),
        name: row.get("name"),
        owner: row.get("owner"),
        status: row.get("status"),
        priority: row.get("priority"),
        intent_hash: row.get("intent_hash"),
        engine_version: row.get("engine_version"),
        method: state.as_ref().map(|state| state.terms.method),
        features: row.get("features"),
        progress: progress.unwrap_or_default(),
        waiting: None,
        failure: jobs::failure(row),
        flagged: row.get("is_flagged"),
        revision: small_count(row, "revision"),
        created_at: row.get("created_at"),
        started_at: row.get("started_at"),
        finished_at: row.get("finished_at"),
    };
    JobView { job, state, has_live_claims: running.is_some() }
}

pub(crate) async fn job(db: &mut Db, id: JobId, scope: Option<OwnerId>) -> Result<Option<JobView>> {
    let sql = select_jobs!("WHERE jobs.id = $1 AND owner_id = coalesce($2, owner_id)");
    Ok(sqlx::query(sql).bind(id).bind(scope).fetch_optional(db).await?.as_ref().map(job_view))
}

pub(crate) async fn jobs(
    db: &mut Db,
    scope: Option<OwnerId>,
    status: Option<JobStatus>,
    before: Option<JobId>,
    limit: usize,
) -> Result<Vec<JobView>> {
    // Two statements, so that each has its index.
    let sql = if scope.is_some() {
        select_jobs!(
            "WHERE owner_id = $1 AND jobs.status = coalesce($2, jobs.status) AND jobs.id < $3 ORDER BY jobs.id DESC LIMIT $4"
        )
    } else {
        select_jobs!(
            "WHERE jobs.status = coalesce($2, jobs.status) AND jobs.id < $3 ORDER BY jobs.id DESC LIMIT $4"
        )
    };
    let before = before.unwrap_or(JobId(uuid::Uuid::max()));
    let rows =
        sqlx::query(sql).bind(scope).bind(status).bind(before).bind(limit as i64).fetch_all(db).await?;
    Ok(column(&rows, job_view))
}

pub(crate) async fn capabilities(db: &mut Db) -> Result<Vec<Capability>> {
    let sql = concat!(
        "SELECT engine_versions, features, owner_id, shares, is_audit_only, is_trusted, quarantines,
                0::bigint AS audits_passed,
                bool_or(benched_until <= now() AND NOT is_draining AND NOT should_drain AND paused IS NULL) AS takes_work
         FROM (
             SELECT engine_versions, features, benched_until, is_draining, should_drain, paused, ",
        standing_columns!(),
        "    FROM muster.nodes WHERE online_until > now() AND slots > 0 AND revoked_at IS NULL
         ) AS online GROUP BY 1, 2, 3, 4, 5, 6, 7"
    );
    Ok(column(&sqlx::query(sql).fetch_all(db).await?, |row| Capability {
        abilities: abilities(row),
        standing: standing(row),
        takes_work: row.get("takes_work"),
    }))
}

/// Whether a stranger has failed one of the job's open chunks.
pub(crate) async fn is_disputed(db: &mut Db, job: JobId) -> Result<bool> {
    let sql = "SELECT EXISTS (
                   SELECT FROM muster.claims WHERE job_id = $1 AND is_chunk_open AND status = 'failed' AND is_strangers)";
    sqlx::query_scalar(sql).bind(job).fetch_one(db).await
}

/// How many of its owner's jobs come before this one.
pub(crate) async fn jobs_ahead(db: &mut Db, job: &JobState) -> Result<i64> {
    sqlx::query_scalar(
        "SELECT count(*) FROM (
             SELECT FROM muster.jobs
             WHERE has_work AND owner_id = $1 AND engine_version = $2 AND priority >= $3 AND (priority > $3 OR id < $4)
             LIMIT $5
         ) AS ahead",
    )
    .bind(job.owner)
    .bind(&job.terms.engine_version)
    .bind(job.terms.schedule.priority)
    .bind(job.id)
    .bind(JOBS_AHEAD_MAX)
    .fetch_one(db)
    .await
}

pub(crate) async fn nodes(
    db: &mut Db,
    scope: Option<OwnerId>,
    after: Option<NodeId>,
    limit: usize,
) -> Result<Vec<Node>> {
    let rows = sqlx::query(concat!(
        "SELECT nodes.id, nodes.name, owners.name AS owner, slots, engine_versions, features, beacon, last_seen_at, paused,
                bench_reason, online_until, benched_until, is_draining OR should_drain AS is_draining, now(),
                nodes.revoked_at IS NOT NULL AS is_revoked,
                (SELECT job_id FROM muster.quarantines WHERE node_id = nodes.id ORDER BY owner_id DESC LIMIT 1) AS caught_in,
                (SELECT count(*) FROM muster.claims WHERE node_id = nodes.id AND status = 'live') AS claims, work.*, ",
        standing_columns!(),
        " FROM muster.nodes JOIN muster.owners ON owners.id = owner_id CROSS JOIN LATERAL (
             SELECT count(*) AS jobs, coalesce(sum(iterations), 0)::bigint AS iterations, coalesce(sum(busy_secs), 0) AS busy_secs,
                    coalesce(sum(audits), 0)::bigint AS audits, coalesce(sum(unaudited_iterations), 0)::bigint AS unaudited,
                    (array_agg(recent_iterations / nullif(recent_secs, 0) ORDER BY job_id DESC))[1] AS pace
             FROM (SELECT * FROM muster.contributions WHERE node_id = nodes.id ORDER BY job_id DESC LIMIT 100) AS latest
         ) AS work
         WHERE owner_id = coalesce($1, owner_id) AND nodes.id > coalesce($2, ''::bytea) ORDER BY nodes.id LIMIT $3",
    ));
    Ok(column(&rows.bind(scope).bind(after).bind(limit as i64).fetch_all(db).await?, |row| {
        let is_ahead = |name: &str| row.get::<Time, _>(name) > row.get::<Time, _>("now");
        let standing = standing(row);
        let abilities = abilities(row);
        let caught = row.get::<Option<JobId>, _>("caught_in").map(|job| {
            let whose = if standing.quarantines.contains(&None) {
                ""
            } else {
                ", whose owner's jobs it no longer gets"
            };
            format!("it failed an audit in job {job}{whose}")
        });
        let (status, reason) = match row.get::<Option<String>, _>("paused") {
            _ if row.get("is_revoked") => (NodeStatus::Revoked, None),
            _ if caught.is_some() => (NodeStatus::Quarantined, caught),
            _ if !is_ahead("online_until") => (NodeStatus::Offline, None),
            _ if row.get("is_draining") => (NodeStatus::Draining, None),
            Some(reason) => (NodeStatus::Paused, Some(reason)),
            None if is_ahead("benched_until") => (NodeStatus::Benched, row.get("bench_reason")),
            None => (NodeStatus::Online, abilities.shortfall()),
        };
        Node {
            id: row.get("id"),
            name: row.get("name"),
            owner: row.get("owner"),
            status,
            reason,
            trusted: standing.is_trusted,
            share: standing.shares,
            audit_only: standing.is_audit_only,
            probation: standing.probation(),
            slots: small_count(row, "slots"),
            engine_versions: abilities.engine_versions,
            features: abilities.features,
            beacon: row.get("beacon"),
            claims: count(row, "claims"),
            last_seen_at: row.get("last_seen_at"),
            work: NodeWork {
                jobs: count(row, "jobs"),
                iterations: count(row, "iterations"),
                busy_secs: row.get("busy_secs"),
                audits: count(row, "audits"),
                unaudited_iterations: count(row, "unaudited"),
                iterations_per_sec: row.get("pace"),
            },
        }
    }))
}
