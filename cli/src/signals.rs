use std::io;
use std::task::Poll;

use futures_util::Stream;
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{ctrl_c, ctrl_close};

/// One item for each Ctrl-C or request to end from now on. They no longer end the process by themselves.
pub(crate) fn stop_requests() -> io::Result<impl Stream<Item = ()> + Unpin> {
    #[cfg(unix)]
    let mut interrupt = signal(SignalKind::interrupt())?;
    #[cfg(unix)]
    let mut terminate = signal(SignalKind::terminate())?;
    #[cfg(windows)]
    let mut interrupt = ctrl_c()?;
    #[cfg(windows)]
    let mut terminate = ctrl_close()?;
    Ok(futures_util::stream::poll_fn(move |context| match interrupt.poll_recv(context) {
        Poll::Pending => terminate.poll_recv(context),
        ready => ready,
    }))
}
