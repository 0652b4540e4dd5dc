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
use sqlx::Row;

use super::{Db, Result, count};

/// A world's row, locked.
pub(crate) struct Books {
    pub(crate) id: WorldId,
    pub(crate) plan: Plan,
    pub(crate) last_id: u64,
    pub(crate) body_count: u64,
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
    sqlx::query_scalar(
        "WITH world AS (
             INSERT INTO muster.worlds (owner_id, name, plan, idempotency_key, request_hash) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING RETURNING id
         ), sectors AS (
             INSERT INTO muster.sectors (world_id, sector) SELECT id, generate_series(0, $6 - 1) FROM world
         ), leases AS (
             INSERT INTO muster.sector_leases (world_id, sector) SELECT id, generate_series(0, $6 - 1) FROM world
         )
         SELECT id FROM world",
    )
    .bind(owner)
    .bind(&world.name)
    .bind(to_json(&world.plan))
    .bind(key)
    .bind(request)
    .bind(world.plan.cuts.sector_count() as i32)
    .fetch_optional(db)
    .await
}

pub(crate) async fn made_by(
    db: &mut Db,
    owner: OwnerId,
    key: Option<&str>,
    request: Hash,
) -> Result<Option<WorldId>> {
    let sql =
        "SELECT id FROM muster.worlds WHERE owner_id = $1 AND idempotency_key = $2 AND request_hash = $3";
    sqlx::query_scalar(sql).bind(owner).bind(key).bind(request).fetch_optional(db).await
}

pub(crate) async fn exists(db: &mut Db, id: WorldId, scope: Option<OwnerId>) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT FROM muster.worlds WHERE id = $1 AND owner_id = coalesce($2, owner_id))";
    sqlx::query_scalar(sql).bind(id).bind(scope).fetch_one(db).await
}

pub(crate) async fn lock(db: &mut Db, id: WorldId) -> Result<Option<Books>> {
    let sql = "SELECT plan, last_id, body_count FROM muster.worlds WHERE id = $1 FOR NO KEY UPDATE";
    let Some(row) = sqlx::query(sql).bind(id).fetch_optional(db).await? else { return Ok(None) };
    Ok(Some(Books {
        id,
        plan: from_json(row.get("plan"))?,
        last_id: count(&row, "last_id"),
        body_count: count(&row, "body_count"),
    }))
}

pub(crate) async fn save(db: &mut Db, books: &Books) -> Result<()> {
    let sql = "UPDATE muster.worlds SET last_id = $2, body_count = $3 WHERE id = $1 AND (last_id, body_count) <> ($2, $3)";
    sqlx::query(sql)
        .bind(books.id)
        .bind(books.last_id as i64)
        .bind(books.body_count as i64)
        .execute(db)
        .await
        .map(drop)
}

pub(crate) async fn set_paused(
    db: &mut Db,
    id: WorldId,
    is_paused: bool,
    failure: Option<&str>,
) -> Result<()> {
    let sql = "UPDATE muster.worlds SET is_paused = $2, failure = $3 WHERE id = $1 AND is_paused <> $2";
    sqlx::query(sql).bind(id).bind(is_paused).bind(failure).execute(db).await.map(drop)
}

pub(crate) async fn delete(db: &mut Db, id: WorldId) -> Result<()> {
    // A checkpoint's writer holds its row before the world's, so the same order is kept here.
    sqlx::query("DELETE FROM muster.checkpoints WHERE world_id = $1").bind(id).execute(&mut *db).await?;
    sqlx::query("DELETE FROM muster.worlds WHERE id = $1").bind(id).execute(db).await.map(drop)
}
