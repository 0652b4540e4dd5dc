//! Nodes that an audit caught.

use muster_protocol::{JobId, NodeId, OwnerId};
use sqlx::{query, query_scalar};

use super::{Db, Result};

/// From `owner`'s jobs, or from everyone's. Says whether it is new.
pub(crate) async fn insert(db: &mut Db, node: NodeId, owner: Option<OwnerId>, job: JobId) -> Result<bool> {
    let insert = query!(
        "INSERT INTO muster.quarantines (node_id, owner_id, job_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        node as _,
        owner as _,
        job as _
    );
    Ok(insert.execute(db).await?.rows_affected() > 0)
}

/// Says whether there is such a node.
pub(crate) async fn lift(db: &mut Db, node: NodeId) -> Result<bool> {
    let delete = query_scalar!(
        r#"WITH lifted AS (DELETE FROM muster.quarantines WHERE node_id = $1)
           SELECT EXISTS (SELECT FROM muster.nodes WHERE id = $1) AS "exists!""#,
        node as _
    );
    delete.fetch_one(db).await
}

/// Marks the unaudited work of quarantined nodes as doubted. Rows that are being written are left
/// for the next time, as are reports that were accepted while the quarantine committed.
pub(crate) async fn doubt_their_work(db: &mut Db) -> Result<()> {
    let update = query!(
        "UPDATE muster.contributions SET is_doubted = true WHERE (job_id, node_id) IN (
             SELECT work.job_id, work.node_id FROM muster.quarantines
             JOIN muster.contributions AS work USING (node_id) JOIN muster.jobs ON jobs.id = work.job_id
             WHERE unaudited_iterations > 0 AND NOT is_doubted AND EXISTS (SELECT FROM muster.quarantines)
               AND jobs.owner_id = coalesce(quarantines.owner_id, jobs.owner_id)
             FOR NO KEY UPDATE OF work SKIP LOCKED)"
    );
    update.execute(db).await.map(drop)
}
