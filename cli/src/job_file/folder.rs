//! The files beside a job file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use muster_engine::{ARTIFACT_BYTES_MAX, FileSource, Host, JOB_ARTIFACT_BYTES_MAX, content_hash};
use walkdir::{DirEntry, WalkDir};

/// What an intent calls the file of `--pack`, which may be anywhere.
pub(super) const PACK_NAME: &str = "--pack";

/// Reads one byte more than `limit` at most, which is enough to know that it was passed.
pub(crate) fn read_past(source: impl Read, limit: usize) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

pub(super) struct Folder {
    pub(super) path: PathBuf,
    pub(super) pack: Option<PathBuf>,
    pub(super) host: Host,
    /// The files that were written into the job file, by path.
    pub(super) included: BTreeMap<String, Vec<u8>>,
}

impl Folder {
    fn contents(&self, name: &str) -> Result<Vec<u8>, String> {
        let path = self.pack.clone().filter(|_| name == PACK_NAME).unwrap_or_else(|| self.path.join(name));
        let bytes = File::open(&path).and_then(|file| read_past(file, ARTIFACT_BYTES_MAX));
        let bytes = bytes.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if bytes.len() > ARTIFACT_BYTES_MAX {
            return Err(format!(
                "{} is over the {} MiB that a file may hold",
                path.display(),
                ARTIFACT_BYTES_MAX >> 20
            ));
        }
        Ok(bytes)
    }
}

impl FileSource for Folder {
    fn read(&mut self, path: &str) -> Result<Vec<u8>, String> {
        self.contents(path).inspect(|bytes| drop(self.included.insert(path.to_owned(), bytes.clone())))
    }

    fn hash(&mut self, path: &str) -> Result<String, String> {
        let bytes = self.contents(path)?;
        let hash = content_hash(&bytes);
        self.host.artifacts.insert(hash.clone(), bytes.into());
        if self.host.artifacts.values().map(|file| file.len()).sum::<usize>() > JOB_ARTIFACT_BYTES_MAX {
            return Err(format!("a job's files may hold {} MiB together", JOB_ARTIFACT_BYTES_MAX >> 20));
        }
        Ok(hash)
    }

    fn list(&mut self, path: &str, depth: usize) -> Result<Vec<String>, String> {
        let base = Path::new(".").join(&self.path);
        let root = base.join(path);
        if is_environment(&root) {
            return Err(format!("{path:?} is a virtual environment, which works only where it was made"));
        }
        let walk = WalkDir::new(&root).follow_links(true).max_depth(depth).into_iter();
        let mut files = Vec::new();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry)) {
            let entry = match entry {
                Ok(entry) => entry,
                // Nothing is there, or a link leads nowhere.
                Err(error) if error.path().is_some_and(|path| !path.exists()) => continue,
                Err(error) => return Err(format!("cannot list {path:?}: {error}")),
            };
            if let Some(file) = entry.path().strip_prefix(&base).ok().filter(|_| entry.file_type().is_file())
            {
                files.push(file.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
            }
        }
        Ok(files)
    }
}

/// Hidden files are where secrets and histories live, and the rest suits only this machine.
fn is_left_out(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with('.') || name == "__pycache__" || is_environment(entry.path())
}

fn is_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"].iter().any(|mark| folder.join(mark).exists())
}
