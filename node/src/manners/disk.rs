use std::path::{Path, PathBuf};

/// With less than this free, a model could not even get its scratch copy.
const FREE_BYTES_MIN: u64 = 16 << 20;

/// The folders that a node writes to.
#[derive(Clone)]
pub(crate) struct Disks([(&'static str, PathBuf); 2]);

impl Disks {
    pub(crate) fn new(data_dir: &Path) -> Self {
        Self([("data", data_dir.to_owned()), ("temporary", std::env::temp_dir())])
    }

    /// Why the node should take no work, if one of them is full.
    pub(crate) fn shortage(&self) -> Option<String> {
        let is_full = |path: &Path| {
            fs4::statvfs(path)
                .is_ok_and(|disk| disk.total_space() > 0 && disk.available_space() < FREE_BYTES_MIN)
        };
        let (name, _) = self.0.iter().find(|(_, path)| is_full(path))?;
        Some(format!("the disk of its {name} folder has under {} MiB free", FREE_BYTES_MIN >> 20))
    }
}
