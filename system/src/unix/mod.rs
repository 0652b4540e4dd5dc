//! Linux and macOS.

pub(crate) mod files;
mod guard;
mod guarded;
mod processes;

pub use self::files::{allow_running, create_private_folder, make_private, sync_folder};
pub use self::guard::guard_if_asked;
pub use self::guarded::Guarded;
pub use self::processes::{
    allow_many_open_files, death, limit_this_process, lower_priority, own_process, started_as,
    stop_this_process,
};

/// What programs need of the environment here, besides what they need anywhere.
pub const INHERITED_VARIABLES: &[&str] = &[];
pub const FIXED_VARIABLES: &[(&str, &str)] = &[];
/// Those that name the folder for temporary files.
pub const SCRATCH_VARIABLES: &[&str] = &["TMPDIR"];
