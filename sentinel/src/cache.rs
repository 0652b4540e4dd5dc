//! Values that are costly to make. Each is behind a lock of its own, so that of many who want it, one makes it.

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lru::LruCache;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

const ENTRIES_MAX: NonZeroUsize = NonZeroUsize::new(128).unwrap();
const IDLE_MAX: Duration = Duration::from_secs(300);

/// Empty until someone has made the value.
pub(crate) type Slot<V> = OwnedMutexGuard<Option<V>>;

pub(crate) struct Cache<K, V> {
    entries: Mutex<LruCache<K, Entry<V>>>,
    weight_of: fn(&V) -> usize,
    weight_max: usize,
}

struct Entry<V> {
    value: Arc<tokio::sync::Mutex<Option<V>>>,
    used_at: Instant,
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub(crate) fn new(weight_of: fn(&V) -> usize, weight_max: usize) -> Self {
        Self { entries: Mutex::new(LruCache::new(ENTRIES_MAX)), weight_of, weight_max }
    }

    pub(crate) async fn lock(&self, key: K) -> Slot<V> {
        let value = {
            let mut entries = self.entries.lock();
            let entry =
                entries.get_or_insert_mut(key, || Entry { value: Arc::default(), used_at: Instant::now() });
            entry.used_at = Instant::now();
            entry.value.clone()
        };
        value.lock_owned().await
    }

    /// Drops idle values, and those used longest ago once the later ones have reached the weight.
    pub(crate) fn trim(&self) {
        let mut weight = 0;
        for (_, entry) in self.entries.lock().iter() {
            let Ok(mut value) = entry.value.try_lock() else { continue };
            if weight >= self.weight_max || entry.used_at.elapsed() > IDLE_MAX {
                *value = None;
            }
            weight += value.as_ref().map_or(0, self.weight_of);
        }
    }
}
