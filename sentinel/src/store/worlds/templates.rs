use muster_protocol::WorldId;
use muster_worlds::Templates;
use serde_json::{Map, Value};

use super::{from_json, to_json};
use crate::store::{Db, Result};

/// Gives how many the world has with this one.
pub(crate) async fn put(db: &mut Db, world: WorldId, name: &str, body: &Map<String, Value>) -> Result<u64> {
    let insert = sqlx::query_scalar!(
        r#"WITH stored AS (
               INSERT INTO muster.world_templates VALUES ($1, $2, $3) ON CONFLICT (world_id, name) DO UPDATE SET body = $3
           )
           SELECT count(*) + 1 AS "templates!" FROM muster.world_templates WHERE world_id = $1 AND name <> $2"#,
        world as _,
        name,
        to_json(body)
    );
    Ok(insert.fetch_one(db).await? as u64)
}

/// Those with these names, or all.
pub(crate) async fn get(db: &mut Db, world: WorldId, names: Option<&[&str]>) -> Result<Templates> {
    let select = sqlx::query!(
        "SELECT name, body FROM muster.world_templates WHERE world_id = $1 AND ($2::text[] IS NULL OR name = ANY($2))",
        world as _,
        names as _
    );
    select.fetch_all(db).await?.into_iter().map(|row| Ok((row.name, from_json(&row.body)?))).collect()
}
