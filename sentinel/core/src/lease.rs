//! Leases: heartbeats renew them, and the reclaim sweep ends those that ran out.

use std::collections::BTreeMap;
use std::time::Duration;

use muster_protocol::ClaimId;
use muster_protocol::node::{Heartbeat, HeldClaim};

use crate::{ClaimState, ClaimStatus, Time};

/// Sweeps come every second, so a longer gap means that nobody was there to sweep.
const OUTAGE_MIN: Duration = Duration::from_secs(3);
const HEARTBEAT: Duration = Duration::from_secs(2);
const SILENCE: Duration = Duration::from_secs(6);
/// Of each kind, from all nodes together.
const FLEET_REQUESTS_PER_SEC: f64 = 250.0;

#[derive(Debug, Clone, Copy)]
pub struct Timing {
    pub lease: Duration,
    pub heartbeat: Duration,
}

impl Timing {
    pub fn new(lease: Duration) -> Self {
        Self { lease, heartbeat: (lease / 4).min(HEARTBEAT) }
    }

    /// For a node that may wait that long between heartbeats.
    pub fn slowed_to(self, heartbeat: Duration) -> Self {
        Self { lease: self.lease.max(4 * heartbeat), heartbeat: self.heartbeat.max(heartbeat) }
    }

    /// What is left of a node's leases once it has gone from the beacon: time for a heartbeat to say otherwise.
    pub fn absence(self) -> Duration {
        2 * self.heartbeat
    }

    /// How long a silent node is still offered work, and an unacknowledged offer stands.
    pub fn silence(self) -> Duration {
        self.lease.min(SILENCE.max(3 * self.heartbeat))
    }
}

/// How far apart each node's heartbeats must be, and its completions, for the load not to grow with the fleet.
pub fn request_gap(nodes: u64) -> Duration {
    Duration::from_secs_f64(nodes as f64 / FLEET_REQUESTS_PER_SEC)
}

/// What a heartbeat does to its node's claims.
#[derive(Debug, Default)]
pub struct Renewal {
    /// Claims to lease anew, with their progress.
    pub renewed: Vec<HeldClaim>,
    /// Live claims that the node does not know of.
    pub missed: Vec<ClaimState>,
    /// Live claims that a draining or paused node does not want.
    pub given_back: Vec<ClaimState>,
    /// Live claims that went with the node's last process.
    pub lost: Vec<ClaimState>,
    pub cancel: Vec<ClaimId>,
}

/// `claims` are the node's own: the live ones, and those that the heartbeat lists.
pub fn renew(heartbeat: &Heartbeat, claims: Vec<ClaimState>) -> Renewal {
    let mut listed: BTreeMap<_, _> = heartbeat.claims.iter().map(|held| (held.id, held.done)).collect();
    let mut renewal = Renewal::default();
    for claim in claims {
        match (&claim.status, listed.remove(&claim.id)) {
            (ClaimStatus::Live, Some(done)) => {
                let done = done.map(|done| done.min(claim.chunk.iterations()));
                renewal.renewed.push(HeldClaim { id: claim.id, done });
            }
            (ClaimStatus::Live, None) if heartbeat.starting => renewal.lost.push(claim),
            (ClaimStatus::Live, None) if heartbeat.draining || heartbeat.paused.is_some() => {
                renewal.given_back.push(claim)
            }
            (ClaimStatus::Live, None) => renewal.missed.push(claim),
            // A node that wakes halfway through a chunk may still be the first to finish it.
            (ClaimStatus::Lapsed, Some(Some(_))) | (_, None) => {}
            (_, Some(_)) => renewal.cancel.push(claim.id),
        }
    }
    renewal.cancel.extend(listed.into_keys());
    renewal
}

/// After an outage every live claim gets a whole lease: its node had nobody to send heartbeats to.
pub fn is_outage(last_sweep: Time, now: Time) -> bool {
    now > last_sweep + OUTAGE_MIN
}
