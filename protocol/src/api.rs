//! The JSON that clients see. It only grows: ignore fields and values that you do not know.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Failure, Hash, JobId, NodeId};

/// Iterations that were planned together: `start..end` of each variant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobRound {
    pub number: u32,
    pub variants: Vec<u32>,
    pub start: u64,
    pub end: u64,
    /// What earlier rounds had taught the planner. The engine reads it.
    pub steering: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Job {
    pub id: JobId,
    pub name: Option<String>,
    pub owner: String,
    pub status: JobStatus,
    pub priority: i32,
    /// Null until a sentinel has read a job that came through SQL.
    pub intent_hash: Option<Hash>,
    pub engine_version: Option<String>,
    /// The version of the planner and its statistics.
    #[serde(default)]
    pub method: Option<u32>,
    /// What a node must have to get it.
    #[serde(default)]
    pub features: Vec<String>,
    pub progress: Progress,
    /// Why no node works on it just now.
    pub waiting: Option<String>,
    pub failure: Option<Failure>,
    /// It holds unaudited reports from a node that has since been caught with a wrong one.
    #[serde(default)]
    pub flagged: bool,
    /// From 1, and one more each time that it is recomputed.
    pub revision: u32,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "sql", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
pub enum JobStatus {
    Pending,
    Running,
    Completed,
    Failed,
    Cancelled,
    /// A status from a later release.
    #[serde(other)]
    Unknown,
}

/// Counts are iterations over all variants.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Progress {
    pub done: u64,
    /// To the end of the current round, where a rule may stop the job; otherwise the same as `ceiling`.
    pub planned: u64,
    pub ceiling: u64,
    /// Counted from 0.
    pub round: u32,
    /// Until `planned` is reached, at the speed so far.
    pub eta_secs: Option<f64>,
}

/// What goes out on `jobs:{id}`: the part of a [`Job`] that changes as it runs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct JobUpdate {
    pub id: JobId,
    pub status: JobStatus,
    pub progress: Progress,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobPage {
    /// Newest first.
    pub jobs: Vec<Job>,
    /// Pass it as `before` for the next page. Null on the last.
    pub next: Option<JobId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Node {
    pub id: NodeId,
    pub name: String,
    pub owner: String,
    pub status: NodeStatus,
    /// Why it is paused, benched or quarantined, or which jobs it is too old for.
    pub reason: Option<String>,
    /// It is the operator's, so its work is not audited.
    pub trusted: bool,
    /// It serves everyone, and not its owner alone.
    pub share: bool,
    pub audit_only: bool,
    /// Those whose jobs its owner lets it run, commands included.
    #[serde(default)]
    pub allowed_users: Vec<String>,
    #[serde(default)]
    pub allowed_teams: Vec<String>,
    /// How many more audits it must pass before only a sample of its work for strangers is audited.
    pub probation: u64,
    pub slots: u32,
    pub engine_versions: Vec<String>,
    /// It gets only jobs that need no others.
    #[serde(default)]
    pub features: Vec<String>,
    pub beacon: Option<String>,
    /// How many it holds now.
    pub claims: u64,
    pub last_seen_at: Option<DateTime<Utc>>,
    pub work: NodeWork,
}

/// What a node did for its last hundred jobs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NodeWork {
    pub jobs: u64,
    pub iterations: u64,
    pub busy_secs: f64,
    /// How many of strangers' chunks it recomputed.
    pub audits: u64,
    /// Of its iterations as a stranger.
    pub unaudited_iterations: u64,
    /// For one slot, lately, on its newest job.
    pub iterations_per_sec: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum NodeStatus {
    Online,
    Draining,
    Paused,
    /// It failed chunks that others then finished, and gets none for a while.
    Benched,
    /// An audit found one of its reports wrong.
    Quarantined,
    Offline,
    Revoked,
    /// A status from a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NodePage {
    /// By id.
    pub nodes: Vec<Node>,
    /// Pass it as `after` for the next page. Null on the last.
    pub next: Option<NodeId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct User {
    /// As the `owner` of their jobs and nodes.
    pub name: String,
    pub is_admin: bool,
    /// What their jobs have taken in this calendar month, in UTC.
    #[serde(default)]
    pub cpu_hours: f64,
    /// Their jobs wait once `cpu_hours` has reached it.
    #[serde(default)]
    pub cpu_hours_max: Option<f64>,
}

/// What some work would take of a fleet that rents servers, if it had the fleet to itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Quote {
    /// The fleet's own, which are not rented.
    pub slots: u64,
    /// How many would be rented.
    pub servers: u32,
    /// Null if the work would not end within the month's spending cap.
    pub secs: Option<f64>,
    /// In the provider's currency.
    pub cost: f64,
    /// The cap on spending would end the renting before the work does.
    pub reaches_cap: bool,
}

/// What one node did for a job. It outlives the job's chunks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Contribution {
    pub node_id: NodeId,
    pub node_name: String,
    pub chunks: u64,
    pub iterations: u64,
    /// It is neither the job's owner's nor trusted.
    pub stranger: bool,
    pub unaudited_iterations: u64,
    /// How many of strangers' chunks it recomputed.
    pub audits: u64,
    /// As the node itself reported.
    pub busy_secs: f64,
}

/// How to hear a job's progress through Centrifugo. The tokens are short-lived: ask again to refresh them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct JobBeacon {
    pub url: String,
    pub connection_token: String,
    pub channel: String,
    pub subscription_token: String,
}

impl JobStatus {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }
}

impl fmt::Display for JobStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for NodeStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
