//! What crosses the network between machines, and what a silent connection may cost.

#[cfg(target_os = "linux")]
mod authorities;
mod encryption;
mod login;
#[cfg(target_os = "linux")]
mod office;
mod one_connection;
mod silence;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use nix::sys::signal::Signal;
use tokio::process::Command;

use crate::support::{Finished, Folder, Process, free_port, muster};

/// A `muster up` on loopback, without a node of its own.
struct Up {
    home: Folder,
    port: u16,
    process: Process,
}

impl Up {
    async fn start(flags: &[&str]) -> Self {
        let home = Folder::empty();
        let port = free_port();
        Self { process: Self::launch(&home, port, flags).await, home, port }
    }

    async fn launch(home: &Folder, port: u16, flags: &[&str]) -> Process {
        let mut command = muster(home.path());
        command.args(["up", "--data-dir", "up", "--slots", "0", "--listen", &format!("127.0.0.1:{port}")]);
        let mut process = Process::start(command.args(flags));
        process.logs("Muster is up").await;
        process
    }

    async fn start_again(&mut self, flags: &[&str]) {
        self.process = Self::launch(&self.home, self.port, flags).await;
    }

    /// Killing it would leave its Postgres behind.
    async fn stop(&mut self) {
        stop(&mut self.process).await;
    }

    fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.port)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.home.path().join("up").join(name)
    }

    fn variable(&self, name: &str) -> String {
        let text = std::fs::read_to_string(self.file("env")).unwrap();
        text.lines().find_map(|line| line.strip_prefix(&format!("{name}="))).unwrap().to_owned()
    }
}

async fn stop(process: &mut Process) {
    process.signal(Signal::SIGINT);
    process.finish().await.output();
}

fn node(home: &Folder, url: &str, join_token: Option<&str>) -> Command {
    let mut command = muster(home.path());
    command.args(["node", "--data-dir", "node", "--slots", "1", "--allow-commands", "--url", url]);
    command.envs(join_token.map(|token| ("MUSTER_JOIN_TOKEN", token)));
    command
}

async fn joined(node: &mut Command) -> Process {
    let mut process = Process::start(node);
    process.logs("hearing pushes").await;
    process
}

async fn client(home: &Folder, url: &str, token: &str, arguments: &[&str]) -> Finished {
    Process::run(muster(home.path()).args(arguments).env("MUSTER_URL", url).env("MUSTER_TOKEN", token)).await
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}
