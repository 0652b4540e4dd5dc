//! The engine that `scripts/portal` builds for browsers, under Node.

use std::path::Path;

use tokio::process::Command;

use super::{Folder, Process};

pub(crate) async fn wasm32_digests(files: &[String]) -> Vec<String> {
    let folder = Folder::empty().and("jobs.json", serde_json::to_string(files).unwrap());
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/support/digests.mjs");
    Process::run(Command::new("node").arg(script).arg(folder.path().join("jobs.json"))).await.json()
}
