//! Runs a job's merging and planning off the async threads.

use std::sync::LazyLock;
use std::time::Duration;

use muster_engine::Intent;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// In variants times metrics.
const SMALL_SUMMARIES_MAX: usize = 256;

/// The allocator keeps what a thread frees for that thread. On many threads, large jobs took twice the memory.
static ONE_THREAD: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread()
        .max_blocking_threads(1)
        .thread_keep_alive(Duration::from_secs(3600))
        .build();
    runtime.expect("a runtime without I/O needs nothing of the system")
});

/// Its totals take many megabytes.
pub(super) fn is_large(intent: &Intent) -> bool {
    intent.summaries() > SMALL_SUMMARIES_MAX
}

pub(super) fn compute<T: Send + 'static>(
    intent: &Intent,
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    if is_large(intent) { ONE_THREAD.spawn_blocking(work) } else { tokio::task::spawn_blocking(work) }
}
