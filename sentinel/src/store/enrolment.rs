//! Which keys are nodes, and whose.

use muster_protocol::{NodeId, OwnerId};

use super::{Db, Result};

/// A node that is enrolled already keeps its owner and name, so a replay changes nothing.
pub(crate) async fn enrol(db: &mut Db, node: NodeId, owner: OwnerId, name: &str) -> Result<()> {
    sqlx::query("INSERT INTO muster.nodes (id, owner_id, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
        .bind(node)
        .bind(owner)
        .bind(name)
        .execute(db)
        .await
        .map(drop)
}

pub(crate) async fn exists(db: &mut Db, node: NodeId) -> Result<bool> {
    sqlx::query_scalar("SELECT EXISTS (SELECT FROM muster.nodes WHERE id = $1)")
        .bind(node)
        .fetch_one(db)
        .await
}
