use std::net::TcpListener;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::process::Command;

use super::Process;

/// Below the ports that the system hands out, so that a restarted server gets its own back.
pub(crate) fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next =
        || (10_000 + (std::process::id() % 40 * 500 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000) as u16;
    std::iter::repeat_with(next).find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).unwrap()
}

pub(crate) struct Nats {
    port: u16,
    _process: Process,
}

impl Nats {
    pub(crate) async fn start() -> Self {
        Self::start_on(free_port()).await
    }

    async fn start_on(port: u16) -> Self {
        let mut process =
            Process::start(Command::new("nats-server").args(["-a", "127.0.0.1", "-p", &port.to_string()]));
        process.logs("Server is ready").await;
        Self { port, _process: process }
    }

    pub(crate) fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }
}
