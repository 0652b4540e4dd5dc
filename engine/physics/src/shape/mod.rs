//! The outlines that a body can have.

mod compound;
mod mesh;
mod mesh_file;

use rapier3d::prelude as rapier;
use serde::{Deserialize, Serialize};

pub use self::compound::ShapePart;
pub use self::mesh::Mesh;
pub(crate) use self::mesh::{Surface, Triangles};
use crate::flaw::{Flaw, SIZES, require, unit, within};

const HULL_POINTS_MAX: usize = 256;

/// About the body's position. Capsules and cylinders stand along its Y axis.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    Ball {
        radius: f32,
    },
    /// `half_height` is that of the part between the caps.
    Capsule {
        radius: f32,
        half_height: f32,
    },
    Cuboid {
        half_extents: [f32; 3],
    },
    Cylinder {
        radius: f32,
        half_height: f32,
    },
    /// All that is behind it is solid.
    Plane {
        #[serde(default = "up")]
        normal: [f32; 3],
    },
    ConvexHull {
        points: Vec<[f32; 3]>,
    },
    Compound {
        parts: Vec<ShapePart>,
    },
    /// Only in a job, which has files.
    Mesh(Mesh),
}

fn up() -> [f32; 3] {
    [0.0, 1.0, 0.0]
}

/// A shape as Rapier takes it. The inertia is for a density of 1.
#[derive(Debug, Clone)]
pub(crate) struct Built {
    pub(crate) shape: rapier::SharedShape,
    pub(crate) inertia: rapier::MassProperties,
}

impl Shape {
    /// How far from the body's position it extends, at most.
    pub fn reach(&self) -> f32 {
        let length = |point: &[f32; 3]| rapier::Vector::from(*point).length();
        match self {
            Self::Ball { radius } => *radius,
            Self::Capsule { radius, half_height } => radius + half_height,
            Self::Cuboid { half_extents } => length(half_extents),
            Self::Cylinder { radius, half_height } => length(&[*radius, *half_height, 0.0]),
            Self::Plane { .. } | Self::Mesh(_) => f32::INFINITY,
            Self::ConvexHull { points } => points.iter().map(length).fold(0.0, f32::max),
            Self::Compound { parts } => parts.iter().map(ShapePart::reach).fold(0.0, f32::max),
        }
    }

    /// How many points it takes to write down. A part that is no hull counts as eight.
    pub fn point_count(&self) -> usize {
        match self {
            Self::ConvexHull { points } => points.len(),
            Self::Compound { parts } => parts.iter().map(|part| part.shape.point_count().max(8)).sum(),
            _ => 0,
        }
    }

    /// All but what its file holds.
    pub(crate) fn check(&self) -> Result<(), Flaw> {
        match self {
            Self::Mesh(mesh) => mesh.check(),
            _ => self.build().map(drop),
        }
    }

    pub(crate) fn check_files(&self) -> Result<(), Flaw> {
        if let Self::Mesh(mesh) = self { mesh.build().map(drop) } else { Ok(()) }
    }

    pub(crate) fn build(&self) -> Result<Built, Flaw> {
        Ok(Built::uniform(match *self {
            Self::Ball { radius } => {
                within("shape.ball.radius", &[radius], SIZES)?;
                rapier::SharedShape::ball(radius)
            }
            Self::Capsule { radius, half_height } => {
                within("shape.capsule.radius", &[radius], SIZES)?;
                within("shape.capsule.half_height", &[half_height], SIZES)?;
                rapier::SharedShape::capsule_y(half_height, radius)
            }
            Self::Cuboid { half_extents: [x, y, z] } => {
                within("shape.cuboid.half_extents", &[x, y, z], SIZES)?;
                rapier::SharedShape::cuboid(x, y, z)
            }
            Self::Cylinder { radius, half_height } => {
                within("shape.cylinder.radius", &[radius], SIZES)?;
                within("shape.cylinder.half_height", &[half_height], SIZES)?;
                rapier::SharedShape::cylinder(half_height, radius)
            }
            Self::Plane { normal } => {
                rapier::SharedShape::halfspace(unit("shape.plane.normal", normal)?.into())
            }
            Self::ConvexHull { ref points } => hull(points)?,
            Self::Compound { ref parts } => return compound::build(parts),
            Self::Mesh(ref mesh) => return mesh.build(),
        }))
    }
}

impl Built {
    fn uniform(shape: rapier::SharedShape) -> Self {
        Self { inertia: shape.mass_properties(1.0), shape }
    }
}

fn hull(points: &[[f32; 3]]) -> Result<rapier::SharedShape, Flaw> {
    const FIELD: &str = "shape.convex_hull.points";
    require((4..=HULL_POINTS_MAX).contains(&points.len()), FIELD, "a hull has from 4 to 256 points")?;
    within(FIELD, points.as_flattened(), -SIZES.end()..=*SIZES.end())?;
    solid_hull(FIELD, &Vec::from_iter(points.iter().map(|&point| point.into())))
}

fn solid_hull(field: &'static str, points: &[rapier::Vector]) -> Result<rapier::SharedShape, Flaw> {
    // The farthest point from the first, the farthest from their line, and the farthest from that plane.
    let farthest = |measure: &dyn Fn(rapier::Vector) -> f32| {
        let offsets = points.iter().map(|&point| point - points[0]);
        offsets.max_by(|&a, &b| measure(a).total_cmp(&measure(b))).unwrap_or_default()
    };
    let along = farthest(&|offset| offset.length());
    let normal = along.cross(farthest(&|offset| along.cross(offset).length())).normalize_or_zero();
    let depth = normal.dot(farthest(&|offset| normal.dot(offset).abs())).abs();
    let hull =
        (depth >= SIZES.start().max(1e-3 * along.length())).then(|| rapier::SharedShape::convex_hull(points));
    hull.flatten().ok_or_else(|| Flaw {
        field,
        reason: "the points must enclose a solid, and not lie in one plane".to_owned(),
    })
}
