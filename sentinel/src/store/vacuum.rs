//! Claims live for a second or so and pruning deletes in bulk, while autovacuum comes by once a minute.

use sqlx::AssertSqlSafe;

use super::{Result, Store};

#[derive(Default)]
pub(crate) struct Vacuum {
    /// The oldest snapshot that was in use at the last vacuum.
    horizon: Option<String>,
}

impl Vacuum {
    /// Vacuums the busy tables that have many dead rows, unless the snapshot that held back the last is still in use.
    pub(crate) async fn run(&mut self, store: &Store) -> Result<()> {
        let select = sqlx::query!(
            "SELECT string_agg(name, ', ') AS tables,
                    (SELECT backend_xmin::text FROM pg_stat_activity ORDER BY age(backend_xmin) DESC NULLS LAST LIMIT 1) AS horizon
             FROM unnest(ARRAY['muster.claims', 'muster.reports', 'muster.signatures', 'muster.audits', 'muster.sector_log',
                               'muster.new_usage']) AS name
             WHERE pg_stat_get_dead_tuples(name::regclass) > 5000 + pg_stat_get_live_tuples(name::regclass) / 5"
        );
        let due = select.fetch_one(&mut *store.read().await?).await?;
        let Some(tables) = due.tables.filter(|_| due.horizon != self.horizon) else { return Ok(()) };
        self.horizon = due.horizon;
        let vacuum = format!("VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP on) {tables}");
        sqlx::raw_sql(AssertSqlSafe(vacuum)).execute(&store.pool).await.map(drop)
    }
}
