use std::time::Instant;

use muster_sentinel_core::Time;
use parking_lot::Mutex;

use crate::store::{Store, deployment};

/// The database's time, carried forward between readings. This machine's own date is never asked.
pub struct Clock(Mutex<Reading>);

struct Reading {
    time: Time,
    taken_at: Instant,
}

impl Clock {
    pub async fn new(store: &Store) -> sqlx::Result<Self> {
        Ok(Self(Mutex::new(read(store).await?)))
    }

    pub(crate) async fn set(&self, store: &Store) -> sqlx::Result<()> {
        read(store).await.map(|reading| *self.0.lock() = reading)
    }

    pub(crate) fn now(&self) -> Time {
        let reading = self.0.lock();
        reading.time + reading.taken_at.elapsed()
    }
}

async fn read(store: &Store) -> sqlx::Result<Reading> {
    Ok(Reading { time: deployment::now(&mut *store.read().await?).await?, taken_at: Instant::now() })
}
