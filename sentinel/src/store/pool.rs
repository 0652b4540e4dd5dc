//! Connections and transactions, straight to Postgres or through a pooler.

use std::io;
use std::time::Duration;

use anyhow::Context;
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Either, Executor, PgPool, PgTransaction, Postgres, Row,
};
use tokio::time::timeout;

use super::{Db, Result, schema, url};

pub const CONNECTIONS_DEFAULT: u32 = 11;
const STATEMENTS_MAX: usize = 256;
pub(super) const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(1);
/// A connection that has been idle for longer is pinged before it is used.
const TRUSTED_IDLE: Duration = Duration::from_secs(2);

/// The time-out frees the locks of a sentinel that froze.
const BEGIN: &str =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s';";
const BEGIN_READING: &str = "BEGIN READ ONLY;";
/// Postgres compiles a plan that looks costly each time that it runs, which takes 50 ms or more. Without statistics,
/// even the sweep's update of one row looks so.
const NO_JIT: &str = "SET jit = off;";
const NO_JIT_THROUGH_POOLER: &str = "SET LOCAL jit = off;";
/// Claims and reports swing between none and many, so statements on them are planned once, and for many.
const PLAN_FOR_MANY: &str = "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off;
    SET LOCAL enable_bitmapscan = off;";
/// Which index suits a search depends on which of its filters are set.
const PLAN_EACH_TIME: &str = "SET LOCAL plan_cache_mode = force_custom_plan;";
/// Nobody is promised a lease, and one that is lost can be given again.
const SKIP_DISK: &str = "SET LOCAL synchronous_commit = off;";

#[derive(Clone)]
pub struct Store {
    pub(super) pool: PgPool,
    /// A transaction-mode pooler is in between, so nothing may outlive a transaction: no prepared
    /// statement, and no LISTEN.
    pub(crate) is_pooled: bool,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub async fn open(url: &str) -> anyhow::Result<Self> {
        Self::open_with(url, CONNECTIONS_DEFAULT).await
    }

    /// One of the `connections` is left for LISTEN. So the pool may hold only one, and whoever has a
    /// connection must never wait for a second.
    pub(crate) async fn open_with(url: &str, connections: u32) -> anyhow::Result<Self> {
        let store = Self::connect_with(url, connections).await?;
        schema::migrate(store.pool.acquire().await?.detach()).await?;
        Ok(store)
    }

    /// Changes nothing.
    pub(crate) async fn connect(url: &str) -> anyhow::Result<Self> {
        Self::connect_with(url, CONNECTIONS_DEFAULT).await
    }

    async fn connect_with(url: &str, connections: u32) -> anyhow::Result<Self> {
        let options = url::options(url)?;
        let is_pooled = timeout(2 * ACQUIRE_TIMEOUT, is_pooled(&options)).await;
        let silence = |_| Err(io::Error::new(io::ErrorKind::TimedOut, "it does not answer").into());
        let is_pooled = is_pooled.unwrap_or_else(silence).with_context(|| url::place(&options))?;
        let options = options.statement_cache_capacity(if is_pooled { 0 } else { STATEMENTS_MAX });
        let pool = PgPoolOptions::new()
            .max_connections(connections - 1)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .acquire_slow_threshold(Duration::MAX)
            .after_connect(move |db, _| {
                Box::pin(async move { if is_pooled { Ok(()) } else { db.execute(NO_JIT).await.map(drop) } })
            })
            .test_before_acquire(false)
            .before_acquire(|db, usage| {
                Box::pin(async move { Ok(usage.idle_for < TRUSTED_IDLE || in_time(db.ping()).await?) })
            })
            .after_release(|db, _| {
                db.shrink_buffers();
                // A step that was given up leaves an answer outstanding.
                Box::pin(in_time(db.flush()))
            });
        Ok(Self { pool: pool.connect_lazy_with(options), is_pooled })
    }

    /// A connection to read from. Through a pooler even one statement takes two exchanges, which only a
    /// transaction keeps on one server connection.
    pub(crate) async fn read(&self) -> Result<Either<PoolConnection<Postgres>, PgTransaction<'static>>> {
        if self.is_pooled {
            return self.begin_with(&[BEGIN_READING]).await.map(Either::Right);
        }
        Box::pin(self.pool.acquire()).await.map(Either::Left)
    }

    pub(crate) async fn begin(&self) -> Result<PgTransaction<'static>> {
        self.begin_with(&[BEGIN]).await
    }

    /// Settling and leasing run for every few chunks. Their settings together are worth a fifth of the throughput.
    pub(crate) async fn begin_settling(&self) -> Result<PgTransaction<'static>> {
        self.begin_with(&[BEGIN, PLAN_FOR_MANY]).await
    }

    pub(crate) async fn begin_leasing(&self) -> Result<PgTransaction<'static>> {
        self.begin_with(&[BEGIN, PLAN_FOR_MANY, SKIP_DISK]).await
    }

    pub(crate) async fn begin_searching(&self) -> Result<PgTransaction<'static>> {
        self.begin_with(&[BEGIN_READING, PLAN_EACH_TIME]).await
    }

    /// The box keeps all that it takes to connect out of the memory of each request that waits for something else.
    async fn begin_with(&self, statements: &[&'static str]) -> Result<PgTransaction<'static>> {
        let sql = statements.concat() + if self.is_pooled { NO_JIT_THROUGH_POOLER } else { "" };
        Box::pin(self.pool.begin_with(AssertSqlSafe(sql))).await
    }

    /// A transaction of one change.
    pub(crate) async fn write<T>(&self, change: impl AsyncFnOnce(&mut Db) -> Result<T>) -> Result<T> {
        let mut db = self.begin().await?;
        let outcome = change(&mut db).await?;
        db.commit().await.map(|()| outcome)
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }
}

/// sqlx would wait for ever on a connection that has died silently.
async fn in_time(exchange: impl Future<Output = Result<()>>) -> Result<bool> {
    let answer = timeout(PING_TIMEOUT, exchange).await;
    answer.map_err(|elapsed| sqlx::Error::Io(elapsed.into()))?.map(|()| true)
}

/// Without a pooler, two connections each keep a server process of their own.
async fn is_pooled(options: &PgConnectOptions) -> Result<bool> {
    const ROUNDS: usize = 3;
    let server = async |db: &mut Db| {
        Result::Ok(sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(db).await?.get::<i32, _>(0))
    };
    let mut first = options.connect().await?;
    let mut second = options.connect().await?;
    let own = server(&mut first).await?;
    let mut is_shared = false;
    for _ in 0..ROUNDS {
        let mut held = second.begin().await?;
        is_shared = is_shared || server(&mut held).await? == own || server(&mut first).await? != own;
        held.rollback().await?;
    }
    first.close().await?;
    second.close().await.map(|()| is_shared)
}
