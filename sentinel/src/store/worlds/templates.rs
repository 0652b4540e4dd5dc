use muster_protocol::WorldId;
use muster_worlds::Templates;
use serde_json::{Map, Value};

use super::{from_json, to_json};
use crate::store::{Db, Result, count};

/// Gives how many the world has with this one.
pub(crate) async fn put(db: &mut Db, world: WorldId, name: &str, body: &Map<String, Value>) -> Result<u64> {
    let row = sqlx::query(
        "WITH stored AS (
             INSERT INTO muster.world_templates VALUES ($1, $2, $3) ON CONFLICT (world_id, name) DO UPDATE SET body = $3
         )
         SELECT count(*) + 1 AS templates FROM muster.world_templates WHERE world_id = $1 AND name <> $2",
    );
    Ok(count(&row.bind(world).bind(name).bind(to_json(body)).fetch_one(db).await?, "templates"))
}

/// Those with these names, or all.
pub(crate) async fn get(db: &mut Db, world: WorldId, names: Option<&[&str]>) -> Result<Templates> {
    let sql = "SELECT name, body FROM muster.world_templates WHERE world_id = $1 AND ($2::text[] IS NULL OR name = ANY($2))";
    let rows: Vec<(String, String)> = sqlx::query_as(sql).bind(world).bind(names).fetch_all(db).await?;
    rows.into_iter().map(|(name, body)| Ok((name, from_json(&body)?))).collect()
}
