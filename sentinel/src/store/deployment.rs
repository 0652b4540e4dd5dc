use muster_protocol::DeploymentId;
use muster_sentinel_core::Time;
use sqlx::{query_as, query_scalar};

use super::{Db, Result};

pub(crate) struct Sweep {
    pub(crate) last: Time,
    pub(crate) now: Time,
}

pub(crate) async fn id(db: &mut Db) -> Result<DeploymentId> {
    query_scalar!("SELECT id FROM muster.deployment").fetch_one(db).await
}

/// The moment itself, where `now()` would give the start of a transaction that has since waited for a lock.
pub(crate) async fn now(db: &mut Db) -> Result<Time> {
    query_scalar!(r#"SELECT clock_timestamp() AS "now!""#).fetch_one(db).await
}

/// Takes the sweep's lock, unless another sentinel has it.
pub(crate) async fn begin_sweep(db: &mut Db) -> Result<Option<Sweep>> {
    let update = query_as!(
        Sweep,
        r#"UPDATE muster.deployment SET swept_at = clock_timestamp()
           FROM (SELECT swept_at FROM muster.deployment FOR UPDATE SKIP LOCKED) AS last
           RETURNING coalesce(last.swept_at, deployment.swept_at) AS "last!", deployment.swept_at AS "now!""#
    );
    update.fetch_optional(db).await
}
