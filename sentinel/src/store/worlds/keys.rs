//! The answers to commands that came with an idempotency key.

use muster_protocol::{Hash, WorldId};
use muster_worlds::api::Stored;

use super::{from_json, to_json};
use crate::store::{Db, Result};

pub(crate) async fn find(db: &mut Db, world: WorldId, key: &str) -> Result<Option<(Hash, Stored)>> {
    let sql = "SELECT request_hash, answer FROM muster.world_keys WHERE world_id = $1 AND key = $2";
    let found: Option<(Hash, String)> = sqlx::query_as(sql).bind(world).bind(key).fetch_optional(db).await?;
    found.map(|(request, answer)| Ok((request, from_json(&answer)?))).transpose()
}

pub(crate) async fn insert(
    db: &mut Db,
    world: WorldId,
    key: &str,
    request: Hash,
    answer: &Stored,
) -> Result<()> {
    let sql = "INSERT INTO muster.world_keys (world_id, key, request_hash, answer) VALUES ($1, $2, $3, $4)";
    sqlx::query(sql).bind(world).bind(key).bind(request).bind(to_json(answer)).execute(db).await.map(drop)
}

/// Those that are a day old.
pub(crate) async fn prune_some(db: &mut Db) -> Result<()> {
    sqlx::query(
        "DELETE FROM muster.world_keys WHERE (world_id, key) IN (
             SELECT world_id, key FROM muster.world_keys WHERE created_at < now() - interval '1 day'
             LIMIT 5000 FOR UPDATE SKIP LOCKED)",
    )
    .execute(db)
    .await
    .map(drop)
}
