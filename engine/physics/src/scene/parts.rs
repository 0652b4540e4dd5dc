//! The tables of a scene that are not the stepping core's own.

use serde::Deserialize;

use super::varying::Part;
use crate::flaw::{Flaw, PLACES, SPEEDS, check_push, require, within};
use crate::{Collider, Entity, Joint, STEPS_PER_SECOND, Settings};

pub(super) const SECS_MAX: f32 = 3600.0;

fn flaws<const N: usize>(checks: [Result<(), Flaw>; N]) -> Vec<Flaw> {
    checks.into_iter().filter_map(Result::err).collect()
}

pub(super) fn steps(secs: f32) -> u64 {
    libm::roundf(secs * STEPS_PER_SECOND as f32) as u64
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Length {
    pub(super) duration: f32,
    #[serde(default)]
    pub(super) until_rest: bool,
    pub(super) rest_speed: Option<f32>,
}

impl Length {
    pub(super) const KEYS: [&str; 3] = ["duration", "until_rest", "rest_speed"];
}

impl Part for Length {
    fn flaws(&self) -> Vec<Flaw> {
        flaws([
            within("duration", &[self.duration], 0.01..=SECS_MAX),
            within("rest_speed", self.rest_speed.as_slice(), 0.0..=1e4),
        ])
    }
}

/// How a body starts.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Motion {
    position: [f32; 3],
    /// An axis as long as the angle about it, or a quaternion.
    rotation: Option<Vec<f32>>,
    velocity: [f32; 3],
    angular_velocity: [f32; 3],
}

impl Motion {
    pub(super) const KEYS: [&str; 4] = ["position", "rotation", "velocity", "angular_velocity"];

    pub(super) fn entity(&self) -> Entity {
        let mut entity = Entity {
            angular_velocity: self.angular_velocity,
            ..Entity::at(self.position).moving(self.velocity)
        };
        match self.rotation.as_deref() {
            Some(&[x, y, z, w]) => entity.rotation = [x, y, z, w],
            Some(&[x, y, z]) if [x, y, z] != [0.0; 3] => {
                let angle = (x * x + y * y + z * z).sqrt();
                let scale = libm::sinf(angle / 2.0) / angle;
                entity.rotation = [x * scale, y * scale, z * scale, libm::cosf(angle / 2.0)];
            }
            _ => {}
        }
        entity
    }
}

impl Part for Motion {
    fn flaws(&self) -> Vec<Flaw> {
        let is_rotation = self.rotation.as_ref().is_none_or(|numbers| matches!(numbers.len(), 3 | 4));
        flaws([
            require(
                is_rotation,
                "rotation",
                "expected 3 numbers, for an axis as long as the angle, or 4, for a quaternion",
            ),
            self.entity().check(),
        ])
    }
}

/// Where a grid's members stand, from its `position` on.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct Layout {
    pub(super) count: [u16; 3],
    pub(super) spacing: [f32; 3],
    /// Moves every second layer.
    #[serde(default)]
    pub(super) stagger: [f32; 3],
    /// Moves each member at random, up to this far either way.
    #[serde(default)]
    pub(super) jitter: [f32; 3],
}

impl Layout {
    pub(super) const KEYS: [&str; 4] = ["count", "spacing", "stagger", "jitter"];
}

impl Part for Layout {
    fn flaws(&self) -> Vec<Flaw> {
        flaws([
            require(!self.count.contains(&0), "count", "each count is 1 or more"),
            within("spacing", &self.spacing, PLACES),
            within("stagger", &self.stagger, PLACES),
            within("jitter", &self.jitter, PLACES),
        ])
    }
}

/// Something done to a body, or to each member of a grid, at a set time.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct Push {
    pub(super) body: String,
    #[serde(default)]
    pub(super) at: f32,
    pub(super) until: Option<f32>,
    /// What lasts is multiplied by a cosine of this period.
    pub(super) period: Option<f32>,
    pub(super) force: Option<[f32; 3]>,
    pub(super) torque: Option<[f32; 3]>,
    pub(super) velocity: Option<[f32; 3]>,
    pub(super) impulse: Option<[f32; 3]>,
    pub(super) torque_impulse: Option<[f32; 3]>,
}

impl Push {
    pub(super) const KEYS: [&str; 9] =
        ["body", "at", "until", "period", "force", "torque", "velocity", "impulse", "torque_impulse"];

    pub(super) fn lasts(&self) -> bool {
        self.force.or(self.torque).or(self.velocity).is_some()
    }
}

impl Part for Push {
    fn flaws(&self) -> Vec<Flaw> {
        let does_anything = self.lasts() || self.impulse.or(self.torque_impulse).is_some();
        flaws([
            require(
                does_anything,
                "force",
                "a push needs `force`, `torque`, `velocity`, `impulse` or `torque_impulse`",
            ),
            within("at", &[self.at], 0.0..=SECS_MAX),
            within("until", self.until.as_slice(), 0.0..=SECS_MAX),
            within("period", self.period.as_slice(), 2.0 / STEPS_PER_SECOND as f32..=1e6),
            check_push("force", self.force.unwrap_or_default()),
            check_push("torque", self.torque.unwrap_or_default()),
            within("velocity", &self.velocity.unwrap_or_default(), SPEEDS),
            check_push("impulse", self.impulse.unwrap_or_default()),
            check_push("torque_impulse", self.torque_impulse.unwrap_or_default()),
        ])
    }
}

impl Part for Collider {
    fn flaws(&self) -> Vec<Flaw> {
        Collider::flaws(self).collect()
    }
}

impl Part for Joint<String> {
    fn flaws(&self) -> Vec<Flaw> {
        Joint::flaws(self).collect()
    }
}

impl Part for Settings {
    fn flaws(&self) -> Vec<Flaw> {
        Settings::flaws(self).collect()
    }
}
