//! Steps that a timer or a node will try again, so that a failure is only logged.

use std::time::{Duration, Instant};

use anyhow::anyhow;
use parking_lot::Mutex;

const STEP_TIMEOUT: Duration = Duration::from_secs(20);
const SLOWEST_BYTES_PER_SEC: u64 = 1 << 20;
const COMPLAINT_GAP: Duration = Duration::from_secs(2);

pub(crate) async fn attempt<T>(
    what: &str,
    step: impl Future<Output = Result<T, impl Into<anyhow::Error>>>,
) -> Option<T> {
    in_time(step).await.inspect_err(|error| complain(what, error)).ok()
}

/// A step could otherwise wait for ever, on a lock or on a connection that died silently.
pub(crate) async fn in_time<T>(
    step: impl Future<Output = Result<T, impl Into<anyhow::Error>>>,
) -> anyhow::Result<T> {
    in_time_for(0, step).await
}

/// The same, for a step that moves so many bytes.
pub(crate) async fn in_time_for<T>(
    bytes: usize,
    step: impl Future<Output = Result<T, impl Into<anyhow::Error>>>,
) -> anyhow::Result<T> {
    let limit = STEP_TIMEOUT + Duration::from_secs(bytes as u64 / SLOWEST_BYTES_PER_SEC);
    let outcome = tokio::time::timeout(limit, step).await;
    outcome.map_err(|_| anyhow!("it was given up after {limit:?}"))?.map_err(Into::into)
}

/// In an outage every step of every loop fails, and one line now and then says as much.
pub(crate) fn complain(what: &str, error: &anyhow::Error) {
    static COMPLAINED_AT: Mutex<Option<Instant>> = Mutex::new(None);
    let mut complained_at = COMPLAINED_AT.lock();
    if complained_at.is_none_or(|last| last.elapsed() >= COMPLAINT_GAP) {
        *complained_at = Some(Instant::now());
        tracing::warn!("cannot {what}: {error:#}");
    }
}
