//! What a job's `[model]` table says of its program.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use muster_engine_core::{Blocks, FileSet, Outputs};

#[derive(Debug, Clone)]
pub(super) struct Settings {
    pub(super) command: Vec<String>,
    pub(super) files: Vec<Arc<FileSet>>,
    pub(super) env: Option<BTreeMap<String, String>>,
    pub(super) inputs: Arc<[String]>,
    pub(super) outputs: Outputs,
    /// None for a program that speaks JSON lines.
    pub(super) blocks: Option<Blocks>,
    pub(super) is_repeatable: bool,
    pub(super) timeout: Duration,
    pub(super) memory_mb: u64,
}

impl Settings {
    /// Each file's hash, by its path.
    pub(super) fn file_hashes(&self) -> BTreeMap<&str, &str> {
        self.files.iter().flat_map(|set| &set.hashes).map(|(path, hash)| (&**path, &**hash)).collect()
    }
}
