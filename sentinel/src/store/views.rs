//! Jobs and nodes as clients see them.

use muster_protocol::api::{Job, Node, NodeStatus, NodeWork};
use muster_protocol::{JobId, NodeId, OwnerId};
use muster_sentinel_core::{Abilities, JobState, Trust};
use sqlx::query_scalar;

use super::jobs::{job_state, select_jobs};
use super::nodes::{select_nodes, trust};
use super::{Db, Result};

/// Counting further would make a long queue slow to look at.
pub(crate) const JOBS_AHEAD_MAX: i64 = 1000;

pub(crate) struct JobView {
    pub(crate) job: Job,
    pub(crate) owner: OwnerId,
    /// None for a job from SQL that was never read.
    pub(crate) state: Option<JobState>,
    pub(crate) has_live_claims: bool,
}

/// The nodes that are online and alike in all of this.
pub(crate) struct Capability {
    pub(crate) abilities: Abilities,
    pub(crate) trust: Trust,
    /// They have a slot for chunks, and are not draining, paused or benched.
    pub(crate) takes_work: bool,
    /// Worlds hold all their slots.
    pub(crate) is_full: bool,
}

/// The views of the jobs that `$choice` picks.
macro_rules! select_views {
    ($choice:literal, $($arguments:tt)*) => {
        select_jobs!(
            r#"SELECT name, created_at, finished_at, revision, clock_timestamp() AS "now!",
                   (SELECT name FROM muster.owners WHERE id = owner_id) AS "owner!",
                   allows_strangers AND EXISTS (
                       SELECT FROM muster.contributions WHERE job_id = jobs.id AND unaudited_iterations > 0 AND is_doubted
                   ) AS "is_flagged!",
                   CASE WHEN finished_at IS NULL THEN (
                       SELECT sum(done)::bigint FROM (
                           SELECT coalesce(max(claims.iterations_done), 0) AS done FROM muster.claims
                           WHERE job_id = jobs.id AND claims.status = 'live' GROUP BY chunk
                       ) AS chunks
                   ) END AS running,"#,
            $choice,
            $($arguments)*
        )
        .map(|row| {
            let state = job_state!(row);
            let progress = state.as_ref().map(|state| state.progress(row.running.unwrap_or(0) as u64, row.now));
            let job = Job {
                id: row.id,
                name: row.name,
                owner: row.owner,
                status: row.status,
                priority: row.priority,
                intent_hash: row.intent_hash,
                engine_version: row.engine_version,
                method: state.as_ref().map(|state| state.terms.method),
                features: row.features,
                progress: progress.unwrap_or_default(),
                waiting: None,
                failure: row.failure.map(|json| json.0),
                flagged: row.is_flagged,
                revision: row.revision as u32,
                created_at: row.created_at,
                started_at: row.started_at,
                finished_at: row.finished_at,
            };
            JobView { job, owner: row.owner_id, state, has_live_claims: row.running.is_some() }
        })
    };
}

/// If it is of the owner in `scope`, or of a teammate of theirs.
pub(crate) async fn job(db: &mut Db, id: JobId, scope: Option<OwnerId>) -> Result<Option<JobView>> {
    let select = select_views!(
        "FROM muster.jobs WHERE id = $1 AND (owner_id = coalesce($2, owner_id)
             OR EXISTS (SELECT FROM muster.teammates WHERE owner_id = $2 AND mate_id = jobs.owner_id))",
        id as _,
        scope as _
    );
    select.fetch_optional(db).await
}

/// Newest first.
pub(crate) async fn jobs(db: &mut Db, ids: &[JobId]) -> Result<Vec<JobView>> {
    select_views!("FROM muster.jobs WHERE id = ANY($1) ORDER BY id DESC", ids as _).fetch_all(db).await
}

pub(crate) async fn capabilities(db: &mut Db) -> Result<Vec<Capability>> {
    let select = select_nodes!(
        r#"SELECT DISTINCT engine_versions, features,
               benched_until <= now() AND NOT is_draining AND NOT should_drain AND paused IS NULL AS "takes_work!",
               slots = 0 AS "is_full!""#,
        "FROM muster.nodes WHERE online_until > now() AND (slots > 0 OR paused IS NOT NULL) AND revoked_at IS NULL"
    );
    let capabilities = select.map(|row| Capability {
        trust: trust!(row),
        abilities: Abilities { engine_versions: row.engine_versions, features: row.features },
        takes_work: row.takes_work,
        is_full: row.is_full,
    });
    capabilities.fetch_all(db).await
}

/// Whether a stranger has failed one of the job's open chunks.
pub(crate) async fn is_disputed(db: &mut Db, job: JobId) -> Result<bool> {
    let select = query_scalar!(
        "SELECT id FROM muster.claims WHERE job_id = $1 AND is_chunk_open AND status = 'failed' AND is_strangers LIMIT 1",
        job as _
    );
    Ok(select.fetch_optional(db).await?.is_some())
}

/// How many of its owner's jobs come before this one.
pub(crate) async fn jobs_ahead(db: &mut Db, job: &JobState) -> Result<i64> {
    let select = query_scalar!(
        r#"SELECT count(*) AS "count!" FROM (
               SELECT FROM muster.jobs
               WHERE has_work AND owner_id = $1 AND engine_version = $2 AND priority >= $3 AND (priority > $3 OR id < $4)
               LIMIT $5
           ) AS ahead"#,
        job.owner as _,
        job.terms.engine_version,
        job.terms.schedule.priority,
        job.id as _,
        JOBS_AHEAD_MAX
    );
    select.fetch_one(db).await
}

/// Those of the owner in `scope` and of their teammates, and those that they were granted.
pub(crate) async fn nodes(
    db: &mut Db,
    scope: Option<OwnerId>,
    after: Option<NodeId>,
    limit: usize,
) -> Result<Vec<Node>> {
    let select = select_nodes!(
        r#"SELECT nodes.id, nodes.name, owners.name AS owner, slots, engine_versions, features, beacon, last_seen_at, paused,
               bench_reason, online_until > now() AS "is_online!", benched_until > now() AS "is_benched!",
               is_draining OR should_drain AS "is_draining!", nodes.revoked_at IS NOT NULL AS "is_revoked!",
               (SELECT job_id FROM muster.quarantines WHERE node_id = nodes.id ORDER BY owner_id DESC LIMIT 1) AS caught_in,
               ARRAY(SELECT name FROM muster.grants JOIN muster.owners AS users ON users.id = user_id
                     WHERE node_id = nodes.id ORDER BY name) AS "allowed_users!",
               ARRAY(SELECT name FROM muster.grants JOIN muster.teams ON teams.id = team_id
                     WHERE node_id = nodes.id ORDER BY name) AS "allowed_teams!",
               (SELECT count(*) FROM muster.claims WHERE node_id = nodes.id AND status = 'live') AS "claims!", work.*"#,
        r#"FROM muster.nodes JOIN muster.owners ON owners.id = owner_id CROSS JOIN LATERAL (
               SELECT count(*) AS "jobs!", coalesce(sum(iterations), 0)::bigint AS "iterations!",
                      coalesce(sum(busy_secs), 0) AS "busy_secs!", coalesce(sum(audits), 0)::bigint AS "audits!",
                      coalesce(sum(unaudited_iterations), 0)::bigint AS "unaudited!",
                      (array_agg(recent_iterations / nullif(recent_secs, 0) ORDER BY job_id DESC))[1] AS pace
               FROM (SELECT * FROM muster.contributions WHERE node_id = nodes.id ORDER BY job_id DESC LIMIT 100) AS latest
           ) AS work
           WHERE (owner_id = coalesce($1, owner_id) OR owner_id IN (SELECT mate_id FROM muster.teammates WHERE owner_id = $1)
                  OR nodes.id IN (SELECT node_id FROM muster.grantees WHERE owner_id = $1))
             AND nodes.id > coalesce($2, ''::bytea) ORDER BY nodes.id LIMIT $3"#,
        scope as _,
        after as _,
        limit as i64
    );
    let nodes = select.map(|row| {
        let trust = trust!(row);
        let abilities = Abilities { engine_versions: row.engine_versions, features: row.features };
        let is_barred_from_all = trust.quarantines.contains(&None);
        let whose = if is_barred_from_all { "" } else { ", whose owner's jobs it no longer gets" };
        let caught = row.caught_in.map(|job| format!("it failed an audit in job {job}{whose}"));
        let (status, reason) = match row.paused {
            _ if row.is_revoked => (NodeStatus::Revoked, None),
            _ if caught.is_some() => (NodeStatus::Quarantined, caught),
            _ if !row.is_online => (NodeStatus::Offline, None),
            _ if row.is_draining => (NodeStatus::Draining, None),
            Some(reason) => (NodeStatus::Paused, Some(reason)),
            None if row.is_benched => (NodeStatus::Benched, row.bench_reason),
            None => (NodeStatus::Online, abilities.shortfall()),
        };
        Node {
            id: row.id,
            name: row.name,
            owner: row.owner,
            status,
            reason,
            trusted: trust.is_trusted,
            share: trust.shares,
            audit_only: trust.is_audit_only,
            allowed_users: row.allowed_users,
            allowed_teams: row.allowed_teams,
            probation: trust.probation(),
            slots: row.slots as u32,
            engine_versions: abilities.engine_versions,
            features: abilities.features,
            beacon: row.beacon,
            claims: row.claims as u64,
            last_seen_at: row.last_seen_at,
            work: NodeWork {
                jobs: row.jobs as u64,
                iterations: row.iterations as u64,
                busy_secs: row.busy_secs,
                audits: row.audits as u64,
                unaudited_iterations: row.unaudited as u64,
                iterations_per_sec: row.pace,
            },
        }
    });
    nodes.fetch_all(db).await
}
