use std::collections::BTreeMap;

use muster_protocol::{ClaimId, JobId, NodeId, OwnerId};
use muster_sentinel_core::{Audited, ClaimState, ClaimStatus, Time};
use sqlx::Row;
use sqlx::postgres::PgRow;
use sqlx::types::Json;

use super::{Db, Result, Write, chunk, column, count, jobs, small_count, variants_literal};

macro_rules! columns {
    () => {
        "claims.id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration, status, is_chunk_open,
         expected_secs, iterations_done, failure, created_at, expires_at, NULL::bytea AS report_hash,
         is_strangers, audited_chunk, audited_node_id, audited_hash"
    };
}

pub(super) fn states(rows: Vec<PgRow>) -> Vec<ClaimState> {
    column(&rows, |row| ClaimState {
        id: row.get("id"),
        job: row.get("job_id"),
        node: row.get("node_id"),
        chunk_number: count(row, "chunk"),
        round: small_count(row, "round"),
        chunk: chunk(row),
        audited: row.get::<Option<i64>, _>("audited_chunk").map(|number| Audited {
            chunk_number: number as u64,
            node: row.get("audited_node_id"),
            hash: row.get("audited_hash"),
        }),
        is_strangers: row.get("is_strangers"),
        status: match row.get("status") {
            "live" => ClaimStatus::Live,
            "lapsed" => ClaimStatus::Lapsed,
            "failed" => ClaimStatus::Failed(jobs::failure(row).unwrap_or_default()),
            "accepted" => ClaimStatus::Accepted(row.get("report_hash")),
            _ => ClaimStatus::Cancelled,
        },
        is_chunk_open: row.get("is_chunk_open"),
        expected_secs: row.get("expected_secs"),
        iterations_done: row.get::<Option<i64>, _>("iterations_done").map(|done| done as u64),
        created_at: row.get("created_at"),
        expires_at: row.get("expires_at"),
    })
}

fn status_name(claim: &ClaimState) -> &'static str {
    match claim.status {
        ClaimStatus::Live => "live",
        ClaimStatus::Lapsed => "lapsed",
        ClaimStatus::Failed(_) => "failed",
        ClaimStatus::Cancelled => "cancelled",
        ClaimStatus::Accepted(_) => "accepted",
    }
}

pub(crate) fn insert(claims: &[ClaimState]) -> Write<'static> {
    Write::of(claims,
        "INSERT INTO muster.claims (id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration,
                                    expected_secs, created_at, expires_at, status, is_strangers,
                                    audited_chunk, audited_node_id, audited_hash)
         SELECT id, job, node, chunk, round, variants::integer[], first, past, secs, created, expires, status,
                is_strangers, audited_chunk, audited_node, audited_hash
         FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16) AS new (
             id, job, node, chunk, round, variants, first, past, secs, created, expires, status, is_strangers,
             audited_chunk, audited_node, audited_hash)",
    )
    .bind(column(claims, |claim| claim.id))
    .bind(column(claims, |claim| claim.job))
    .bind(column(claims, |claim| claim.node))
    .bind(column(claims, |claim| claim.chunk_number as i64))
    .bind(column(claims, |claim| claim.round as i32))
    .bind(column(claims, |claim| variants_literal(&claim.chunk.variants)))
    .bind(column(claims, |claim| claim.chunk.start as i64))
    .bind(column(claims, |claim| claim.chunk.end as i64))
    .bind(column(claims, |claim| claim.expected_secs))
    .bind(column(claims, |claim| claim.created_at))
    .bind(column(claims, |claim| claim.expires_at))
    .bind(column(claims, status_name))
    .bind(column(claims, |claim| claim.is_strangers))
    .bind(column(claims, |claim| claim.audited.map(|audited| audited.chunk_number as i64)))
    .bind(column(claims, |claim| claim.audited.map(|audited| audited.node)))
    .bind(column(claims, |claim| claim.audited.map(|audited| audited.hash)))
}

/// Writes statuses. Leases are the heartbeats' to write, and acceptance is [`super::reports::insert`]'s.
pub(crate) fn save<'a>(claims: impl IntoIterator<Item = &'a ClaimState>) -> Write<'static> {
    let is_spent = |claim: &&ClaimState| claim.node == ClaimState::NOBODY && !claim.is_chunk_open;
    let (spent, kept): (Vec<_>, Vec<_>) = claims.into_iter().partition(is_spent);
    Write::of(
        &kept,
        "UPDATE muster.claims SET status = new.status, is_chunk_open = new.is_chunk_open, failure = new.failure
         FROM unnest($1, $2, $3, $4) AS new (id, status, is_chunk_open, failure)
         WHERE claims.id = new.id AND claims.id = ANY($1)",
    )
    .bind(column(&kept, |claim| claim.id))
    .bind(column(&kept, |claim| status_name(claim)))
    .bind(column(&kept, |claim| claim.is_chunk_open))
    .bind(column(&kept, |claim| claim.failure().cloned().map(Json)))
    .joining(kept.len())
    .and(delete(column(&spent, |claim| claim.id)))
}

pub(super) fn delete(ids: Vec<ClaimId>) -> Write<'static> {
    Write::of(&ids, "DELETE FROM muster.claims WHERE id = ANY($1)").bind(ids)
}

/// The named claims and all others on their chunks, accepted ones included.
///
/// A chunk that is open has no report, so the usual completion never looks for one.
/// `OFFSET 0` keeps each lookup an index probe, whatever the statistics say of these fast tables.
pub(crate) async fn with_rivals(db: &mut Db, ids: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let sql = concat!(
        "SELECT found.* FROM (
             SELECT DISTINCT named.* FROM unnest($1) AS wanted CROSS JOIN LATERAL (
                 SELECT job_id, chunk, is_chunk_open FROM muster.claims WHERE id = wanted
                 UNION ALL SELECT job_id, chunk, false FROM muster.reports WHERE claim_id = wanted
                 LIMIT 1
             ) AS named
         ) AS named CROSS JOIN LATERAL (
             SELECT ",
        columns!(),
        "    FROM muster.claims WHERE job_id = named.job_id AND chunk = named.chunk
             UNION ALL
             SELECT claim_id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration, 'accepted',
                    false, 0, NULL, NULL, accepted_at, accepted_at, report_hash, false, NULL, NULL, NULL
             FROM muster.reports WHERE job_id = named.job_id AND chunk = named.chunk AND NOT named.is_chunk_open
             OFFSET 0
         ) AS found"
    );
    sqlx::query(sql).bind(ids).fetch_all(db).await.map(states)
}

/// All claims on each job's first chunk, and on its chunks that have a lapsed or failed claim.
pub(crate) async fn to_retry(db: &mut Db, jobs: &[JobId]) -> Result<Vec<ClaimState>> {
    let sql = concat!(
        "SELECT found.* FROM (
             SELECT job_id, chunk FROM muster.claims WHERE job_id = ANY($1) AND is_chunk_open AND status <> 'live'
             UNION SELECT unnest($1), 0
         ) AS wanted CROSS JOIN LATERAL (
             SELECT ",
        columns!(),
        "    FROM muster.claims WHERE job_id = wanted.job_id AND chunk = wanted.chunk AND is_chunk_open OFFSET 0
         ) AS found"
    );
    sqlx::query(sql).bind(jobs).fetch_all(db).await.map(states)
}

pub(crate) async fn on_open_chunks(db: &mut Db, jobs: &[JobId]) -> Result<Vec<ClaimState>> {
    let sql = concat!("SELECT ", columns!(), " FROM muster.claims WHERE job_id = ANY($1) AND is_chunk_open");
    sqlx::query(sql).bind(jobs).fetch_all(db).await.map(states)
}

/// A node's live claims, and those of `listed` that are its own.
pub(crate) async fn of_node(db: &mut Db, node: NodeId, listed: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let sql = concat!(
        "SELECT ",
        columns!(),
        " FROM muster.claims WHERE node_id = $1 AND status = 'live' UNION ALL SELECT ",
        columns!(),
        " FROM muster.claims WHERE id = ANY($2) AND node_id = $1 AND status <> 'live' ORDER BY id"
    );
    sqlx::query(sql).bind(node).bind(listed).fetch_all(db).await.map(states)
}

/// Skips claims that another transaction is settling, so a heartbeat neither waits nor deadlocks.
pub(crate) async fn renew(db: &mut Db, claims: &[(ClaimId, Option<u64>)], until: Time) -> Result<()> {
    if claims.is_empty() {
        return Ok(());
    }
    super::pool::plan_for(db, claims.len()).await?;
    sqlx::query(
        "UPDATE muster.claims SET expires_at = $3, iterations_done = new.done
         FROM unnest($1, $2) AS new (id, done)
         WHERE claims.id = new.id AND claims.id = ANY(ARRAY(
             SELECT id FROM muster.claims WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED))",
    )
    .bind(column(claims, |claim| claim.0))
    .bind(column(claims, |claim| claim.1.map(|done| done as i64)))
    .bind(until)
    .execute(db)
    .await
    .map(drop)
}

pub(crate) async fn extend_all(db: &mut Db, until: Time) -> Result<()> {
    sqlx::query(
        "UPDATE muster.claims SET expires_at = greatest(expires_at, $1) WHERE id = ANY(ARRAY(
             SELECT id FROM muster.claims WHERE status = 'live' FOR NO KEY UPDATE SKIP LOCKED))",
    )
    .bind(until)
    .execute(db)
    .await
    .map(drop)
}

/// Cuts short the leases of nodes that last heard pushes over `transport`, and are not among its `present` ones.
pub(crate) async fn shorten_if_absent(
    db: &mut Db,
    transport: &str,
    present: &[NodeId],
    until: Time,
) -> Result<()> {
    sqlx::query(
        "UPDATE muster.claims SET expires_at = $3 WHERE id = ANY(ARRAY(
             SELECT id FROM muster.claims WHERE status = 'live' AND expires_at > $3 AND node_id = ANY(ARRAY(
                 SELECT id FROM muster.nodes WHERE beacon = $1 EXCEPT SELECT unnest($2)))
             FOR NO KEY UPDATE SKIP LOCKED))",
    )
    .bind(transport)
    .bind(present)
    .bind(until)
    .execute(db)
    .await
    .map(drop)
}

/// Only candidates: a heartbeat may renew one before it is locked.
pub(crate) async fn expired(db: &mut Db, now: Time) -> Result<Vec<ClaimState>> {
    let sql = concat!(
        "SELECT ",
        columns!(),
        " FROM muster.claims WHERE status = 'live' AND expires_at <= $1 LIMIT 10000"
    );
    sqlx::query(sql).bind(now).fetch_all(db).await.map(states)
}

/// Holds off heartbeats, which do not take the job's lock.
pub(crate) async fn lock(db: &mut Db, ids: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let sql = concat!("SELECT ", columns!(), " FROM muster.claims WHERE id = ANY($1) FOR NO KEY UPDATE");
    sqlx::query(sql).bind(ids).fetch_all(db).await.map(states)
}

pub(crate) async fn jobs_with_live(db: &mut Db) -> Result<Vec<JobId>> {
    sqlx::query_scalar("SELECT DISTINCT job_id FROM muster.claims WHERE status = 'live'").fetch_all(db).await
}

pub(crate) async fn live_by_owner(db: &mut Db) -> Result<BTreeMap<OwnerId, u64>> {
    let rows = sqlx::query(
        "SELECT (SELECT owner_id FROM muster.jobs WHERE id = job_id) AS owner_id, sum(held)::bigint AS held
         FROM (SELECT job_id, count(*) AS held FROM muster.claims WHERE status = 'live' GROUP BY job_id) AS by_job
         GROUP BY 1",
    );
    Ok(rows.fetch_all(db).await?.iter().map(|row| (row.get("owner_id"), count(row, "held"))).collect())
}
