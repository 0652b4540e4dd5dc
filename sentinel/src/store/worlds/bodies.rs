//! Which sector owns each body and joint. Callers hold the world's lock.

use muster_engine::physics::{BodyKind, Joint};
use muster_protocol::WorldId;
use sqlx::{query, query_scalar};

use super::LogPlace;
use crate::store::{Db, Result, column};

const KINDS: [(&str, BodyKind); 3] =
    [("dynamic", BodyKind::Dynamic), ("kinematic", BodyKind::Kinematic), ("fixed", BodyKind::Fixed)];

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) sector: u32,
    pub(crate) kind: BodyKind,
}

/// Gives how many were new.
pub(crate) async fn insert(db: &mut Db, arrival: LogPlace, bodies: &[(u64, BodyKind)]) -> Result<u64> {
    let insert = query!(
        "INSERT INTO muster.world_bodies (world_id, sector, settled, id, kind)
         SELECT $1, $2, $3, * FROM unnest($4::bigint[], $5::text[]) ON CONFLICT DO NOTHING",
        arrival.world as _,
        arrival.sector as i32,
        arrival.position as i64,
        &column(bodies, |&(id, _)| id as i64),
        column(bodies, |(_, kind)| KINDS.iter().find(|(_, known)| known == kind).map(|(name, _)| *name)) as _,
    );
    Ok(insert.execute(db).await?.rows_affected())
}

pub(crate) async fn find(db: &mut Db, world: WorldId, id: u64) -> Result<Option<Place>> {
    let select = query!(
        "SELECT sector, kind FROM muster.world_bodies WHERE world_id = $1 AND id = $2",
        world as _,
        id as i64
    );
    Ok(select.fetch_optional(db).await?.and_then(|row| {
        let &(_, kind) = KINDS.iter().find(|(name, _)| *name == row.kind)?;
        Some(Place { sector: row.sector as u32, kind })
    }))
}

/// Those of `ids` that the sector owns, and of which it knows all once it has `applied` so much of its log.
pub(crate) async fn held(db: &mut Db, applied: LogPlace, ids: &[u64]) -> Result<Vec<u64>> {
    let select = query_scalar!(
        "SELECT id FROM muster.world_bodies WHERE world_id = $1 AND sector = $2 AND settled <= $3 AND id = ANY($4) ORDER BY id",
        applied.world as _,
        applied.sector as i32,
        applied.position as i64,
        &column(ids, |&id| id as i64)
    );
    Ok(column(&select.fetch_all(db).await?, |&id| id as u64))
}

pub(crate) async fn settle(db: &mut Db, arrival: LogPlace, ids: &[u64]) -> Result<()> {
    let update = query!(
        "UPDATE muster.world_bodies SET sector = $2, settled = $3 WHERE world_id = $1 AND id = ANY($4)",
        arrival.world as _,
        arrival.sector as i32,
        arrival.position as i64,
        &column(ids, |&id| id as i64)
    );
    update.execute(db).await.map(drop)
}

/// With their joints.
pub(crate) async fn delete(db: &mut Db, world: WorldId, ids: &[u64]) -> Result<()> {
    let ids = column(ids, |&id| id as i64);
    let delete =
        query!("DELETE FROM muster.world_bodies WHERE world_id = $1 AND id = ANY($2)", world as _, &ids);
    delete.execute(db).await.map(drop)
}

/// Gives how many joints the world has with this one.
pub(crate) async fn insert_joint(
    db: &mut Db,
    world: WorldId,
    sector: u32,
    id: u64,
    joint: &Joint,
) -> Result<u64> {
    let insert = query_scalar!(
        r#"WITH added AS (INSERT INTO muster.world_joints (world_id, sector, id, body_id, to_id) VALUES ($1, $2, $3, $4, $5))
           SELECT count(*) + 1 AS "joints!" FROM muster.world_joints WHERE world_id = $1"#,
        world as _,
        sector as i32,
        id as i64,
        joint.body.0 as i64,
        joint.to.map(|to| to.0 as i64)
    );
    Ok(insert.fetch_one(db).await? as u64)
}

/// Gives the sector that it was in.
pub(crate) async fn delete_joint(db: &mut Db, world: WorldId, id: u64) -> Result<Option<u32>> {
    let delete = query_scalar!(
        "DELETE FROM muster.world_joints WHERE world_id = $1 AND id = $2 RETURNING sector",
        world as _,
        id as i64
    );
    Ok(delete.fetch_optional(db).await?.map(|sector| sector as u32))
}
