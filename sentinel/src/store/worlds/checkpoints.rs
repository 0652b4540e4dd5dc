use muster_worlds::Checkpoint;
use muster_worlds::link::Lease;
use sqlx::Row;

use crate::store::{Db, Result, count};

pub(crate) async fn put(db: &mut Db, lease: Lease, checkpoint: &Checkpoint, is_trusted: bool) -> Result<()> {
    sqlx::query(
        "INSERT INTO muster.checkpoints (world_id, sector, applied, tick, portable, snapshot, is_trusted)
         SELECT id, $2, $3, $4, $5, $6, $7 FROM muster.worlds WHERE id = $1
         ON CONFLICT (world_id, sector) DO UPDATE SET applied = $3, tick = $4, portable = $5, snapshot = $6, is_trusted = $7",
    )
    .bind(lease.world)
    .bind(lease.sector as i32)
    .bind(checkpoint.applied as i64)
    .bind(checkpoint.tick as i64)
    .bind(&checkpoint.portable[..])
    .bind(checkpoint.snapshot.as_deref())
    .bind(is_trusted)
    .execute(db)
    .await
    .map(drop)
}

/// The world's plan as JSON, and the sector's checkpoint. Nothing checks a snapshot's insides, so a trusted
/// node gets only the portable form of what another kind of node wrote.
pub(crate) async fn to_resume(
    db: &mut Db,
    lease: Lease,
    is_trusted: bool,
) -> Result<(String, Option<Checkpoint>)> {
    let row = sqlx::query(
        "SELECT plan, applied, tick, portable, CASE WHEN is_trusted OR NOT $3 THEN snapshot END AS snapshot
         FROM muster.worlds LEFT JOIN muster.checkpoints ON world_id = id AND sector = $2 WHERE id = $1",
    );
    let row = row.bind(lease.world).bind(lease.sector as i32).bind(is_trusted).fetch_one(db).await?;
    let checkpoint = row.get::<Option<Vec<u8>>, _>("portable").map(|portable| Checkpoint {
        applied: count(&row, "applied"),
        tick: count(&row, "tick"),
        portable: portable.into(),
        snapshot: row.get::<Option<Vec<u8>>, _>("snapshot").map(Into::into),
    });
    Ok((row.get("plan"), checkpoint))
}
