//! Pushes, sent only after the commit that they tell of.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use muster_beacon::Channel;
use muster_protocol::api::JobUpdate;
use muster_protocol::node::{Claim, Push};
use muster_protocol::{ClaimId, JobId, NodeId};
use muster_sentinel_core::JobState;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::Scheduler;
use crate::store::notices;

/// Keeps a push far below every broker's message limit.
const CLAIMS_PER_PUSH: usize = 64;
const PROGRESS_GAP: Duration = Duration::from_millis(100);

/// When each job's progress last went out, for as long as that matters.
#[derive(Default)]
pub(super) struct Throttle(Mutex<BTreeMap<JobId, Instant>>);

impl Throttle {
    fn allows(&self, job: JobId) -> bool {
        let mut pushed_at = self.0.lock();
        pushed_at.retain(|_, last| last.elapsed() < PROGRESS_GAP);
        !pushed_at.contains_key(&job) && pushed_at.insert(job, Instant::now()).is_none()
    }
}

impl Scheduler {
    pub(super) fn push_urgent_claim(&self, node: NodeId, claim: Claim) {
        self.push(node, Channel::Chunks(node), &Push::UrgentClaim { claim });
    }

    pub(super) fn push_claims(&self, claims: impl IntoIterator<Item = (NodeId, Claim)>) {
        for (node, claims) in by_node(claims) {
            for claims in claims.chunks(CLAIMS_PER_PUSH) {
                self.push(node, Channel::Chunks(node), &Push::Claims { claims: claims.to_vec() });
            }
        }
    }

    pub(super) fn push_cancellations(&self, claims: impl IntoIterator<Item = (NodeId, ClaimId)>) {
        for (node, claims) in by_node(claims) {
            self.push(node, Channel::Node(node), &Push::Cancel { claims });
        }
    }

    /// Makes the node send a heartbeat now.
    pub(crate) fn push_poll(&self, node: NodeId) {
        self.push(node, Channel::Node(node), &Push::Poll);
    }

    pub(super) fn push_progress(&self, job: &JobState) {
        if job.status.has_ended() {
            tracing::trace!(target: "job_span", job = %job.id, status = %job.status, "result");
        } else if !self.progress_pushed_at.allows(job.id) {
            return;
        }
        let update =
            JobUpdate { id: job.id, status: job.status, progress: job.progress(0, self.clock.now()) };
        self.beacon.publish(Channel::Job(job.id), &update);
    }

    fn push(&self, node: NodeId, channel: Channel, push: &Push) {
        if !self.beacon.is_healthy() {
            self.metrics.beacon_errors.inc();
        }
        if !self.beacon.publish(channel, push) {
            self.to_relay.post([node]);
        }
    }

    /// A node's builtin stream may be on another sentinel, which is then asked to make it poll.
    pub(super) async fn keep_relaying(self: Arc<Self>) {
        let mut rescan_at = Instant::now();
        loop {
            let nodes = self.to_relay.take(&mut rescan_at, Duration::from_secs(3600)).await.items;
            let relay = async { Ok(notices::announce_node_news(&self.store, &nodes).await?) };
            self.attempt("relay pushes", relay).await;
        }
    }
}

fn by_node<T>(items: impl IntoIterator<Item = (NodeId, T)>) -> BTreeMap<NodeId, Vec<T>> {
    let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
    items.into_iter().for_each(|(node, item)| grouped.entry(node).or_default().push(item));
    grouped
}
