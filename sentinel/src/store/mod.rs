//! All SQL, one module to a table. Functions take a connection, so the caller draws the transaction.

pub(crate) mod artifacts;
pub(crate) mod claims;
pub(crate) mod contributions;
pub(crate) mod deployment;
pub(crate) mod intents;
pub(crate) mod jobs;
pub(crate) mod nodes;
pub(crate) mod notices;
pub(crate) mod reports;
pub(crate) mod rounds;
pub(crate) mod tokens;
pub(crate) mod views;

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgRow};
use sqlx::{ConnectOptions, Connection, PgConnection, PgPool, Postgres, Row, Transaction};

pub(crate) type Db = PgConnection;
pub(crate) type Result<T> = sqlx::Result<T>;

const CONNECTIONS_MAX: u32 = 10;
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
/// A connection that was used more recently is not pinged first, which saves a round trip under load.
const TRUSTED_IDLE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct Store {
    pool: PgPool,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub(crate) async fn open(url: &str) -> anyhow::Result<Self> {
        // Poolers refuse startup parameters that they do not know.
        let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None).application_name("muster");
        let options = options.disable_statement_logging();
        let connection = tokio::time::timeout(2 * ACQUIRE_TIMEOUT, options.connect()).await;
        migrate(connection.map_err(|_| anyhow::anyhow!("the database does not answer"))??).await?;
        let pool = PgPoolOptions::new()
            .max_connections(CONNECTIONS_MAX)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .acquire_slow_threshold(Duration::MAX)
            .test_before_acquire(false)
            .before_acquire(|connection, usage| {
                Box::pin(async move { Ok(usage.idle_for < TRUSTED_IDLE || connection.ping().await.is_ok()) })
            });
        Ok(Self { pool: pool.connect_lazy_with(options) })
    }

    pub(crate) async fn connection(&self) -> Result<sqlx::pool::PoolConnection<Postgres>> {
        self.pool.acquire().await
    }

    /// The timeout frees the locks of a sentinel that froze. Tables here swing between empty and
    /// large within seconds, and a plan made for an empty one must not scan a large one.
    pub(crate) async fn begin(&self) -> Result<Transaction<'static, Postgres>> {
        let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'; \
                     SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off";
        self.pool.begin_with(begin).await
    }

    pub(crate) async fn close(&self) {
        self.pool.close().await;
    }
}

/// The lock lasts for the transaction, not the session, so that it works through a pooler too.
async fn migrate(mut connection: PgConnection) -> anyhow::Result<()> {
    let mut transaction = connection.begin().await?;
    let prepare = "SELECT pg_advisory_xact_lock(hashtext('muster.migrations')); \
                   SET LOCAL client_min_messages = warning; \
                   DO $$ BEGIN IF to_regnamespace('muster') IS NULL THEN CREATE SCHEMA muster; END IF; END $$";
    sqlx::raw_sql(prepare).execute(&mut *transaction).await?;
    let mut migrator = sqlx::migrate!("../migrations");
    migrator.set_locking(false).dangerous_set_table_name("muster.migrations");
    migrator.run_direct(None, &mut *transaction, false).await?;
    transaction.commit().await?;
    Ok(connection.close().await?)
}

/// One field of each item, as an array for `unnest`.
fn column<T, U>(items: &[T], field: impl Fn(&T) -> U) -> Vec<U> {
    items.iter().map(field).collect()
}

/// Counts are `bigint` in SQL, and far below its limit.
fn count(row: &PgRow, name: &str) -> u64 {
    row.get::<i64, _>(name) as u64
}

fn small_count(row: &PgRow, name: &str) -> u32 {
    row.get::<i32, _>(name) as u32
}

fn variants(row: &PgRow) -> Vec<u32> {
    row.get::<Vec<i32>, _>("variants").into_iter().map(|variant| variant as u32).collect()
}

/// As the text of an `integer[]`: `unnest` cannot give lists of different lengths.
fn variants_literal(variants: &[u32]) -> String {
    format!("{{{}}}", column(variants, u32::to_string).join(","))
}
