//! Counts over the whole deployment, for metrics and for renting servers.

use muster_sentinel_core::burst::Demand;

use super::{Db, Result};

pub(crate) struct Census {
    pub(crate) pending: f64,
    pub(crate) running: f64,
    pub(crate) oldest_secs: f64,
    pub(crate) online: f64,
    pub(crate) resting: f64,
    pub(crate) offline: f64,
    pub(crate) quarantined: f64,
    pub(crate) slots: f64,
    pub(crate) claims: f64,
    pub(crate) hosted: f64,
    pub(crate) unhosted: f64,
    pub(crate) tick_millis: f64,
}

pub(crate) async fn take(db: &mut Db) -> Result<Census> {
    let select = sqlx::query_as!(
        Census,
        r#"SELECT *, (SELECT count(*)::float8 FROM muster.claims WHERE status = 'live') AS "claims!" FROM (
               SELECT count(*) FILTER (WHERE status = 'pending')::float8 AS "pending!",
                      count(*) FILTER (WHERE status = 'running')::float8 AS "running!",
                      coalesce(extract(epoch FROM now() - min(created_at) FILTER (WHERE status = 'pending')), 0)::float8 AS "oldest_secs!"
               FROM muster.jobs WHERE finished_at IS NULL
           ) AS jobs, (
               SELECT count(*) FILTER (WHERE state = 'online')::float8 AS "online!",
                      count(*) FILTER (WHERE state = 'resting')::float8 AS "resting!",
                      count(*) FILTER (WHERE state = 'offline')::float8 AS "offline!",
                      count(*) FILTER (WHERE state = 'quarantined')::float8 AS "quarantined!",
                      coalesce(sum(slots) FILTER (WHERE state = 'online'), 0)::float8 AS "slots!"
               FROM muster.nodes, LATERAL (SELECT CASE
                   WHEN id IN (SELECT node_id FROM muster.quarantines) THEN 'quarantined'
                   WHEN online_until <= now() THEN 'offline'
                   WHEN is_draining OR should_drain OR paused IS NOT NULL OR benched_until > now() THEN 'resting'
                   ELSE 'online' END AS state) AS states
               WHERE revoked_at IS NULL AND last_seen_at > now() - interval '1 day'
           ) AS nodes, (
               SELECT count(*) FILTER (WHERE expires_at > now())::float8 AS "hosted!",
                      count(*) FILTER (WHERE expires_at <= now())::float8 AS "unhosted!",
                      coalesce(max((pace::json ->> 'mean_tick_millis')::float8) FILTER (WHERE expires_at > now()), 0) AS "tick_millis!"
               FROM muster.worlds JOIN muster.sector_leases ON world_id = id WHERE NOT is_paused
           ) AS sectors"#
    );
    select.fetch_one(db).await
}

/// Of the jobs that a rented server could work on. A job that may stop early counts to the end of its round.
/// Strangers' word on their speed is not taken, for it would spend the operator's money.
pub(crate) async fn demand(db: &mut Db) -> Result<Demand> {
    let select = sqlx::query!(
        r#"SELECT coalesce(sum(pace * (CASE WHEN may_stop_early THEN iterations_planned ELSE iterations_max END - iterations_done)), 0) AS "cpu_secs!",
                  min(created_at) FILTER (WHERE pace IS NULL) AS unmeasured_since,
                  (SELECT coalesce(sum(slots), 0) FROM muster.nodes JOIN muster.owners ON owners.id = owner_id
                   WHERE online_until > now() AND NOT is_draining AND NOT should_drain AND paused IS NULL AND NOT is_audit_only
                     AND (is_admin AND shares OR EXISTS (SELECT FROM muster.claims WHERE node_id = nodes.id AND status = 'live'))) AS "slots!"
           FROM muster.jobs, LATERAL (
               SELECT sum(recent_secs) / nullif(sum(recent_iterations), 0) AS pace
               FROM muster.contributions WHERE job_id = jobs.id AND NOT is_strangers
           ) AS paces
           WHERE finished_at IS NULL AND engine_version IS NOT NULL AND NOT needs_trust
             AND owner_id NOT IN (TABLE muster.capped)"#
    );
    let row = select.fetch_one(db).await?;
    Ok(Demand { cpu_secs: row.cpu_secs, unmeasured_since: row.unmeasured_since, slots: row.slots as u64 })
}
