//! Open event streams, counted over all sentinels. Those of a sentinel that died expire.

use std::collections::BTreeMap;
use std::time::Duration;

use sqlx::{query, query_scalar};
use uuid::Uuid;

use crate::store::{Db, Result};

/// Gives how many `holder` has with this one. Others of theirs wait until the transaction ends.
pub(crate) async fn insert(db: &mut Db, id: Uuid, holder: &[u8], lease: Duration) -> Result<u64> {
    let lock = query!(
        "SELECT pg_advisory_xact_lock(hashtext('muster.streams'), hashtext(encode($1, 'hex')))",
        holder
    );
    lock.execute(&mut *db).await?;
    let insert = query_scalar!(
        r#"WITH added AS (INSERT INTO muster.streams (id, holder, expires_at) VALUES ($1, $2, now() + $3))
           SELECT count(*) + 1 AS "streams!" FROM muster.streams WHERE holder = $2 AND expires_at > now()"#,
        id,
        holder,
        lease as _
    );
    Ok(insert.fetch_one(db).await? as u64)
}

/// Writes a row again if it expired during an outage.
pub(crate) async fn renew(db: &mut Db, holders: &BTreeMap<Uuid, Vec<u8>>, lease: Duration) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.streams (id, holder, expires_at) SELECT *, now() + $3 FROM unnest($1::uuid[], $2::bytea[])
         ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at",
        &Vec::from_iter(holders.keys().copied()), &Vec::from_iter(holders.values().cloned()), lease as _
    );
    insert.execute(db).await.map(drop)
}

/// Also those that have expired.
pub(crate) async fn delete(db: &mut Db, ids: &[Uuid]) -> Result<()> {
    let delete = query!(
        "DELETE FROM muster.streams WHERE id = ANY(ARRAY(
             SELECT id FROM muster.streams WHERE id = ANY($1) OR expires_at <= now() FOR UPDATE SKIP LOCKED))",
        ids
    );
    delete.execute(db).await.map(drop)
}
