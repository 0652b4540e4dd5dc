use std::collections::BTreeMap;

use muster_protocol::node::Heartbeat;
use muster_protocol::{NodeId, OwnerId};
use muster_sentinel_core::{Abilities, NodeState, PROBATION_AUDITS, Record, Standing, Time, Timing};
use sqlx::Row;
use sqlx::postgres::PgRow;

use super::{Db, Result, Write, column, count, small_count};

/// A node's row as a heartbeat finds it.
#[derive(sqlx::FromRow)]
pub(crate) struct Contact {
    #[sqlx(try_from = "i64")]
    pub(crate) heartbeat_sequence: u64,
    pub(crate) should_drain: bool,
    pub(crate) was_taking_work: bool,
    pub(crate) is_quarantined: bool,
    pub(crate) now: Time,
}

pub(crate) async fn lock(db: &mut Db, node: NodeId) -> Result<Contact> {
    sqlx::query_as(
        "SELECT heartbeat_sequence, should_drain, clock_timestamp() AS now,
                online_until > now() AND NOT is_draining AND paused IS NULL AS was_taking_work,
                EXISTS (SELECT FROM muster.quarantines WHERE node_id = $1) AS is_quarantined
         FROM muster.nodes WHERE id = $1 FOR NO KEY UPDATE",
    )
    .bind(node)
    .fetch_one(db)
    .await
}

/// Also lets the transaction commit without waiting for the disk: a lost heartbeat loses nothing.
pub(crate) async fn record_heartbeat(
    db: &mut Db,
    node: NodeId,
    beat: &Heartbeat,
    timing: Timing,
) -> Result<()> {
    sqlx::query(
        "UPDATE muster.nodes SET
             heartbeat_sequence = $2, slots = $3, engine_versions = $4, beacon = $5, is_draining = $6, paused = $7,
             should_drain = should_drain AND NOT $8, last_seen_at = now(), shares = $11, is_audit_only = $12,
             features = $13,
             online_until = now() + CASE WHEN $8 THEN interval '0' ELSE $9 END,
             expected_until = now() + CASE WHEN $8 THEN interval '0' ELSE $10 END
         WHERE id = $1 RETURNING set_config('synchronous_commit', 'off', true)",
    )
    .bind(node)
    .bind(beat.sequence as i64)
    .bind(beat.slots as i32)
    .bind(&beat.engine_versions)
    .bind(&beat.beacon)
    .bind(beat.draining)
    .bind(&beat.paused)
    .bind(beat.leaving)
    .bind(timing.silence())
    .bind(timing.lease)
    .bind(beat.share)
    .bind(beat.audit_only)
    .bind(&beat.features)
    .execute(db)
    .await
    .map(drop)
}

macro_rules! standing_columns {
    () => {
        "nodes.owner_id, shares, is_audit_only, audits_passed,
         (SELECT is_admin FROM muster.owners WHERE id = nodes.owner_id) AS is_trusted,
         ARRAY(SELECT owner_id FROM muster.quarantines WHERE node_id = nodes.id) AS quarantines"
    };
}
pub(super) use standing_columns;

pub(super) fn standing(row: &PgRow) -> Standing {
    Standing {
        owner: row.get("owner_id"),
        is_trusted: row.get("is_trusted"),
        shares: row.get("shares"),
        is_audit_only: row.get("is_audit_only"),
        audits_passed: count(row, "audits_passed"),
        quarantines: row.get("quarantines"),
    }
}

pub(super) fn abilities(row: &PgRow) -> Abilities {
    Abilities { engine_versions: row.get("engine_versions"), features: row.get("features") }
}

pub(crate) async fn standings(db: &mut Db, nodes: &[NodeId]) -> Result<BTreeMap<NodeId, Standing>> {
    let sql = concat!("SELECT id, ", standing_columns!(), " FROM muster.nodes WHERE id = ANY($1)");
    let rows = sqlx::query(sql).bind(nodes).fetch_all(db).await?;
    Ok(rows.iter().map(|row| (row.get("id"), standing(row))).collect())
}

/// Counts one audit each time that a node is named. Past probation nothing depends on the count.
pub(crate) async fn pass_audits(db: &mut Db, nodes: &[NodeId]) -> Result<()> {
    sqlx::query(
        "UPDATE muster.nodes SET audits_passed = audits_passed + cardinality(array_positions($1, id))
         WHERE id = ANY($1) AND audits_passed < $2",
    )
    .bind(nodes)
    .bind(PROBATION_AUDITS as i64)
    .execute(db)
    .await
    .map(drop)
}

/// Nodes that would take work, of which `$condition` holds.
macro_rules! select_willing {
    ($condition:literal) => {
        concat!(
            "SELECT id, slots, engine_versions, features, held, held_secs, ",
            standing_columns!(),
            " FROM muster.nodes CROSS JOIN LATERAL (
                 SELECT count(*) AS held, coalesce(sum(expected_secs), 0) AS held_secs
                 FROM muster.claims WHERE node_id = nodes.id AND status = 'live'
             ) AS holdings
             WHERE benched_until <= now() AND slots > 0 AND NOT is_draining AND NOT should_drain AND paused IS NULL
               AND revoked_at IS NULL AND ",
            $condition
        )
    };
}

/// Those of `among`, or of all nodes, that are online and take work.
pub(crate) async fn taking_work(db: &mut Db, among: Option<&[NodeId]>) -> Result<Vec<NodeState>> {
    let query = match among {
        Some(ids) => sqlx::query(select_willing!("online_until > now() AND id = ANY($1)")).bind(ids),
        None => sqlx::query(select_willing!("online_until > now()")),
    };
    Ok(column(&query.fetch_all(db).await?, state))
}

/// Those that are silent and may return. Time since the last sweep does not count: it may be an outage.
pub(crate) async fn expected(db: &mut Db) -> Result<Vec<NodeState>> {
    let sql = select_willing!(
        "online_until <= now() AND expected_until > (SELECT swept_at FROM muster.deployment)"
    );
    Ok(column(&sqlx::query(sql).fetch_all(db).await?, state))
}

/// After an outage that began at `since`, the nodes expected then are expected `until` later.
pub(crate) async fn expect_longer(db: &mut Db, since: Time, until: Time) -> Result<()> {
    sqlx::query(
        "UPDATE muster.nodes SET expected_until = $2 WHERE id = ANY(ARRAY(
             SELECT id FROM muster.nodes WHERE expected_until > $1 FOR NO KEY UPDATE SKIP LOCKED))",
    )
    .bind(since)
    .bind(until)
    .execute(db)
    .await
    .map(drop)
}

fn state(row: &PgRow) -> NodeState {
    NodeState {
        id: row.get("id"),
        standing: standing(row),
        slots: small_count(row, "slots").into(),
        abilities: abilities(row),
        held: count(row, "held"),
        held_secs: row.get("held_secs"),
    }
}

pub(crate) async fn lock_record(db: &mut Db, node: NodeId) -> Result<Record> {
    let (strikes, benched_until, reason): (i32, _, _) = sqlx::query_as(
        "SELECT strikes, benched_until, bench_reason FROM muster.nodes WHERE id = $1 FOR NO KEY UPDATE",
    )
    .bind(node)
    .fetch_one(db)
    .await?;
    Ok(Record { strikes: strikes as u32, benched_until, reason })
}

pub(crate) async fn save_record(db: &mut Db, node: NodeId, record: &Record) -> Result<()> {
    sqlx::query("UPDATE muster.nodes SET strikes = $2, benched_until = $3, bench_reason = $4 WHERE id = $1")
        .bind(node)
        .bind(record.strikes as i32)
        .bind(record.benched_until)
        .bind(&record.reason)
        .execute(db)
        .await
        .map(drop)
}

pub(crate) fn wipe_strikes(nodes: Vec<NodeId>) -> Write<'static> {
    Write::of(&nodes, "UPDATE muster.nodes SET strikes = 0 WHERE id = ANY($1) AND strikes > 0").bind(nodes)
}

/// Says whether there is such a node within `scope`.
pub(crate) async fn ask_to_drain(db: &mut Db, node: NodeId, scope: Option<OwnerId>) -> Result<bool> {
    let asked = sqlx::query(
        "UPDATE muster.nodes SET should_drain = true WHERE id = $1 AND owner_id = coalesce($2, owner_id)",
    );
    Ok(asked.bind(node).bind(scope).execute(db).await?.rows_affected() > 0)
}
