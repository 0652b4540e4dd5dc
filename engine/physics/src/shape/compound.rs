//! One body of several shapes.

use rapier3d::prelude::SharedShape;
use serde::{Deserialize, Serialize};

use super::{Built, Shape};
use crate::entity::{pose, rotation};
use crate::flaw::{Flaw, require, within};

const FIELD: &str = "shape.compound.parts";
const PARTS_MAX: usize = 256;

/// In the body's own axes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct ShapePart {
    #[cfg_attr(feature = "openapi", schema(no_recursion))]
    pub shape: Shape,
    #[serde(default)]
    pub position: [f32; 3],
    /// An axis as long as the angle about it, or a quaternion.
    pub rotation: Option<Vec<f32>>,
    /// Against those of the other parts, which share the body's mass. By default 1.
    pub density: Option<f32>,
}

impl ShapePart {
    pub(super) fn reach(&self) -> f32 {
        rapier3d::prelude::Vector::from(self.position).length() + self.shape.reach()
    }
}

pub(super) fn build(parts: &[ShapePart]) -> Result<Built, Flaw> {
    require((1..=PARTS_MAX).contains(&parts.len()), FIELD, "a compound has from 1 to 256 parts")?;
    let mut shapes = Vec::new();
    let mut inertias = Vec::new();
    for (part, number) in parts.iter().zip(1..) {
        let blame = |flaw| Flaw { field: FIELD, reason: format!("part {number}: {flaw}") };
        let is_simple = !matches!(part.shape, Shape::Plane { .. } | Shape::Compound { .. } | Shape::Mesh(_));
        require(is_simple, "shape", "a part cannot be a plane, a mesh or a compound").map_err(blame)?;
        within("density", part.density.as_slice(), 1e-6..=1e6).map_err(blame)?;
        let place = rotation(part.rotation.as_deref()).and_then(|rotation| pose(part.position, rotation));
        let place = place.map_err(blame)?;
        let shape = part.shape.build().map_err(blame)?.shape;
        inertias.push(shape.mass_properties(part.density.unwrap_or(1.0)).transform_by(&place));
        shapes.push((place, shape));
    }
    Ok(Built { shape: SharedShape::compound(shapes), inertia: inertias.into_iter().sum() })
}
