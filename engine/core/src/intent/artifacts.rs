use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::{Field, InputError, Table};

/// Files are held in memory whole, by sentinels and nodes alike.
pub const ARTIFACT_BYTES_MAX: usize = 64 << 20;
/// For all of one job's files together.
pub const JOB_ARTIFACT_BYTES_MAX: usize = 256 << 20;
const ARTIFACTS_MAX: usize = 256;
const PATH_BYTES_MAX: usize = 200;
/// Each is held against all of a job's files, by sentinels too.
const PATTERNS_MAX: usize = 256;

/// Where the files that a job file names are found.
pub trait FileSource {
    /// The content hash of the file at a safe relative path, or why there is none.
    fn hash(&mut self, path: &str) -> Result<String, String>;

    /// The contents of a file that becomes a part of the job file itself.
    fn read(&mut self, path: &str) -> Result<Vec<u8>, String> {
        Err(format!("{path:?} cannot be read here; write what it holds in its place, or use `muster submit`"))
    }

    /// The files at `path` and up to `depth` levels below it. The empty path is the job file's folder.
    fn list(&mut self, _path: &str, _depth: usize) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }
}

/// A pattern for paths.
pub struct Glob {
    /// Every match is in this folder,
    pub folder: String,
    /// and at most this many levels below it.
    pub depth: usize,
    pub matches: Box<dyn Fn(&str) -> bool>,
}

/// What one entry of a list of files stands for.
#[derive(Debug)]
pub struct FileSet {
    /// Each file's hash, by its path.
    pub hashes: BTreeMap<String, String>,
    /// The entry is a folder or a glob.
    pub is_pattern: bool,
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
    /// Every variant of a sweep names the same ones again.
    patterns: BTreeMap<String, Arc<FileSet>>,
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
            listed.insert(tidy_path(path).map_err(|reason| field.key_error(reason))?, hash);
        }
        Ok(Self { listed, attached: BTreeMap::new(), patterns: BTreeMap::new(), source })
    }

    /// Gives the file's hash.
    pub(crate) fn attach(&mut self, field: Field<'_>) -> Result<String, InputError> {
        field.text().and_then(|path| self.attach_path(path).map_err(|reason| field.error(reason)))
    }

    pub(crate) fn attach_all(
        &mut self,
        field: Field<'_>,
        read_glob: fn(&str) -> Result<Option<Glob>, String>,
    ) -> Result<Arc<FileSet>, InputError> {
        self.attach_entry(field.text()?, read_glob).map_err(|reason| field.error(reason))
    }

    fn attach_path(&mut self, path: &str) -> Result<String, String> {
        let path = tidy_path(path)?;
        if let Some(hash) = self.attached.get(&path) {
            return Ok(hash.clone());
        }
        if self.attached.len() == ARTIFACTS_MAX {
            return Err(format!("a job may have {ARTIFACTS_MAX} files at most"));
        }
        let hash = match self.listed.remove(&path) {
            Some(hash) => hash,
            None => self.source.hash(&path)?,
        };
        self.attached.insert(path, hash.clone());
        Ok(hash)
    }

    fn attach_entry(
        &mut self,
        entry: &str,
        read_glob: fn(&str) -> Result<Option<Glob>, String>,
    ) -> Result<Arc<FileSet>, String> {
        let entry = if matches!(entry, "." | "./") { String::new() } else { tidy_path(entry)? };
        if let Some(set) = self.patterns.get(&entry) {
            return Ok(set.clone());
        }
        let paths = self.expand(&entry, read_glob)?;
        let is_pattern = !paths.contains(&entry);
        let hashes = paths
            .into_iter()
            .map(|path| Ok((tidy_path(&path)?, self.attach_path(&path)?)))
            .collect::<Result<_, String>>()?;
        let set = Arc::new(FileSet { hashes, is_pattern });
        if is_pattern {
            self.patterns.insert(entry, set.clone());
        }
        if self.patterns.len() > PATTERNS_MAX {
            return Err(format!("a job may name {PATTERNS_MAX} folders and globs at most"));
        }
        Ok(set)
    }

    /// A real name goes before a glob, so that `data[1].csv` is itself.
    fn expand(
        &mut self,
        entry: &str,
        read_glob: fn(&str) -> Result<Option<Glob>, String>,
    ) -> Result<BTreeSet<String>, String> {
        let itself = || BTreeSet::from([entry.to_owned()]);
        if self.attached.contains_key(entry) || self.listed.contains_key(entry) {
            return Ok(itself());
        }
        let name = entry.to_owned();
        let is_within = move |path: &str| {
            let rest = path.strip_prefix(&name);
            name.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let named =
            self.find(&Glob { folder: entry.to_owned(), depth: usize::MAX, matches: Box::new(is_within) })?;
        if !named.is_empty() {
            return Ok(named);
        }
        // The source then says why there is no such file.
        let Some(glob) = read_glob(entry)? else { return Ok(itself()) };
        let matched = self.find(&glob)?;
        if matched.is_empty() { Err(format!("no file matches {entry:?}")) } else { Ok(matched) }
    }

    /// Sentinels and nodes have no source, and find the same files in `[artifacts]`.
    fn find(&mut self, glob: &Glob) -> Result<BTreeSet<String>, String> {
        let found = self.source.list(&glob.folder, glob.depth)?;
        let paths = found.iter().chain(self.listed.keys()).chain(self.attached.keys());
        let matches: BTreeSet<_> = paths.filter(|path| (glob.matches)(path)).cloned().collect();
        if matches.len() > ARTIFACTS_MAX {
            return Err(format!(
                "this names {} files, and a job may have {ARTIFACTS_MAX} at most",
                matches.len()
            ));
        }
        Ok(matches)
    }

    pub(super) fn into_attached(self) -> BTreeMap<String, String> {
        self.attached
    }
}

/// Nodes write these paths below a scratch folder, so none may lead out of it.
pub fn tidy_path(path: &str) -> Result<String, String> {
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if path.starts_with(['/', '\\']) || path.contains(':') || parts.contains(&"..") {
        Err(format!("{path:?} must be a relative path, without `..`, inside the job file's folder"))
    } else if parts.is_empty() || path.len() > PATH_BYTES_MAX || path.chars().any(char::is_control) {
        Err(format!("a path has 1 to {PATH_BYTES_MAX} bytes and no control characters"))
    } else {
        Ok(parts.join("/"))
    }
}
