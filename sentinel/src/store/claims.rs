use std::collections::{BTreeMap, BTreeSet};

use muster_protocol::node::HeldClaim;
use muster_protocol::{ClaimId, Failure, Hash, JobId, NodeId, OwnerId};
use muster_sentinel_core::{Audited, ClaimState, ClaimStatus, Time};
use sqlx::query;
use sqlx::types::Json;

use super::{Db, Result, chunk, column, variants_literal};

/// The states of the claims in `$source`, which has the columns of `muster.claims` and a `report_hash`.
/// A first round has no steering, so its claims need no lookup.
macro_rules! select_claims {
    ($source:literal, $($arguments:tt)*) => {
        query!(
            r#"SELECT id AS "id!: ClaimId", job_id AS "job!: JobId", node_id AS "node: NodeId", chunk AS "number!",
                      round AS "round!", variants AS "variants!", start_iteration AS "start!", end_iteration AS "end!",
                      status AS "status!", is_chunk_open AS "is_chunk_open!", expected_secs AS "expected_secs!",
                      iterations_done, failure AS "failure: Json<Failure>", created_at AS "created_at!",
                      expires_at AS "expires_at!", is_strangers AS "is_strangers!", report_hash AS "report_hash: Hash",
                      is_isolated AS "is_isolated!", lost_after_secs, audited_chunk, audited_node_id AS "audited_node: NodeId", audited_hash AS "audited_hash: Hash",
                      CASE WHEN round > 0 THEN (
                          SELECT steering FROM muster.rounds WHERE job_id = found.job_id AND number = found.round
                      ) END AS steering
               FROM ("# + $source + ") AS found",
            $($arguments)*
        )
        .map(|row| ClaimState {
            id: row.id,
            job: row.job,
            node: row.node,
            chunk_number: row.number as u64,
            round: row.round as u32,
            chunk: chunk(&row.variants, row.start, row.end, row.steering),
            audited: row.audited_chunk.and_then(|number| {
                Some(Audited { chunk_number: number as u64, node: row.audited_node?, hash: row.audited_hash? })
            }),
            is_strangers: row.is_strangers,
            is_isolated: row.is_isolated,
            lost_after_secs: row.lost_after_secs,
            status: status(&row.status, row.failure, row.report_hash),
            is_chunk_open: row.is_chunk_open,
            expected_secs: row.expected_secs,
            iterations_done: row.iterations_done.map(|done| done as u64),
            created_at: row.created_at,
            expires_at: row.expires_at,
        })
    };
}

fn status(name: &str, failure: Option<Json<Failure>>, report_hash: Option<Hash>) -> ClaimStatus {
    match name {
        "live" => ClaimStatus::Live,
        "lapsed" => ClaimStatus::Lapsed,
        "failed" => ClaimStatus::Failed(failure.unwrap_or_default().0),
        _ => report_hash.map_or(ClaimStatus::Cancelled, ClaimStatus::Accepted),
    }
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

/// A statement that inserts `$claims`, and ends with `$rest`.
macro_rules! insert_claims {
    ($claims:ident, $rest:literal) => {
        query!(
            "INSERT INTO muster.claims (
                 variants, id, job_id, node_id, chunk, round, start_iteration, end_iteration, status, is_chunk_open,
                 failure, expected_secs, created_at, expires_at, is_strangers, audited_chunk, audited_node_id,
                 audited_hash, is_isolated, lost_after_secs)
             SELECT unnest($1::text[])::integer[], unnest($2::uuid[]), unnest($3::uuid[]), unnest($4::bytea[]),
                    unnest($5::bigint[]), unnest($6::integer[]), unnest($7::bigint[]), unnest($8::bigint[]),
                    unnest($9::text[]), unnest($10::boolean[]), unnest($11::jsonb[]), unnest($12::float8[]),
                    unnest($13::timestamptz[]), unnest($14::timestamptz[]), unnest($15::boolean[]),
                    unnest($16::bigint[]), unnest($17::bytea[]), unnest($18::bytea[]), unnest($19::boolean[]),
                    unnest($20::float8[]) " + $rest,
            &column(&$claims, |claim| variants_literal(&claim.chunk.variants)),
            column(&$claims, |claim| claim.id) as _,
            column(&$claims, |claim| claim.job) as _,
            column(&$claims, |claim| claim.node) as _,
            &column(&$claims, |claim| claim.chunk_number as i64),
            &column(&$claims, |claim| claim.round as i32),
            &column(&$claims, |claim| claim.chunk.start as i64),
            &column(&$claims, |claim| claim.chunk.end as i64),
            column(&$claims, |claim| status_name(claim)) as _,
            &column(&$claims, |claim| claim.is_chunk_open),
            column(&$claims, |claim| claim.failure().map(Json)) as _,
            &column(&$claims, |claim| claim.expected_secs),
            &column(&$claims, |claim| claim.created_at),
            &column(&$claims, |claim| claim.expires_at),
            &column(&$claims, |claim| claim.is_strangers),
            column(&$claims, |claim| claim.audited.map(|audited| audited.chunk_number as i64)) as _,
            column(&$claims, |claim| claim.audited.map(|audited| audited.node)) as _,
            column(&$claims, |claim| claim.audited.map(|audited| audited.hash)) as _,
            &column(&$claims, |claim| claim.is_isolated),
            column(&$claims, |claim| claim.lost_after_secs) as _,
        )
    };
}

/// For claims that are all new. It spares Postgres the search for conflicts.
pub(crate) async fn insert(db: &mut Db, claims: &[ClaimState]) -> Result<()> {
    if claims.is_empty() {
        return Ok(());
    }
    insert_claims!(claims, "").execute(db).await.map(drop)
}

/// Adds new claims, and writes the status of others. Their leases are the heartbeats' to write.
/// One that no node has had goes when its chunk closes.
pub(crate) async fn save(db: &mut Db, claims: &[ClaimState]) -> Result<()> {
    let is_spent = |claim: &&ClaimState| claim.node.is_none() && !claim.is_chunk_open;
    let (spent, kept): (Vec<_>, Vec<_>) = claims.iter().partition(is_spent);
    if !spent.is_empty() {
        let ids = column(&spent, |claim| claim.id);
        query!("DELETE FROM muster.claims WHERE id = ANY($1)", ids as _).execute(&mut *db).await?;
    }
    if kept.is_empty() {
        return Ok(());
    }
    let save = insert_claims!(
        kept,
        "ON CONFLICT (id) DO UPDATE SET status = excluded.status, is_chunk_open = excluded.is_chunk_open,
             failure = excluded.failure, lost_after_secs = excluded.lost_after_secs"
    );
    save.execute(db).await.map(drop)
}

/// The named claims and all others on their chunks.
pub(crate) async fn with_rivals(db: &mut Db, ids: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let mut claims = open_with_rivals(db, ids).await?;
    let open = BTreeSet::from_iter(claims.iter().map(|claim| claim.id));
    let late = Vec::from_iter(ids.iter().copied().filter(|id| !open.contains(id)));
    if !late.is_empty() {
        claims.extend(closed_with_rivals(db, &late).await?);
    }
    Ok(claims)
}

/// `OFFSET 0` keeps each lookup an index probe.
async fn open_with_rivals(db: &mut Db, ids: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let select = select_claims!(
        "SELECT rivals.*, NULL::bytea AS report_hash FROM (
             SELECT DISTINCT job_id, chunk FROM (
                 SELECT job_id, chunk, is_chunk_open FROM muster.claims WHERE id = ANY($1) OFFSET 0
             ) AS named WHERE is_chunk_open
         ) AS named CROSS JOIN LATERAL (
             SELECT * FROM muster.claims WHERE job_id = named.job_id AND chunk = named.chunk OFFSET 0
         ) AS rivals",
        ids as _
    );
    select.fetch_all(db).await
}

/// A closed chunk's accepted claim has moved to the reports or the audits.
async fn closed_with_rivals(db: &mut Db, ids: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let select = select_claims!(
        "SELECT rivals.* FROM (
             SELECT DISTINCT named.* FROM unnest($1::uuid[]) AS wanted CROSS JOIN LATERAL (
                 SELECT job_id, chunk FROM muster.claims WHERE id = wanted
                 UNION ALL SELECT job_id, chunk FROM muster.reports WHERE claim_id = wanted
                 UNION ALL SELECT job_id, chunk FROM muster.audits WHERE claim_id = wanted
                 LIMIT 1
             ) AS named
         ) AS named CROSS JOIN LATERAL (
             SELECT id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration, status, is_chunk_open,
                    expected_secs, iterations_done, failure, created_at, expires_at, is_strangers, is_isolated,
                    lost_after_secs, audited_chunk, audited_node_id, audited_hash, NULL::bytea AS report_hash
             FROM muster.claims WHERE job_id = named.job_id AND chunk = named.chunk
             UNION ALL
             SELECT claim_id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration, 'accepted', false,
                    0, NULL, NULL, accepted_at, accepted_at, false, false, NULL, NULL, NULL, NULL, report_hash
             FROM muster.reports WHERE job_id = named.job_id AND chunk = named.chunk
             UNION ALL
             SELECT claim_id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration, 'accepted', false,
                    0, NULL, NULL, accepted_at, accepted_at, false, false, NULL, audited_chunk, audited_node_id,
                    audited_hash, report_hash
             FROM muster.audits WHERE job_id = named.job_id AND chunk = named.chunk AND claim_id = ANY($1)
             OFFSET 0
         ) AS rivals",
        ids as _
    );
    select.fetch_all(db).await
}

/// All claims on each job's first chunk, and on its chunks that have a lapsed or failed claim.
pub(crate) async fn to_retry(db: &mut Db, jobs: &[JobId]) -> Result<Vec<ClaimState>> {
    let select = select_claims!(
        "SELECT claims.*, NULL::bytea AS report_hash FROM (
             SELECT job_id, chunk FROM muster.claims WHERE job_id = ANY($1) AND is_chunk_open AND status <> 'live'
             UNION SELECT unnest($1), 0
         ) AS wanted CROSS JOIN LATERAL (
             SELECT * FROM muster.claims WHERE job_id = wanted.job_id AND chunk = wanted.chunk AND is_chunk_open OFFSET 0
         ) AS claims",
        jobs as _
    );
    select.fetch_all(db).await
}

pub(crate) async fn on_open_chunks(db: &mut Db, jobs: &[JobId]) -> Result<Vec<ClaimState>> {
    let select = select_claims!(
        "SELECT *, NULL::bytea AS report_hash FROM muster.claims WHERE job_id = ANY($1) AND is_chunk_open",
        jobs as _
    );
    select.fetch_all(db).await
}

/// A node's live claims, and those of `listed` that are its own.
pub(crate) async fn of_node(db: &mut Db, node: NodeId, listed: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let select = select_claims!(
        "SELECT *, NULL::bytea AS report_hash FROM muster.claims WHERE node_id = $1 AND status = 'live'
         UNION ALL SELECT *, NULL FROM muster.claims WHERE id = ANY($2) AND node_id = $1 AND status <> 'live' ORDER BY id",
        node as _, listed as _
    );
    select.fetch_all(db).await
}

/// Only candidates: a heartbeat may renew one before it is locked.
pub(crate) async fn expired(db: &mut Db, now: Time) -> Result<Vec<ClaimState>> {
    let select = select_claims!(
        "SELECT *, NULL::bytea AS report_hash FROM muster.claims WHERE status = 'live' AND expires_at <= $1 LIMIT 10000",
        now
    );
    select.fetch_all(db).await
}

/// Those that nodes may be working on, and that only a grant allowed which has since been taken away.
pub(crate) async fn without_grant(db: &mut Db) -> Result<Vec<ClaimState>> {
    let select = select_claims!(
        "SELECT claims.*, NULL::bytea AS report_hash FROM muster.claims
         JOIN muster.jobs ON jobs.id = job_id JOIN muster.nodes ON nodes.id = node_id
         JOIN muster.owners ON owners.id = nodes.owner_id
         WHERE is_chunk_open AND claims.status IN ('live', 'lapsed') AND jobs.owner_id <> nodes.owner_id
           AND (needs_trust OR NOT shares OR NOT (is_admin OR allows_strangers))
           AND NOT EXISTS (SELECT FROM muster.grantees WHERE node_id = nodes.id AND owner_id = jobs.owner_id)",
    );
    select.fetch_all(db).await
}

/// Holds off heartbeats, which do not take the job's lock.
pub(crate) async fn lock(db: &mut Db, ids: &[ClaimId]) -> Result<Vec<ClaimState>> {
    let select = select_claims!(
        "SELECT *, NULL::bytea AS report_hash FROM muster.claims WHERE id = ANY($1) FOR NO KEY UPDATE",
        ids as _
    );
    select.fetch_all(db).await
}

/// Skips claims that another transaction is settling, so a heartbeat neither waits nor deadlocks.
pub(crate) async fn renew(db: &mut Db, claims: &[HeldClaim], until: Time) -> Result<()> {
    if claims.is_empty() {
        return Ok(());
    }
    let started = Vec::from_iter(claims.iter().filter(|claim| claim.done.is_some()));
    let update = query!(
        "UPDATE muster.claims SET expires_at = $2, iterations_done = ($4::bigint[])[array_position($3::uuid[], id)]
         WHERE id = ANY(ARRAY(SELECT id FROM muster.claims WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED))",
        column(claims, |claim| claim.id) as _,
        until,
        column(&started, |claim| claim.id) as _,
        column(&started, |claim| claim.done.map(|done| done as i64)) as _,
    );
    update.execute(db).await.map(drop)
}

/// For as long as their nodes are expected, and at least `until` then.
pub(crate) async fn extend_all(db: &mut Db, until: Time) -> Result<()> {
    let update = query!(
        "UPDATE muster.claims
         SET expires_at = greatest(expires_at, $1, (SELECT expected_until FROM muster.nodes WHERE id = node_id))
         WHERE id = ANY(ARRAY(SELECT id FROM muster.claims WHERE status = 'live' FOR NO KEY UPDATE SKIP LOCKED))",
        until
    );
    update.execute(db).await.map(drop)
}

/// Cuts short the leases of nodes that last heard pushes over `transport`, and are not among its `present` ones.
/// They keep time for two heartbeats, and at least `until` then.
pub(crate) async fn shorten_if_absent(
    db: &mut Db,
    transport: &str,
    present: &[NodeId],
    until: Time,
) -> Result<()> {
    let update = query!(
        "UPDATE muster.claims SET expires_at = least(expires_at, greatest($3, (
             SELECT now() + 2 * make_interval(secs => heartbeat_secs) FROM muster.nodes WHERE id = node_id)))
         WHERE id = ANY(ARRAY(
             SELECT id FROM muster.claims WHERE status = 'live' AND expires_at > $3 AND node_id = ANY(ARRAY(
                 SELECT id FROM muster.nodes WHERE beacon = $1 EXCEPT SELECT unnest($2::bytea[])))
             FOR NO KEY UPDATE SKIP LOCKED))",
        transport,
        present as _,
        until
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn jobs_with_live(db: &mut Db) -> Result<Vec<JobId>> {
    sqlx::query_scalar!("SELECT DISTINCT job_id FROM muster.claims WHERE status = 'live'").fetch_all(db).await
}

pub(crate) async fn live_by_owner(db: &mut Db) -> Result<BTreeMap<OwnerId, u64>> {
    let select = query!(
        r#"SELECT (SELECT owner_id FROM muster.jobs WHERE id = job_id) AS "owner!: OwnerId", sum(held)::bigint AS "held!"
           FROM (SELECT job_id, count(*) AS held FROM muster.claims WHERE status = 'live' GROUP BY job_id) AS by_job
           GROUP BY 1"#
    );
    Ok(select.fetch_all(db).await?.iter().map(|row| (row.owner, row.held as u64)).collect())
}
