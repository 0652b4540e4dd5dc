//! Lending connections, the last used first.
//!
//! sqlx's pool lends them in turn, so that under a light load each statement is prepared on many, and
//! runs on one whose caches are cold. A few that were used just now are therefore kept in front of it.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sqlx::pool::PoolConnection;
use sqlx::{AssertSqlSafe, Connection, Executor, PgPool, Postgres};
use tokio::time::timeout;

use super::{Db, Result};

/// Far fewer than the pool has, so that those who wait for the pool are served too.
const WARM_MAX: usize = 3;
/// A connection that was used more recently is not pinged first, which saves a round trip.
pub(super) const TRUSTED_IDLE: Duration = Duration::from_secs(2);
/// For a statement whose caller gave up, and for the rollback after it.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Lender {
    pub(super) pool: PgPool,
    /// With the time that each came back, the latest last.
    warm: Mutex<Vec<(PoolConnection<Postgres>, Instant)>>,
}

/// A connection. Dropping it rolls back what was not committed.
pub(crate) struct Loan {
    lender: Arc<Lender>,
    /// Until it is given back.
    connection: Option<PoolConnection<Postgres>>,
    is_in_transaction: bool,
}

impl Lender {
    pub(super) fn new(pool: PgPool) -> Arc<Self> {
        Arc::new(Self { pool, warm: Mutex::default() })
    }

    pub(super) async fn lend(self: &Arc<Self>) -> Result<Loan> {
        let warm = self.warm.lock().pop().filter(|(_, since)| since.elapsed() < TRUSTED_IDLE);
        let connection = match warm {
            Some((connection, _)) => connection,
            None => self.pool.acquire().await?,
        };
        Ok(Loan { lender: self.clone(), connection: Some(connection), is_in_transaction: false })
    }

    pub(super) async fn close(&self) {
        let closed = self.pool.close();
        self.warm.lock().clear();
        closed.await;
    }

    /// Only for one that has just answered, and has no transaction open.
    fn take_back(&self, connection: PoolConnection<Postgres>) {
        let mut warm = self.warm.lock();
        if warm.len() < WARM_MAX && !self.pool.is_closed() {
            warm.push((connection, Instant::now()));
        }
    }
}

impl Drop for Lender {
    /// Giving them back to the pool would need a runtime.
    fn drop(&mut self) {
        self.warm.get_mut().drain(..).for_each(|(connection, _)| drop(connection.detach()));
    }
}

impl Loan {
    pub(super) async fn begin(mut self, statement: String) -> Result<Self> {
        self.is_in_transaction = true;
        self.execute(sqlx::raw_sql(AssertSqlSafe(statement))).await?;
        Ok(self)
    }

    pub(crate) async fn commit(self) -> Result<()> {
        self.end("COMMIT").await
    }

    pub(crate) async fn rollback(self) -> Result<()> {
        self.end("ROLLBACK").await
    }

    async fn end(mut self, statement: &'static str) -> Result<()> {
        self.execute(statement).await?;
        self.connection.take().into_iter().for_each(|connection| self.lender.take_back(connection));
        Ok(())
    }
}

impl Drop for Loan {
    /// It may have broken, or be halfway through a statement.
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take() else { return };
        let (lender, is_in_transaction) = (self.lender.clone(), self.is_in_transaction);
        tokio::spawn(async move {
            let settle = async {
                if is_in_transaction {
                    connection.execute("ROLLBACK").await.map(drop)
                } else {
                    connection.ping().await
                }
            };
            match timeout(SETTLE_TIMEOUT, settle).await {
                Ok(Ok(())) => lender.take_back(connection),
                _ => drop(connection.detach()),
            }
        });
    }
}

impl Deref for Loan {
    type Target = Db;

    fn deref(&self) -> &Db {
        self.connection.as_ref().expect("it is given back only as the loan ends")
    }
}

impl DerefMut for Loan {
    fn deref_mut(&mut self) -> &mut Db {
        self.connection.as_mut().expect("it is given back only as the loan ends")
    }
}
