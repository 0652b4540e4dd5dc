use muster_engine_physics::Joint;
use serde::{Deserialize, Serialize};

use crate::{Body, Steering};

/// A line of a sector's log, which is stored as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// They were spawned, or handed to this sector.
    Add(Vec<Body>),
    /// They were handed to other sectors.
    Release(Vec<u64>),
    Remove(u64),
    Steer(u64, Box<Steering>),
    Join(u64, Box<Joint>),
    Unjoin(u64),
}

impl Entry {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("entries are plain data")
    }

    pub fn from_json(json: &str) -> Result<Self, String> {
        serde_json::from_str(json)
            .map_err(|error| format!("a stored command cannot be read by this release: {error}"))
    }
}
