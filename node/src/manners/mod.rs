//! How a node behaves on a machine that is not its own: when it rests, how much it takes, and when it leaves.

mod conduct;
mod disk;
mod hours;
mod lookout;
mod usage;

use std::time::Duration;

pub(crate) use self::conduct::{Conduct, Ruling};
pub(crate) use self::disk::Disks;
pub use self::hours::Hours;
pub(crate) use self::lookout::keep_looking;

/// The default is to work at all times, as hard as it can.
#[derive(Debug, Clone, Default)]
pub struct Manners {
    /// For its chunks. Heartbeats and worlds keep theirs where the system allows.
    pub has_low_priority: bool,
    /// In the machine's own time zone.
    pub hours: Option<Hours>,
    /// Rest while a battery runs down.
    pub mains_only: bool,
    /// Rest while other programs use so much of all cores.
    pub give_way_percent: Option<u32>,
    /// For the node and all its programs together.
    pub memory_bytes: Option<u64>,
    /// Leave after so long without a chunk.
    pub idle_limit: Option<Duration>,
    /// Have left so long after the start.
    pub time_limit: Option<Duration>,
}

/// The machine at one moment.
#[derive(Debug, Default)]
pub(crate) struct Sight {
    shortage: Option<String>,
    is_after_hours: bool,
    is_on_battery: bool,
    others_cpu_percent: f32,
    own_memory_bytes: u64,
}
