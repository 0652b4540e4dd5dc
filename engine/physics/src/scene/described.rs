//! A scene as its job file describes it, and as it stands before its first step.

use muster_engine_core::Quantity;

use super::parts::{Layout, Length, Motion, Push};
use super::varying::Varying;
use crate::{Collider, Entity, EntityId, Joint, Settings};

/// A scene before its first step. Each entity's tag is its name.
pub struct Opening {
    pub settings: Settings,
    pub bodies: Vec<(EntityId, Entity, Collider)>,
    pub joints: Vec<Joint>,
}

#[derive(Debug)]
pub(super) struct Scene {
    pub(super) settings: Varying<Settings>,
    pub(super) length: Varying<Length>,
    /// Named bodies by name, and then grids by name. Their members' ids follow on from each other.
    pub(super) groups: Vec<Group>,
    pub(super) joints: Vec<(String, Varying<Joint<String>>)>,
    pub(super) pushes: Vec<(String, Varying<Push>)>,
    /// The expressions that the parts above leave holes for.
    pub(super) quantities: Vec<Quantity>,
    pub(super) outputs: Vec<String>,
}

/// A named body, or a grid.
#[derive(Debug)]
pub(super) struct Group {
    pub(super) name: String,
    pub(super) collider: Varying<Collider>,
    pub(super) motion: Varying<Motion>,
    pub(super) grid: Option<Varying<Layout>>,
    pub(super) members: std::ops::Range<u64>,
    /// That of its file, if its shape is a mesh.
    pub(super) mesh_hash: Option<String>,
}

impl Group {
    pub(super) fn section(&self) -> &'static str {
        if self.grid.is_some() { "grids" } else { "bodies" }
    }
}

/// Why an iteration is invalid.
pub(super) type Impossible = String;
