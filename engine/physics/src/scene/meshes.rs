//! A scene's mesh files, read once for all iterations.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use muster_engine_core::{Host, InputError};

use super::Impossible;
use super::{Group, Scene};
use crate::shape::{Surface, Triangles};
use crate::{BodyKind, Collider, Flaw, JointKind, Shape};

/// By the names of the bodies and grids.
#[derive(Default)]
pub(super) struct Meshes(BTreeMap<String, Loaded>);

struct Loaded {
    triangles: Triangles,
    /// None if each iteration draws its own scale.
    surface: Option<Arc<Surface>>,
}

impl Meshes {
    pub(super) fn load(scene: &Scene, host: &Host) -> Result<Self, InputError> {
        let mut meshes = BTreeMap::new();
        let mut hollow = Vec::new();
        for group in &scene.groups {
            let collider = &group.collider.sample;
            let (Shape::Mesh(mesh), Some(hash)) = (&collider.shape, &group.mesh_hash) else { continue };
            let blame = |flaw: Flaw| {
                let keys = ["model", group.section(), &group.name].into_iter().chain(flaw.field.split('.'));
                InputError::new(flaw.reason).under(&Vec::from_iter(keys))
            };
            let contents = host.artifact(hash).map_err(|failure| InputError::new(failure.message))?;
            let triangles = mesh.read(contents).map_err(blame)?;
            let is_settled = !group.collider.is_drawn("shape/mesh/scale");
            let surface = is_settled.then(|| mesh.surface(&triangles, has_mass(collider)).map(Arc::new));
            let surface = surface.transpose().map_err(blame)?;
            if !surface.as_ref().map_or(mesh.convex, |surface| surface.is_convex()) {
                hollow.push(group);
                if let Some(other) = hollow.iter().find(|other| scene.can_hit(group, other)) {
                    return Err(blame(two_hollow_meshes(other)));
                }
            }
            meshes.insert(group.name.clone(), Loaded { triangles, surface });
        }
        Ok(Self(meshes))
    }

    pub(super) fn fill_in<'a>(
        &self,
        group: &Group,
        mut collider: Cow<'a, Collider>,
    ) -> Result<Cow<'a, Collider>, Impossible> {
        let has_mass = has_mass(&collider);
        if let Some(loaded) = self.0.get(&group.name)
            && let Shape::Mesh(mesh) = &mut collider.to_mut().shape
        {
            mesh.surface = Some(match &loaded.surface {
                Some(surface) => surface.clone(),
                None => mesh.surface(&loaded.triangles, has_mass).map_err(|flaw| flaw.to_string())?.into(),
            });
        }
        Ok(collider)
    }
}

impl Scene {
    fn can_hit(&self, one: &Group, other: &Group) -> bool {
        let is_joined = self.joints.iter().map(|(_, joint)| &joint.sample).any(|joint| {
            let holds = |group: &Group| joint.body == group.name || joint.to.as_ref() == Some(&group.name);
            joint.kind != JointKind::Spring && holds(one) && holds(other)
        });
        let are_two = one.name != other.name || one.members.end - one.members.start > 1;
        are_two && !is_joined && one.collider.sample.can_hit(&other.collider.sample)
    }
}

/// Triangles have no inside, so one that rests on another is pushed out to any side, and never comes to rest.
fn two_hollow_meshes(other: &Group) -> Flaw {
    let reason = format!(
        "it could hit `{}`, and two meshes with hollows cannot push on each other; give one of them \
         `convex = true`, build it as a `compound`, or keep them apart with `collides_with`",
        other.name
    );
    Flaw { field: "shape.mesh", reason }
}

fn has_mass(collider: &Collider) -> bool {
    collider.body_kind() == BodyKind::Dynamic
}
