//! The JSON messages of the node protocol.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{ClaimId, DeploymentId, Hash, JobId, OwnerId};

/// Changes only when old nodes could no longer follow; new fields alone do not change it.
pub const PROTOCOL_VERSION: u32 = 1;
pub const SLOTS_MAX: u32 = 1024;
/// A header of `work_context`, which is `true` if the job is the node's owner's.
pub const OWN_JOB_HEADER: &str = "x-own-job";
/// The most claims that a sentinel lets one node hold.
pub const CLAIMS_MAX: usize = 4096;
/// The most jobs that a heartbeat may list.
pub const JOBS_MAX: usize = 32;
/// The most logics of worlds that a node may name.
pub const LOGICS_MAX: usize = 256;
/// A node is blocked once each of its slots has been on one chunk for this long. It then runs one chunk more,
/// if that is another owner's.
pub const BLOCKED_AFTER: Duration = Duration::from_secs(3);

/// `GET /v1/deployment`: what a node must know before it can sign.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Deployment {
    pub id: DeploymentId,
    /// Seconds since 1970, on the database's clock.
    pub time: i64,
    pub protocol_versions: Vec<u32>,
    /// `builtin`, `nats` or `centrifugo`.
    #[serde(default)]
    pub beacon: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Enrolment {
    pub join_token: String,
    pub name: String,
}

impl std::fmt::Debug for Enrolment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Enrolment").field("name", &self.name).finish_non_exhaustive()
    }
}

/// One node's leased attempt at a chunk: iterations `start..end` of each variant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Claim {
    pub id: ClaimId,
    pub job_id: JobId,
    pub intent_hash: Hash,
    pub engine_version: String,
    pub variants: Vec<u32>,
    pub start: u64,
    pub end: u64,
    /// What earlier rounds have taught the planner. The engine reads it; for most jobs it is empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub steering: String,
    /// The job's.
    #[serde(default)]
    pub owner: Option<OwnerId>,
    /// Nodes have been lost with this chunk, so it should run in a process of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub isolate: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Heartbeat {
    pub protocol_version: u32,
    /// Above the last one the sentinel saw, or the heartbeat changes nothing. That defeats replays.
    pub sequence: u64,
    pub slots: u32,
    pub engine_versions: Vec<String>,
    /// What it can do beyond those. It gets only jobs that need nothing else.
    #[serde(default)]
    pub features: Vec<String>,
    /// It serves everyone, its owner first, and not its owner alone.
    #[serde(default)]
    pub share: bool,
    /// It takes nothing but audits.
    #[serde(default)]
    pub audit_only: bool,
    /// It takes no more work, and gives back every claim that it does not list.
    #[serde(default)]
    pub draining: bool,
    /// It has just started, so every claim that it does not list was lost with its last process.
    #[serde(default)]
    pub starting: bool,
    /// This is its last heartbeat.
    #[serde(default)]
    pub leaving: bool,
    /// Why it takes no work for now, such as a full disk.
    #[serde(default)]
    pub paused: Option<String>,
    /// The transport on which it hears pushes just now.
    #[serde(default)]
    pub beacon: Option<String>,
    /// Waiting, running, and finished but not yet acknowledged.
    pub claims: Vec<HeldClaim>,
    /// Jobs whose models it keeps started, in case more of their chunks come.
    #[serde(default)]
    pub jobs: Vec<JobId>,
    /// It offers to host worlds, and has these logics for them. Null if it does not.
    #[serde(default)]
    pub logics: Option<Vec<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HeldClaim {
    pub id: ClaimId,
    /// Iterations finished, over all variants. Null while it waits for a slot.
    pub done: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HeartbeatReply {
    /// The highest sequence seen from this node.
    pub sequence: u64,
    pub heartbeat_millis: u64,
    /// Its claims that it did not list: pushes that were lost.
    pub claims: Vec<Claim>,
    /// Listed claims that nobody needs any more.
    pub cancel: Vec<ClaimId>,
    /// Listed jobs that have ended.
    #[serde(default)]
    pub ended_jobs: Vec<JobId>,
    /// Its owner asks it to drain and leave.
    #[serde(default)]
    pub drain: bool,
    /// It is to open its link for worlds, or to keep it open.
    #[serde(default)]
    pub summoned: bool,
    /// For its log: why it will not get some kinds of work.
    #[serde(default)]
    pub warning: Option<String>,
}

/// A message on a node's channels. It is a hint: it may be lost, and heartbeats put anything right.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Push {
    Claims {
        claims: Vec<Claim>,
    },
    /// The first claim of an owner who had none: run it ahead of those that wait.
    UrgentClaim {
        claim: Claim,
    },
    Cancel {
        claims: Vec<ClaimId>,
    },
    /// There is news: send a heartbeat now.
    Poll,
}

/// `GET /v1/nodes/beacon`: where to hear pushes. The builtin stream always works too.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BeaconAccess {
    Nats {
        url: String,
    },
    /// The token is short-lived: ask again to refresh it.
    Centrifugo {
        url: String,
        token: String,
    },
    #[serde(other)]
    Builtin,
}
