//! Teams. Their names are compared as users' are.

use muster_protocol::OwnerId;
use muster_protocol::teams::Team;
use sqlx::{query, query_as, query_scalar};
use uuid::Uuid;

use super::{Db, Result};

#[derive(Clone, Copy)]
pub(crate) struct TeamId(pub(super) Uuid);

/// None if the name is taken.
pub(crate) async fn insert(db: &mut Db, name: &str) -> Result<Option<TeamId>> {
    let insert = query_scalar!(
        "INSERT INTO muster.teams (name) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id",
        name
    );
    Ok(insert.fetch_optional(db).await?.map(TeamId))
}

/// Among the teams of `scope`.
pub(crate) async fn named(db: &mut Db, name: &str, scope: Option<OwnerId>) -> Result<Option<TeamId>> {
    let select = query_scalar!(
        r#"SELECT id FROM muster.teams WHERE lower(name COLLATE "C") = $1
             AND ($2::uuid IS NULL OR EXISTS (SELECT FROM muster.members WHERE team_id = id AND owner_id = $2))"#,
        name.to_ascii_lowercase(),
        scope as _
    );
    Ok(select.fetch_optional(db).await?.map(TeamId))
}

pub(crate) async fn list(db: &mut Db, scope: Option<OwnerId>) -> Result<Vec<Team>> {
    let select = query_as!(
        Team,
        r#"SELECT name, ARRAY(SELECT name FROM muster.members JOIN muster.owners ON owners.id = owner_id
                              WHERE team_id = teams.id ORDER BY lower(name COLLATE "C")) AS "members!"
           FROM muster.teams WHERE $1::uuid IS NULL OR id IN (SELECT team_id FROM muster.members WHERE owner_id = $1)
           ORDER BY lower(name COLLATE "C")"#,
        scope as _
    );
    select.fetch_all(db).await
}

/// With its members and the grants to it.
pub(crate) async fn delete(db: &mut Db, team: TeamId) -> Result<()> {
    query!("DELETE FROM muster.teams WHERE id = $1", team.0).execute(db).await.map(drop)
}

pub(crate) async fn add(db: &mut Db, team: TeamId, member: OwnerId) -> Result<()> {
    let insert =
        query!("INSERT INTO muster.members VALUES ($1, $2) ON CONFLICT DO NOTHING", team.0, member as _);
    insert.execute(db).await.map(drop)
}

pub(crate) async fn remove(db: &mut Db, team: TeamId, member: OwnerId) -> Result<()> {
    let delete =
        query!("DELETE FROM muster.members WHERE team_id = $1 AND owner_id = $2", team.0, member as _);
    delete.execute(db).await.map(drop)
}

/// The owner, and all who share a team with them.
pub(crate) async fn circle_of(db: &mut Db, owner: OwnerId) -> Result<Vec<OwnerId>> {
    let select = query_scalar!(
        r#"SELECT mate_id AS "id!: OwnerId" FROM muster.teammates WHERE owner_id = $1 UNION SELECT $1"#,
        owner as _
    );
    select.fetch_all(db).await
}
