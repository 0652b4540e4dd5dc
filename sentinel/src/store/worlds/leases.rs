//! Which node runs each sector, by the database's clock.

use std::time::Duration;

use muster_protocol::{NodeId, OwnerId, WorldId};
use muster_sentinel_core::Standing;
use muster_worlds::Plan;
use muster_worlds::api::Pace;
use muster_worlds::link::Lease;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{Postgres, Row};

use super::{from_json, to_json};
use crate::store::nodes::{standing, standing_columns};
use crate::store::{Db, Result, column, count, small_count};

/// A sector that should run, and has no node.
pub(crate) struct Vacancy {
    pub(crate) world: WorldId,
    pub(crate) sector: u32,
    pub(crate) owner: OwnerId,
    pub(crate) logic: Option<String>,
    /// The node that let its lease run out.
    pub(crate) lapsed: Option<NodeId>,
}

pub(crate) struct Candidate {
    pub(crate) node: NodeId,
    pub(crate) standing: Standing,
    pub(crate) hosted: u64,
}

/// `$before`, and then the condition that the lease is still that node's.
macro_rules! if_held {
    ($before:literal $(, $after:literal)?) => {
        concat!($before, " WHERE world_id = $1 AND sector = $2 AND epoch = $3 AND node_id = $4 " $(, $after)?)
    };
}

fn about(sql: &'static str, lease: Lease, node: NodeId) -> Query<'static, Postgres, PgArguments> {
    sqlx::query(sql).bind(lease.world).bind(lease.sector as i32).bind(lease.epoch as i64).bind(node)
}

pub(crate) async fn are_needed(db: &mut Db) -> Result<bool> {
    sqlx::query_scalar("SELECT EXISTS (SELECT FROM muster.worlds WHERE NOT is_paused)").fetch_one(db).await
}

pub(crate) async fn vacancies(db: &mut Db) -> Result<Vec<Vacancy>> {
    let rows = sqlx::query(
        "SELECT world_id, sector, owner_id, plan, node_id
         FROM muster.worlds JOIN muster.sector_leases ON world_id = worlds.id JOIN muster.owners ON owners.id = owner_id
         WHERE NOT is_paused AND revoked_at IS NULL AND expires_at <= now() ORDER BY world_id, sector",
    );
    let vacancy = |row: &sqlx::postgres::PgRow| {
        let (world, sector, owner) = (row.get("world_id"), small_count(row, "sector"), row.get("owner_id"));
        Ok(Vacancy {
            world,
            sector,
            owner,
            logic: from_json::<Plan>(row.get("plan"))?.logic,
            lapsed: row.get("node_id"),
        })
    };
    rows.fetch_all(db).await?.iter().map(vacancy).collect()
}

/// Those of `nodes` that are online and take work.
pub(crate) async fn candidates(db: &mut Db, nodes: &[NodeId]) -> Result<Vec<Candidate>> {
    let sql = concat!(
        "SELECT id, (SELECT count(*) FROM muster.sector_leases WHERE node_id = id) AS hosted, ",
        standing_columns!(),
        " FROM muster.nodes WHERE id = ANY($1) AND online_until > now() AND revoked_at IS NULL
            AND NOT is_draining AND NOT should_drain AND NOT is_audit_only"
    );
    let rows = sqlx::query(sql).bind(nodes).fetch_all(db).await?;
    Ok(column(&rows, |row| Candidate {
        node: row.get("id"),
        standing: standing(row),
        hosted: count(row, "hosted"),
    }))
}

/// None if another sentinel was first, or the old node has come back.
pub(crate) async fn grant(
    db: &mut Db,
    vacancy: &Vacancy,
    node: NodeId,
    length: Duration,
) -> Result<Option<Lease>> {
    let Vacancy { world, sector, .. } = *vacancy;
    let row = sqlx::query(
        "UPDATE muster.sector_leases SET epoch = epoch + 1, node_id = $3, expires_at = now() + $4, tick = 0, pace = NULL
         WHERE world_id = $1 AND sector = $2 AND expires_at <= now() RETURNING epoch",
    );
    let row = row.bind(world).bind(sector as i32).bind(node).bind(length).fetch_optional(db).await?;
    Ok(row.map(|row| Lease { world, sector, epoch: count(&row, "epoch") }))
}

/// Says whether the sector should stop, or none if the lease is over. One that ran out and went to
/// nobody else is renewed. The commit need not wait for the disk, since a lost renewal loses nothing.
pub(crate) async fn renew(
    db: &mut Db,
    lease: Lease,
    node: NodeId,
    length: Duration,
    news: Option<(u64, Option<Pace>)>,
) -> Result<Option<bool>> {
    let sql = if_held!(
        "UPDATE muster.sector_leases SET expires_at = now() + $5, tick = coalesce($6, tick), pace = coalesce($7, pace)",
        "RETURNING (SELECT is_paused OR revoked_at IS NOT NULL FROM muster.worlds JOIN muster.owners ON owners.id = owner_id
                    WHERE worlds.id = $1), set_config('synchronous_commit', 'off', true)"
    );
    let (tick, pace) = news.unzip();
    let renewal = about(sql, lease, node)
        .bind(length)
        .bind(tick.map(|tick| tick as i64))
        .bind(pace.flatten().map(|pace| to_json(&pace)));
    Ok(renewal.fetch_optional(db).await?.map(|row| row.get(0)))
}

/// The fence. If it says yes, the lease cannot pass to another node until this transaction ends.
pub(crate) async fn is_held(db: &mut Db, lease: Lease, node: NodeId) -> Result<bool> {
    let sql = if_held!(
        "SELECT FROM muster.sector_leases",
        "AND expires_at > now() AND (SELECT revoked_at IS NULL FROM muster.nodes WHERE id = $4) FOR SHARE"
    );
    Ok(about(sql, lease, node).fetch_optional(db).await?.is_some())
}

pub(crate) async fn release(db: &mut Db, lease: Lease, node: NodeId) -> Result<()> {
    let sql = if_held!("UPDATE muster.sector_leases SET node_id = NULL, expires_at = 'epoch'");
    about(sql, lease, node).execute(db).await.map(drop)
}

pub(crate) async fn shorten(db: &mut Db, lease: Lease, node: NodeId, rest: Duration) -> Result<()> {
    let sql = if_held!("UPDATE muster.sector_leases SET expires_at = least(expires_at, now() + $5)");
    about(sql, lease, node).bind(rest).execute(db).await.map(drop)
}

pub(crate) async fn of_node(db: &mut Db, node: NodeId) -> Result<Vec<Lease>> {
    let sql = "SELECT world_id, sector, epoch FROM muster.sector_leases WHERE node_id = $1";
    let rows = sqlx::query(sql).bind(node).fetch_all(db).await?;
    Ok(column(&rows, |row| Lease {
        world: row.get("world_id"),
        sector: small_count(row, "sector"),
        epoch: count(row, "epoch"),
    }))
}
