//! Users. Names are compared as ASCII without letter case, whatever the database's locale.

pub(crate) mod quotas;
pub(crate) mod streams;
pub(crate) mod usage;

use muster_protocol::accounts::Account;
use muster_protocol::{JobId, OwnerId};
use sqlx::{query, query_as, query_scalar};

use super::tokens::Owner;
use super::{Db, Result};

/// A caller of `muster.submit_job` holds its owner's lock until it commits, and those who wait for it
/// must not use up the pool.
pub(super) const LOCK_TIMEOUT: &str = "2s";

/// The accounts of which `$condition` holds.
macro_rules! select_accounts {
    ($($condition:tt)+) => {
        query_as!(
            Account,
            r#"SELECT name, is_admin, created_at, revoked_at,
                      (coalesce(this_month, 0) + new_secs) / 3600 AS "cpu_hours!",
                      (coalesce(all_months, 0) + new_secs) / 3600 AS "cpu_hours_in_all!",
                      (SELECT cpu_secs / 3600 FROM muster.caps WHERE owner_id = id) AS cpu_hours_max
               FROM muster.owners, LATERAL (
                   SELECT sum(cpu_secs) FILTER (WHERE month = muster.month_of(now())) AS this_month, sum(cpu_secs) AS all_months,
                          (SELECT coalesce(sum(cpu_secs), 0) FROM muster.new_usage WHERE owner_id = id) AS new_secs
                   FROM muster.usage WHERE owner_id = id
               ) AS spent WHERE "# + $($condition)+
        )
    };
}

/// None if the name is taken.
pub(crate) async fn insert(db: &mut Db, name: &str, is_admin: bool) -> Result<Option<OwnerId>> {
    let insert = query_scalar!(
        "INSERT INTO muster.owners (name, is_admin) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id",
        name,
        is_admin
    );
    insert.fetch_optional(db).await
}

pub(crate) async fn named(db: &mut Db, name: &str) -> Result<Option<Owner>> {
    let name = name.to_ascii_lowercase();
    let select = query_as!(
        Owner,
        r#"SELECT id, is_admin FROM muster.owners WHERE lower(name COLLATE "C") = $1"#,
        name
    );
    select.fetch_optional(db).await
}

pub(crate) async fn account(db: &mut Db, id: OwnerId) -> Result<Account> {
    select_accounts!("id = $1", id as _).fetch_one(db).await
}

pub(crate) async fn accounts(db: &mut Db, after: &str, limit: usize) -> Result<Vec<Account>> {
    let select = select_accounts!(
        r#"lower(name COLLATE "C") > $1 ORDER BY lower(name COLLATE "C") LIMIT $2"#,
        after.to_ascii_lowercase(),
        limit as i64
    );
    select.fetch_all(db).await
}

/// Comes first in whatever adds something for an owner. False if they are revoked.
pub(crate) async fn lock(db: &mut Db, id: OwnerId) -> Result<bool> {
    let select = query_scalar!(
        r#"SELECT muster.lock_owner($1) AS "is_active!" FROM set_config('lock_timeout', $2, true)"#,
        id as _,
        LOCK_TIMEOUT
    );
    select.fetch_one(db).await
}

/// False, with nothing done, for the last admin. Admins are locked, so that two cannot each revoke the other.
pub(crate) async fn revoke(db: &mut Db, user: Owner) -> Result<bool> {
    query!("SELECT set_config('lock_timeout', $1, true)", LOCK_TIMEOUT).fetch_one(&mut *db).await?;
    let admins = query_scalar!(
        "SELECT id FROM muster.owners WHERE is_admin AND revoked_at IS NULL ORDER BY id FOR NO KEY UPDATE"
    );
    if user.is_admin && admins.fetch_all(&mut *db).await? == [user.id] {
        return Ok(false);
    }
    let update = query!(
        "UPDATE muster.owners SET revoked_at = now() WHERE id = $1 AND revoked_at IS NULL",
        user.id as _
    );
    update.execute(db).await.map(|_| true)
}

/// The oldest who is not revoked. There always is one.
pub(crate) async fn first_admin(db: &mut Db) -> Result<OwnerId> {
    let select = query_scalar!(
        "SELECT id FROM muster.owners WHERE is_admin AND revoked_at IS NULL ORDER BY created_at LIMIT 1"
    );
    select.fetch_one(db).await
}

/// The unfinished jobs of revoked users.
pub(crate) async fn abandoned_jobs(db: &mut Db) -> Result<Vec<JobId>> {
    let select = query_scalar!(
        "SELECT id FROM muster.jobs WHERE finished_at IS NULL
           AND owner_id = ANY(ARRAY(SELECT id FROM muster.owners WHERE revoked_at IS NOT NULL))"
    );
    select.fetch_all(db).await
}
