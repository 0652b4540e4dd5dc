use muster_protocol::{Hash, JobId, NodeId};

use super::{Db, Result};

pub(crate) struct ClaimedIntent {
    pub(crate) hash: Hash,
    /// The job is the node's owner's.
    pub(crate) is_own: bool,
}

pub(crate) async fn get(db: &mut Db, hash: Hash) -> Result<Option<Vec<u8>>> {
    let select = sqlx::query_scalar!("SELECT canonical FROM muster.intents WHERE hash = $1", hash as _);
    select.fetch_optional(db).await
}

/// A job's intent, if `node` has a claim on it that could still be accepted.
pub(crate) async fn claimed(db: &mut Db, job: JobId, node: NodeId) -> Result<Option<ClaimedIntent>> {
    let select = sqlx::query_as!(
        ClaimedIntent,
        r#"SELECT intent_hash AS "hash!", owner_id = (SELECT owner_id FROM muster.nodes WHERE id = $2) AS "is_own!"
           FROM muster.jobs WHERE id = $1 AND EXISTS (
               SELECT FROM muster.claims
               WHERE job_id = $1 AND node_id = $2 AND is_chunk_open AND status IN ('live', 'lapsed'))"#,
        job as _,
        node as _
    );
    select.fetch_optional(db).await
}

/// The lock waits for a job that is being given this intent.
pub(crate) async fn delete_unneeded(db: &mut Db, hash: Hash) -> Result<()> {
    sqlx::query!("SELECT hash FROM muster.intents WHERE hash = $1 FOR UPDATE", hash as _)
        .fetch_all(&mut *db)
        .await?;
    let delete = sqlx::query!(
        "DELETE FROM muster.intents WHERE hash = $1 AND NOT EXISTS (SELECT FROM muster.jobs WHERE intent_hash = $1)",
        hash as _
    );
    delete.execute(db).await.map(drop)
}
