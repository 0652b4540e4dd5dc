//! A user's home folder, with data folders of `muster up` in it.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use nix::sys::signal::Signal;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use crate::support::{Finished, Postgres, Process, free_port, job, muster};

pub(super) struct Home {
    folder: TempDir,
    pub(super) search_path: OsString,
    /// Each `muster up` listens here, as one that replaces another would.
    pub(super) address: String,
}

impl Home {
    pub(super) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("job.toml"), job(1000, "")).unwrap();
        let search_path = std::env::var_os("PATH").unwrap();
        Self { folder, search_path, address: format!("127.0.0.1:{}", free_port()) }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `words` have spaces between.
    pub(super) fn command(&self, words: &str) -> Command {
        let mut command = muster(self.folder.path());
        command.args(words.split(' ')).env("PATH", &self.search_path);
        command
    }

    pub(super) async fn run(&self, words: &str) -> Finished {
        Process::run(&mut self.command(words)).await
    }

    /// The ids of what `muster jobs` or the like lists, in order.
    pub(super) async fn ids(&self, words: &str) -> Vec<String> {
        let listed: Vec<Value> = self.run(&format!("{words} --json")).await.json();
        let mut ids = Vec::from_iter(listed.iter().map(|item| item["id"].as_str().unwrap().to_owned()));
        ids.sort();
        ids
    }

    pub(super) fn start_up(&self, data: &str) -> Process {
        Process::start(
            &mut self.command(&format!("up --listen {} --slots 1 --data-dir {data}", self.address)),
        )
    }

    pub(super) async fn up(&self, data: &str) -> Process {
        let mut up = self.start_up(data);
        up.logs("Muster is up").await;
        up
    }

    /// From the `env` of a data folder.
    pub(super) fn variable(&self, data: &str, name: &str) -> String {
        let text = self.read(&format!("{data}/env"));
        text.lines().find_map(|line| line.strip_prefix(&format!("{name}="))).unwrap().to_owned()
    }
}

/// A `muster up` that a failing test kills leaves its Postgres.
impl Drop for Home {
    fn drop(&mut self) {
        for entry in std::fs::read_dir(&self.folder).unwrap().flatten() {
            drop(Postgres::stop_leftover(&entry.path().join("postgres")));
        }
    }
}

pub(super) async fn stop(mut up: Process) {
    up.signal(Signal::SIGINT);
    up.finish().await.output();
}

/// A backup's bare dump without its last rows, so that a restore fails only after it has begun.
pub(super) fn cut_dump(backup: &[u8]) -> Vec<u8> {
    let mut archive = tar::Archive::new(backup);
    let dump =
        archive.entries().unwrap().flatten().find(|entry| *entry.path_bytes() == *b"muster.dump").unwrap();
    backup[dump.raw_file_position() as usize..][..dump.size() as usize - 100].to_vec()
}

pub(super) fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

pub(super) fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}
