//! The node's Ed25519 key, kept in its data folder.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use muster_protocol::NodeKey;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct IdentityFile {
    format: u32,
    /// The key's 32-byte seed, in hex.
    secret_key: String,
}

pub(crate) struct Identity {
    pub(crate) key: NodeKey,
    /// Two processes with one key would take each other's claims.
    _lock: File,
}

/// The error with which a revoked node ends.
#[derive(Debug, thiserror::Error)]
#[error("this node has been revoked; to enrol as a new one, delete {} and start again", identity.display())]
pub struct Revoked {
    pub(crate) identity: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("another node is using {}; give this one its own --data-dir", .0.display())]
pub struct InUse(PathBuf);

impl Identity {
    pub(crate) fn path(data_dir: &Path) -> PathBuf {
        data_dir.join("identity.json")
    }

    /// Makes a key on first use.
    pub(crate) fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let folder = data_dir.display();
        let lock = muster_system::create_private_folder(data_dir);
        let lock = lock.and_then(|()| File::create(data_dir.join("node.lock")));
        let lock = lock.with_context(|| format!("cannot use {folder} as the node's data folder"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!(InUse(data_dir.to_owned()))
            }
            locked => locked.with_context(|| format!("cannot lock {folder}"))?,
        }
        let path = Self::path(data_dir);
        let key = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => create(data_dir, &path),
            contents => contents.map_err(Into::into).and_then(|contents| read(&path, &contents)),
        };
        Ok(Self {
            key: key.with_context(|| format!("cannot use the identity in {}", path.display()))?,
            _lock: lock,
        })
    }
}

fn read(path: &Path, contents: &[u8]) -> anyhow::Result<NodeKey> {
    let file: IdentityFile =
        serde_json::from_slice(contents.strip_prefix("\u{feff}".as_bytes()).unwrap_or(contents))?;
    ensure!(file.format == FORMAT, "it has format {}, from a later release", file.format);
    let seed = hex::FromHex::from_hex(&file.secret_key).context("`secret_key` is not 64 hex digits")?;
    // A copy or a restore may have opened it up.
    muster_system::make_private(path)?;
    Ok(NodeKey::from_seed(&seed))
}

/// Written whole and then renamed, so that a crash never leaves half a key.
fn create(data_dir: &Path, path: &Path) -> anyhow::Result<NodeKey> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed)?;
    let mut file = tempfile::NamedTempFile::new_in(data_dir)?;
    writeln!(
        file,
        "{}",
        serde_json::to_string(&IdentityFile { format: FORMAT, secret_key: hex::encode(seed) })?
    )?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    muster_system::sync_folder(data_dir)?;
    Ok(NodeKey::from_seed(&seed))
}
