//! What differs between Unix and Windows. Each has a folder with the same names in it.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod this_system;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

pub use self::this_system::*;

/// A user's program, and what it is to run with.
pub struct Start<'a> {
    /// A binary that calls [`guard_if_asked`].
    pub guard_program: &'a Path,
    pub program: &'a Path,
    pub arguments: &'a [String],
    /// All that it gets. Of two with one name, the later counts.
    pub variables: Vec<(OsString, OsString)>,
    /// Where it runs.
    pub scratch: &'a Path,
    /// For each of its processes.
    pub memory_mb: u64,
    /// Its answers are blocks, and not lines.
    pub is_binary: bool,
}

/// How a user's program ended.
pub enum Ending {
    /// The system is stopping everything, which is not the program's doing.
    Stopped,
    /// In words that follow "the program".
    Own(String),
}

/// Why one of our own processes gave no answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Death {
    /// Somebody asked it to end.
    Stopped,
    /// As happens when memory runs out.
    Killed,
    /// It reached the time of [`limit_this_process`].
    OutOfTime,
    Crashed,
}

/// Makes one of a job's files, with its folders. `path` is relative, and has `/` between its parts.
pub fn create_file(folder: &Path, path: &str) -> io::Result<File> {
    let refuse = |reason: &str| io::Error::other(format!("{path:?} {reason}"));
    if !path.split('/').all(this_system::files::is_usable_name) {
        return Err(refuse("is a name that this system does not allow"));
    }
    let whole = folder.join(path);
    std::fs::create_dir_all(whole.parent().unwrap_or(folder))?;
    File::create_new(whole).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => refuse("is another file's name here, where letter case does not count"),
        _ => error,
    })
}
