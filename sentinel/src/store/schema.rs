//! The migrations, which are compiled in.

use sqlx::Connection;
use sqlx::migrate::Migrator;

use super::{Db, Result};

const DEADLOCK_DETECTED: &str = "40P01";
/// Each lost deadlock takes Postgres a second to find.
const ATTEMPTS_MAX: u32 = 10;

fn migrator() -> Migrator {
    sqlx::migrate!("../migrations")
}

/// Sentinels that are still running lock tables in more than one order, so a migration can lose a deadlock.
pub(super) async fn migrate(mut connection: Db) -> anyhow::Result<()> {
    let mut attempts = 1;
    while let Err(error) = migrate_once(&mut connection).await {
        if attempts == ATTEMPTS_MAX || !is_deadlock(&error) {
            return Err(error);
        }
        attempts += 1;
    }
    Ok(connection.close().await?)
}

fn is_deadlock(error: &anyhow::Error) -> bool {
    let mut refusals =
        error.chain().filter_map(|cause| cause.downcast_ref::<sqlx::Error>()?.as_database_error());
    refusals.any(|refusal| refusal.code().as_deref() == Some(DEADLOCK_DETECTED))
}

/// The lock lasts for the transaction, not the session, so that it works through a pooler too.
async fn migrate_once(connection: &mut Db) -> anyhow::Result<()> {
    let mut transaction = connection.begin().await?;
    let prepare = "SELECT pg_advisory_xact_lock(hashtext('muster.migrations')); \
                   SET LOCAL client_min_messages = warning; \
                   DO $$ BEGIN IF to_regnamespace('muster') IS NULL THEN CREATE SCHEMA muster; END IF; END $$";
    sqlx::raw_sql(prepare).execute(&mut *transaction).await?;
    let mut migrator = migrator();
    migrator.set_locking(false).dangerous_set_table_name("muster.migrations");
    migrator.run_direct(None, &mut *transaction, false).await?;
    Ok(transaction.commit().await?)
}

/// The newest migration that this release has.
pub(crate) fn known_version() -> i64 {
    migrator().iter().map(|migration| migration.version).max().unwrap_or(0)
}

/// The newest migration that the database has. Unchecked, since the table is sqlx's own and may be missing.
pub(crate) async fn applied_version(db: &mut Db) -> Result<i64> {
    if sqlx::query_scalar("SELECT to_regclass('muster.migrations') IS NULL").fetch_one(&mut *db).await? {
        return Ok(0);
    }
    sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM muster.migrations").fetch_one(db).await
}

pub(crate) struct Server {
    pub(crate) version: String,
    /// Its commits wait for the disk.
    pub(crate) is_durable: bool,
}

pub(crate) async fn server(db: &mut Db) -> Result<Server> {
    let select = sqlx::query_as!(
        Server,
        r#"SELECT current_setting('server_version') AS "version!",
                  current_setting('fsync')::bool AND current_setting('synchronous_commit') <> 'off' AS "is_durable!""#
    );
    select.fetch_one(db).await
}
