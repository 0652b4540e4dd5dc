//! Tokens, by the SHA-256 of their secrets.

use std::time::Duration;

use muster_protocol::accounts::{Token, TokenKind, TokenRequest, TokenStatus};
use muster_protocol::{Hash, NodeId, OwnerId, TokenId};

use super::{Db, Result};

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

/// What a secret stands for. It is good only while its status is active.
#[derive(Debug, Clone, Copy, sqlx::FromRow)]
pub(crate) struct Credential {
    pub(crate) token: TokenId,
    pub(crate) kind: TokenKind,
    pub(crate) status: TokenStatus,
    pub(crate) is_single_use: bool,
    #[sqlx(flatten)]
    pub(crate) owner: Owner,
}

pub(crate) async fn find(db: &mut Db, secret: &str) -> Result<Option<Credential>> {
    sqlx::query_as(
        "SELECT tokens.id AS token, kind, muster.token_status(tokens) AS status, is_single_use, owners.id, is_admin
         FROM muster.tokens JOIN muster.owners ON owners.id = owner_id WHERE hash = $1",
    )
    .bind(Hash::of(secret.as_bytes()))
    .fetch_optional(db)
    .await
}

/// None if there is a token with this secret already. That one stays as it is.
pub(crate) async fn insert(
    db: &mut Db,
    owner: OwnerId,
    secret: &str,
    request: &TokenRequest,
) -> Result<Option<TokenId>> {
    sqlx::query_scalar(
        "INSERT INTO muster.tokens (hash, owner_id, kind, label, is_single_use, expires_at)
         VALUES ($1, $2, $3, $4, $5, now() + $6) ON CONFLICT DO NOTHING RETURNING id",
    )
    .bind(Hash::of(secret.as_bytes()))
    .bind(owner)
    .bind(request.kind)
    .bind(&request.label)
    .bind(request.is_single_use)
    .bind(request.expires_in_secs.map(Duration::from_secs))
    .fetch_optional(db)
    .await
}

macro_rules! select_tokens {
    ($rest:literal) => {
        concat!(
            "SELECT tokens.id, owners.name AS owner, kind, muster.token_status(tokens) AS status, label,
                    is_single_use, used_by, tokens.created_at, expires_at
             FROM muster.tokens JOIN muster.owners ON owners.id = owner_id
             WHERE ($1::uuid IS NULL OR owner_id = $1) AND ",
            $rest
        )
    };
}

pub(crate) async fn get(db: &mut Db, id: TokenId, scope: Option<OwnerId>) -> Result<Option<Token>> {
    sqlx::query_as(select_tokens!("tokens.id = $2")).bind(scope).bind(id).fetch_optional(db).await
}

pub(crate) async fn list(
    db: &mut Db,
    scope: Option<OwnerId>,
    after: Option<TokenId>,
    limit: usize,
) -> Result<Vec<Token>> {
    let query = sqlx::query_as(select_tokens!("tokens.id > $2 ORDER BY tokens.id LIMIT $3"));
    query.bind(scope).bind(after.unwrap_or(TokenId(uuid::Uuid::nil()))).bind(limit as i64).fetch_all(db).await
}

/// False if it is no longer active, as when another node got there first.
pub(crate) async fn spend(db: &mut Db, id: TokenId, node: NodeId) -> Result<bool> {
    let sql =
        "UPDATE muster.tokens SET used_by = $2 WHERE id = $1 AND muster.token_status(tokens) = 'active'";
    Ok(sqlx::query(sql).bind(id).bind(node).execute(db).await?.rows_affected() > 0)
}

/// Does nothing to a token outside `scope`.
pub(crate) async fn revoke(db: &mut Db, id: TokenId, scope: Option<OwnerId>) -> Result<()> {
    let sql = "UPDATE muster.tokens SET revoked_at = now()
               WHERE id = $1 AND owner_id = coalesce($2, owner_id) AND revoked_at IS NULL";
    sqlx::query(sql).bind(id).bind(scope).execute(db).await.map(drop)
}

pub(crate) async fn revoke_all(db: &mut Db, owner: OwnerId) -> Result<()> {
    let sql = "UPDATE muster.tokens SET revoked_at = now() WHERE owner_id = $1 AND revoked_at IS NULL";
    sqlx::query(sql).bind(owner).execute(db).await.map(drop)
}

pub(crate) async fn inactive_among(db: &mut Db, ids: &[TokenId]) -> Result<Vec<TokenId>> {
    let sql = "SELECT id FROM muster.tokens WHERE id = ANY($1) AND muster.token_status(tokens) <> 'active'";
    sqlx::query_scalar(sql).bind(ids).fetch_all(db).await
}

/// Whether one of this kind was ever made.
pub(crate) async fn any(db: &mut Db, kind: TokenKind) -> Result<bool> {
    sqlx::query_scalar("SELECT EXISTS (SELECT FROM muster.tokens WHERE kind = $1)")
        .bind(kind)
        .fetch_one(db)
        .await
}

pub(crate) async fn lets_an_admin_in(db: &mut Db) -> Result<bool> {
    sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM muster.tokens JOIN muster.owners ON owners.id = owner_id
                        WHERE is_admin AND kind = 'api' AND muster.token_status(tokens) = 'active')",
    )
    .fetch_one(db)
    .await
}
