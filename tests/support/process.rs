use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::NamedTempFile;
use tokio::process::{Child, Command};

use super::{PATIENCE, eventually};

pub(crate) fn binary() -> PathBuf {
    std::env::var_os("TESTED_BINARY").unwrap_or(env!("CARGO_BIN_EXE_muster").into()).into()
}

/// The binary under test, at home in `home` and blind to the developer's own settings.
pub(crate) fn muster(home: &Path) -> Command {
    let mut command = Command::new(binary());
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home).current_dir(home);
    // Beside other tests, a node at low priority would hardly move.
    command.env("MUSTER_PRIORITY", "normal");
    command
}

/// Killed when dropped. Its output is shown if the test is failing.
pub(crate) struct Process {
    child: Child,
    pub(crate) pid: Pid,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Process {
    pub(crate) fn start(command: &mut Command) -> Self {
        let stdout = NamedTempFile::new().unwrap();
        let stderr = NamedTempFile::new().unwrap();
        command
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap())
            .stdin(Stdio::null());
        let child = command.kill_on_drop(true).spawn();
        let child = child
            .unwrap_or_else(|error| panic!("cannot start {command:?}; `scripts/test` installs it: {error}"));
        Self { pid: Pid::from_raw(child.id().unwrap() as i32), child, stdout, stderr }
    }

    pub(crate) async fn run(command: &mut Command) -> Finished {
        Self::start(command).finish().await
    }

    pub(crate) fn log(&self) -> String {
        read(&self.stderr)
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub(crate) async fn logs(&mut self, text: &str) {
        eventually(text, async || {
            let was_running = self.is_running();
            let found = (self.log() + &read(&self.stdout)).contains(text);
            assert!(found || was_running, "the process ended without logging {text:?}");
            found.then_some(())
        })
        .await;
    }

    pub(crate) fn signal(&self, signal: Signal) {
        assert!(self.child.id().is_some(), "the process has ended");
        kill(self.pid, signal).unwrap();
    }

    /// SIGKILL.
    pub(crate) async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    pub(crate) async fn finish(&mut self) -> Finished {
        let status =
            tokio::time::timeout(PATIENCE, self.child.wait()).await.expect("the process hangs").unwrap();
        Finished { code: status.code(), stdout: read(&self.stdout), stderr: self.log() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            eprintln!(
                "--- process {}:\n{}",
                self.pid,
                &log[log.ceil_char_boundary(log.len().saturating_sub(3000))..]
            );
        }
    }
}

impl Finished {
    #[track_caller]
    pub(crate) fn output(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:?}");
        &self.stdout
    }

    #[track_caller]
    pub(crate) fn json<T: serde::de::DeserializeOwned>(&self) -> T {
        serde_json::from_str(self.output()).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert_fails(&self, code: i32, message: &str) {
        assert_eq!(self.code, Some(code), "{self:?}");
        super::assert_contains(&self.stderr, message);
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned()
}
