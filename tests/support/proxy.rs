//! A load balancer, and a network that can be made to fail.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::sync::Notify;
use tokio::task::JoinSet;

#[derive(Clone)]
pub(crate) enum Upstream {
    Port(u16),
    Socket(PathBuf),
}

pub(crate) struct Proxy {
    pub(crate) port: u16,
    faults: Arc<Faults>,
    _task: JoinSet<()>,
}

#[derive(Default)]
struct Faults {
    cut: Notify,
    drops_listeners: AtomicBool,
    refuses_http2: AtomicBool,
    recording: Mutex<Option<Vec<u8>>>,
}

impl Proxy {
    /// Each connection goes to the next upstream that takes it.
    pub(crate) async fn start(upstreams: Vec<Upstream>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let faults = Arc::<Faults>::default();
        let mut task = JoinSet::new();
        let shared = faults.clone();
        task.spawn(async move {
            let mut upstreams = upstreams;
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                upstreams.rotate_left(1);
                connections.spawn(serve(client, upstreams.clone(), shared.clone()));
            }
        });
        Self { port, faults, _task: task }
    }

    pub(crate) fn database_url(&self) -> String {
        format!("postgresql://muster@127.0.0.1:{}/postgres", self.port)
    }

    /// From now on, keeps what passes in either direction.
    pub(crate) fn record(&self) {
        *self.faults.recording.lock() = Some(Vec::new());
    }

    pub(crate) fn recording(&self) -> Vec<u8> {
        self.faults.recording.lock().clone().unwrap()
    }

    /// As a proxy does that knows only HTTP/1.1.
    pub(crate) fn refuse_http2(&self) {
        self.faults.refuses_http2.store(true, Ordering::Relaxed);
    }

    /// How many are open now.
    pub(crate) fn connections(&self) -> usize {
        // This and the listener have one too.
        Arc::strong_count(&self.faults) - 2
    }

    /// Closes every open connection.
    pub(crate) fn cut(&self) {
        self.faults.cut.notify_waiters();
    }

    /// Silently swallows what is sent on a sentinel's LISTEN connections.
    pub(crate) fn drop_listeners_packets(&self, drops: bool) {
        self.faults.drops_listeners.store(drops, Ordering::Relaxed);
    }
}

async fn serve(client: TcpStream, upstreams: Vec<Upstream>, faults: Arc<Faults>) {
    client.set_nodelay(true).ok();
    let mut first_word = [0; 3];
    if faults.refuses_http2.load(Ordering::Relaxed)
        && client.peek(&mut first_word).await.is_ok()
        && &first_word == b"PRI"
    {
        return drop(client.try_write(b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\n\r\n"));
    }
    for upstream in upstreams {
        match upstream {
            Upstream::Port(port) => {
                let Ok(server) = TcpStream::connect(("127.0.0.1", port)).await else { continue };
                server.set_nodelay(true).ok();
                return relay(client, server, &faults).await;
            }
            Upstream::Socket(path) => {
                let Ok(server) = UnixStream::connect(path).await else { continue };
                return relay(client, server, &faults).await;
            }
        }
    }
}

async fn relay(client: TcpStream, server: impl AsyncRead + AsyncWrite, faults: &Faults) {
    let (from_client, to_client) = client.into_split();
    let (from_server, to_server) = tokio::io::split(server);
    let is_listener = AtomicBool::new(false);
    tokio::select! {
        () = pump(from_client, to_server, &is_listener, faults) => {}
        () = pump(from_server, to_client, &is_listener, faults) => {}
        () = faults.cut.notified() => {}
    }
}

async fn pump(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    is_listener: &AtomicBool,
    faults: &Faults,
) {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        if let Some(recording) = &mut *faults.recording.lock() {
            recording.extend(&buffer[..length]);
        }
        // Postgres clients name themselves in their first packet.
        is_listener.fetch_or(
            length < 200 && buffer[..length].windows(15).any(|w| w == b"muster listener"),
            Ordering::Relaxed,
        );
        let is_dropped =
            is_listener.load(Ordering::Relaxed) && faults.drops_listeners.load(Ordering::Relaxed);
        if !is_dropped && to.write_all(&buffer[..length]).await.is_err() {
            return;
        }
    }
}
