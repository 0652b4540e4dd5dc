use muster_engine_physics::{BodyKind, Collider, Entity, Flaw, check_push};
use serde::{Deserialize, Serialize};

pub(crate) const TAG_BYTES_MAX: usize = 256;

/// A whole body, in a form that no version of Rapier has a say in. Logs and checkpoints hold it as JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Body {
    pub id: u64,
    pub motion: Motion,
    pub collider: Collider,
    pub tag: String,
    pub force: [f32; 3],
    pub torque: [f32; 3],
    /// A fixed body is in every sector, and belongs to one of them.
    pub is_copy: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Motion {
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    pub velocity: [f32; 3],
    pub angular_velocity: [f32; 3],
}

/// What is done to one body. Each route takes two of the keys, and one that is left out changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Steering {
    /// It lasts until it is set again, as does `torque`.
    pub force: Option<[f32; 3]>,
    pub torque: Option<[f32; 3]>,
    pub impulse: Option<[f32; 3]>,
    pub torque_impulse: Option<[f32; 3]>,
    pub velocity: Option<[f32; 3]>,
    pub angular_velocity: Option<[f32; 3]>,
    pub position: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
}

impl Body {
    pub(crate) fn entity(&self) -> Entity {
        let mut entity = self.motion.entity();
        entity.tag = self.tag.clone();
        entity.is_stand_in = self.is_copy;
        entity
    }

    pub fn check(&self) -> Result<(), Flaw> {
        self.collider.check()?;
        self.motion.entity().check()?;
        check_push("force", self.force).and(check_push("torque", self.torque))
    }

    pub fn is_fixed(&self) -> bool {
        self.collider.body_kind() == BodyKind::Fixed
    }
}

impl Default for Motion {
    fn default() -> Self {
        Self::of(&Entity::default())
    }
}

impl Motion {
    pub(crate) const KEYS: [&str; 4] = ["position", "rotation", "velocity", "angular_velocity"];

    pub(crate) fn of(entity: &Entity) -> Self {
        let Entity { position, rotation, velocity, angular_velocity, .. } = *entity;
        Self { position, rotation, velocity, angular_velocity }
    }

    pub(crate) fn entity(&self) -> Entity {
        let mut entity = Entity::default();
        self.write_to(&mut entity);
        entity
    }

    pub(crate) fn write_to(&self, entity: &mut Entity) {
        entity.position = self.position;
        entity.rotation = self.rotation;
        entity.velocity = self.velocity;
        entity.angular_velocity = self.angular_velocity;
    }
}

impl Steering {
    /// As far as it can be told without the physics.
    pub(crate) fn applied_to(&self, motion: Motion) -> Motion {
        Motion {
            position: self.position.unwrap_or(motion.position),
            rotation: self.rotation.unwrap_or(motion.rotation),
            velocity: self.velocity.unwrap_or(motion.velocity),
            angular_velocity: self.angular_velocity.unwrap_or(motion.angular_velocity),
        }
    }

    fn pushes(&self) -> [(&'static str, Option<[f32; 3]>); 4] {
        [
            ("force", self.force),
            ("torque", self.torque),
            ("impulse", self.impulse),
            ("torque_impulse", self.torque_impulse),
        ]
    }

    pub(crate) fn check(&self) -> Result<(), Flaw> {
        self.applied_to(Motion::default()).entity().check()?;
        self.pushes()
            .into_iter()
            .try_for_each(|(field, amount)| check_push(field, amount.unwrap_or_default()))
    }

    /// Why a body of that kind would not feel it.
    pub fn objection(&self, kind: BodyKind) -> Option<&'static str> {
        let is_push = self.pushes().iter().any(|(_, amount)| amount.is_some());
        match kind {
            BodyKind::Fixed if is_push || self.velocity.or(self.angular_velocity).is_some() => {
                Some("it is fixed, so only its pose can be set")
            }
            BodyKind::Kinematic if is_push => {
                Some("it is kinematic, so it feels no force or impulse; set its velocity")
            }
            _ => None,
        }
    }
}
