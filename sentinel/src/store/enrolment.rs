//! Which keys are nodes, and whose.

use muster_protocol::{NodeId, OwnerId};

use super::{Db, Result};

#[derive(Clone, Copy, sqlx::FromRow)]
pub(crate) struct Standing {
    pub(crate) is_revoked: bool,
    /// Its owner is an admin.
    pub(crate) is_trusted: bool,
}

/// False if it is enrolled already. It then keeps its owner and name, so a replay changes nothing.
pub(crate) async fn enrol(db: &mut Db, node: NodeId, owner: OwnerId, name: &str) -> Result<bool> {
    let sql = "INSERT INTO muster.nodes (id, owner_id, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    Ok(sqlx::query(sql).bind(node).bind(owner).bind(name).execute(db).await?.rows_affected() > 0)
}

/// None for a key that never enrolled.
pub(crate) async fn standing(db: &mut Db, node: NodeId) -> Result<Option<Standing>> {
    sqlx::query_as(
        "SELECT nodes.revoked_at IS NOT NULL AS is_revoked, is_admin AS is_trusted
         FROM muster.nodes JOIN muster.owners ON owners.id = owner_id WHERE nodes.id = $1",
    )
    .bind(node)
    .fetch_optional(db)
    .await
}

macro_rules! revoke_where {
    ($condition:literal) => {
        concat!(
            "UPDATE muster.nodes
             SET revoked_at = coalesce(revoked_at, now()), online_until = 'epoch', expected_until = 'epoch'
             WHERE id = ANY(ARRAY(SELECT id FROM muster.nodes WHERE ",
            $condition,
            " ORDER BY id FOR NO KEY UPDATE)) RETURNING id"
        )
    };
}

/// Says whether there is such a node within `scope`.
pub(crate) async fn revoke(db: &mut Db, node: NodeId, scope: Option<OwnerId>) -> Result<bool> {
    let query = sqlx::query(revoke_where!("id = $1 AND owner_id = coalesce($2, owner_id)"));
    Ok(query.bind(node).bind(scope).fetch_optional(db).await?.is_some())
}

pub(crate) async fn revoke_all(db: &mut Db, owner: OwnerId) -> Result<Vec<NodeId>> {
    sqlx::query_scalar(revoke_where!("owner_id = $1")).bind(owner).fetch_all(db).await
}

pub(crate) async fn revoked_among(db: &mut Db, nodes: &[NodeId]) -> Result<Vec<NodeId>> {
    let sql = "SELECT id FROM muster.nodes WHERE id = ANY($1) AND revoked_at IS NOT NULL";
    sqlx::query_scalar(sql).bind(nodes).fetch_all(db).await
}

pub(crate) async fn revoked_with_live_claims(db: &mut Db) -> Result<Vec<NodeId>> {
    sqlx::query_scalar(
        "SELECT DISTINCT node_id FROM muster.claims WHERE status = 'live'
           AND node_id = ANY(ARRAY(SELECT id FROM muster.nodes WHERE revoked_at IS NOT NULL))",
    )
    .fetch_all(db)
    .await
}

pub(crate) async fn owned_among(db: &mut Db, owner: OwnerId, nodes: &[NodeId]) -> Result<Vec<NodeId>> {
    let sql = "SELECT id FROM muster.nodes WHERE owner_id = $1 AND id = ANY($2)";
    sqlx::query_scalar(sql).bind(owner).bind(nodes).fetch_all(db).await
}
