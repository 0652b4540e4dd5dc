//! The native node: it drives `muster_node_core`'s state machine with HTTP, a beacon and OS threads.

mod artifacts;
mod client;
mod driver;
mod endpoint;
mod fingerprint;
mod identity;
mod isolation;
mod jobs;
mod life;
mod line;
mod manners;
mod news;
mod pinned;
mod pool;
#[cfg(feature = "physics")]
mod worlds;

use std::path::PathBuf;
use std::time::Duration;

pub use client::Client;
pub use endpoint::{Endpoint, PlainHttp, Untrusted};
pub use identity::{InUse, Revoked};
pub use life::{enrol, run};
pub use manners::{Hours, Manners};
#[cfg(feature = "physics")]
pub use {muster_engine::physics, muster_worlds::SectorInfo, worlds::Logics};

#[derive(Clone)]
pub struct Config {
    pub url: reqwest::Url,
    /// Allows plain HTTP to another machine.
    pub private_network: bool,
    /// Holds the node's identity and its cache of files.
    pub data_dir: PathBuf,
    /// Needed until the node is enrolled. It may carry the fingerprint of the sentinel's certificate.
    pub join_token: Option<String>,
    /// Shown in lists of nodes. The host's name by default.
    pub name: Option<String>,
    pub slots: u32,
    /// Serve everyone, its owner first, and not its owner alone.
    pub share: bool,
    /// Take nothing but audits.
    pub audit_only: bool,
    /// The most that models' files may take up on disk.
    pub cache_bytes: u64,
    /// How long running chunks may take once a drain begins.
    pub drain_limit: Duration,
    /// A binary that calls [`guard_if_asked`]. Without one, the node runs no commands and no WebAssembly.
    pub guard_program: Option<PathBuf>,
    /// Run its owner's command models.
    pub allows_commands: bool,
    pub jit: Jit,
    pub manners: Manners,
    /// What live worlds can select by name.
    #[cfg(feature = "physics")]
    pub logics: Logics,
}

/// Whose rotations are compiled to machine code. The rest run as bytecode, with the same results.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Jit {
    None,
    Own,
    All,
}

impl Jit {
    pub fn allows(self, is_own_job: bool) -> bool {
        self == Self::All || (self == Self::Own && is_own_job)
    }
}

impl Config {
    pub fn new(url: reqwest::Url, data_dir: PathBuf, slots: u32) -> Self {
        let drain_limit = Duration::from_secs(20);
        Self {
            url,
            private_network: false,
            data_dir,
            join_token: None,
            name: None,
            slots,
            share: false,
            audit_only: false,
            cache_bytes: 1 << 30,
            drain_limit,
            guard_program: None,
            allows_commands: false,
            jit: Jit::Own,
            manners: Manners::default(),
            #[cfg(feature = "physics")]
            logics: Logics::default(),
        }
    }
}

/// Call it first in `main`. If this process was started to do some work for a node, it does that and gives the
/// exit code.
pub fn guard_if_asked() -> Option<std::process::ExitCode> {
    muster_engine::guard_if_asked().or_else(isolation::run_chunk_if_asked)
}
