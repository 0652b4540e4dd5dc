//! Windows, where a job object does the work of a guard.

pub(crate) mod files;
mod guarded;
mod job_object;
mod processes;

pub use self::files::{allow_running, create_private_folder, make_private, sync_folder};
pub use self::guarded::Guarded;
pub use self::processes::{
    allow_many_open_files, death, limit_this_process, lower_priority, own_process, started_as,
    stop_this_process,
};

/// What programs need of the environment here, besides what they need anywhere.
pub const INHERITED_VARIABLES: &[&str] = &[
    "APPDATA",
    "COMSPEC",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "PROGRAMFILES(X86)",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "USERPROFILE",
    "WINDIR",
];
/// Python then writes each line at once, as it does to a terminal, and reads files as it does elsewhere.
pub const FIXED_VARIABLES: &[(&str, &str)] = &[("PYTHONUNBUFFERED", "1"), ("PYTHONUTF8", "1")];
/// Those that name the folder for temporary files.
pub const SCRATCH_VARIABLES: &[&str] = &["TMPDIR", "TEMP", "TMP"];

pub fn guard_if_asked() -> Option<std::process::ExitCode> {
    None
}
