//! Live worlds: what sentinels and nodes share about them. No I/O.
//!
//! Each sector of a world has a log in Postgres, and is its last checkpoint plus the entries since. A
//! command adds entries, and so does a hand-off, to two logs in one commit. So at every commit each
//! body has one owner, whoever crashes.

pub mod api;
mod body;
mod checkpoint;
mod command;
mod entry;
mod frame;
pub mod link;
mod plan;
mod roster;
mod sector;

pub use body::{Body, Motion, Steering};
pub use checkpoint::{Checkpoint, Saving};
pub use command::{Command, Templates};
pub use entry::Entry;
pub use frame::{Frame, Picture};
pub use plan::{Cuts, NewWorld, Plan};
pub use roster::Roster;
pub use sector::{Sector, SectorInfo};

pub const BODIES_MAX: u64 = 20_000;
pub const JOINTS_MAX: u64 = 10_000;
pub const TEMPLATES_MAX: u64 = 256;
