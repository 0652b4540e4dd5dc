//! Which keys are nodes, and whose.

use muster_protocol::{NodeId, OwnerId};
use sqlx::{query, query_as, query_scalar};

use super::{Db, Result};

#[derive(Clone, Copy)]
pub(crate) struct EnrolledNode {
    pub(crate) is_revoked: bool,
    /// Its owner is an admin.
    pub(crate) is_trusted: bool,
}

/// False if it is enrolled already. It then keeps its owner and name, so a replay changes nothing.
pub(crate) async fn enrol(db: &mut Db, node: NodeId, owner: OwnerId, name: &str) -> Result<bool> {
    let insert = query!(
        "INSERT INTO muster.nodes (id, owner_id, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        node as _,
        owner as _,
        name
    );
    Ok(insert.execute(db).await?.rows_affected() > 0)
}

/// None for a key that never enrolled.
pub(crate) async fn find(db: &mut Db, node: NodeId) -> Result<Option<EnrolledNode>> {
    let select = query_as!(
        EnrolledNode,
        r#"SELECT nodes.revoked_at IS NOT NULL AS "is_revoked!", is_admin AS is_trusted
           FROM muster.nodes JOIN muster.owners ON owners.id = owner_id WHERE nodes.id = $1"#,
        node as _
    );
    select.fetch_optional(db).await
}

pub(crate) async fn of_owner(db: &mut Db, owner: OwnerId) -> Result<Vec<NodeId>> {
    query_scalar!("SELECT id FROM muster.nodes WHERE owner_id = $1", owner as _).fetch_all(db).await
}

/// Says whether any of them is within `scope`.
pub(crate) async fn revoke(db: &mut Db, nodes: &[NodeId], scope: Option<OwnerId>) -> Result<bool> {
    let update = query!(
        "UPDATE muster.nodes SET revoked_at = coalesce(revoked_at, now()), online_until = 'epoch', expected_until = 'epoch'
         WHERE id = ANY(ARRAY(
             SELECT id FROM muster.nodes WHERE id = ANY($1) AND owner_id = coalesce($2, owner_id) ORDER BY id FOR NO KEY UPDATE))",
        nodes as _, scope as _
    );
    Ok(update.execute(db).await?.rows_affected() > 0)
}

pub(crate) async fn revoked_among(db: &mut Db, nodes: &[NodeId]) -> Result<Vec<NodeId>> {
    let select = query_scalar!(
        "SELECT id FROM muster.nodes WHERE id = ANY($1) AND revoked_at IS NOT NULL",
        nodes as _
    );
    select.fetch_all(db).await
}

pub(crate) async fn revoked_with_live_claims(db: &mut Db) -> Result<Vec<NodeId>> {
    let select = query_scalar!(
        r#"SELECT DISTINCT node_id AS "node!" FROM muster.claims WHERE status = 'live'
             AND node_id = ANY(ARRAY(SELECT id FROM muster.nodes WHERE revoked_at IS NOT NULL))"#
    );
    select.fetch_all(db).await
}
