//! Hears NOTIFY, and proves that it still does: a listener can die without any error.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Context;
use lru::LruCache;
use muster_beacon::Channel;
use muster_protocol::JobId;
use muster_protocol::node::Push;
use parking_lot::Mutex;
use tokio::time::timeout;

use super::Scheduler;
use crate::store::notices::{self, Listener, Notice};

/// After this much silence the sentinel notifies itself, and waits as long again to hear it.
const SILENCE: Duration = Duration::from_secs(2);
const RECONNECT_DELAY: Duration = Duration::from_secs(1);
const UNHEARD_MAX: NonZeroUsize = NonZeroUsize::new(256).unwrap();

/// Jobs that came in here, whose notices tell this sentinel nothing new.
pub(super) struct OwnSubmissions(Mutex<LruCache<JobId, ()>>);

impl Default for OwnSubmissions {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(UNHEARD_MAX)))
    }
}

impl OwnSubmissions {
    pub(super) fn note(&self, job: JobId) {
        self.0.lock().put(job, ());
    }
}

impl Scheduler {
    pub(super) async fn keep_listening(self: Arc<Self>) {
        if self.store.is_pooled {
            tracing::warn!(
                "the database is behind a transaction-mode pooler, so polling for jobs instead of LISTEN"
            );
            return std::future::pending().await;
        }
        let mut has_warned = false;
        loop {
            let Err(error) = self.listen().await;
            if self.is_listening.swap(false, Ordering::Relaxed) || !has_warned {
                tracing::warn!(
                    "not hearing NOTIFY, so polling for jobs every second until it is back: {error}"
                );
                has_warned = true;
            }
            tokio::time::sleep(RECONNECT_DELAY).await;
        }
    }

    async fn listen(&self) -> anyhow::Result<std::convert::Infallible> {
        let mut listener = timeout(2 * SILENCE, Listener::connect(&self.store)).await??;
        loop {
            timeout(2 * SILENCE, notices::ping(&self.store)).await??;
            let first = timeout(SILENCE, listener.next()).await;
            let mut heard = Some(first.context("a test notification never came")?);
            if !self.is_listening.swap(true, Ordering::Relaxed) {
                tracing::debug!("hearing NOTIFY");
                self.to_plan.post_all();
            }
            while let Some(notice) = heard {
                self.act_on(notice?.context("the connection was closed")?);
                heard = timeout(SILENCE, listener.next()).await.ok();
            }
        }
    }

    fn act_on(&self, notice: Notice) {
        match notice {
            Notice::PendingJob(job) if self.own_submissions.0.lock().pop(&job).is_some() => {}
            Notice::PendingJob(job) => {
                self.to_plan.post([job]);
                self.to_dispatch.post_all();
            }
            Notice::NodeNews(nodes) => {
                nodes.into_iter().for_each(|node| self.beacon.publish_here(Channel::Node(node), &Push::Poll));
            }
            Notice::RevokedNodes(nodes) => self.beacon.disconnect_here(&nodes),
            Notice::Ping => {}
        }
    }
}
