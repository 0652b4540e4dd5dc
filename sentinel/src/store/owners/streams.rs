//! Open event streams, counted over all sentinels. Those of a sentinel that died expire.

use std::time::Duration;

use uuid::Uuid;

use crate::store::{Db, Result};

/// Gives how many `holder` has with this one. Others of theirs wait until the transaction ends.
pub(crate) async fn insert(db: &mut Db, id: Uuid, holder: &[u8], lease: Duration) -> Result<u64> {
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('muster.streams'), hashtext(encode($1, 'hex')))")
        .bind(holder)
        .execute(&mut *db)
        .await?;
    let others: i64 = sqlx::query_scalar(
        "WITH added AS (INSERT INTO muster.streams (id, holder, expires_at) VALUES ($1, $2, now() + $3))
         SELECT count(*) FROM muster.streams WHERE holder = $2 AND expires_at > now()",
    )
    .bind(id)
    .bind(holder)
    .bind(lease)
    .fetch_one(db)
    .await?;
    Ok(others as u64 + 1)
}

/// Writes a row again if it expired during an outage.
pub(crate) async fn renew(db: &mut Db, streams: Vec<(Uuid, Vec<u8>)>, lease: Duration) -> Result<()> {
    let (ids, holders): (Vec<_>, Vec<_>) = streams.into_iter().unzip();
    sqlx::query(
        "INSERT INTO muster.streams (id, holder, expires_at) SELECT *, now() + $3 FROM unnest($1, $2)
         ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at",
    )
    .bind(ids)
    .bind(holders)
    .bind(lease)
    .execute(db)
    .await
    .map(drop)
}

/// Also those that have expired.
pub(crate) async fn delete(db: &mut Db, ids: &[Uuid]) -> Result<()> {
    sqlx::query(
        "DELETE FROM muster.streams WHERE id = ANY(ARRAY(
             SELECT id FROM muster.streams WHERE id = ANY($1) OR expires_at <= now() FOR UPDATE SKIP LOCKED))",
    )
    .bind(ids)
    .execute(db)
    .await
    .map(drop)
}
