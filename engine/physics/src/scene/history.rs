//! What a body or a grid has been through in an episode.

use std::ops::Range;

use rapier3d::prelude::Vector;

use super::Group;
use crate::Entity;
use crate::world::Mover;

pub(super) struct History {
    pub(super) members: Range<u64>,
    pub(super) is_grid: bool,
    pub(super) max_y: f32,
    pub(super) max_acceleration: f32,
    pub(super) contact_count: u64,
    /// Its time, and where the body then was.
    pub(super) first_contact: Option<(f64, [f32; 3])>,
    velocity: Vector,
    /// In the last step, without its impacts.
    acceleration: f32,
    /// A rigid impact takes no time. It counts as taking this long, so that the step has no say.
    impact_secs: f32,
}

impl History {
    pub(super) fn new(group: &Group, first: &Entity, impact_secs: f32) -> Self {
        Self {
            members: group.members.clone(),
            is_grid: group.grid.is_some(),
            max_y: first.position[1],
            max_acceleration: 0.0,
            contact_count: 0,
            first_contact: None,
            velocity: first.velocity.into(),
            acceleration: f32::INFINITY,
            impact_secs,
        }
    }

    pub(super) fn touch(&mut self, time: f64, position: [f32; 3]) {
        self.contact_count += 1;
        self.first_contact.get_or_insert((time, position));
    }

    /// Its velocity was changed between steps.
    pub(super) fn jump(&mut self, entity: &Entity) {
        let before = std::mem::replace(&mut self.velocity, entity.velocity.into());
        self.max_acceleration = self.max_acceleration.max(self.velocity.distance(before) / self.impact_secs);
    }

    pub(super) fn follow(&mut self, entity: &Entity, mover: &Mover, secs: f32) {
        let before = std::mem::replace(&mut self.velocity, entity.velocity.into());
        let change = self.velocity - before - mover.knock;
        let acceleration = change.length() / secs;
        // A contact or a joint's limit may stop it within one step, which is a knock too.
        let lasting = if mover.is_gripped { acceleration.min(self.acceleration) } else { acceleration };
        let sudden = change.length() / self.impact_secs.max(secs);
        let knock = mover.knock.length() / self.impact_secs;
        self.acceleration = acceleration;
        self.max_acceleration = self.max_acceleration.max(lasting).max(sudden).max(knock);

        // The top of an arc falls between steps.
        let has_turned = before.y > 0.0 && self.velocity.y < 0.0 && mover.knock == Vector::ZERO;
        let fallen =
            if has_turned { self.velocity.y * self.velocity.y * secs / (-2.0 * change.y) } else { 0.0 };
        self.max_y = self.max_y.max(entity.position[1] + fallen);
    }
}
