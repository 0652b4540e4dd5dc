//! Models' files on disk, by hash. It is only a cache: whatever goes wrong here, the sentinel has them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use muster_protocol::Hash;

#[derive(Clone)]
pub(crate) struct DiskCache {
    pub(crate) folder: PathBuf,
    pub(crate) bytes_max: u64,
}

impl DiskCache {
    /// None also for a file that no longer has its hash.
    pub(crate) fn get(&self, hash: Hash) -> Option<Vec<u8>> {
        let path = self.folder.join(hash.to_string());
        let contents = fs::read(&path).ok().filter(|contents| Hash::of(contents) == hash)?;
        drop(File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())));
        Some(contents)
    }

    /// Makes room by removing the files that were used longest ago.
    pub(crate) fn put(&self, hash: Hash, contents: &[u8]) -> io::Result<()> {
        let Some(room) = self.bytes_max.checked_sub(contents.len() as u64) else { return Ok(()) };
        fs::create_dir_all(&self.folder)?;
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let metadata = entry.metadata()?;
            files.push((metadata.modified()?, metadata.len(), entry.path()));
        }
        files.sort();
        let mut kept = 0;
        for (_, size, path) in files.into_iter().rev() {
            kept += size;
            if kept > room {
                fs::remove_file(path)?;
            }
        }
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(contents)?;
        file.persist(self.folder.join(hash.to_string()))?.set_modified(SystemTime::now())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_keeps_to_its_size_and_never_gives_a_changed_file() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache { folder: folder.path().to_owned(), bytes_max: 25 };
        let [a, b, c] = [b'a', b'b', b'c'].map(|byte| (Hash::of(&[byte; 10]), vec![byte; 10]));
        cache.put(a.0, &a.1).unwrap();
        cache.put(b.0, &b.1).unwrap();
        cache.get(a.0).unwrap();
        cache.put(c.0, &c.1).unwrap();
        assert_eq!([cache.get(a.0), cache.get(b.0), cache.get(c.0)], [Some(a.1), None, Some(c.1)]);
        fs::write(folder.path().join(a.0.to_string()), "changed").unwrap();
        assert_eq!(cache.get(a.0), None);
    }
}
