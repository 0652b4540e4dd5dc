use muster_protocol::{Hash, OwnerId};

use super::{Db, Result};

#[derive(Debug, Clone, Copy, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub(crate) enum TokenKind {
    Api,
    Join,
}

#[derive(Debug, Clone, Copy, sqlx::FromRow)]
pub(crate) struct Owner {
    pub(crate) id: OwnerId,
    pub(crate) is_admin: bool,
}

impl Owner {
    /// The one owner whose things it may see, or none if it sees all.
    pub(crate) fn scope(self) -> Option<OwnerId> {
        (!self.is_admin).then_some(self.id)
    }
}

pub(crate) async fn owner_of(db: &mut Db, kind: TokenKind, secret: &str) -> Result<Option<Owner>> {
    sqlx::query_as(
        "SELECT owners.id, is_admin FROM muster.tokens JOIN muster.owners ON owners.id = owner_id
         WHERE hash = $1 AND kind = $2",
    )
    .bind(Hash::of(secret.as_bytes()))
    .bind(kind)
    .fetch_optional(db)
    .await
}

pub(crate) async fn add_for_admin(db: &mut Db, kind: TokenKind, secret: &str) -> Result<()> {
    sqlx::query(
        "INSERT INTO muster.tokens (hash, kind, owner_id)
         SELECT $1, $2, id FROM muster.owners WHERE name = 'admin' ON CONFLICT DO NOTHING",
    )
    .bind(Hash::of(secret.as_bytes()))
    .bind(kind)
    .execute(db)
    .await
    .map(drop)
}

pub(crate) async fn any(db: &mut Db, kind: TokenKind) -> Result<bool> {
    sqlx::query_scalar("SELECT EXISTS (SELECT FROM muster.tokens WHERE kind = $1)")
        .bind(kind)
        .fetch_one(db)
        .await
}

pub(crate) async fn owner_name(db: &mut Db, owner: OwnerId) -> Result<String> {
    sqlx::query_scalar("SELECT name FROM muster.owners WHERE id = $1").bind(owner).fetch_one(db).await
}
