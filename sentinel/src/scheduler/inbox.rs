use std::collections::BTreeSet;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

/// What a loop should look at next. Posts that arrive while it is busy become one batch.
pub(super) struct Inbox<T> {
    posted: Mutex<(BTreeSet<T>, bool)>,
    wake: Notify,
}

pub(super) struct Batch<T> {
    pub(super) items: Vec<T>,
    /// Look at everything, not just the items.
    pub(super) is_all: bool,
    /// The timer asks for that, and not just a post.
    pub(super) is_due: bool,
}

impl<T> Default for Inbox<T> {
    fn default() -> Self {
        Self { posted: Mutex::default(), wake: Notify::new() }
    }
}

impl<T: Ord> Inbox<T> {
    pub(super) fn post(&self, items: impl IntoIterator<Item = T>) {
        let mut posted = self.posted.lock();
        posted.0.extend(items);
        if !posted.0.is_empty() {
            self.wake.notify_one();
        }
    }

    pub(super) fn post_all(&self) {
        self.posted.lock().1 = true;
        self.wake.notify_one();
    }

    /// Waits for posts, or for `rescan_at`, which is then moved on by `rescan_every`.
    pub(super) async fn take(&self, rescan_at: &mut Instant, rescan_every: Duration) -> Batch<T> {
        loop {
            let (items, is_all) = std::mem::take(&mut *self.posted.lock());
            let is_due = Instant::now() >= *rescan_at;
            if is_due {
                *rescan_at = Instant::now() + rescan_every;
            }
            if is_all || is_due || !items.is_empty() {
                return Batch { items: items.into_iter().collect(), is_all: is_all || is_due, is_due };
            }
            drop(tokio::time::timeout_at(*rescan_at, self.wake.notified()).await);
        }
    }
}
