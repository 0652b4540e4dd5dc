//! NOTIFY between sentinels, and from SQL. A listener can die without any error, so it proves that it still hears.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Context;
use muster_beacon::Channel;
use muster_protocol::node::Push;
use tokio::time::timeout;

use super::Announcer;
use crate::attempt::attempt;
use crate::store::Store;
use crate::store::notices::{self, Listener, Notice};

/// After this much silence the sentinel notifies itself, and waits as long again to hear it.
const SILENCE: Duration = Duration::from_secs(2);
const RECONNECT_DELAY: Duration = Duration::from_secs(1);

/// `is_listening` says whether NOTIFY is known to arrive. Without it, jobs from SQL wait for a rescan.
pub(crate) async fn keep_listening(store: Store, announcer: Arc<Announcer>, is_listening: Arc<AtomicBool>) {
    if store.is_pooled {
        tracing::warn!(
            "the database is behind a transaction-mode pooler, so polling for jobs instead of LISTEN"
        );
        return std::future::pending().await;
    }
    let mut has_warned = false;
    loop {
        let Err(error) = listen(&store, &announcer, &is_listening).await;
        if is_listening.swap(false, Ordering::Relaxed) || !has_warned {
            tracing::warn!(
                "not hearing NOTIFY, so polling for jobs every second until it is back: {error:#}"
            );
            has_warned = true;
        }
        tokio::time::sleep(RECONNECT_DELAY).await;
    }
}

async fn listen(
    store: &Store,
    announcer: &Announcer,
    is_listening: &AtomicBool,
) -> anyhow::Result<Infallible> {
    let mut listener = timeout(2 * SILENCE, Listener::connect(store)).await??;
    loop {
        timeout(2 * SILENCE, notices::ping(store)).await??;
        let first = timeout(SILENCE, listener.next()).await;
        let mut heard = Some(first.context("a test notification never came")?);
        if !is_listening.swap(true, Ordering::Relaxed) {
            tracing::debug!("hearing NOTIFY");
            announcer.to_plan.post_all();
        }
        while let Some(notice) = heard {
            act_on(notice?.context("the connection was closed")?, announcer);
            heard = timeout(SILENCE, listener.next()).await.ok();
        }
    }
}

fn act_on(notice: Notice, announcer: &Announcer) {
    match notice {
        Notice::PendingJob(job) => announcer.to_plan.post([job]),
        Notice::NodeNews(nodes) => {
            nodes
                .into_iter()
                .for_each(|node| announcer.beacon.publish_here(Channel::Node(node), &Push::Poll));
        }
        Notice::RevokedNodes(nodes) => announcer.beacon.disconnect_here(&nodes),
        Notice::Ping => {}
    }
}

/// Asks the other sentinels to make those nodes poll whose streams are not here.
pub(crate) async fn keep_relaying(store: Store, announcer: Arc<Announcer>) {
    loop {
        let nodes = Vec::from_iter(announcer.to_relay.take().await.items);
        attempt("relay pushes", notices::announce_node_news(&store, &nodes)).await;
    }
}
