//! Connections and transactions, straight to Postgres or through a pooler.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use futures_util::TryFutureExt;
use parking_lot::Mutex;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, Row};

use super::loans::{Lender, TRUSTED_IDLE};
use super::{Db, Loan, Result};

const CONNECTIONS_MAX: u32 = 10;
const STATEMENTS_MAX: usize = 256;
pub(super) const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(1);

/// The timeout frees the locks of a sentinel that froze. Planning takes longer than running most
/// statements, so each is planned once. But tables here swing between empty and large within seconds,
/// and a plan made for an empty one must not scan a large one.
const SETTINGS: [&str; 5] = [
    "idle_in_transaction_session_timeout = '5s'",
    "plan_cache_mode = force_generic_plan",
    "enable_seqscan = off",
    "enable_bitmapscan = off",
    "jit = off",
];
/// A kept plan takes every array for a short one.
const SHORT_ARRAY_MAX: usize = 32;

pub(crate) struct Store {
    pub(super) lender: Arc<Lender>,
    /// A transaction-mode pooler is in between, so nothing may outlive a transaction: no prepared
    /// statement, and no LISTEN.
    pub(crate) is_pooled: bool,
    /// The oldest snapshot at the last vacuum.
    pub(super) vacuumed_to: Mutex<Option<String>>,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub(crate) async fn open(url: &str) -> anyhow::Result<Self> {
        let store = Self::connect(url).await?;
        super::schema::migrate(store.lender.pool.connect_options().connect().await?).await?;
        Ok(store)
    }

    /// Changes nothing.
    pub(crate) async fn connect(url: &str) -> anyhow::Result<Self> {
        let is_postgres =
            url.split_once("://").is_some_and(|(scheme, _)| matches!(scheme, "postgres" | "postgresql"));
        ensure!(is_postgres, "--database-url must look like postgres://USER:PASSWORD@HOST/DATABASE");
        // Poolers refuse startup parameters that they do not know.
        let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None).application_name("muster");
        let options = options.disable_statement_logging();
        let is_pooled = tokio::time::timeout(2 * ACQUIRE_TIMEOUT, is_pooled(&options)).await;
        let is_pooled = is_pooled.ok().context("it does not answer").and_then(|answer| Ok(answer?));
        let is_pooled = is_pooled.with_context(|| place(&options))?;
        let options = options.statement_cache_capacity(if is_pooled { 0 } else { STATEMENTS_MAX });
        let pool = PgPoolOptions::new()
            .max_connections(CONNECTIONS_MAX)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .acquire_slow_threshold(Duration::MAX)
            .after_connect(move |connection, _| {
                let settings = AssertSqlSafe(if is_pooled { String::new() } else { settings("SESSION") });
                Box::pin(connection.execute(sqlx::raw_sql(settings)).map_ok(drop))
            })
            .test_before_acquire(false)
            .before_acquire(|connection, usage| {
                Box::pin(async move {
                    if usage.idle_for >= TRUSTED_IDLE {
                        let ping = tokio::time::timeout(PING_TIMEOUT, connection.ping()).await;
                        ping.map_err(|_| sqlx::Error::PoolTimedOut)??;
                    }
                    Ok(true)
                })
            });
        Ok(Self {
            lender: Lender::new(pool.connect_lazy_with(options)),
            is_pooled,
            vacuumed_to: Mutex::default(),
        })
    }

    /// A connection to read from. Through a pooler even one statement takes two exchanges, which only a
    /// transaction keeps on one server connection.
    pub(crate) async fn read(&self) -> Result<Loan> {
        let loan = self.lender.lend().await?;
        if self.is_pooled { loan.begin("BEGIN READ ONLY".to_owned()).await } else { Ok(loan) }
    }

    pub(crate) async fn begin(&self) -> Result<Loan> {
        let settings = if self.is_pooled { settings("LOCAL") } else { String::new() };
        self.lender.lend().await?.begin(format!("BEGIN ISOLATION LEVEL READ COMMITTED; {settings}")).await
    }

    pub(crate) async fn close(&self) {
        self.lender.close().await;
    }
}

fn settings(scope: &str) -> String {
    SETTINGS.map(|setting| format!("SET {scope} {setting};")).concat()
}

/// Comes before a statement that joins a table to an array, which a kept plan might do pair by pair.
pub(super) async fn plan_for(db: &mut Db, array_length: usize) -> Result<()> {
    if array_length > SHORT_ARRAY_MAX {
        db.execute("SET LOCAL plan_cache_mode = force_custom_plan").await?;
    }
    Ok(())
}

/// Without the password.
fn place(options: &PgConnectOptions) -> String {
    match options.get_socket() {
        Some(folder) => folder.display().to_string(),
        None => format!("{}:{}", options.get_host(), options.get_port()),
    }
}

/// Without a pooler, two connections each keep a server process of their own.
async fn is_pooled(options: &PgConnectOptions) -> Result<bool> {
    const ROUNDS: usize = 3;
    let server = async |db: &mut Db| {
        Result::Ok(sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(db).await?.get::<i32, _>(0))
    };
    let (mut first, mut second) = (options.connect().await?, options.connect().await?);
    let (own, mut is_shared) = (server(&mut first).await?, false);
    for _ in 0..ROUNDS {
        let mut held = second.begin().await?;
        is_shared = is_shared || server(&mut held).await? == own || server(&mut first).await? != own;
        held.rollback().await?;
    }
    first.close().await?;
    second.close().await.map(|()| is_shared)
}
