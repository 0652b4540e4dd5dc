//! A file that is written whole or not at all, and that only its owner can read.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::NamedTempFile;

use crate::error::BadInput;

pub(super) struct WholeFile {
    pub(super) file: NamedTempFile,
    target: PathBuf,
}

impl WholeFile {
    pub(super) fn begin(path: &Path) -> anyhow::Result<Self> {
        let cannot_write = |cause: String| BadInput(format!("cannot write {}: {cause}", path.display()));
        // Renaming would replace a device or a pipe rather than write to it.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(cannot_write("it is not a regular file".to_owned()).into());
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let file = NamedTempFile::with_prefix_in(".muster-archive-", target.parent().unwrap_or(&target));
        Ok(Self { file: file.map_err(|error| cannot_write(error.kind().to_string()))?, target })
    }

    pub(super) fn finish(self) -> anyhow::Result<()> {
        let kept = self.file.as_file().sync_all().and_then(|()| Ok(self.file.persist(&self.target)?));
        kept.map(drop).with_context(|| format!("cannot write {}", self.target.display()))
    }
}
