//! Sign-in links and jobs' read-only links, by the SHA-256 of their secrets.

use std::time::Duration;

use muster_protocol::{Hash, JobId, OwnerId, TokenId};
use muster_sentinel_core::Time;
use sqlx::{query, query_as, query_scalar};

use super::{Db, Result};

const SIGN_IN_LIFETIME: Duration = Duration::from_secs(3600);

pub(crate) struct SpentSignIn {
    pub(crate) owner: OwnerId,
    /// When the token that it was made with expires.
    pub(crate) ends_at: Option<Time>,
}

/// It takes the place of any other that was made with the same token, which bounds the table.
pub(crate) async fn insert_sign_in(
    db: &mut Db,
    secret: &str,
    owner: OwnerId,
    token: Option<TokenId>,
) -> Result<()> {
    let hash = Hash::of(secret.as_bytes());
    let insert = query!(
        "WITH expired AS (DELETE FROM muster.sign_ins WHERE expires_at < now() AND token_id IS NULL)
         INSERT INTO muster.sign_ins VALUES ($1, $2, $3, now() + $4::interval)
         ON CONFLICT (token_id) DO UPDATE SET hash = $1, expires_at = excluded.expires_at",
        hash as _,
        owner as _,
        token as _,
        SIGN_IN_LIFETIME as _
    );
    insert.execute(db).await.map(drop)
}

pub(crate) async fn spend_sign_in(db: &mut Db, secret: &str) -> Result<Option<SpentSignIn>> {
    let delete = query_as!(
        SpentSignIn,
        "DELETE FROM muster.sign_ins WHERE hash = $1 AND expires_at > now()
           AND NOT EXISTS (SELECT FROM muster.tokens WHERE id = token_id AND muster.token_status(tokens) <> 'active')
         RETURNING owner_id AS owner, (SELECT expires_at FROM muster.tokens WHERE id = token_id) AS ends_at",
        Hash::of(secret.as_bytes()) as _
    );
    delete.fetch_optional(db).await
}

pub(crate) async fn share(db: &mut Db, job: JobId, secret: &str) -> Result<()> {
    let insert = query!(
        "INSERT INTO muster.shares (job_id, hash) VALUES ($1, $2)
         ON CONFLICT (job_id) DO UPDATE SET hash = $2, created_at = now()",
        job as _,
        Hash::of(secret.as_bytes()) as _
    );
    insert.execute(db).await.map(drop)
}

pub(crate) async fn unshare(db: &mut Db, job: JobId) -> Result<()> {
    query!("DELETE FROM muster.shares WHERE job_id = $1", job as _).execute(db).await.map(drop)
}

pub(crate) async fn shared_at(db: &mut Db, job: JobId) -> Result<Option<Time>> {
    query_scalar!("SELECT created_at FROM muster.shares WHERE job_id = $1", job as _).fetch_optional(db).await
}

/// The job's owner, if this is its link and they are not revoked.
pub(crate) async fn sharer(db: &mut Db, job: JobId, secret: &str) -> Result<Option<OwnerId>> {
    let select = query_scalar!(
        "SELECT owner_id FROM muster.shares JOIN muster.jobs ON jobs.id = job_id JOIN muster.owners ON owners.id = owner_id
         WHERE job_id = $1 AND hash = $2 AND revoked_at IS NULL",
        job as _, Hash::of(secret.as_bytes()) as _
    );
    select.fetch_optional(db).await
}
