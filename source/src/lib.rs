//! From a stored job back to a job file that people can read and change, and what differs between two jobs. No I/O.

mod diff;
mod edit;
mod files;
mod restore;
mod write;

pub use diff::{Diff, KeyChange, Side};
pub use files::{Contents, KeptFiles, check_paths};
pub use restore::StoredJob;
