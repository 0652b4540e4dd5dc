//! Whose jobs a node's owner lets it run.

use muster_protocol::{JobId, NodeId, OwnerId};
use muster_sentinel_core::JobState;
use sqlx::{query, query_as, query_scalar};

use super::teams::TeamId;
use super::{Db, Result};

#[derive(Clone, Copy)]
pub(crate) enum Grantee {
    User(OwnerId),
    Team(TeamId),
}

/// A node whose owner could let a job run on it.
pub(crate) struct Host {
    pub(crate) node: NodeId,
    pub(crate) owner: String,
    /// The job's owner's name.
    pub(crate) asker: String,
    pub(crate) has_engine: bool,
    pub(crate) is_granted: bool,
}

impl Grantee {
    fn user(self) -> Option<OwnerId> {
        if let Self::User(user) = self { Some(user) } else { None }
    }

    fn team(self) -> Option<uuid::Uuid> {
        if let Self::Team(team) = self { Some(team.0) } else { None }
    }
}

pub(crate) async fn insert(db: &mut Db, node: NodeId, grantee: Grantee) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.grants VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        node as _,
        grantee.user() as _,
        grantee.team()
    );
    insert.execute(db).await.map(drop)
}

/// Says whether there was such a grant.
pub(crate) async fn delete(db: &mut Db, node: NodeId, grantee: Grantee) -> Result<bool> {
    let delete = query!(
        "DELETE FROM muster.grants WHERE node_id = $1 AND (user_id = $2 OR team_id = $3)",
        node as _,
        grantee.user() as _,
        grantee.team()
    );
    Ok(delete.execute(db).await?.rows_affected() > 0)
}

/// Those of `among` that run commands, and that the node has no right to.
pub(crate) async fn barred_among(db: &mut Db, node: NodeId, among: &[JobId]) -> Result<Vec<JobId>> {
    let select = query_scalar!(
        "SELECT id FROM muster.jobs WHERE id = ANY($2) AND needs_trust
           AND owner_id <> (SELECT owner_id FROM muster.nodes WHERE id = $1)
           AND NOT EXISTS (SELECT FROM muster.grantees WHERE node_id = $1 AND owner_id = jobs.owner_id)",
        node as _,
        among as _
    );
    select.fetch_all(db).await
}

/// For each of a few teammates and admins, the online node that comes nearest to running the job.
pub(crate) async fn hosts_for(db: &mut Db, job: &JobState) -> Result<Vec<Host>> {
    let select = query_as!(
        Host,
        r#"SELECT id AS "node!: NodeId", name AS "owner!", has_engine AS "has_engine!", is_granted AS "is_granted!",
                  (SELECT name FROM muster.owners WHERE id = $1) AS "asker!"
           FROM (
               SELECT DISTINCT ON (owners.id) nodes.id, owners.name, is_admin, $2 = ANY(engine_versions) AS has_engine,
                      EXISTS (SELECT FROM muster.grantees WHERE node_id = nodes.id AND owner_id = $1) AS is_granted
               FROM muster.owners JOIN muster.nodes ON owner_id = owners.id
               WHERE online_until > now() AND nodes.revoked_at IS NULL AND owners.id <> $1
                 AND (is_admin OR owners.id IN (SELECT mate_id FROM muster.teammates WHERE owner_id = $1))
               ORDER BY owners.id, has_engine DESC, is_granted DESC, slots DESC, nodes.id
           ) AS best ORDER BY has_engine DESC, is_granted DESC, is_admin, name LIMIT 3"#,
        job.owner as _,
        job.terms.engine_version
    );
    select.fetch_all(db).await
}
