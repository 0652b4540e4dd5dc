use std::collections::BTreeMap;

use muster_protocol::{Hash, OwnerId};

use super::{Db, Result};

/// False if `owner` has uploaded it before.
pub(crate) async fn insert(db: &mut Db, owner: OwnerId, hash: Hash, contents: &[u8]) -> Result<bool> {
    sqlx::query(
        "WITH stored AS (INSERT INTO muster.artifacts (hash, contents) VALUES ($1, $2) ON CONFLICT DO NOTHING)
         INSERT INTO muster.uploads (hash, owner_id) VALUES ($1, $3) ON CONFLICT DO NOTHING",
    )
    .bind(hash)
    .bind(contents)
    .bind(owner)
    .execute(db)
    .await
    .map(|done| done.rows_affected() > 0)
}

/// Those of `hashes` that `owner` has uploaded, with their sizes.
pub(crate) async fn sizes(db: &mut Db, owner: OwnerId, hashes: &[Hash]) -> Result<BTreeMap<Hash, usize>> {
    let rows: Vec<(Hash, i32)> = sqlx::query_as(
        "SELECT hash, octet_length(contents) FROM muster.uploads JOIN muster.artifacts USING (hash)
         WHERE owner_id = $1 AND hash = ANY($2)",
    )
    .bind(owner)
    .bind(hashes)
    .fetch_all(db)
    .await?;
    Ok(rows.into_iter().map(|(hash, size)| (hash, size as usize)).collect())
}

/// Only if it was uploaded by an owner within `scope`.
pub(crate) async fn get(db: &mut Db, hash: Hash, scope: Option<OwnerId>) -> Result<Option<Vec<u8>>> {
    sqlx::query_scalar(
        "SELECT contents FROM muster.artifacts
         WHERE hash = $1 AND EXISTS (SELECT FROM muster.uploads WHERE hash = $1 AND owner_id = coalesce($2, owner_id))",
    )
    .bind(hash)
    .bind(scope)
    .fetch_optional(db)
    .await
}
