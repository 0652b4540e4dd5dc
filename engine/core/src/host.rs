//! What the machine that runs a chunk provides, and how it follows the chunk.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::dataset::Datasets;
use crate::failure::Failure;

/// What the machine that runs a model provides.
#[derive(Debug, Clone, Default)]
pub struct Host {
    /// The contents of the intent's files, by hash.
    pub artifacts: BTreeMap<String, Arc<[u8]>>,
    /// A `muster` binary, which guards the processes of command models and compiles WebAssembly. Without it
    /// neither runs.
    pub guard_program: Option<PathBuf>,
    /// Whether parts of the job may be compiled to machine code that runs outside a sandbox.
    pub allows_jit: bool,
    /// Where the job file is, as an absolute path, if the job runs beside it and not on a fleet.
    pub job_folder: Option<PathBuf>,
    /// Set to see how much a model's figures owe to its step. No result comes from such a run.
    pub halves_step: bool,
    /// The data files that have been read, which its clones share.
    pub datasets: Datasets,
}

impl Host {
    pub fn artifact(&self, hash: &str) -> Result<&[u8], Failure> {
        let bytes = self.artifacts.get(hash).map(AsRef::as_ref);
        bytes.ok_or_else(|| Failure::new(format!("the file with hash {hash} is not on this machine")))
    }
}

/// Lets another thread follow and cancel a running chunk. Clones watch the same one.
#[derive(Debug, Clone, Default)]
pub struct Watch {
    watched: Arc<Watched>,
    is_uncounted: bool,
}

#[derive(Debug, Default)]
struct Watched {
    cancelled: AtomicBool,
    done: AtomicU64,
}

impl Watch {
    pub fn cancel(&self) {
        self.watched.cancelled.store(true, Ordering::Relaxed);
    }

    /// For work that is none of the chunk's iterations, and is cancelled with them.
    pub(crate) fn uncounted(&self) -> Self {
        Self { is_uncounted: true, ..self.clone() }
    }

    /// Iterations finished so far, over all the chunk's variants.
    pub fn done(&self) -> u64 {
        self.watched.done.load(Ordering::Relaxed)
    }

    /// Counts finished iterations, and says whether to go on.
    pub fn advance(&self, iterations: u64) -> Result<(), Halt> {
        self.watched.done.fetch_add(if self.is_uncounted { 0 } else { iterations }, Ordering::Relaxed);
        if self.watched.cancelled.load(Ordering::Relaxed) { Err(Halt::Cancelled) } else { Ok(()) }
    }
}

/// Why a chunk gave no report.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Halt {
    #[error("cancelled")]
    Cancelled,
    #[error(transparent)]
    Failed(#[from] Failure),
}
