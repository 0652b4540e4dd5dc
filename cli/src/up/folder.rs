//! The data folder of a `muster up`, and how client commands find it.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use muster_engine::content_hash;
use muster_system::create_private_folder;

use crate::settings::default_folder;

/// Clients take the lock for an instant to see whether it is held.
const LOCK_ATTEMPTS: u32 = 10;

/// What the `env` file says.
pub(crate) struct Environment {
    pub(crate) url: String,
    pub(crate) token: String,
    pub(super) join_token: String,
    pub(super) database_url: String,
}

pub(super) struct Folder {
    pub(super) path: PathBuf,
    _lock: File,
}

/// The `muster up` in `folder`, or else the running one that started last.
pub(crate) fn find_running(folder: Option<&Path>) -> Option<Environment> {
    let running = |folder: &Path| {
        let is_locked = File::open(folder.join("up.lock")).ok()?.try_lock_shared().is_err();
        let started = fs::metadata(folder.join("env")).ok()?.modified().ok()?;
        Some((started, Environment::read(&folder.join("env")).filter(|_| is_locked)?))
    };
    let newest = match folder {
        Some(folder) => running(folder),
        None => {
            let links = fs::read_dir(default_folder("running").ok()?).ok()?.flatten();
            links.filter_map(|link| running(&link.path())).max_by_key(|(started, _)| *started)
        }
    };
    newest.map(|(_, environment)| environment)
}

impl Folder {
    pub(super) fn lock(path: &Path) -> anyhow::Result<Self> {
        let opened = create_private_folder(path);
        let opened = opened.and_then(|()| Ok((path.canonicalize()?, File::create(path.join("up.lock"))?)));
        let (path, lock) =
            opened.with_context(|| format!("cannot use {} as the data folder", path.display()))?;
        for _ in 0..LOCK_ATTEMPTS {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { path, _lock: lock }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
                Err(error) => return Err(error).context("cannot lock the data folder"),
            }
        }
        bail!("a `muster up` is already running in {}", path.display())
    }

    /// The last run's `env`. It is put aside, since having one means being ready.
    pub(super) fn last_environment(&self) -> anyhow::Result<Option<Environment>> {
        let current = self.path.join("env");
        let last = self.path.join("env.last");
        if current.exists() {
            fs::rename(current, &last)?;
        }
        Ok(Environment::read(&last))
    }

    pub(super) fn announce(&self, environment: &Environment) -> anyhow::Result<()> {
        if let Err(error) = self.link() {
            tracing::warn!("client commands will need --data-dir to find this `muster up`: {error}");
        }
        let Environment { url, token, join_token, database_url } = environment;
        let mut file = tempfile::NamedTempFile::new_in(&self.path)?;
        let lines = Environment::KEYS.into_iter().zip([url, token, join_token, database_url]);
        lines.into_iter().try_for_each(|(key, value)| writeln!(file, "{key}={value}"))?;
        file.as_file().sync_all()?;
        file.persist(self.path.join("env"))?;
        drop(fs::remove_file(self.path.join("env.last")));
        Ok(())
    }

    fn link(&self) -> anyhow::Result<()> {
        let link = self.link_path()?;
        create_private_folder(&default_folder("running")?)?;
        drop(fs::remove_file(&link));
        Ok(symlink(&self.path, link)?)
    }

    fn link_path(&self) -> anyhow::Result<PathBuf> {
        Ok(default_folder("running")?.join(&content_hash(self.path.as_os_str().as_encoded_bytes())[..16]))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        drop(self.link_path().map(fs::remove_file));
    }
}

impl Environment {
    const KEYS: [&str; 4] = ["MUSTER_URL", "MUSTER_TOKEN", "MUSTER_JOIN_TOKEN", "MUSTER_DATABASE_URL"];

    fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?;
        let values: HashMap<_, _> = text.lines().filter_map(|line| line.split_once('=')).collect();
        let [url, token, join_token, database_url] =
            Self::KEYS.map(|key| values.get(key).map(|&value| value.to_owned()));
        Some(Self { url: url?, token: token?, join_token: join_token?, database_url: database_url? })
    }
}
