//! The brokers' client libraries trace what they send, credentials included. Here they have no log to
//! write to, whatever its filter is.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tracing::Dispatch;
use tracing::instrument::{WithDispatch, WithSubscriber};

use crate::BeaconError;

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    let silence = || std::mem::forget(tracing::dispatcher::set_default(&Dispatch::none()));
    Builder::new_multi_thread()
        .worker_threads(1)
        .thread_name("broker")
        .on_thread_start(silence)
        .enable_all()
        .build()
});

pub(crate) fn quietly<F: Future>(work: F) -> WithDispatch<F> {
    work.with_subscriber(Dispatch::none())
}

/// For work that spawns tasks of its own, which must be as quiet.
pub(crate) async fn on_quiet_thread<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T, BeaconError> {
    RUNTIME.as_ref().map_err(BeaconError::new)?.spawn(work).await.map_err(BeaconError::new)
}
