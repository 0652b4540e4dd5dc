use rapier3d::prelude::{Pose, RigidBody, Rotation};
use serde::{Deserialize, Serialize};

use crate::flaw::{Flaw, PLACES, SPEEDS, unit, within};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EntityId(pub u64);

/// A body as user code sees it, in metres, seconds and radians.
///
/// Its velocities are read whenever they are changed. Its pose is read once, when the world first sees
/// it; after that it is only written, and [`Tick::teleport`](crate::Tick::teleport) is the way to move it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    pub velocity: [f32; 3],
    pub angular_velocity: [f32; 3],
    /// The user's own. It goes into snapshots and through hand-offs.
    pub tag: String,
    /// In a live world that is cut into sectors: it is a copy, and another sector owns the body.
    pub is_stand_in: bool,
    /// Tells it from an earlier entity with the same id. 0 until it is spawned.
    pub(crate) life: u64,
}

impl Default for Entity {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

impl Entity {
    /// Upright and still.
    pub fn at(position: [f32; 3]) -> Self {
        let rotation = [0.0, 0.0, 0.0, 1.0];
        let still = [0.0; 3];
        Self {
            position,
            rotation,
            velocity: still,
            angular_velocity: still,
            tag: String::new(),
            is_stand_in: false,
            life: 0,
        }
    }

    pub fn moving(self, velocity: [f32; 3]) -> Self {
        Self { velocity, ..self }
    }

    pub fn check(&self) -> Result<(), Flaw> {
        pose(self.position, self.rotation).and_then(|_| self.check_velocities())
    }

    pub(crate) fn follow(&mut self, body: &RigidBody) {
        self.position = body.translation().into();
        self.rotation = body.rotation().to_array();
        self.velocity = body.linvel().into();
        self.angular_velocity = body.angvel().into();
    }

    pub(crate) fn check_velocities(&self) -> Result<(), Flaw> {
        within("velocity", &self.velocity, SPEEDS)?;
        within("angular_velocity", &self.angular_velocity, SPEEDS)
    }
}

pub(crate) fn pose(position: [f32; 3], rotation: [f32; 4]) -> Result<Pose, Flaw> {
    within("position", &position, PLACES)?;
    Ok(Pose::from_parts(position.into(), Rotation::from_array(unit("rotation", rotation)?)))
}

/// A quaternion, from one or from an axis as long as the angle about it.
pub(crate) fn rotation(numbers: Option<&[f32]>) -> Result<[f32; 4], Flaw> {
    match numbers {
        None | Some([0.0, 0.0, 0.0]) => Ok([0.0, 0.0, 0.0, 1.0]),
        Some(&[x, y, z, w]) => Ok([x, y, z, w]),
        Some(&[x, y, z]) => Ok(Rotation::from_scaled_axis([x, y, z].into()).to_array()),
        Some(_) => {
            let reason = "expected 3 numbers, for an axis as long as the angle, or 4, for a quaternion";
            Err(Flaw { field: "rotation", reason: reason.to_owned() })
        }
    }
}
