//! Puts a job's files into a folder, which may be the user's own.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail};

use crate::error::BadInput;

/// `files` are by their relative paths. Nothing is written unless each is either new or there already.
pub(crate) fn write_files(folder: &Path, files: &BTreeMap<&str, &[u8]>) -> anyhow::Result<()> {
    let mut missing = Vec::new();
    for (&name, &contents) in files {
        let path = folder.join(name);
        if path.symlink_metadata().is_err() {
            missing.push(name);
        } else if !fs::read(&path).is_ok_and(|existing| existing == contents) {
            bail!(BadInput(format!(
                "{} exists, and is not the job's file of that name; name another folder",
                path.display()
            )));
        }
    }
    for name in missing {
        let written =
            muster_system::create_file(folder, name).and_then(|mut file| file.write_all(files[name]));
        written.with_context(|| format!("cannot write {}", folder.join(name).display()))?;
    }
    Ok(())
}
