//! Which node runs each sector, by the database's clock.

use std::time::Duration;

use muster_protocol::{NodeId, OwnerId, WorldId};
use muster_sentinel_core::Trust;
use muster_worlds::Plan;
use muster_worlds::api::Pace;
use muster_worlds::link::Lease;
use sqlx::query;

use super::{from_json, to_json};
use crate::store::nodes::{select_nodes, trust};
use crate::store::{Db, Result};

/// A statement about a lease, which takes effect only while the lease is still that node's.
macro_rules! if_held {
    ($lease:ident, $node:ident, $before:literal, $after:literal $(, $($arguments:tt)*)?) => {
        query!(
            $before + " WHERE world_id = $1 AND sector = $2 AND epoch = $3 AND node_id = $4 " + $after,
            $lease.world as _, $lease.sector as i32, $lease.epoch as i64, $node as _ $(, $($arguments)*)?
        )
    };
}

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
    pub(crate) trust: Trust,
    pub(crate) hosted: u64,
}

/// A call for nodes that could host some vacancies.
pub(crate) struct Summons<'a> {
    pub(crate) owner: OwnerId,
    pub(crate) logic: Option<&'a str>,
    pub(crate) except: Vec<NodeId>,
    pub(crate) count: usize,
    pub(crate) length: Duration,
}

/// What a node last said of a sector.
#[derive(Default)]
pub(crate) struct Progress {
    pub(crate) tick: Option<u64>,
    pub(crate) pace: Option<Pace>,
}

pub(crate) enum Renewal {
    Renewed,
    /// It is renewed, but its world is paused or its owner revoked.
    ShouldStop,
    /// It has passed on, or its world is gone.
    Over,
}

pub(crate) async fn are_needed(db: &mut Db) -> Result<bool> {
    Ok(query!("SELECT id FROM muster.worlds WHERE NOT is_paused LIMIT 1").fetch_optional(db).await?.is_some())
}

pub(crate) async fn vacancies(db: &mut Db) -> Result<Vec<Vacancy>> {
    let select = query!(
        "SELECT world_id, sector, owner_id, plan, node_id
         FROM muster.worlds JOIN muster.sector_leases ON world_id = worlds.id JOIN muster.owners ON owners.id = owner_id
         WHERE NOT is_paused AND revoked_at IS NULL AND expires_at <= now() ORDER BY world_id, sector"
    );
    let vacancies = select.try_map(|row| {
        let logic = from_json::<Plan>(&row.plan)?.logic;
        Ok(Vacancy {
            world: row.world_id,
            sector: row.sector as u32,
            owner: row.owner_id,
            logic,
            lapsed: row.node_id,
        })
    });
    vacancies.fetch_all(db).await
}

/// Gives those that were not summoned yet: the owner's own first, and then those with most room.
pub(crate) async fn summon(db: &mut Db, summons: Summons<'_>) -> Result<Vec<NodeId>> {
    let update = sqlx::query_scalar!(
        "UPDATE muster.nodes SET summoned_until = now() + $5 WHERE id = ANY(ARRAY(
             SELECT id FROM muster.nodes
             WHERE logics @> $2 AND summoned_until <= now() AND online_until > now() AND id <> ALL($3) AND slots > 0
               AND NOT is_draining AND NOT should_drain AND NOT is_audit_only
               AND (owner_id = $1 OR (shares AND owner_id IN (SELECT id FROM muster.owners WHERE is_admin)))
             ORDER BY owner_id = $1 DESC, slots DESC, summoned_until LIMIT $4 FOR NO KEY UPDATE))
         RETURNING id",
        summons.owner as _,
        summons.logic.as_slice() as _,
        summons.except as _,
        summons.count as i64,
        summons.length as _
    );
    update.fetch_all(db).await
}

/// Those of `nodes` that are online and take work.
pub(crate) async fn candidates(db: &mut Db, nodes: &[NodeId]) -> Result<Vec<Candidate>> {
    let select = select_nodes!(
        r#"SELECT id, (SELECT count(*) FROM muster.sector_leases WHERE node_id = id) AS "hosted!""#,
        "FROM muster.nodes WHERE id = ANY($1) AND online_until > now() AND revoked_at IS NULL
           AND NOT is_draining AND NOT should_drain AND NOT is_audit_only",
        nodes as _
    );
    select
        .map(|row| Candidate { node: row.id, trust: trust!(row), hosted: row.hosted as u64 })
        .fetch_all(db)
        .await
}

/// None if another sentinel was first, or the old node has come back.
pub(crate) async fn grant(
    db: &mut Db,
    vacancy: &Vacancy,
    node: NodeId,
    length: Duration,
) -> Result<Option<Lease>> {
    let Vacancy { world, sector, .. } = *vacancy;
    let update = query!(
        "UPDATE muster.sector_leases SET epoch = epoch + 1, node_id = $3, expires_at = now() + $4, tick = 0, pace = NULL
         WHERE world_id = $1 AND sector = $2 AND expires_at <= now() RETURNING epoch",
        world as _, sector as i32, node as _, length as _
    );
    update.map(|row| Lease { world, sector, epoch: row.epoch as u64 }).fetch_optional(db).await
}

/// A lease that ran out and went to nobody else is renewed too.
pub(crate) async fn renew(
    db: &mut Db,
    lease: Lease,
    node: NodeId,
    length: Duration,
    progress: Progress,
) -> Result<Renewal> {
    let update = if_held!(
        lease,
        node,
        "UPDATE muster.sector_leases SET expires_at = now() + $5, tick = coalesce($6, tick), pace = coalesce($7, pace)",
        r#"RETURNING (SELECT is_paused OR revoked_at IS NOT NULL FROM muster.worlds JOIN muster.owners ON owners.id = owner_id
                      WHERE worlds.id = $1) AS "should_stop!""#,
        length as _,
        progress.tick.map(|tick| tick as i64),
        progress.pace.as_ref().map(to_json)
    );
    let renewed = update.fetch_optional(db).await?;
    Ok(renewed
        .map_or(Renewal::Over, |row| if row.should_stop { Renewal::ShouldStop } else { Renewal::Renewed }))
}

/// The fence. If it says yes, the lease cannot pass to another node until this transaction ends.
pub(crate) async fn is_held(db: &mut Db, lease: Lease, node: NodeId) -> Result<bool> {
    let select = if_held!(
        lease,
        node,
        "SELECT epoch FROM muster.sector_leases",
        "AND expires_at > now() AND (SELECT revoked_at IS NULL FROM muster.nodes WHERE id = $4) FOR SHARE"
    );
    Ok(select.fetch_optional(db).await?.is_some())
}

pub(crate) async fn release(db: &mut Db, lease: Lease, node: NodeId) -> Result<()> {
    let update =
        if_held!(lease, node, "UPDATE muster.sector_leases SET node_id = NULL, expires_at = 'epoch'", "");
    update.execute(db).await.map(drop)
}

pub(crate) async fn shorten(db: &mut Db, lease: Lease, node: NodeId, rest: Duration) -> Result<()> {
    let update = if_held!(
        lease,
        node,
        "UPDATE muster.sector_leases SET expires_at = least(expires_at, now() + $5)",
        "",
        rest as _
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn of_node(db: &mut Db, node: NodeId) -> Result<Vec<Lease>> {
    let select =
        query!("SELECT world_id, sector, epoch FROM muster.sector_leases WHERE node_id = $1", node as _);
    let leases =
        select.map(|row| Lease { world: row.world_id, sector: row.sector as u32, epoch: row.epoch as u64 });
    leases.fetch_all(db).await
}
