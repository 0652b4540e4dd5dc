use muster_protocol::{Hash, JobId, NodeId};

use super::{Db, Result, Write};

pub(crate) fn insert(hash: Hash, canonical: &str) -> Write<'_> {
    Write::new("INSERT INTO muster.intents (hash, canonical) VALUES ($1, $2) ON CONFLICT DO NOTHING")
        .bind(hash)
        .bind(canonical.as_bytes())
}

pub(crate) async fn get(db: &mut Db, hash: Hash) -> Result<Option<Vec<u8>>> {
    sqlx::query_scalar("SELECT canonical FROM muster.intents WHERE hash = $1")
        .bind(hash)
        .fetch_optional(db)
        .await
}

/// A job's intent, if `node` has a claim on it that could still be accepted.
/// Also says whether the job is the node's owner's.
pub(crate) async fn claimed(db: &mut Db, job: JobId, node: NodeId) -> Result<Option<(Hash, bool)>> {
    sqlx::query_as(
        "SELECT intent_hash, owner_id = (SELECT owner_id FROM muster.nodes WHERE id = $2) FROM muster.jobs
         WHERE id = $1 AND EXISTS (
             SELECT FROM muster.claims
             WHERE job_id = $1 AND node_id = $2 AND is_chunk_open AND status IN ('live', 'lapsed'))",
    )
    .bind(job)
    .bind(node)
    .fetch_optional(db)
    .await
}
