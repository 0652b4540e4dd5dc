use std::collections::BTreeMap;

use muster_protocol::{Hash, OwnerId};
use sqlx::{query, query_scalar};

use super::{Db, Result};

/// False if `owner` has uploaded it before.
pub(crate) async fn insert(db: &mut Db, owner: OwnerId, hash: Hash, contents: &[u8]) -> Result<bool> {
    let insert = query!(
        "WITH stored AS (INSERT INTO muster.artifacts (hash, contents) VALUES ($1, $2) ON CONFLICT DO NOTHING)
         INSERT INTO muster.uploads (hash, owner_id) VALUES ($1, $3) ON CONFLICT DO NOTHING",
        hash as _, contents, owner as _
    );
    Ok(insert.execute(db).await?.rows_affected() > 0)
}

/// Those of `hashes` that `owner` has uploaded, with their sizes.
pub(crate) async fn sizes(db: &mut Db, owner: OwnerId, hashes: &[Hash]) -> Result<BTreeMap<Hash, usize>> {
    let select = query!(
        r#"SELECT uploads.hash, octet_length(contents) AS "size!" FROM muster.uploads JOIN muster.artifacts USING (hash)
           WHERE owner_id = $1 AND hash = ANY($2)"#,
        owner as _,
        hashes as _
    );
    Ok(select.fetch_all(db).await?.iter().map(|row| (row.hash, row.size as usize)).collect())
}

/// Only if it was uploaded by an owner within `scope`.
pub(crate) async fn get(db: &mut Db, hash: Hash, scope: Option<OwnerId>) -> Result<Option<Vec<u8>>> {
    let select = query_scalar!(
        "SELECT contents FROM muster.artifacts
         WHERE hash = $1 AND EXISTS (SELECT FROM muster.uploads WHERE hash = $1 AND owner_id = coalesce($2, owner_id))",
        hash as _, scope as _
    );
    select.fetch_optional(db).await
}
