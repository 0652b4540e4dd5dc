//! What a step should look at next. Posts that arrive while it is busy are taken together.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use tokio::sync::Notify;

pub struct Inbox<T> {
    posted: Mutex<Option<Wanted<T>>>,
    wake: Notify,
}

#[derive(Clone)]
pub struct Wanted<T> {
    pub items: BTreeSet<T>,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Only the items.
    Named,
    All,
    /// All, and for what only the passing of time brings about.
    Rescan,
}

impl<T> Default for Inbox<T> {
    fn default() -> Self {
        Self { posted: Mutex::default(), wake: Notify::new() }
    }
}

impl<T: Ord> Inbox<T> {
    pub(super) fn post(&self, items: impl IntoIterator<Item = T>) {
        self.add(items, Reach::Named);
    }

    pub(crate) fn post_all(&self) {
        self.add([], Reach::All);
    }

    pub fn post_rescan(&self) {
        self.add([], Reach::Rescan);
    }

    fn add(&self, items: impl IntoIterator<Item = T>, reach: Reach) {
        let mut posted = self.posted.lock();
        let wanted = posted.get_or_insert(Wanted { items: BTreeSet::new(), reach });
        wanted.items.extend(items);
        wanted.reach = wanted.reach.max(reach);
        self.wake.notify_one();
    }

    /// Waits for a post.
    pub async fn take(&self) -> Wanted<T> {
        loop {
            if let Some(wanted) = self.posted.lock().take() {
                return wanted;
            }
            self.wake.notified().await;
        }
    }
}
