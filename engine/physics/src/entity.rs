use rapier3d::prelude::{Pose, Rotation};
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
        let (rotation, still) = ([0.0, 0.0, 0.0, 1.0], [0.0; 3]);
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

    pub(crate) fn check_velocities(&self) -> Result<(), Flaw> {
        within("velocity", &self.velocity, SPEEDS)?;
        within("angular_velocity", &self.angular_velocity, SPEEDS)
    }
}

pub(crate) fn pose(position: [f32; 3], rotation: [f32; 4]) -> Result<Pose, Flaw> {
    within("position", &position, PLACES)?;
    Ok(Pose::from_parts(position.into(), Rotation::from_array(unit("rotation", rotation)?)))
}
