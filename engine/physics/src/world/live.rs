//! A step of a live world, which must keep up with the clock. It is split only for springs and bullets, and
//! only so far.

use std::collections::BTreeMap;

use super::{Contact, Refusal, World, contacts};
use crate::STEP_SECS;
use crate::motion::{Lookout, Springs, Watched};

/// In radians of a spring's swing. Its period is then right to 0.1%.
const SWING_PER_LEG: f32 = 0.15;
/// Springs split a step until it costs as much as one of this many bodies.
const BODIES_AFFORDED: usize = 2048;
const SPRING_LEGS_MAX: usize = 64;
const BULLET_LEGS_MAX: u32 = 16;

impl World {
    pub(super) fn take_step(&mut self, refusals: &mut Vec<Refusal>) {
        let legs_max = (BODIES_AFFORDED / self.links.len().max(1)).clamp(1, SPRING_LEGS_MAX) as f32;
        let mut springs = Springs::take(&mut self.physics, &self.joints, STEP_SECS / legs_max);
        let legs = libm::ceilf(springs.rate() * STEP_SECS / SWING_PER_LEG).clamp(1.0, legs_max);
        let margin = 0.002 * self.physics.integration_parameters.length_unit;
        let mut lookout = Lookout { margin, watched: Watched::Bullets, holds: BTreeMap::new() };
        let has_bullets = self.physics.bodies.iter().any(|(_, body)| body.is_ccd_enabled());
        let mut cuts_left = if has_bullets { BULLET_LEGS_MAX } else { 0 };

        let mut events = Vec::new();
        if has_bullets && self.placed > 0 {
            contacts::find(&mut self.physics, &mut events);
        }
        for _ in 0..legs as u32 {
            let mut left = STEP_SECS / legs;
            while left > 0.0 {
                let mut secs = left;
                if cuts_left > 0 {
                    let outlook = lookout.look(&mut self.physics, left);
                    secs = outlook.leg(left, STEP_SECS / 256.0);
                    cuts_left -= u32::from(secs < left);
                }
                self.physics.integration_parameters.dt = secs;
                springs.pull(&mut self.physics, |physics| contacts::step(physics, &mut events));
                if !self.physics.quarantine().is_empty() {
                    self.drop_runaways(refusals);
                    springs = Springs::take(&mut self.physics, &self.joints, STEP_SECS / legs_max);
                }
                left -= secs;
            }
        }
        events.sort_by_key(|event| event.contact.entities);
        let is_there = |contact: &Contact| contact.entities.iter().all(|id| self.links.contains_key(id));
        self.contacts.extend(events.iter().map(|event| event.contact).filter(is_there));
    }
}
