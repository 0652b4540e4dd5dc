//! The servers around Muster, each on loopback and with its telemetry off.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use nix::unistd::Uid;
use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio::process::Command;

use super::{Process, until};

const CENTRIFUGO_API_KEY: &str = "api-key-of-the-tests";
const CENTRIFUGO_SECRET: &str = "token-secret-of-the-tests";

/// Below the ports that the system hands out, so that a restarted server gets its own back.
pub(crate) fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next =
        || (10_000 + (std::process::id() % 40 * 500 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000) as u16;
    std::iter::repeat_with(next).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

/// A process that can be killed, and started again on its port.
pub(crate) struct Server {
    pub(crate) port: u16,
    pub(crate) process: Process,
    command: Command,
    _folder: TempDir,
}

impl Server {
    pub(crate) async fn start(program: &str, configure: impl FnOnce(&mut Command, &str, &Path)) -> Self {
        let port = free_port();
        let folder = TempDir::new().unwrap();
        let mut command = Command::new(program);
        configure(command.current_dir(&folder), &port.to_string(), folder.path());
        let mut server = Self { port, process: Process::start(&mut command), command, _folder: folder };
        server.listens().await;
        server
    }

    pub(crate) async fn start_again(&mut self) {
        self.process = Process::start(&mut self.command);
        self.listens().await;
    }

    async fn listens(&mut self) {
        until("a server to listen", async || {
            assert!(self.process.is_running(), "{:?} has ended", self.command);
            TcpStream::connect(("127.0.0.1", self.port)).await.is_ok()
        })
        .await;
    }

    pub(crate) fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.port)
    }

    pub(crate) async fn nats() -> Self {
        Self::start("nats-server", |command, port, _| {
            command.args(["-a", "127.0.0.1", "-p", port]);
        })
        .await
    }

    pub(crate) async fn nats_with_payload_limit(bytes: usize) -> Self {
        Self::start("nats-server", |command, port, folder| {
            std::fs::write(folder.join("nats.conf"), format!("max_payload: {bytes}")).unwrap();
            command.args(["-a", "127.0.0.1", "-p", port, "-c", "nats.conf"]);
        })
        .await
    }

    pub(crate) async fn redis() -> Self {
        Self::start("redis-server", |command, port, _| {
            command.args(["--bind", "127.0.0.1", "--port", port, "--save", ""]);
        })
        .await
    }

    /// In transaction mode, with fewer server connections than a sentinel has clients.
    pub(crate) async fn pgbouncer(postgres_port: u16) -> Self {
        Self::start("pgbouncer", |command, port, folder| {
            let settings = format!(
                "[databases]\npostgres = host=127.0.0.1 port={postgres_port} user=muster\n[pgbouncer]\n\
                 listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
                 pool_mode = transaction\ndefault_pool_size = 4\n"
            );
            std::fs::write(folder.join("pgbouncer.ini"), settings).unwrap();
            command.args(Uid::effective().is_root().then_some("--user=nobody")).arg("pgbouncer.ini");
        })
        .await
    }
}

/// Centrifugo with the configuration file that is deployed, and its broker and presence store.
pub(crate) struct Brokers {
    pub(crate) nats: Server,
    pub(crate) redis: Server,
    pub(crate) centrifugo: Server,
    api_port: u16,
}

impl Brokers {
    pub(crate) async fn start() -> Self {
        let nats = Server::nats().await;
        let redis = Server::redis().await;
        let api_port = free_port();
        let centrifugo = Server::start("centrifugo", |command, port, _| {
            command
                .arg("--config")
                .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../infra/centrifugo.json"));
            command.envs([
                ("CENTRIFUGO_HTTP_SERVER_ADDRESS", "127.0.0.1"),
                ("CENTRIFUGO_HTTP_SERVER_INTERNAL_ADDRESS", "127.0.0.1"),
                ("CENTRIFUGO_HTTP_SERVER_PORT", port),
                ("CENTRIFUGO_HTTP_SERVER_INTERNAL_PORT", &api_port.to_string()),
                ("CENTRIFUGO_HTTP_API_KEY", CENTRIFUGO_API_KEY),
                ("CENTRIFUGO_CLIENT_TOKEN_HMAC_SECRET_KEY", CENTRIFUGO_SECRET),
                ("CENTRIFUGO_BROKER_NATS_URL", &nats.url("nats")),
                ("CENTRIFUGO_PRESENCE_MANAGER_REDIS_ADDRESS", &redis.url("redis")),
                // Hurried, so that a short test sees pings and expired tokens.
                ("CENTRIFUGO_CLIENT_PING_INTERVAL", "3s"),
                ("CENTRIFUGO_CLIENT_PONG_TIMEOUT", "2s"),
                ("CENTRIFUGO_CLIENT_EXPIRED_CLOSE_DELAY", "2s"),
            ]);
        });
        Self { centrifugo: centrifugo.await, nats, redis, api_port }
    }

    /// For a sentinel whose nodes reach Centrifugo at `public_port`.
    pub(crate) fn flags(&self, public_port: u16) -> String {
        format!(
            "--beacon centrifugo --centrifugo-url http://127.0.0.1:{public_port} \
             --centrifugo-api-url http://127.0.0.1:{} --centrifugo-api-key {CENTRIFUGO_API_KEY} \
             --centrifugo-token-secret {CENTRIFUGO_SECRET}",
            self.api_port
        )
    }
}

/// A file system of 100 MB, mounted in a namespace of its own so that it goes with the test.
pub(crate) struct SmallDisk {
    pub(crate) path: PathBuf,
    _holder: Process,
    _mount_point: TempDir,
}

impl SmallDisk {
    pub(crate) async fn mount() -> Self {
        let mount_point = TempDir::new().unwrap();
        let mut command = Command::new("unshare");
        command
            .args((!Uid::effective().is_root()).then_some("--map-root-user"))
            .args(["--mount", "sh", "-c"]);
        command
            .args(["mount -t tmpfs -o size=100m small \"$0\" && echo mounted && exec sleep 900"])
            .arg(mount_point.path());
        let mut holder = Process::start(&mut command);
        holder.logs("mounted").await;
        let path = format!("/proc/{}/root{}", holder.pid, mount_point.path().display()).into();
        Self { path, _holder: holder, _mount_point: mount_point }
    }

    pub(crate) fn fill(&self) {
        let mut filler = std::fs::File::create(self.path.join("filler")).unwrap();
        assert_eq!(
            std::io::copy(&mut std::io::repeat(1), &mut filler).unwrap_err().kind(),
            std::io::ErrorKind::StorageFull
        );
    }

    pub(crate) fn free(&self) {
        std::fs::remove_file(self.path.join("filler")).unwrap();
    }
}

/// Makes `command` see the date moved by what the file `offset` says, such as `+30d`, at any moment.
pub(crate) async fn with_false_date<'a>(command: &'a mut Command, offset: &Path) -> &'a mut Command {
    let library =
        Process::run(Command::new("faketime").args(["-m", "now", "printenv", "LD_PRELOAD"])).await.stdout;
    command.env("LD_PRELOAD", library.trim()).env("FAKETIME_TIMESTAMP_FILE", offset);
    command.envs([
        ("FAKETIME_NO_CACHE", "1"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ("FAKETIME_FORCE_MONOTONIC_FIX", "0"),
    ])
}
