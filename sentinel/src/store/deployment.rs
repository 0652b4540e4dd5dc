use muster_protocol::DeploymentId;
use muster_sentinel_core::Time;

use super::{Db, Result};

pub(crate) async fn id(db: &mut Db) -> Result<DeploymentId> {
    sqlx::query_scalar("SELECT id FROM muster.deployment").fetch_one(db).await
}

/// The moment itself, where `now()` would give the start of a transaction that has since waited for a lock.
pub(crate) async fn now(db: &mut Db) -> Result<Time> {
    sqlx::query_scalar("SELECT clock_timestamp()").fetch_one(db).await
}

/// Takes the sweep's lock, unless another sentinel has it. Gives the last sweep's time and this one's.
pub(crate) async fn begin_sweep(db: &mut Db) -> Result<Option<(Time, Time)>> {
    sqlx::query_as(
        "UPDATE muster.deployment SET swept_at = clock_timestamp()
         FROM (SELECT swept_at FROM muster.deployment FOR UPDATE SKIP LOCKED) AS last
         RETURNING coalesce(last.swept_at, deployment.swept_at), deployment.swept_at",
    )
    .fetch_optional(db)
    .await
}
