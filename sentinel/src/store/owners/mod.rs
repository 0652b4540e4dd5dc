//! Users. Names are compared as ASCII without letter case, whatever the database's locale.

pub(crate) mod quotas;
pub(crate) mod streams;

use muster_protocol::accounts::Account;
use muster_protocol::{JobId, OwnerId};

use super::tokens::Owner;
use super::{Db, Result};

/// A caller of `muster.submit_job` holds its owner's lock until it commits, and those who wait for it
/// must not use up the pool.
pub(super) const LOCK_TIMEOUT: &str = "2s";

/// None if the name is taken.
pub(crate) async fn insert(db: &mut Db, name: &str, is_admin: bool) -> Result<Option<OwnerId>> {
    let sql =
        "INSERT INTO muster.owners (name, is_admin) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
    sqlx::query_scalar(sql).bind(name).bind(is_admin).fetch_optional(db).await
}

pub(crate) async fn named(db: &mut Db, name: &str) -> Result<Option<Owner>> {
    let sql = r#"SELECT id, is_admin FROM muster.owners WHERE lower(name COLLATE "C") = $1"#;
    sqlx::query_as(sql).bind(name.to_ascii_lowercase()).fetch_optional(db).await
}

pub(crate) async fn account(db: &mut Db, id: OwnerId) -> Result<Account> {
    let sql = "SELECT name, is_admin, created_at, revoked_at FROM muster.owners WHERE id = $1";
    sqlx::query_as(sql).bind(id).fetch_one(db).await
}

pub(crate) async fn accounts(db: &mut Db, after: &str, limit: usize) -> Result<Vec<Account>> {
    sqlx::query_as(
        r#"SELECT name, is_admin, created_at, revoked_at FROM muster.owners
           WHERE lower(name COLLATE "C") > $1 ORDER BY lower(name COLLATE "C") LIMIT $2"#,
    )
    .bind(after.to_ascii_lowercase())
    .bind(limit as i64)
    .fetch_all(db)
    .await
}

/// Comes first in whatever adds something for an owner. False if they are revoked.
pub(crate) async fn lock(db: &mut Db, id: OwnerId) -> Result<bool> {
    let sql = "SELECT muster.lock_owner($1) FROM set_config('lock_timeout', $2, true)";
    sqlx::query_scalar(sql).bind(id).bind(LOCK_TIMEOUT).fetch_one(db).await
}

/// The admins who are not revoked. Locked, so that two cannot each revoke the other.
pub(crate) async fn lock_admins(db: &mut Db) -> Result<Vec<OwnerId>> {
    sqlx::query("SELECT set_config('lock_timeout', $1, true)").bind(LOCK_TIMEOUT).execute(&mut *db).await?;
    let sql =
        "SELECT id FROM muster.owners WHERE is_admin AND revoked_at IS NULL ORDER BY id FOR NO KEY UPDATE";
    sqlx::query_scalar(sql).fetch_all(db).await
}

/// The oldest who is not revoked. There always is one.
pub(crate) async fn first_admin(db: &mut Db) -> Result<OwnerId> {
    let sql =
        "SELECT id FROM muster.owners WHERE is_admin AND revoked_at IS NULL ORDER BY created_at LIMIT 1";
    sqlx::query_scalar(sql).fetch_one(db).await
}

pub(crate) async fn revoke(db: &mut Db, id: OwnerId) -> Result<()> {
    sqlx::query("SELECT set_config('lock_timeout', $1, true)").bind(LOCK_TIMEOUT).execute(&mut *db).await?;
    let sql = "UPDATE muster.owners SET revoked_at = now() WHERE id = $1 AND revoked_at IS NULL";
    sqlx::query(sql).bind(id).execute(db).await.map(drop)
}

/// The unfinished jobs of revoked users.
pub(crate) async fn abandoned_jobs(db: &mut Db) -> Result<Vec<JobId>> {
    sqlx::query_scalar(
        "SELECT id FROM muster.jobs WHERE finished_at IS NULL
           AND owner_id = ANY(ARRAY(SELECT id FROM muster.owners WHERE revoked_at IS NOT NULL))",
    )
    .fetch_all(db)
    .await
}
