//! Work on a timer. Every sentinel does it, and the database's locks keep them out of each other's way.

use std::sync::Arc;
use std::time::Duration;

use muster_beacon::Beacon;
use muster_sentinel_core::Timing;
use tokio::time::sleep;

use crate::attempt::attempt;
use crate::clock::Clock;
use crate::scheduler::{Announcer, Dispatcher, reclaim, revoke};
use crate::store::owners::usage;
use crate::store::{Store, nodes};

const SECOND: Duration = Duration::from_secs(1);

pub(crate) async fn keep_time(
    store: Store,
    announcer: Arc<Announcer>,
    beacon: Arc<Beacon>,
    clock: Arc<Clock>,
    timing: Timing,
) {
    tokio::join!(
        Dispatcher::keep_asking_for_rescans(&announcer),
        every(SECOND, async || announcer.to_plan.post_rescan()),
        every(SECOND, || attempt("read the database's clock", clock.set(&store))),
        every(SECOND, || attempt("reclaim chunks", reclaim::sweep(&store, &announcer, timing))),
        every(SECOND, || attempt("count the nodes", count_nodes(&store, &announcer))),
        every(SECOND, || attempt("add up CPU time", fold_usage(&store))),
        every(2 * SECOND, || attempt("check presence", reclaim::check_presence(&store, &beacon, timing))),
        every(5 * SECOND, || attempt("clear up after a revocation", revoke::clear_up(&store, &announcer))),
    );
}

async fn count_nodes(store: &Store, announcer: &Announcer) -> sqlx::Result<()> {
    nodes::count(&mut *store.read().await?).await.map(|count| announcer.set_fleet_size(count))
}

async fn fold_usage(store: &Store) -> sqlx::Result<()> {
    let mut db = store.begin().await?;
    usage::fold(&mut db).await?;
    db.commit().await
}

/// The pause comes between two runs, so that a slow database is not piled upon.
async fn every<Run: Future>(pause: Duration, run: impl Fn() -> Run) {
    loop {
        run().await;
        sleep(pause).await;
    }
}
