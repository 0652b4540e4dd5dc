//! Benching: a node that fails what others can do gets no work for a while.

use std::time::Duration;

use crate::{Time, Timing};

const STRIKES_TO_BENCH: u32 = 3;
const BENCH_MAX: Duration = Duration::from_secs(3600);

/// A node's run of bad work. An accepted report wipes its strikes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Strikes {
    pub count: u32,
    pub benched_until: Time,
    pub reason: Option<String>,
}

impl Strikes {
    /// The node failed, with `message`, a chunk that another node has now finished.
    pub fn add(&mut self, message: &str, timing: Timing, now: Time) {
        // Strikes that arrive on the bench belong to the burst that put the node there.
        if self.benched_until > now {
            return;
        }
        self.count += 1;
        if let Some(repeats) = self.count.checked_sub(STRIKES_TO_BENCH) {
            self.benched_until = now + timing.lease.saturating_mul(1 << repeats.min(16)).min(BENCH_MAX);
            self.reason =
                Some(format!("it failed chunks that other nodes then finished; the last error: {message}"));
        }
    }
}
