//! The CPU time of each owner's jobs, and the caps on it.

use muster_protocol::OwnerId;
use sqlx::{query, query_scalar};

use crate::store::{Db, Result};

/// Moves what settlements have noted into the owners' months. Only then does it count against a cap.
pub(crate) async fn fold(db: &mut Db) -> Result<()> {
    let fold = query!(
        "WITH taken AS (
             DELETE FROM muster.new_usage WHERE ctid = ANY(ARRAY(SELECT ctid FROM muster.new_usage FOR UPDATE SKIP LOCKED))
             RETURNING owner_id, cpu_secs
         )
         INSERT INTO muster.usage AS old
         SELECT owner_id, muster.month_of(now()), sum(cpu_secs) FROM taken GROUP BY owner_id ORDER BY owner_id
         ON CONFLICT (owner_id, month) DO UPDATE SET cpu_secs = old.cpu_secs + excluded.cpu_secs"
    );
    fold.execute(db).await.map(drop)
}

pub(crate) async fn cap(db: &mut Db, owner: OwnerId, cpu_hours: f64) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.caps VALUES ($1, 3600 * $2::float8) ON CONFLICT (owner_id) DO UPDATE SET cpu_secs = excluded.cpu_secs",
        owner as _,
        cpu_hours
    );
    insert.execute(db).await.map(drop)
}

pub(crate) async fn uncap(db: &mut Db, owner: OwnerId) -> Result<()> {
    query!("DELETE FROM muster.caps WHERE owner_id = $1", owner as _).execute(db).await.map(drop)
}

/// The owner's name, if they have reached their cap.
pub(crate) async fn name_if_capped(db: &mut Db, owner: OwnerId) -> Result<Option<String>> {
    let select = query_scalar!(
        "SELECT name FROM muster.owners WHERE id = $1 AND EXISTS (SELECT FROM muster.capped WHERE owner_id = $1)",
        owner as _
    );
    select.fetch_optional(db).await
}
