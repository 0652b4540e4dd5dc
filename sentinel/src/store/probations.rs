//! How many audits a node has passed. An auditor that is not trusted speaks for its own owner's jobs alone.

use std::collections::BTreeMap;

use muster_protocol::{NodeId, OwnerId};
use muster_sentinel_core::PROBATION_AUDITS;
use sqlx::query;

use super::{Db, Result};

/// Where it differs from what trusted nodes have seen.
pub(crate) async fn passed_by_owner(
    db: &mut Db,
    nodes: &[NodeId],
) -> Result<BTreeMap<(NodeId, OwnerId), u64>> {
    let select = query!(
        r#"SELECT node_id AS "node: NodeId", owner_id AS "owner: OwnerId", audits_passed FROM muster.probations
           WHERE node_id = ANY($1)"#,
        nodes as _
    );
    Ok(select
        .fetch_all(db)
        .await?
        .iter()
        .map(|row| ((row.node, row.owner), row.audits_passed as u64))
        .collect())
}

/// Counts passed audits for `owner`'s jobs, or for everyone's. Past probation nothing depends on the count.
pub(crate) async fn pass(db: &mut Db, node: NodeId, owner: Option<OwnerId>, audits: i64) -> Result<()> {
    let update = match owner {
        None => query!(
            "WITH for_owners AS (
                 UPDATE muster.probations SET audits_passed = audits_passed + $2 WHERE node_id = $1 AND audits_passed < $3
             )
             UPDATE muster.nodes SET audits_passed = audits_passed + $2 WHERE id = $1 AND audits_passed < $3",
            node as _, audits, PROBATION_AUDITS as i64
        ),
        Some(owner) => query!(
            "INSERT INTO muster.probations AS old SELECT id, $4, audits_passed + $2 FROM muster.nodes WHERE id = $1
             ON CONFLICT (node_id, owner_id) DO UPDATE SET audits_passed = old.audits_passed + $2 WHERE old.audits_passed < $3",
            node as _, audits, PROBATION_AUDITS as i64, owner as _
        ),
    };
    update.execute(db).await.map(drop)
}

/// Puts all nodes of the caught one's owner back on probation, for `owner`'s jobs or for everyone's.
pub(crate) async fn begin_again(db: &mut Db, caught: NodeId, owner: Option<OwnerId>) -> Result<()> {
    let update = match owner {
        None => query!(
            "WITH theirs AS (SELECT id FROM muster.nodes WHERE owner_id = (SELECT owner_id FROM muster.nodes WHERE id = $1)),
                  for_owners AS (DELETE FROM muster.probations WHERE node_id IN (TABLE theirs))
             UPDATE muster.nodes SET audits_passed = 0 WHERE id IN (TABLE theirs) AND audits_passed > 0",
            caught as _
        ),
        Some(owner) => query!(
            "INSERT INTO muster.probations
             SELECT id, $2, 0 FROM muster.nodes WHERE owner_id = (SELECT owner_id FROM muster.nodes WHERE id = $1)
             ON CONFLICT (node_id, owner_id) DO UPDATE SET audits_passed = 0",
            caught as _, owner as _
        ),
    };
    update.execute(db).await.map(drop)
}
