//! What a user and their nodes may take of a fleet. Admins and their nodes have no limits.

use std::hash::Hash;
use std::num::NonZeroU32;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, RateLimiter};

use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::owners::quotas::{self, Quota};
use crate::store::tokens::Owner;

const WEBHOOKS_MAX: u32 = 16;

/// Each is for one user or one node. Quotas count over all sentinels, and rates on each alone.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub unfinished_jobs: u32,
    pub artifact_mb: u32,
    /// Those that are not revoked.
    pub nodes: u32,
    /// Those that are active.
    pub tokens: u32,
    /// Over all its worlds, the paused ones too. Each that runs takes a slot.
    pub sectors: u32,
    pub user_streams: u32,
    pub node_streams: u32,
    /// Requests a second, of which a second's worth may come at once.
    pub user_rate: NonZeroU32,
    pub node_rate: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            unfinished_jobs: 10_000,
            artifact_mb: 10_240,
            nodes: 1000,
            tokens: 1000,
            sectors: 16,
            user_streams: 256,
            node_streams: 8,
            user_rate: const { NonZeroU32::new(1000).unwrap() },
            node_rate: const { NonZeroU32::new(5000).unwrap() },
        }
    }
}

impl Limits {
    /// Comes after the addition, under the owner's lock, so that a repeat which adds nothing needs no room.
    pub(crate) async fn check(&self, db: &mut Db, owner: Owner, quota: Quota) -> Result<(), Refusal> {
        let (limit, unit, what) = match quota {
            Quota::UnfinishedJobs => {
                (self.unfinished_jobs, 1, "unfinished jobs; wait for one, or cancel one")
            }
            Quota::ArtifactBytes => (self.artifact_mb, 1 << 20, "MiB of files; ask the operator for more"),
            Quota::Nodes => (self.nodes, 1, "nodes; `muster revoke` one that is gone"),
            Quota::Tokens => (self.tokens, 1, "active tokens; revoke one"),
            Quota::Webhooks => (WEBHOOKS_MAX, 1, "webhooks; remove one"),
            Quota::Sectors => (self.sectors, 1, "sectors of worlds; delete a world"),
        };
        let fits = owner.is_admin || quotas::used(db, owner.id, quota).await? <= u64::from(limit) * unit;
        if fits { Ok(()) } else { Err(Refusal::OverQuota(format!("a user may have {limit} {what}"))) }
    }
}

pub(crate) struct Rate<K: Hash + Eq + Clone> {
    pub(crate) per_sec: NonZeroU32,
    limiter: DefaultKeyedRateLimiter<K>,
}

impl<K: Hash + Eq + Clone> Rate<K> {
    pub(crate) fn new(per_sec: NonZeroU32) -> Self {
        Self { per_sec, limiter: RateLimiter::keyed(governor::Quota::per_second(per_sec)) }
    }

    /// Counts one request, or says how long it must wait.
    pub(crate) fn take(&self, key: &K) -> Result<(), Duration> {
        self.limiter.check_key(key).map_err(|refusal| refusal.wait_time_from(self.limiter.clock().now()))
    }

    pub(crate) fn forget_the_idle(&self) {
        self.limiter.retain_recent();
    }
}
