//! Applies the rules of `muster_sentinel_core` to the database, and tells nodes and watchers.
//!
//! Every step is a transaction that any sentinel may run at any time. What is kept in memory only
//! says what to look at soon; timers look at everything.

mod admit;
mod announce;
mod complete;
mod credit;
mod decide;
mod dispatch;
mod end;
mod heartbeat;
mod inbox;
mod intents;
mod listen;
mod plan;
mod prune;
mod reclaim;
mod results;
mod revoke;
mod totals;
mod withdraw;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use muster_beacon::Beacon;
use muster_protocol::{DeploymentId, JobId, NodeId};
use muster_sentinel_core::Timing;
use parking_lot::Mutex;
use tokio::task::JoinSet;

pub(crate) use admit::Refusal;
use inbox::Inbox;

use crate::Limits;
use crate::clock::Clock;
use crate::metrics::Metrics;
use crate::store::Store;

/// A step that takes longer is stuck on a connection that died silently.
const STEP_TIMEOUT: Duration = Duration::from_secs(20);
/// Less takes no longer to work on than to hand to another thread.
const FEW_REPORT_BYTES: usize = 4 << 10;
const COMPLAINT_GAP: Duration = Duration::from_secs(2);

pub(crate) struct Scheduler {
    pub(crate) store: Store,
    pub(crate) beacon: Beacon,
    pub(crate) deployment: DeploymentId,
    pub(crate) clock: Clock,
    pub(crate) metrics: Metrics,
    pub(crate) limits: Limits,
    pub(crate) timing: Timing,
    /// How long a finished job keeps its chunks.
    retention: Duration,
    /// NOTIFY is known to arrive. Without it, jobs from elsewhere wait for a rescan.
    pub(crate) is_listening: AtomicBool,
    /// Nodes that may have room, or [`Inbox::post_all`] when jobs have new work.
    to_dispatch: Inbox<NodeId>,
    /// Unless the last look found none, a node that hands in work is served again at once.
    has_seen_work: AtomicBool,
    /// One submission at a time may carve claims of its own, so that no two fill the same slots.
    first_claims_turn: tokio::sync::Mutex<()>,
    to_plan: Inbox<JobId>,
    to_complete: complete::Queue,
    to_relay: Inbox<NodeId>,
    own_submissions: listen::OwnSubmissions,
    pub(crate) intents: intents::Cache,
    progress_pushed_at: announce::Throttle,
    complained_at: Mutex<Option<Instant>>,
}

impl Scheduler {
    pub(crate) async fn new(
        store: Store,
        beacon: Beacon,
        timing: Timing,
        retention: Duration,
        limits: Limits,
    ) -> anyhow::Result<Self> {
        let mut db = store.read().await?;
        Ok(Self {
            deployment: crate::store::deployment::id(&mut db).await?,
            clock: Clock::new(crate::store::deployment::now(&mut db).await?),
            store,
            beacon,
            metrics: Metrics::new(),
            limits,
            timing,
            retention,
            is_listening: AtomicBool::new(false),
            to_dispatch: Inbox::default(),
            has_seen_work: AtomicBool::new(true),
            first_claims_turn: tokio::sync::Mutex::default(),
            to_plan: Inbox::default(),
            to_complete: complete::Queue::default(),
            to_relay: Inbox::default(),
            own_submissions: listen::OwnSubmissions::default(),
            intents: intents::Cache::default(),
            progress_pushed_at: announce::Throttle::default(),
            complained_at: Mutex::default(),
        })
    }

    /// The loops never end by themselves.
    pub(crate) fn spawn_loops(self: &Arc<Self>) -> JoinSet<()> {
        let mut loops = JoinSet::new();
        loops.spawn(self.clone().keep_listening());
        loops.spawn(self.clone().keep_planning());
        loops.spawn(self.clone().keep_dispatching());
        loops.spawn(self.clone().keep_completing());
        loops.spawn(self.clone().keep_relaying());
        loops
    }

    /// Runs a step that a timer or a node will try again, so a failure is only logged.
    pub(crate) async fn attempt<T>(
        &self,
        what: &str,
        step: impl Future<Output = anyhow::Result<T>>,
    ) -> Option<T> {
        let outcome = tokio::time::timeout(STEP_TIMEOUT, step).await;
        let outcome = outcome.unwrap_or_else(|_| Err(anyhow::anyhow!("the database does not answer")));
        outcome.inspect_err(|error| self.complain(what, error)).ok()
    }

    /// In an outage every step of every loop fails, and one line now and then says as much.
    pub(crate) fn complain(&self, what: &str, error: &dyn std::fmt::Display) {
        let mut complained_at = self.complained_at.lock();
        if complained_at.is_none_or(|last| last.elapsed() >= COMPLAINT_GAP) {
            *complained_at = Some(Instant::now());
            tracing::warn!("cannot {what}: {error}");
        }
    }
}

/// Works on so many bytes of reports without holding up the runtime. A panic is an error.
async fn compute<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> anyhow::Result<T> {
    if bytes > FEW_REPORT_BYTES {
        return Ok(tokio::task::spawn_blocking(work).await?);
    }
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| anyhow::anyhow!("the engine panicked"))
}
