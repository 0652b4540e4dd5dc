//! The files of a job that was stored, in the place of a folder.

use std::collections::BTreeMap;
use std::sync::Arc;

use muster_engine_core::{FileSource, tidy_path};
use muster_protocol::Hash;
use muster_protocol::source::Source;

/// By hash.
pub type Contents = BTreeMap<String, Arc<[u8]>>;

pub struct KeptFiles<'a> {
    /// By path.
    pub hashes: &'a BTreeMap<String, Hash>,
    /// Only those that are written into the job file need be there.
    pub contents: &'a Contents,
}

impl FileSource for KeptFiles<'_> {
    fn hash(&mut self, path: &str) -> Result<String, String> {
        self.hashes.get(path).map(Hash::to_string).ok_or_else(|| missing(path))
    }

    fn read(&mut self, path: &str) -> Result<Vec<u8>, String> {
        let contents = self.contents.get(&self.hash(path)?);
        contents.map(|bytes| bytes.to_vec()).ok_or_else(|| missing(path))
    }

    /// The reader picks out those that match.
    fn list(&mut self, _path: &str, _depth: usize) -> Result<Vec<String>, String> {
        Ok(self.hashes.keys().cloned().collect())
    }
}

fn missing(path: &str) -> String {
    format!("the job has no file {path:?}; `muster get` writes it into a folder, where files can be added")
}

/// A source may come from anyone, and is written into a folder.
pub fn check_paths(source: &Source) -> Result<(), String> {
    if source.file_name.contains('/') {
        return Err(format!("{:?} must be a file's name, without a folder", source.file_name));
    }
    let named = Some(&source.file_name).filter(|name| !name.is_empty());
    for path in source.files.keys().chain(named) {
        if tidy_path(path)? != *path {
            return Err(format!("{path:?} must have single slashes between its parts, and no `.` as one"));
        }
    }
    Ok(())
}
