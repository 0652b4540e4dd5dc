//! Which sector owns each body and joint. Callers hold the world's lock.

use muster_engine::physics::{BodyKind, Joint};
use muster_protocol::WorldId;
use sqlx::Row;

use crate::store::{Db, Result, column, count, small_count};

const KINDS: [(&str, BodyKind); 3] =
    [("dynamic", BodyKind::Dynamic), ("kinematic", BodyKind::Kinematic), ("fixed", BodyKind::Fixed)];

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) sector: u32,
    pub(crate) kind: BodyKind,
}

fn signed(ids: &[u64]) -> Vec<i64> {
    column(ids, |&id| id as i64)
}

/// Gives how many were new.
pub(crate) async fn insert(
    db: &mut Db,
    world: WorldId,
    sector: u32,
    settled: u64,
    bodies: &[(u64, BodyKind)],
) -> Result<u64> {
    let added = sqlx::query(
        "INSERT INTO muster.world_bodies (world_id, sector, settled, id, kind) SELECT $1, $2, $3, * FROM unnest($4, $5)
         ON CONFLICT DO NOTHING",
    )
    .bind(world)
    .bind(sector as i32)
    .bind(settled as i64)
    .bind(column(bodies, |&(id, _)| id as i64))
    .bind(column(bodies, |(_, kind)| KINDS.iter().find(|(_, known)| known == kind).map(|(name, _)| *name)));
    Ok(added.execute(db).await?.rows_affected())
}

pub(crate) async fn find(db: &mut Db, world: WorldId, id: u64) -> Result<Option<Place>> {
    let sql = "SELECT sector, kind FROM muster.world_bodies WHERE world_id = $1 AND id = $2";
    let row = sqlx::query(sql).bind(world).bind(id as i64).fetch_optional(db).await?;
    Ok(row.and_then(|row| {
        let &(_, kind) = KINDS.iter().find(|(name, _)| *name == row.get::<&str, _>("kind"))?;
        Some(Place { sector: small_count(&row, "sector"), kind })
    }))
}

/// Those of `ids` that the sector owns, and of which it knows all once it has `applied` so much of its log.
pub(crate) async fn held(
    db: &mut Db,
    world: WorldId,
    sector: u32,
    applied: u64,
    ids: &[u64],
) -> Result<Vec<u64>> {
    let sql = "SELECT id FROM muster.world_bodies WHERE world_id = $1 AND id = ANY($4) AND sector = $2 AND settled <= $3 ORDER BY id";
    let rows = sqlx::query(sql)
        .bind(world)
        .bind(sector as i32)
        .bind(applied as i64)
        .bind(signed(ids))
        .fetch_all(db)
        .await?;
    Ok(column(&rows, |row| count(row, "id")))
}

pub(crate) async fn settle(
    db: &mut Db,
    world: WorldId,
    sector: u32,
    position: u64,
    ids: &[u64],
) -> Result<()> {
    let sql = "UPDATE muster.world_bodies SET sector = $2, settled = $3 WHERE world_id = $1 AND id = ANY($4)";
    sqlx::query(sql)
        .bind(world)
        .bind(sector as i32)
        .bind(position as i64)
        .bind(signed(ids))
        .execute(db)
        .await
        .map(drop)
}

/// With their joints.
pub(crate) async fn delete(db: &mut Db, world: WorldId, ids: &[u64]) -> Result<()> {
    let sql = "DELETE FROM muster.world_bodies WHERE world_id = $1 AND id = ANY($2)";
    sqlx::query(sql).bind(world).bind(signed(ids)).execute(db).await.map(drop)
}

/// Gives how many joints the world has with this one.
pub(crate) async fn insert_joint(
    db: &mut Db,
    world: WorldId,
    sector: u32,
    id: u64,
    joint: &Joint,
) -> Result<u64> {
    let row = sqlx::query(
        "WITH added AS (INSERT INTO muster.world_joints (world_id, sector, id, body_id, to_id) VALUES ($1, $2, $3, $4, $5))
         SELECT count(*) + 1 AS joints FROM muster.world_joints WHERE world_id = $1",
    )
    .bind(world)
    .bind(sector as i32)
    .bind(id as i64)
    .bind(joint.body.0 as i64)
    .bind(joint.to.map(|to| to.0 as i64));
    Ok(count(&row.fetch_one(db).await?, "joints"))
}

/// Gives the sector that it was in.
pub(crate) async fn delete_joint(db: &mut Db, world: WorldId, id: u64) -> Result<Option<u32>> {
    let sql = "DELETE FROM muster.world_joints WHERE world_id = $1 AND id = $2 RETURNING sector";
    Ok(sqlx::query(sql)
        .bind(world)
        .bind(id as i64)
        .fetch_optional(db)
        .await?
        .map(|row| small_count(&row, "sector")))
}
