//! The engine as a WebAssembly module, under Node.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tokio::process::Command;

use super::{Folder, Process};

/// Built by `scripts/test`.
static MODULE: LazyLock<PathBuf> = LazyLock::new(|| {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
        .with_file_name("wasm32-unknown-unknown/debug/muster_test_wasm32.wasm")
});

pub(crate) async fn wasm32_digests(files: &[String]) -> Vec<String> {
    assert!(MODULE.exists(), "{} is missing; scripts/test builds it", MODULE.display());
    let folder = Folder::empty().and("jobs.json", serde_json::to_string(files).unwrap());
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/wasm32/digests.mjs");
    Process::run(Command::new("node").arg(script).arg(&*MODULE).arg(folder.path().join("jobs.json")))
        .await
        .json()
}
