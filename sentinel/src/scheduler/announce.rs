//! What follows a commit: pushes to nodes and watchers, and word to the next step. Any of it may be lost.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use muster_beacon::{Beacon, Channel};
use muster_protocol::api::JobUpdate;
use muster_protocol::node::{Claim, Push};
use muster_protocol::{JobId, NodeId};
use muster_sentinel_core::{Cancellation, JobState, Offer};
use parking_lot::Mutex;

use super::Inbox;
use crate::clock::Clock;
use crate::metrics::Metrics;

/// These keep a push far below every broker's message limit.
const CLAIMS_PER_PUSH: usize = 64;
const STEERING_BYTES_PER_PUSH: usize = 64 << 10;
const PROGRESS_GAP: Duration = Duration::from_millis(100);

pub struct Announcer {
    /// Nodes that may have room, or all when a job has new work.
    pub to_dispatch: Inbox<NodeId>,
    pub to_plan: Inbox<JobId>,
    /// Nodes whose builtin stream may be on another sentinel.
    pub(super) to_relay: Inbox<NodeId>,
    pub(super) beacon: Arc<Beacon>,
    pub(crate) metrics: Metrics,
    fleet_size: AtomicU64,
    clock: Arc<Clock>,
    progress_pushed_at: Mutex<BTreeMap<JobId, Instant>>,
}

impl Announcer {
    pub fn new(beacon: Arc<Beacon>, clock: Arc<Clock>) -> Self {
        Self {
            to_dispatch: Inbox::default(),
            to_plan: Inbox::default(),
            to_relay: Inbox::default(),
            beacon,
            metrics: Metrics::new(),
            fleet_size: AtomicU64::new(0),
            clock,
            progress_pushed_at: Mutex::default(),
        }
    }

    /// The nodes of all sentinels, as last counted.
    pub(super) fn fleet_size(&self) -> u64 {
        self.fleet_size.load(Ordering::Relaxed)
    }

    pub fn set_fleet_size(&self, nodes: u64) {
        self.fleet_size.store(nodes, Ordering::Relaxed);
    }

    pub(super) fn push_offers(&self, offers: Vec<Offer>) {
        let mut ordinary: BTreeMap<_, Vec<Claim>> = BTreeMap::new();
        for Offer { node, claim, is_urgent } in offers {
            if is_urgent {
                self.push(node, Channel::Chunks(node), &Push::UrgentClaim { claim });
            } else {
                ordinary.entry(node).or_default().push(claim);
            }
        }
        for (node, claims) in ordinary {
            let longest = claims.iter().fold(1, |longest, claim| claim.steering.len().max(longest));
            for claims in claims.chunks((STEERING_BYTES_PER_PUSH / longest).clamp(1, CLAIMS_PER_PUSH)) {
                self.push(node, Channel::Chunks(node), &Push::Claims { claims: claims.to_vec() });
            }
        }
    }

    pub(super) fn push_cancellations(&self, cancellations: &[Cancellation]) {
        let mut by_node: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for cancellation in cancellations {
            by_node.entry(cancellation.node).or_default().push(cancellation.claim);
        }
        for (node, claims) in by_node {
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
        } else if !self.is_progress_due(job.id) {
            return;
        }
        let update =
            JobUpdate { id: job.id, status: job.status, progress: job.progress(0, self.clock.now()) };
        self.beacon.publish(Channel::Job(job.id), &update);
    }

    fn is_progress_due(&self, job: JobId) -> bool {
        let mut pushed_at = self.progress_pushed_at.lock();
        pushed_at.retain(|_, last| last.elapsed() < PROGRESS_GAP);
        !pushed_at.contains_key(&job) && pushed_at.insert(job, Instant::now()).is_none()
    }

    fn push(&self, node: NodeId, channel: Channel, push: &Push) {
        if !self.beacon.is_healthy() {
            self.metrics.beacon_errors.inc();
        }
        if !self.beacon.publish(channel, push) {
            self.to_relay.post([node]);
        }
    }
}
