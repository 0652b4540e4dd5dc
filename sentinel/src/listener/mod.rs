//! Serves HTTP/1.1 and HTTP/2 on a port, and closes the connections that fall silent.
//!
//! Only a wait for the peer is timed. So a handler may take its time, and a stream may have nothing to say.

mod activity;

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use futures_util::TryFutureExt;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::service::TowerToHyperService;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tower_http::timeout::RequestBodyTimeout;

use self::activity::Activity;
use crate::api::routes::use_https_router;

/// The first byte of every TLS connection, and of no HTTP request.
const TLS_HANDSHAKE: u8 = 0x16;
/// Linux would queue megabytes, and a slow reader would seem silent until it had taken a third of them.
#[cfg(target_os = "linux")]
const UNSENT_BYTES_MAX: u32 = 128 << 10;

pub(crate) struct Listener {
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
    silence_limit: Duration,
}

struct Connection {
    router: Router,
    silence_limit: Duration,
    stopping: CancellationToken,
}

impl Listener {
    pub(crate) async fn bind(
        address: SocketAddr,
        flag: &str,
        tls: Option<TlsAcceptor>,
        silence_limit: Duration,
    ) -> anyhow::Result<Self> {
        let socket = TcpListener::bind(address).await;
        let socket = socket.with_context(|| format!("cannot listen on {address}; choose another {flag}"))?;
        Ok(Self { socket, tls, silence_limit })
    }

    pub(crate) fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    pub(crate) fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

    /// Ends once `stopping` is cancelled and the requests under way are answered.
    pub(crate) async fn serve(mut self, router: Router, stopping: CancellationToken) {
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                // axum's `accept` waits out a lack of file descriptors.
                (stream, peer) = axum::serve::Listener::accept(&mut self.socket) => {
                    let silence_limit = self.silence_limit;
                    let connection = Connection { router: router.clone(), silence_limit, stopping: stopping.clone() };
                    let served = connection.serve(stream, self.tls.clone());
                    connections.spawn(served.unwrap_or_else(move |error| tracing::debug!(%peer, "closed a connection: {error:#}")));
                }
                Some(_) = connections.join_next() => {}
                () = stopping.cancelled() => break,
            }
        }
        drop(self);
        while connections.join_next().await.is_some() {}
    }
}

impl Connection {
    async fn serve(self, stream: TcpStream, tls: Option<TlsAcceptor>) -> anyhow::Result<()> {
        // The connection works without these.
        drop(self.tune(&stream));
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(self.silence_limit));
        let stream = Box::pin(stream);
        let Some(tls) = tls else { return self.serve_http(stream).await };

        let deadline = Instant::now() + self.silence_limit;
        let mut first_byte = [0];
        timeout_at(deadline, stream.get_ref().peek(&mut first_byte)).await??;
        if first_byte != [TLS_HANDSHAKE] {
            return Self { router: use_https_router(), ..self }.serve_http(stream).await;
        }
        // Unboxed, each copy of the TLS state would take room for as long as the connection lasts.
        let stream = Box::new(Box::pin(timeout_at(deadline, tls.accept(stream))).await??);
        self.serve_http(stream).await
    }

    fn tune(&self, stream: &TcpStream) -> io::Result<()> {
        let socket = SockRef::from(stream);
        socket.set_tcp_nodelay(true)?;
        // Finds the machine that vanished from a WebSocket on which neither end has anything to say.
        socket.set_tcp_keepalive(
            &TcpKeepalive::new().with_time(self.silence_limit).with_interval(self.silence_limit),
        )?;
        #[cfg(target_os = "linux")]
        socket.set_tcp_notsent_lowat(UNSENT_BYTES_MAX)?;
        Ok(())
    }

    async fn serve_http(
        self,
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) -> anyhow::Result<()> {
        let limit = self.silence_limit;
        let activity = Activity::new();
        let router = TowerToHyperService::new(RequestBodyTimeout::new(self.router, limit));
        let service = service_fn(|request| {
            let under_way = activity.begin();
            router.call(request).map_ok(|response| under_way.until_sent(response))
        });
        let mut builder = auto::Builder::new(TokioExecutor::new());
        builder.http1().timer(TokioTimer::new()).header_read_timeout(limit);
        builder.http2().timer(TokioTimer::new()).keep_alive_interval(limit).keep_alive_timeout(limit);
        let mut connection =
            std::pin::pin!(builder.serve_connection_with_upgrades(TokioIo::new(stream), service));
        tokio::select! {
            served = &mut connection => return served.map_err(anyhow::Error::from_boxed),
            () = activity.until_idle_for(limit) => {}
            () = self.stopping.cancelled() => {}
        }
        connection.as_mut().graceful_shutdown();
        connection.await.map_err(anyhow::Error::from_boxed)
    }
}
