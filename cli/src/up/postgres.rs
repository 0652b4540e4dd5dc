//! A private Postgres. It has no TCP port, only a socket in a folder that its owner alone can enter.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::ErrorKind;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, chown};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid, User};

use super::programs;

const SOCKET: &str = ".s.PGSQL.5432";
const SOCKET_NOTE: &str = "socket-folder";
const POLL: Duration = Duration::from_millis(10);
/// How long what is left of a killed server may keep a new one from starting.
const LEFTOVERS_LIMIT: Duration = Duration::from_secs(10);
const LOG_BYTES_MAX: u64 = 10 << 20;

pub(crate) struct Postgres {
    programs: PathBuf,
    data: PathBuf,
    socket_folder: PathBuf,
    settings: Vec<String>,
    /// Postgres refuses to run as root, so root lends it another account.
    account: Option<User>,
    server: Option<Child>,
}

impl Postgres {
    /// Makes the database in `folder` on first use. Each of `settings` is a `name=value`.
    pub(crate) fn start(folder: &Path, settings: &[&str]) -> anyhow::Result<Self> {
        let data = folder.join("data");
        let major = major_version(&data)?;
        let programs =
            major.map_or_else(programs::for_new_database, |major| programs::for_database(&data, major))?;
        let lent = || ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?);
        let account =
            Uid::effective().is_root().then(|| lent().context("there is no `postgres` or `nobody` user"));
        let settings = settings.iter().map(|&setting| setting.to_owned()).collect();
        let mut postgres = Self {
            programs,
            data,
            socket_folder: PathBuf::new(),
            settings,
            account: account.transpose()?,
            server: None,
        };

        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        postgres.socket_folder = socket_path(&folder.join(SOCKET_NOTE))?;
        if major.is_none() {
            postgres.initialize().context("cannot create the database")?;
        }
        postgres.launch()?;
        Ok(postgres)
    }

    /// Stops the server that a killed `muster up` left in `folder`. It needs none of Postgres's programs.
    pub(crate) fn stop_leftover(folder: &Path) -> anyhow::Result<()> {
        let data = folder.join("data");
        let Some(socket_folder) = saved_socket_path(&folder.join(SOCKET_NOTE)) else { return Ok(()) };
        let is_left = stop_if_answering(&data, &socket_folder) && pid_in(&pid_file(&data)).is_some();
        ensure!(!is_left, "the Postgres in {} does not stop", data.display());
        drop(fs::remove_dir(socket_folder));
        Ok(())
    }

    pub(crate) fn url(&self) -> String {
        format!("postgresql://muster@localhost/postgres?host={}", self.socket_folder.display())
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.server.as_mut().is_some_and(|server| matches!(server.try_wait(), Ok(None)))
    }

    /// Starts the server, after stopping one that a killed `muster up` left behind.
    pub(crate) fn launch(&mut self) -> anyhow::Result<()> {
        self.make_private_folder(&self.socket_folder)?;
        let started = Instant::now();
        let log_path = self.data.with_file_name("postgres.log");
        loop {
            self.clear_leftovers()?;
            let is_long = fs::metadata(&log_path).is_ok_and(|log| log.len() > LOG_BYTES_MAX);
            let log = OpenOptions::new().create(true).append(true).mode(0o600).open(&log_path)?;
            is_long.then(|| log.set_len(0)).transpose()?;

            let (mut command, _data) = self.command("postgres", &self.data)?;
            command
                .args(["-p", "5432", "-h", "", "-k"])
                .arg(&self.socket_folder)
                .stdout(Stdio::null())
                .stderr(log);
            command.args(self.settings.iter().flat_map(|setting| ["-c", setting]));
            let pid = self.server.insert(command.spawn().context("cannot run postgres")?).id().to_string();
            while self.is_running() {
                let lines = pid_file(&self.data);
                if lines.first() == Some(&pid) && lines.last().is_some_and(|status| status.trim() == "ready")
                {
                    return Ok(());
                }
                std::thread::sleep(POLL);
            }
            let log = String::from_utf8_lossy(&fs::read(&log_path)?).into_owned();
            let reason = &log[log.rfind("FATAL").or(log.trim_end().rfind('\n')).unwrap_or(0)..];
            let is_passing = reason.contains("still in use") || reason.contains("already exists");
            ensure!(
                is_passing && started.elapsed() < LEFTOVERS_LIMIT,
                "Postgres did not start: {}",
                reason.trim()
            );
            std::thread::sleep(20 * POLL);
        }
    }

    /// In a folder of its own and then renamed, so that a crash never leaves half a database.
    fn initialize(&self) -> anyhow::Result<()> {
        let fresh = self.data.with_extension(format!("new-{}", std::process::id()));
        self.make_private_folder(&fresh)?;
        let (mut command, _data) = self.command("initdb", &fresh)?;
        let output = command.args(["--username=muster", "--auth=trust", "--encoding=UTF8", "--no-locale"]);
        let output =
            output.args(self.settings.contains(&"fsync=off".to_owned()).then_some("--no-sync")).output();
        let output = output.with_context(|| format!("cannot run initdb from {}", self.programs.display()))?;
        if !output.status.success() {
            drop(fs::remove_dir_all(&fresh));
            bail!("{}", String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(fs::rename(&fresh, &self.data)?)
    }

    fn clear_leftovers(&self) -> anyhow::Result<()> {
        let mut lines = pid_file(&self.data);
        if pid_in(&lines).is_none() || stop_if_answering(&self.data, &self.socket_folder) {
            return Ok(());
        }
        // Postgres overlooks a lock in its parent's name, and still checks for surviving backends.
        lines[0] = std::process::id().to_string();
        drop(fs::remove_file(self.socket_folder.join(format!("{SOCKET}.lock"))));
        Ok(fs::write(self.data.join("postmaster.pid"), lines.join("\n") + "\n")?)
    }

    /// A program at work on `data`. The file must stay open until the program has started.
    fn command(&self, program: &str, data: &Path) -> anyhow::Result<(Command, File)> {
        let mut command = Command::new(self.programs.join(program));
        let opened = File::open(data)?;
        // A group of its own keeps Ctrl-C from stopping it before the node has drained.
        command.current_dir("/").stdin(Stdio::null()).process_group(0).env("LC_ALL", "C").arg("-D");
        let Some(account) = &self.account else {
            command.arg(data);
            return Ok((command, opened));
        };
        if cfg!(target_os = "linux") {
            // The account cannot pass through root's folders, but it can use one that is already open.
            fcntl(&opened, FcntlArg::F_SETFD(FdFlag::empty()))?;
            command.arg(format!("/proc/self/fd/{}/.", opened.as_raw_fd()));
        } else {
            command.arg(data);
        }
        command.uid(account.uid.as_raw()).gid(account.gid.as_raw());
        Ok((command, opened))
    }

    fn make_private_folder(&self, path: &Path) -> anyhow::Result<()> {
        let owner = self.account.as_ref().map_or(Uid::effective(), |account| account.uid).as_raw();
        if DirBuilder::new().mode(0o700).create(path).is_ok() {
            chown(path, Some(owner), None)?;
        }
        let found =
            fs::symlink_metadata(path).with_context(|| format!("cannot create {}", path.display()))?;
        let is_private = found.is_dir() && found.uid() == owner && found.mode() & 0o077 == 0;
        ensure!(is_private, "{} is not a private folder of Postgres's; remove it", path.display());
        Ok(())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if self.is_running()
            && let Some(server) = &mut self.server
        {
            kill(Pid::from_raw(server.id() as i32), Signal::SIGINT).ok();
            drop(server.wait());
        }
        drop(fs::remove_dir(&self.socket_folder));
    }
}

/// Of the Postgres that made the database in `data`. None if there is no database yet.
fn major_version(data: &Path) -> anyhow::Result<Option<u32>> {
    let path = data.join("PG_VERSION");
    let is_empty = || fs::read_dir(data).into_iter().flatten().next().is_none();
    let major = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound && is_empty() => return Ok(None),
        text => text.map_err(anyhow::Error::from).and_then(|text| Ok(text.trim().parse()?)),
    };
    major.map(Some).with_context(|| format!("cannot read the database's version in {}", path.display()))
}

fn pid_file(data: &Path) -> Vec<String> {
    fs::read_to_string(data.join("postmaster.pid")).unwrap_or_default().lines().map(str::to_owned).collect()
}

fn pid_in(pid_file: &[String]) -> Option<Pid> {
    pid_file.first()?.parse().ok().filter(|&pid| pid > 0).map(Pid::from_raw)
}

/// Only a server that answers on our own socket is surely ours: its pid may since have been reused.
fn stop_if_answering(data: &Path, socket_folder: &Path) -> bool {
    let is_answering = |_: &Pid| UnixStream::connect(socket_folder.join(SOCKET)).is_ok();
    let Some(pid) = pid_in(&pid_file(data)).filter(is_answering) else { return false };
    kill(pid, Signal::SIGINT).ok();
    let started = Instant::now();
    while !pid_file(data).is_empty() && started.elapsed() < LEFTOVERS_LIMIT {
        std::thread::sleep(POLL);
    }
    true
}

fn saved_socket_path(note: &Path) -> Option<PathBuf> {
    fs::read_to_string(note).ok().filter(|saved| saved.starts_with("/tmp/muster-")).map(PathBuf::from)
}

/// A socket's path holds only about 100 bytes, so it lives in `/tmp`, under a name that `note` keeps.
fn socket_path(note: &Path) -> anyhow::Result<PathBuf> {
    if let Some(saved) = saved_socket_path(note) {
        return Ok(saved);
    }
    let fresh = format!("/tmp/muster-{:016x}", getrandom::u64()?);
    fs::write(note, &fresh)?;
    Ok(fresh.into())
}
