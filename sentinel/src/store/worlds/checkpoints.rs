use muster_worlds::Checkpoint;
use muster_worlds::link::Lease;

use crate::store::{Db, Result};

pub(crate) async fn put(db: &mut Db, lease: Lease, checkpoint: &Checkpoint, is_trusted: bool) -> Result<()> {
    let insert = sqlx::query!(
        "INSERT INTO muster.checkpoints (world_id, sector, applied, tick, portable, snapshot, is_trusted)
         SELECT id, $2, $3, $4, $5, $6, $7 FROM muster.worlds WHERE id = $1
         ON CONFLICT (world_id, sector) DO UPDATE SET applied = $3, tick = $4, portable = $5, snapshot = $6, is_trusted = $7",
        lease.world as _,
        lease.sector as i32,
        checkpoint.applied as i64,
        checkpoint.tick as i64,
        &checkpoint.portable[..],
        checkpoint.snapshot.as_deref(),
        is_trusted,
    );
    insert.execute(db).await.map(drop)
}

pub(crate) struct SavedSector {
    /// The world's, as JSON.
    pub(crate) plan: String,
    pub(crate) checkpoint: Option<Checkpoint>,
}

/// Nothing checks a snapshot's insides, so a trusted node gets only the portable form of what another kind wrote.
pub(crate) async fn to_resume(db: &mut Db, lease: Lease, is_trusted: bool) -> Result<SavedSector> {
    let select = sqlx::query!(
        r#"SELECT plan AS "plan!", coalesce(applied, 0) AS "applied!", coalesce(tick, 0) AS "tick!", portable AS "portable?",
                  CASE WHEN is_trusted OR NOT $3 THEN snapshot END AS snapshot
           FROM muster.worlds LEFT JOIN muster.checkpoints ON world_id = id AND sector = $2 WHERE id = $1"#,
        lease.world as _,
        lease.sector as i32,
        is_trusted
    );
    let row = select.fetch_one(db).await?;
    let checkpoint = row.portable.map(|portable| Checkpoint {
        applied: row.applied as u64,
        tick: row.tick as u64,
        portable: portable.into(),
        snapshot: row.snapshot.map(Into::into),
    });
    Ok(SavedSector { plan: row.plan, checkpoint })
}
