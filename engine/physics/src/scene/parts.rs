//! The tables of a scene that are not the stepping core's own.

use std::ops::RangeInclusive;

use serde::Deserialize;

use super::varying::Part;
use crate::entity::rotation;
use crate::flaw::{Flaw, PLACES, SPEEDS, check_push, require, within};
use crate::{Collider, Entity, Joint, Settings};

pub(super) const SECS_MAX: f32 = 3600.0;
const STEPS: RangeInclusive<f32> = 1e-7..=1.0;

fn flaws<const N: usize>(checks: [Result<(), Flaw>; N]) -> Vec<Flaw> {
    checks.into_iter().filter_map(Result::err).collect()
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Length {
    pub(super) duration: f64,
    pub(super) step: Option<f32>,
    /// How long a hard knock is taken to last, for `max_acceleration`.
    pub(super) impact_duration: Option<f32>,
    #[serde(default)]
    pub(super) until_rest: bool,
    pub(super) rest_speed: Option<f32>,
}

impl Length {
    pub(super) const KEYS: [&str; 5] = ["duration", "step", "impact_duration", "until_rest", "rest_speed"];
}

impl Part for Length {
    fn flaws(&self) -> Vec<Flaw> {
        flaws([
            within("duration", &[self.duration as f32], 0.01..=SECS_MAX),
            within("step", self.step.as_slice(), STEPS),
            within("impact_duration", self.impact_duration.as_slice(), STEPS),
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
        let upright = Entity::at(self.position).moving(self.velocity);
        let rotation = rotation(self.rotation.as_deref()).unwrap_or(upright.rotation);
        Entity { rotation, angular_velocity: self.angular_velocity, ..upright }
    }
}

impl Part for Motion {
    fn flaws(&self) -> Vec<Flaw> {
        flaws([rotation(self.rotation.as_deref()).map(drop), self.entity().check()])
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
    pub(super) at: f64,
    pub(super) until: Option<f64>,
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
            within("at", &[self.at as f32], 0.0..=SECS_MAX),
            within("until", &[self.until.unwrap_or_default() as f32], 0.0..=SECS_MAX),
            within("period", self.period.as_slice(), 1e-4..=1e6),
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
