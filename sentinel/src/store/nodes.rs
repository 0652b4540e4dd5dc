use std::collections::BTreeMap;
use std::time::Duration;

use muster_protocol::node::{BLOCKED_AFTER, Heartbeat};
use muster_protocol::{NodeId, OwnerId};
use muster_sentinel_core::{Abilities, NodeState, Strikes, Time, Timing, Trust};
use sqlx::{query, query_as};

use super::{Db, Result};

/// A query with the columns of a node's trust between two pieces of SQL.
macro_rules! select_nodes {
    ($before:literal, $($rest:tt)+) => {
        sqlx::query!(
            $before + r#", nodes.owner_id, shares, is_audit_only, audits_passed,
                (SELECT is_admin FROM muster.owners WHERE id = nodes.owner_id) AS "is_trusted!",
                ARRAY(SELECT owner_id FROM muster.grantees WHERE node_id = nodes.id) AS "grantees!: Vec<OwnerId>",
                ARRAY(SELECT owner_id FROM muster.quarantines WHERE node_id = nodes.id) AS "quarantines!: Vec<Option<OwnerId>>"
            "# + $($rest)+
        )
    };
}

/// The trust in a row of [`select_nodes`].
macro_rules! trust {
    ($row:ident) => {
        muster_sentinel_core::Trust {
            owner: $row.owner_id,
            is_trusted: $row.is_trusted,
            shares: $row.shares,
            is_audit_only: $row.is_audit_only,
            audits_passed: $row.audits_passed as u64,
            quarantines: $row.quarantines.clone(),
            grantees: $row.grantees.clone(),
        }
    };
}
pub(super) use {select_nodes, trust};

/// The states of the nodes that would take work, and of which `$condition` holds. `$1` is [`BLOCKED_AFTER`].
macro_rules! select_willing {
    ($($condition:tt)+) => {
        select_nodes!(
            r#"SELECT id, slots, engine_versions, features, heartbeat_secs, held AS "held!", held_secs AS "held_secs!",
                   isolated > 0 AS "holds_isolated!",
                   ARRAY(SELECT DISTINCT (SELECT owner_id FROM muster.jobs WHERE id = job_id) FROM muster.claims
                         WHERE old >= slots AND node_id = nodes.id AND status = 'live') AS "blocked_by!: Vec<OwnerId>""#,
            "FROM muster.nodes CROSS JOIN LATERAL (
                 SELECT count(*) AS held, coalesce(sum(expected_secs), 0) AS held_secs,
                        count(*) FILTER (WHERE is_isolated AND created_at > now() - interval '30 s') AS isolated,
                        count(*) FILTER (WHERE created_at < now() - $1::interval) AS old
                 FROM muster.claims WHERE node_id = nodes.id AND status = 'live'
             ) AS holdings
             WHERE benched_until <= now() AND slots > 0 AND NOT is_draining AND NOT should_drain AND paused IS NULL
               AND revoked_at IS NULL AND " + $($condition)+
        )
        .map(|row| NodeState {
            id: row.id,
            trust: trust!(row),
            slots: row.slots as u64,
            abilities: Abilities { engine_versions: row.engine_versions, features: row.features },
            heartbeat: Duration::from_secs_f64(row.heartbeat_secs),
            held: row.held as u64,
            held_secs: row.held_secs,
            holds_isolated: row.holds_isolated,
            blocked_by: row.blocked_by,
        })
    };
}

/// A node's row as a heartbeat finds it.
pub(crate) struct LockedNode {
    pub(crate) heartbeat_sequence: i64,
    pub(crate) should_drain: bool,
    pub(crate) was_taking_work: bool,
    pub(crate) is_quarantined: bool,
    /// It has a sector of a world, or may get one.
    pub(crate) is_summoned: bool,
    pub(crate) last_seen_at: Option<Time>,
    pub(crate) now: Time,
}

pub(crate) async fn lock(db: &mut Db, node: NodeId) -> Result<LockedNode> {
    let select = query_as!(
        LockedNode,
        r#"SELECT heartbeat_sequence, should_drain, last_seen_at, clock_timestamp() AS "now!",
                  online_until > now() AND NOT is_draining AND paused IS NULL AS "was_taking_work!",
                  EXISTS (SELECT FROM muster.quarantines WHERE node_id = $1) AS "is_quarantined!",
                  summoned_until > now() OR EXISTS (SELECT FROM muster.sector_leases WHERE node_id = $1) AS "is_summoned!"
           FROM muster.nodes WHERE id = $1 FOR NO KEY UPDATE"#,
        node as _
    );
    select.fetch_one(db).await
}

pub(crate) async fn record_heartbeat(
    db: &mut Db,
    node: NodeId,
    beat: &Heartbeat,
    timing: Timing,
) -> Result<()> {
    let update = query!(
        "UPDATE muster.nodes SET
             heartbeat_sequence = $2, slots = $3, engine_versions = $4, features = $5, beacon = $6, is_draining = $7,
             paused = $8, shares = $9, is_audit_only = $10, should_drain = should_drain AND NOT $11, last_seen_at = now(),
             online_until = now() + CASE WHEN $11 THEN interval '0' ELSE $12 END,
             expected_until = now() + CASE WHEN $11 THEN interval '0' ELSE $13 END,
             heartbeat_secs = $14, logics = $15
         WHERE id = $1",
        node as _,
        beat.sequence as i64,
        beat.slots as i32,
        &beat.engine_versions,
        &beat.features,
        beat.beacon,
        beat.draining,
        beat.paused,
        beat.share,
        beat.audit_only,
        beat.leaving,
        timing.silence() as _,
        timing.lease as _,
        timing.heartbeat.as_secs_f64(),
        beat.logics.as_deref(),
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn trust_of(db: &mut Db, nodes: &[NodeId]) -> Result<BTreeMap<NodeId, Trust>> {
    let select = select_nodes!("SELECT id", "FROM muster.nodes WHERE id = ANY($1)", nodes as _);
    Ok(select.fetch_all(db).await?.iter().map(|row| (row.id, trust!(row))).collect())
}

pub(crate) async fn owner_of(db: &mut Db, node: NodeId) -> Result<Option<OwnerId>> {
    sqlx::query_scalar!("SELECT owner_id FROM muster.nodes WHERE id = $1", node as _).fetch_optional(db).await
}

pub(crate) async fn last_heard(db: &mut Db, nodes: &[NodeId]) -> Result<BTreeMap<NodeId, Time>> {
    let select = query!("SELECT id, last_seen_at FROM muster.nodes WHERE id = ANY($1)", nodes as _);
    Ok(select.fetch_all(db).await?.iter().map(|row| (row.id, row.last_seen_at.unwrap_or_default())).collect())
}

/// Those of `among`, or of all nodes, that are online and take work.
pub(crate) async fn taking_work(db: &mut Db, among: Option<&[NodeId]>) -> Result<Vec<NodeState>> {
    match among {
        Some(ids) => {
            select_willing!("online_until > now() AND id = ANY($2)", BLOCKED_AFTER as _, ids as _)
                .fetch_all(db)
                .await
        }
        None => select_willing!("online_until > now()", BLOCKED_AFTER as _).fetch_all(db).await,
    }
}

/// Of those that take work.
pub(crate) async fn any_has_idle_slot(db: &mut Db) -> Result<bool> {
    let select = select_willing!("online_until > now() AND held < slots LIMIT 1", BLOCKED_AFTER as _);
    Ok(select.fetch_optional(db).await?.is_some())
}

/// Those that are silent and may return. Time since the last sweep does not count: it may be an outage.
pub(crate) async fn expected(db: &mut Db) -> Result<Vec<NodeState>> {
    let select = select_willing!(
        "online_until <= now() AND expected_until > (SELECT swept_at FROM muster.deployment)",
        BLOCKED_AFTER as _
    );
    select.fetch_all(db).await
}

/// Those that are online, or [`expected`].
pub(crate) async fn count(db: &mut Db) -> Result<u64> {
    let select = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM muster.nodes WHERE expected_until > (SELECT swept_at FROM muster.deployment)"#
    );
    Ok(select.fetch_one(db).await? as u64)
}

/// After an outage that began at `since`, the nodes expected then are expected `until` later, or for four heartbeats.
pub(crate) async fn expect_longer(db: &mut Db, since: Time, until: Time) -> Result<()> {
    let update = query!(
        "UPDATE muster.nodes SET expected_until = greatest($2, now() + 4 * make_interval(secs => heartbeat_secs))
         WHERE id = ANY(ARRAY(
             SELECT id FROM muster.nodes WHERE expected_until > $1 FOR NO KEY UPDATE SKIP LOCKED))",
        since,
        until
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn lock_strikes(db: &mut Db, node: NodeId) -> Result<Strikes> {
    let select = query!(
        "SELECT strikes, benched_until, bench_reason FROM muster.nodes WHERE id = $1 FOR NO KEY UPDATE",
        node as _
    );
    let row = select.fetch_one(db).await?;
    Ok(Strikes { count: row.strikes as u32, benched_until: row.benched_until, reason: row.bench_reason })
}

pub(crate) async fn save_strikes(db: &mut Db, node: NodeId, strikes: &Strikes) -> Result<()> {
    let update = query!(
        "UPDATE muster.nodes SET strikes = $2, benched_until = $3, bench_reason = $4 WHERE id = $1",
        node as _,
        strikes.count as i32,
        strikes.benched_until,
        strikes.reason
    );
    update.execute(db).await.map(drop)
}

/// Says whether there is such a node within `scope`.
pub(crate) async fn ask_to_drain(db: &mut Db, node: NodeId, scope: Option<OwnerId>) -> Result<bool> {
    let update = query!(
        "UPDATE muster.nodes SET should_drain = true WHERE id = $1 AND owner_id = coalesce($2, owner_id)",
        node as _,
        scope as _
    );
    Ok(update.execute(db).await?.rows_affected() > 0)
}
