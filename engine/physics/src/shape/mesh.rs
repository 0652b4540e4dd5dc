//! A shape of triangles, from a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use rapier3d::prelude::{SharedShape, TriMeshFlags, Vector};
use serde::{Deserialize, Serialize};

pub(crate) use super::mesh_file::Triangles;
use super::{Built, mesh_file, solid_hull};
use crate::flaw::{Flaw, SIZES, require, within};

const FILE: &str = "shape.mesh.file";
const SCALE: &str = "shape.mesh.scale";
/// A mesh that fills this share of its hull is convex, and the hull is much the faster.
const CONVEX_SHARE: f32 = 0.9999;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Mesh {
    /// STL or OBJ.
    pub file: String,
    /// The metres in a unit of the file.
    pub scale: Option<f32>,
    /// Its hull stands in for it.
    #[serde(default)]
    pub convex: bool,
    /// What the file holds, in metres. A replay's frames have it.
    #[serde(skip_deserializing)]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Triangles>, inline))]
    pub(crate) surface: Option<Arc<Surface>>,
}

/// A mesh that is ready for bodies.
#[derive(Debug, Serialize)]
pub(crate) struct Surface {
    #[serde(flatten)]
    triangles: Triangles,
    #[serde(skip)]
    built: Built,
}

impl Surface {
    pub(crate) fn is_convex(&self) -> bool {
        self.built.shape.is_convex()
    }
}

impl PartialEq for Surface {
    fn eq(&self, other: &Self) -> bool {
        self.triangles == other.triangles
    }
}

impl Mesh {
    pub const NOT_IN_WORLDS: &str =
        "only a job has files; give a live world's body a `convex_hull` or a `compound`";

    pub(super) fn check(&self) -> Result<(), Flaw> {
        let reason = "these files have no unit; give `scale`, such as 0.001 for millimetres or 1 for metres";
        require(self.scale.is_some(), "shape.mesh", reason)?;
        within(SCALE, self.scale.as_slice(), 1e-9..=1e6)
    }

    pub(super) fn build(&self) -> Result<Built, Flaw> {
        let surface = self
            .surface
            .as_ref()
            .ok_or_else(|| Flaw { field: FILE, reason: Self::NOT_IN_WORLDS.to_owned() })?;
        Ok(surface.built.clone())
    }

    /// In the file's own unit.
    pub(crate) fn read(&self, contents: &[u8]) -> Result<Triangles, Flaw> {
        mesh_file::read(&self.file, contents).map_err(|reason| Flaw { field: FILE, reason })
    }

    /// One that `has_mass` needs an inside.
    pub(crate) fn surface(&self, read: &Triangles, has_mass: bool) -> Result<Surface, Flaw> {
        let scale = self.scale.unwrap_or(1.0);
        let vertices: Vec<_> = read.vertices.iter().map(|&vertex| Vector::from(vertex) * scale).collect();
        let extent = vertices.iter().map(|vertex| vertex.abs().max_element()).fold(0.0, f32::max);
        let reason =
            format!("the mesh reaches {extent} m from its origin, and may reach from 0.1 mm to 100 km");
        require(SIZES.contains(&extent), SCALE, &reason)?;
        let triangles =
            Triangles { vertices: vertices.iter().map(Vector::to_array).collect(), ..read.clone() };

        let hull = solid_hull(FILE, &vertices).map(Built::uniform);
        if self.convex {
            return Ok(Surface { triangles, built: hull? });
        }
        let is_closed = read.is_closed();
        let reason = "the mesh has holes or flipped faces, so it has no inside to weigh; mend it, or set `convex = true`";
        require(is_closed || !has_mass, FILE, reason)?;
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
        let shape = SharedShape::trimesh_with_flags(vertices, read.triangles.clone(), flags);
        let exact = Built::uniform(shape.map_err(|error| Flaw { field: FILE, reason: error.to_string() })?);
        require(exact.inertia.mass() > 0.0 || !has_mass, FILE, "the mesh encloses nothing")?;
        let is_convex = |hull: &Built| is_closed && exact.inertia.mass() > CONVEX_SHARE * hull.inertia.mass();
        Ok(Surface { triangles, built: hull.ok().filter(is_convex).unwrap_or(exact) })
    }
}

impl Triangles {
    /// Each edge is then walked as often one way as the other.
    fn is_closed(&self) -> bool {
        let mut balances: BTreeMap<[u32; 2], i32> = BTreeMap::new();
        for &[a, b, c] in &self.triangles {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                *balances.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
            }
        }
        balances.values().all(|&balance| balance == 0)
    }
}
