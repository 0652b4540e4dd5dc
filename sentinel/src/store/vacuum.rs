//! Claims live for a second or so and pruning deletes in bulk, while autovacuum comes by once a minute.

use sqlx::{AssertSqlSafe, Row};

use super::{Result, Store};

/// The busy tables with enough dead rows to be worth a vacuum, and the oldest snapshot in use.
const DUE: &str = "
    SELECT name, (SELECT backend_xmin::text FROM pg_stat_activity ORDER BY age(backend_xmin) DESC NULLS LAST LIMIT 1)
    FROM unnest(ARRAY['muster.claims', 'muster.reports', 'muster.signatures', 'muster.audits', 'muster.sector_log']) AS name
    WHERE pg_stat_get_dead_tuples(name::regclass) > 5000 + pg_stat_get_live_tuples(name::regclass) / 5";

impl Store {
    /// Does nothing while the snapshot that held back the last vacuum is still in use.
    pub(crate) async fn vacuum(&self) -> Result<()> {
        let due = sqlx::raw_sql(DUE).fetch_all(&self.lender.pool).await?;
        let Some(horizon) = due.first().map(|row| row.get::<String, _>(1)) else { return Ok(()) };
        if self.vacuumed_to.lock().replace(horizon.clone()) == Some(horizon) {
            return Ok(());
        }
        let tables = due.iter().map(|row| row.get(0)).collect::<Vec<&str>>().join(", ");
        let vacuum = format!("VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP on) {tables}");
        sqlx::raw_sql(AssertSqlSafe(vacuum)).execute(&self.lender.pool).await.map(drop)
    }
}
