use std::time::Instant;

use muster_sentinel_core::Time;
use parking_lot::Mutex;

/// The database's time, carried forward between readings. This machine's own date is never asked.
pub(crate) struct Clock(Mutex<(Time, Instant)>);

impl Clock {
    pub(crate) fn new(now: Time) -> Self {
        Self(Mutex::new((now, Instant::now())))
    }

    pub(crate) fn set(&self, now: Time) {
        *self.0.lock() = (now, Instant::now());
    }

    pub(crate) fn now(&self) -> Time {
        let (then, read_at) = *self.0.lock();
        then + read_at.elapsed()
    }
}
