use std::path::Path;

use muster_engine::JobResult;
use tempfile::TempDir;

use super::{Finished, Process, muster};

/// A user's folder, with `job.toml` and perhaps a model.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn with_job(file: &str) -> Self {
        Self::empty().and("job.toml", file)
    }

    pub(crate) fn and(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) async fn muster(&self, arguments: &[&str]) -> Finished {
        Process::run(muster(self.path()).args(arguments)).await
    }

    pub(crate) async fn run(&self) -> Finished {
        self.muster(&["run", "job.toml", "--json", "--threads", "1"]).await
    }

    pub(crate) async fn result(&self) -> JobResult {
        self.run().await.json()
    }
}
