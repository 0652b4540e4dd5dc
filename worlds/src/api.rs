//! The JSON that clients see. It only grows: ignore fields and values that you do not know.

use chrono::{DateTime, Utc};
use muster_engine_physics::Collider;
use muster_protocol::{NodeId, Problem, WorldId};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Motion, Plan};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct World {
    pub id: WorldId,
    pub name: Option<String>,
    pub owner: String,
    pub status: WorldStatus,
    /// Why it waits, why it was paused, or that it cannot hold its rate.
    pub warning: Option<String>,
    /// As last reported. It goes back to the checkpoint when a node dies.
    pub tick: u64,
    pub body_count: u64,
    pub plan: Plan,
    pub sectors: Vec<SectorState>,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum WorldStatus {
    Running,
    /// A sector has no node.
    Waiting,
    Paused,
    /// A status from a later release.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SectorState {
    pub node: Option<NodeId>,
    /// One more with each lease.
    pub epoch: u64,
    pub tick: u64,
    /// Null until a node has run it for a second.
    pub pace: Option<Pace>,
}

/// Over the last second.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Pace {
    pub ticks_per_sec: f32,
    /// All that a tick does: commands, logic, physics, frames and snapshots.
    pub mean_tick_millis: f32,
    pub max_tick_millis: f32,
    /// What the sector could not do lately.
    pub trouble: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WorldPage {
    pub worlds: Vec<World>,
    pub next: Option<WorldId>,
}

/// A command is stored, and will be applied once.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Stored {
    /// Of the new joint, or the first new body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// Of the new bodies, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Bodies {
    pub tick: u64,
    /// False if some come from a checkpoint, since no node answered for their sector.
    pub live: bool,
    pub bodies: Vec<BodyState>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BodyState {
    pub id: u64,
    pub sector: u32,
    #[serde(flatten)]
    pub motion: Motion,
    /// With `detail=true`, as are the next two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collider: Option<Box<Collider>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub force: Option<[f32; 3]>,
}

/// A body to spawn. Every key may be left out.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NewBody {
    /// It gives the keys that are left out here.
    pub template: Option<String>,
    /// Your own text, of 256 bytes at most.
    pub tag: Option<String>,
    #[serde(flatten)]
    pub motion: Motion,
    #[serde(flatten)]
    pub collider: Collider,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Contact {
    pub tick: u64,
    /// The lower id first.
    pub bodies: [u64; 2],
    pub started: bool,
}

/// What a world's stream sends.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StreamMessage {
    /// First, and whenever its status, warning, bodies' count or nodes change.
    World {
        world: Box<World>,
    },
    /// A row is an id, a position, a rotation and a velocity.
    Frame {
        tick: u64,
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<Vec<f64>>))]
        bodies: Vec<Row>,
    },
    Contacts {
        contacts: Vec<Contact>,
    },
    /// This viewer was too slow, and lost the contacts of so many ticks.
    Missed {
        ticks: u64,
    },
    /// Answers a command, with its `ref`.
    Stored {
        #[serde(rename = "ref")]
        reference: Value,
        #[serde(flatten)]
        stored: Stored,
    },
    Refused {
        #[serde(rename = "ref")]
        reference: Value,
        problem: Box<Problem>,
    },
}

pub type Row = (u64, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32);
