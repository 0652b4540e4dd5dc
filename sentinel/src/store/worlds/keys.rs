//! The answers to commands that came with an idempotency key.

use muster_protocol::{Hash, WorldId};
use muster_worlds::api::Stored;
use sqlx::query;

use super::{from_json, to_json};
use crate::store::{Db, Result};

pub(crate) struct Answered {
    pub(crate) request: Hash,
    pub(crate) answer: Stored,
}

pub(crate) async fn find(db: &mut Db, world: WorldId, key: &str) -> Result<Option<Answered>> {
    let select = query!(
        "SELECT request_hash, answer FROM muster.world_keys WHERE world_id = $1 AND key = $2",
        world as _,
        key
    );
    let answered =
        select.try_map(|row| Ok(Answered { request: row.request_hash, answer: from_json(&row.answer)? }));
    answered.fetch_optional(db).await
}

pub(crate) async fn insert(db: &mut Db, world: WorldId, key: &str, answered: &Answered) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.world_keys (world_id, key, request_hash, answer) VALUES ($1, $2, $3, $4)",
        world as _,
        key,
        answered.request as _,
        to_json(&answered.answer)
    );
    insert.execute(db).await.map(drop)
}

/// Those that are a day old.
pub(crate) async fn prune_some(db: &mut Db) -> Result<()> {
    let delete = query!(
        "DELETE FROM muster.world_keys WHERE (world_id, key) IN (
             SELECT world_id, key FROM muster.world_keys WHERE created_at < now() - interval '1 day'
             LIMIT 5000 FOR UPDATE SKIP LOCKED)"
    );
    delete.execute(db).await.map(drop)
}
