//! Live worlds.

pub(crate) mod bodies;
pub(crate) mod checkpoints;
pub(crate) mod keys;
pub(crate) mod leases;
pub(crate) mod log;
pub(crate) mod templates;
pub(crate) mod views;

use muster_protocol::{Hash, OwnerId, WorldId};
use muster_worlds::{NewWorld, Plan};
use serde::de::DeserializeOwned;
use sqlx::{query, query_scalar};

use super::{Db, Result};

pub(crate) struct LockedWorld {
    pub(crate) id: WorldId,
    pub(crate) plan: Plan,
    pub(crate) last_id: u64,
    pub(crate) body_count: u64,
}

/// A position in one sector's log.
#[derive(Clone, Copy)]
pub(crate) struct LogPlace {
    pub(crate) world: WorldId,
    pub(crate) sector: u32,
    pub(crate) position: u64,
}

/// Floats are kept as JSON text, which gives them back to the bit.
fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| sqlx::Error::Decode(error.into()))
}

/// None if the owner has used the key before.
pub(crate) async fn insert(
    db: &mut Db,
    owner: OwnerId,
    world: &NewWorld,
    key: Option<&str>,
    request: Hash,
) -> Result<Option<WorldId>> {
    let insert = query_scalar!(
        "WITH world AS (
             INSERT INTO muster.worlds (owner_id, name, plan, idempotency_key, request_hash) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING RETURNING id
         ), sectors AS (
             INSERT INTO muster.sectors (world_id, sector) SELECT id, generate_series(0, $6 - 1) FROM world
         ), leases AS (
             INSERT INTO muster.sector_leases (world_id, sector) SELECT id, generate_series(0, $6 - 1) FROM world
         )
         SELECT id FROM world",
        owner as _, world.name, to_json(&world.plan), key, request as _, world.plan.cuts.sector_count() as i32
    );
    insert.fetch_optional(db).await
}

pub(crate) async fn made_by(
    db: &mut Db,
    owner: OwnerId,
    key: Option<&str>,
    request: Hash,
) -> Result<Option<WorldId>> {
    let select = query_scalar!(
        "SELECT id FROM muster.worlds WHERE owner_id = $1 AND idempotency_key = $2 AND request_hash = $3",
        owner as _,
        key,
        request as _
    );
    select.fetch_optional(db).await
}

pub(crate) async fn exists(db: &mut Db, id: WorldId, scope: Option<OwnerId>) -> Result<bool> {
    let select = query!(
        "SELECT id FROM muster.worlds WHERE id = $1 AND owner_id = coalesce($2, owner_id)",
        id as _,
        scope as _
    );
    Ok(select.fetch_optional(db).await?.is_some())
}

pub(crate) async fn lock(db: &mut Db, id: WorldId) -> Result<Option<LockedWorld>> {
    let select = query!(
        "SELECT plan, last_id, body_count FROM muster.worlds WHERE id = $1 FOR NO KEY UPDATE",
        id as _
    );
    let Some(row) = select.fetch_optional(db).await? else { return Ok(None) };
    let plan = from_json(&row.plan)?;
    Ok(Some(LockedWorld { id, plan, last_id: row.last_id as u64, body_count: row.body_count as u64 }))
}

pub(crate) async fn save(db: &mut Db, world: &LockedWorld) -> Result<()> {
    let update = query!(
        "UPDATE muster.worlds SET last_id = $2, body_count = $3 WHERE id = $1 AND (last_id, body_count) <> ($2, $3)",
        world.id as _,
        world.last_id as i64,
        world.body_count as i64
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn set_paused(
    db: &mut Db,
    id: WorldId,
    is_paused: bool,
    failure: Option<&str>,
) -> Result<()> {
    let update = query!(
        "UPDATE muster.worlds SET is_paused = $2, failure = $3 WHERE id = $1 AND is_paused <> $2",
        id as _,
        is_paused,
        failure
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn delete(db: &mut Db, id: WorldId) -> Result<()> {
    // A checkpoint's writer holds its row before the world's, so the same order is kept here.
    query!("DELETE FROM muster.checkpoints WHERE world_id = $1", id as _).execute(&mut *db).await?;
    query!("DELETE FROM muster.worlds WHERE id = $1", id as _).execute(db).await.map(drop)
}
