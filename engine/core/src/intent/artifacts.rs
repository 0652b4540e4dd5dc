use std::collections::BTreeMap;

use crate::{Field, InputError, Table};

/// Files are held in memory whole, by sentinels and nodes alike.
pub const ARTIFACT_BYTES_MAX: usize = 64 << 20;
/// For all of one job's files together.
pub const JOB_ARTIFACT_BYTES_MAX: usize = 256 << 20;
const ARTIFACTS_MAX: usize = 256;
const PATH_BYTES_MAX: usize = 200;

/// Where the files that a job file names are found.
pub trait FileSource {
    /// The content hash of the file at a safe relative path, or why there is none.
    fn hash(&mut self, path: &str) -> Result<String, String>;

    /// The contents of a file that becomes a part of the job file itself.
    fn read(&mut self, path: &str) -> Result<Vec<u8>, String> {
        Err(format!("{path:?} cannot be read here; write what it holds in its place, or use `muster submit`"))
    }
}

/// For a job that stands alone: its `[artifacts]` table must give every hash.
pub struct NoFiles;

impl FileSource for NoFiles {
    fn hash(&mut self, path: &str) -> Result<String, String> {
        Err(format!(
            "`artifacts` has no hash for {path:?}; upload the file and list it there, or use `muster submit`"
        ))
    }
}

/// Collects the files that an intent's models ask for.
pub(crate) struct Artifacts<'a> {
    listed: BTreeMap<String, String>,
    attached: BTreeMap<String, String>,
    source: &'a mut dyn FileSource,
}

impl<'a> Artifacts<'a> {
    pub(super) fn read(root: Table<'_>, source: &'a mut dyn FileSource) -> Result<Self, InputError> {
        let mut listed = BTreeMap::new();
        for (path, field) in root.entries_of("artifacts")? {
            let hash = field.text()?.to_ascii_lowercase();
            if hash.len() != 64 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                return Err(field.mismatch("a SHA-256 hash of 64 hex digits"));
            }
            listed.insert(tidy(path).map_err(|reason| field.key_error(reason))?, hash);
        }
        Ok(Self { listed, attached: BTreeMap::new(), source })
    }

    pub(crate) fn attach(&mut self, field: Field<'_>) -> Result<(String, String), InputError> {
        let path = tidy(field.text()?).map_err(|reason| field.error(reason))?;
        if let Some(hash) = self.attached.get(&path) {
            return Ok((path, hash.clone()));
        }
        if self.attached.len() == ARTIFACTS_MAX {
            return Err(field.error(format!("a job may have {ARTIFACTS_MAX} files at most")));
        }
        let hash = match self.listed.remove(&path) {
            Some(hash) => hash,
            None => self.source.hash(&path).map_err(|reason| field.error(reason))?,
        };
        self.attached.insert(path.clone(), hash.clone());
        Ok((path, hash))
    }

    pub(super) fn into_attached(self) -> Vec<(String, String)> {
        self.attached.into_iter().collect()
    }
}

/// Nodes write these paths below a scratch folder, so none may lead out of it.
pub(super) fn tidy(path: &str) -> Result<String, String> {
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if path.starts_with(['/', '\\']) || path.contains(':') || parts.contains(&"..") {
        Err(format!("{path:?} must be a relative path, without `..`, inside the job file's folder"))
    } else if parts.is_empty() || path.len() > PATH_BYTES_MAX || path.chars().any(char::is_control) {
        Err(format!("a path has 1 to {PATH_BYTES_MAX} bytes and no control characters"))
    } else {
        Ok(parts.join("/"))
    }
}
