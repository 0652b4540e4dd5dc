//! Tokens, by the SHA-256 of their secrets.

use std::time::Duration;

use muster_protocol::accounts::{Token, TokenKind, TokenRequest, TokenStatus};
use muster_protocol::{Hash, NodeId, OwnerId, TokenId, TokenText};
use sqlx::{query, query_as, query_scalar};

use super::{Db, Result};

/// The tokens within the scope `$1`, and of which `$condition` holds.
macro_rules! select_tokens {
    ($($condition:tt)+) => {
        query_as!(
            Token,
            r#"SELECT tokens.id, owners.name AS owner, kind, muster.token_status(tokens) AS "status!: TokenStatus", label,
                      is_single_use, used_by, tokens.created_at, expires_at
               FROM muster.tokens JOIN muster.owners ON owners.id = owner_id
               WHERE ($1::uuid IS NULL OR owner_id = $1) AND "# + $($condition)+
        )
    };
}

#[derive(Debug, Clone, Copy)]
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
#[derive(Debug, Clone, Copy)]
pub(crate) struct Credential {
    pub(crate) token: TokenId,
    pub(crate) kind: TokenKind,
    pub(crate) status: TokenStatus,
    pub(crate) is_single_use: bool,
    pub(crate) owner: Owner,
}

/// A token is the same with any fingerprint, or with none.
fn hash(token: &str) -> Hash {
    Hash::of(TokenText::read(token).secret.as_bytes())
}

pub(crate) async fn find(db: &mut Db, secret: &str) -> Result<Option<Credential>> {
    let select = query!(
        r#"SELECT tokens.id AS token, kind, muster.token_status(tokens) AS "status!: TokenStatus", is_single_use,
                  owners.id, is_admin
           FROM muster.tokens JOIN muster.owners ON owners.id = owner_id WHERE hash = $1"#,
        hash(secret) as _
    );
    Ok(select.fetch_optional(db).await?.map(|row| Credential {
        token: row.token,
        kind: row.kind,
        status: row.status,
        is_single_use: row.is_single_use,
        owner: Owner { id: row.id, is_admin: row.is_admin },
    }))
}

/// None if there is a token with this secret already. That one stays as it is.
pub(crate) async fn insert(
    db: &mut Db,
    owner: OwnerId,
    secret: &str,
    request: &TokenRequest,
) -> Result<Option<TokenId>> {
    let insert = query_scalar!(
        "INSERT INTO muster.tokens (hash, owner_id, kind, label, is_single_use, expires_at)
         VALUES ($1, $2, $3, $4, $5, now() + $6) ON CONFLICT DO NOTHING RETURNING id",
        hash(secret) as _,
        owner as _,
        request.kind as _,
        request.label,
        request.is_single_use,
        request.expires_in_secs.map(Duration::from_secs) as _,
    );
    insert.fetch_optional(db).await
}

pub(crate) async fn get(db: &mut Db, id: TokenId, scope: Option<OwnerId>) -> Result<Option<Token>> {
    select_tokens!("tokens.id = $2", scope as _, id as _).fetch_optional(db).await
}

pub(crate) async fn list(
    db: &mut Db,
    scope: Option<OwnerId>,
    after: Option<TokenId>,
    limit: usize,
) -> Result<Vec<Token>> {
    let after = after.map_or(uuid::Uuid::nil(), |last| last.0);
    select_tokens!("tokens.id > $2 ORDER BY tokens.id LIMIT $3", scope as _, after, limit as i64)
        .fetch_all(db)
        .await
}

/// False if it is no longer active, as when another node got there first.
pub(crate) async fn spend(db: &mut Db, id: TokenId, node: NodeId) -> Result<bool> {
    let update = query!(
        "UPDATE muster.tokens SET used_by = $2 WHERE id = $1 AND muster.token_status(tokens) = 'active'",
        id as _,
        node as _
    );
    Ok(update.execute(db).await?.rows_affected() > 0)
}

/// Does nothing to a token outside `scope`.
pub(crate) async fn revoke(db: &mut Db, id: TokenId, scope: Option<OwnerId>) -> Result<()> {
    let update = query!(
        "UPDATE muster.tokens SET revoked_at = now() WHERE id = $1 AND owner_id = coalesce($2, owner_id) AND revoked_at IS NULL",
        id as _,
        scope as _
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn revoke_all(db: &mut Db, owner: OwnerId) -> Result<()> {
    let update = query!(
        "UPDATE muster.tokens SET revoked_at = now() WHERE owner_id = $1 AND revoked_at IS NULL",
        owner as _
    );
    update.execute(db).await.map(drop)
}

pub(crate) async fn inactive_among(db: &mut Db, ids: &[TokenId]) -> Result<Vec<TokenId>> {
    let select = query_scalar!(
        "SELECT id FROM muster.tokens WHERE id = ANY($1) AND muster.token_status(tokens) <> 'active'",
        ids as _
    );
    select.fetch_all(db).await
}

/// Whether one of this kind was ever made.
pub(crate) async fn any(db: &mut Db, kind: TokenKind) -> Result<bool> {
    let select = query!("SELECT id FROM muster.tokens WHERE kind = $1 LIMIT 1", kind as _);
    Ok(select.fetch_optional(db).await?.is_some())
}

pub(crate) async fn lets_an_admin_in(db: &mut Db) -> Result<bool> {
    let select = query!(
        "SELECT tokens.id FROM muster.tokens JOIN muster.owners ON owners.id = owner_id
         WHERE is_admin AND kind = 'api' AND muster.token_status(tokens) = 'active' LIMIT 1"
    );
    Ok(select.fetch_optional(db).await?.is_some())
}
