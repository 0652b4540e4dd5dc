//! How finely a scene is stepped. Each rule bounds the substep, and the shortest counts.

use std::f32::consts::TAU;

use rapier3d::prelude::{PhysicsWorld, RigidBody, SpringCoefficients, Vector};

use crate::STEP_SECS;
use crate::motion::Springs;

/// An amplitude is then right to 0.4%.
const SUBSTEPS_PER_PERIOD: f32 = 400.0;
/// A pendulum's energy is then right to 0.3%.
const SUBSTEPS_PER_SWING: f32 = 1000.0;
/// For the time in which a damper or the air takes two thirds of a speed.
const SUBSTEPS_PER_DECAY: f32 = 320.0;
/// Per second. Damping is stable at any step, and beyond this it only creeps.
const DAMPER_RATE_MAX: f32 = 2000.0;
const DRAG_MAX: f32 = 20.0;
/// What slides or rolls is half a substep ahead, which is then 0.1% of the scene.
const SUBSTEPS_PER_SCENE: f32 = 500.0;
/// In radians.
const TURN_PER_SUBSTEP: f32 = 0.1;
const TURN_ON_AN_ARM_PER_SUBSTEP: f32 = 0.02;

/// Rapier's contacts are soft, and carry a stack of 15 cubes of a metre. This is g over their half size.
const STACK_RATE_SQUARED: f32 = 9.81 / 0.5;

/// What a scene says about its own time, in seconds.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Timing {
    pub(crate) duration: f32,
    /// In the place of all rules.
    pub(crate) step: Option<f32>,
    /// That of its quickest push.
    pub(crate) period: Option<f32>,
    pub(crate) halves_step: bool,
}

pub(super) struct Pace {
    timing: Timing,
    /// It never grows. One that followed a swing up and down would feed it.
    steady_substep: f32,
    /// How many times as quickly as Rapier's own the contacts must push back, for the stacks seen so far.
    firmness: f32,
}

impl Pace {
    pub(super) fn new(physics: &PhysicsWorld, springs: &Springs, timing: Timing) -> Self {
        let swing_rate = arms(physics).map(|arm| arm.swing_rate(physics.gravity)).fold(0.0, f32::max);
        let bounds = [
            TAU / springs.rate() / SUBSTEPS_PER_PERIOD,
            timing.period.unwrap_or(f32::INFINITY) / SUBSTEPS_PER_PERIOD,
            TAU / swing_rate / SUBSTEPS_PER_SWING,
            1.0 / springs.damping_rate().min(DAMPER_RATE_MAX) / SUBSTEPS_PER_DECAY,
        ];
        Self { timing, steady_substep: bounds.into_iter().fold(STEP_SECS / 4.0, f32::min), firmness: 1.0 }
    }

    /// A body of that half size presses on another that can move. Small things topple sooner.
    pub(super) fn heed_stack(&mut self, half_size: f32, gravity: Vector) {
        self.firmness = self.firmness.max((gravity.length() / half_size / STACK_RATE_SQUARED).sqrt());
        self.steady_substep = self.steady_substep.min(STEP_SECS / 4.0 / self.firmness);
    }

    pub(super) fn firm(&self, mut contacts: SpringCoefficients<f32>) -> SpringCoefficients<f32> {
        contacts.natural_frequency *= self.firmness;
        contacts
    }

    /// Flight is exact at any step, so only the bodies that something `holds` count.
    pub(super) fn substep<'a>(
        &mut self,
        physics: &PhysicsWorld,
        held: impl Iterator<Item = &'a RigidBody>,
    ) -> f32 {
        for arm in arms(physics) {
            self.steady_substep =
                self.steady_substep.min(TURN_ON_AN_ARM_PER_SUBSTEP / arm.body.angvel().length());
        }
        let of_body = |body: &RigidBody| {
            let decay = 1.0 / body.linear_damping().min(DRAG_MAX) / SUBSTEPS_PER_DECAY;
            Self::turning(body.angvel().length()).min(decay).min(self.timing.duration / SUBSTEPS_PER_SCENE)
        };
        held.map(of_body).fold(self.steady_substep, f32::min)
    }

    pub(super) fn turning(spin: f32) -> f32 {
        (TURN_PER_SUBSTEP / spin).min(STEP_SECS / 4.0)
    }

    /// A whole number of them make a sixtieth of a second, unless the scene gives its own.
    pub(super) fn step(&self, longest: f32) -> f32 {
        let chosen = self.timing.step.unwrap_or_else(|| STEP_SECS / libm::ceilf(STEP_SECS / longest));
        if self.timing.halves_step { chosen / 2.0 } else { chosen }
    }
}

/// From a body's centre of mass to a pivot elsewhere.
struct Arm<'a> {
    body: &'a RigidBody,
    length: f32,
}

fn arms(physics: &PhysicsWorld) -> impl Iterator<Item = Arm<'_>> {
    let rigid = physics.impulse_joints().filter(|(_, joint)| !joint.data.locked_axes.is_empty());
    let ends = rigid.flat_map(|(_, joint)| {
        [(joint.body1(), joint.data.local_anchor1()), (joint.body2(), joint.data.local_anchor2())]
    });
    let arms = ends.map(|(handle, anchor)| {
        let body = &physics.bodies[handle];
        Arm { body, length: anchor.distance(body.local_center_of_mass()) }
    });
    arms.filter(|arm| arm.body.is_dynamic() && arm.length > 1e-5)
}

impl Arm<'_> {
    /// As a pendulum, in radians a second.
    fn swing_rate(&self, gravity: Vector) -> f32 {
        let mass = self.body.mass_properties().local_mprops;
        let gyration_squared = mass.inv_mass / mass.inv_principal_inertia.max_element();
        (gravity.length() * self.length / (self.length * self.length + gyration_squared)).sqrt()
    }
}
