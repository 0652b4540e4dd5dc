use futures_util::Stream;
use tokio::signal::unix::{SignalKind, signal};

/// One item for each SIGINT or SIGTERM from now on. They no longer end the process by themselves.
pub(crate) fn stop_requests() -> std::io::Result<impl Stream<Item = ()> + Unpin> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(futures_util::stream::poll_fn(move |context| match interrupt.poll_recv(context) {
        std::task::Poll::Pending => terminate.poll_recv(context),
        ready => ready,
    }))
}
