//! A world that is stepped as finely as its physics needs, however long that takes. Scenes run on it.

mod grip;
mod pace;

use std::collections::BTreeMap;

use rapier3d::prelude::{ColliderHandle, PhysicsWorld, RigidBodyHandle, SpringCoefficients, Vector};

use self::grip::Grip;
use self::pace::Pace;
pub(crate) use self::pace::Timing;
use super::contacts::{self, Event};
use super::{Logic, Refusal, World, crowding};
use crate::motion::{Acceleration, Course, Lookout, Springs, Watched};
use crate::{Entity, EntityId, JointKind};

/// Bodies touch within this share of the thinnest one's half thickness.
const MARGIN_PER_THICKNESS: f32 = 0.002;
/// In metres. Single floats are no finer, a hundred metres out.
const MARGIN_MIN: f32 = 1e-5;
/// A leg costs as much as a step. So with n moving bodies, a leg is at least n in this many of a step.
const CROWD: usize = 256;

pub(crate) struct FineWorld {
    world: World,
    movers: Vec<Mover>,
    lookout: Lookout,
    springs: Springs,
    pace: Pace,
    solver_iterations: usize,
    /// Some joint is no spring.
    is_jointed: bool,
    rolling_spin: Option<f32>,
    /// The deepest of the last leg.
    overlap: f32,
    last_substep: f32,
    /// Those of the last step.
    events: Vec<Event>,
    legs: u64,
}

/// A body that is not fixed.
pub(crate) struct Mover {
    pub(crate) id: EntityId,
    /// What impacts added to its velocity in the last step.
    pub(crate) knock: Vector,
    /// A contact or a rigid joint acted on it in the last step.
    pub(crate) is_gripped: bool,
    /// In the last leg: by those, by a spring, or by being kinematic.
    is_held: bool,
    body: RigidBodyHandle,
    collider: ColliderHandle,
    half_size: f32,
    half_thickness: f32,
}

impl Mover {
    fn new(id: EntityId, body: RigidBodyHandle, physics: &PhysicsWorld) -> Self {
        let collider = physics.bodies[body].colliders()[0];
        let half_extents = physics.colliders[collider].shape().compute_local_aabb().half_extents();
        Self {
            id,
            knock: Vector::ZERO,
            is_gripped: false,
            is_held: true,
            body,
            collider,
            half_size: half_extents.max_element(),
            half_thickness: half_extents.min_element(),
        }
    }
}

impl FineWorld {
    /// The `logic` gives the colliders and the joints. No body comes or goes later.
    pub(crate) fn new(mut world: World, timing: Timing, logic: &mut impl Logic) -> Result<Self, Refusal> {
        world.run(0, logic).pop().map_or(Ok(()), Err)?;
        crowding::check(&world.physics, world.placed).map_err(|flaw| Refusal { entity: None, flaw })?;
        let physics = &mut world.physics;
        let moving = world.links.iter().filter(|(_, link)| !physics.bodies[link.body].is_fixed());
        let movers = Vec::from_iter(moving.map(|(&id, link)| Mover::new(id, link.body, physics)));

        let thicknesses = movers.iter().map(|mover| mover.half_thickness);
        let thinnest = thicknesses.fold(physics.integration_parameters.length_unit, f32::min);
        let margin = (MARGIN_PER_THICKNESS * thinnest).max(MARGIN_MIN);
        let parameters = &mut physics.integration_parameters;
        // The lookout brings bodies together, so Rapier is to see only those that touch, and afresh each time.
        parameters.normalized_prediction_distance = margin / parameters.length_unit;
        parameters.max_ccd_substeps = 0;
        parameters.contact_recycling = false;
        let solver_iterations = parameters.num_solver_iterations;

        let springs = Springs::take(physics, &world.joints, timing.step.unwrap_or(0.0));
        let mut events = Vec::new();
        contacts::find(physics, &mut events);
        events.sort_by_key(|event| event.contact.entities);
        let is_jointed = world.joints.values().any(|(joint, _)| joint.kind != JointKind::Spring);
        let watched = if movers.len() < CROWD { Watched::All } else { Watched::Fast };
        Ok(Self {
            pace: Pace::new(physics, &springs, timing),
            is_jointed,
            overlap: movers.iter().map(|mover| Grip::on(physics, mover.collider).overlap).fold(0.0, f32::max),
            lookout: Lookout { margin, watched, holds: BTreeMap::new() },
            events,
            world,
            movers,
            springs,
            solver_iterations,
            rolling_spin: None,
            last_substep: 0.0,
            legs: 0,
        })
    }

    pub(crate) fn entities(&self) -> &BTreeMap<EntityId, Entity> {
        &self.world.entities
    }

    /// By id.
    pub(crate) fn movers(&self) -> &[Mover] {
        &self.movers
    }

    pub(crate) fn events(&self) -> &[Event] {
        &self.events
    }

    /// How many it has taken, which is the measure of its work.
    pub(crate) fn legs(&self) -> u64 {
        self.legs
    }

    /// A tick in which no time passes. Its forces last until the next.
    pub(crate) fn act(&mut self, logic: &mut impl Logic) -> Result<(), Refusal> {
        self.world.run(0, logic).pop().map_or(Ok(()), Err)
    }

    /// In seconds, as things stand.
    pub(crate) fn longest_step(&mut self) -> f32 {
        let physics = &self.world.physics;
        let held = self.movers.iter().filter(|mover| mover.is_held).map(|mover| &physics.bodies[mover.body]);
        let substep = self.pace.substep(physics, held);
        let substeps = if self.is_plain() { 1 } else { self.solver_iterations.min(4) };
        self.pace.step(substep * substeps as f32)
    }

    pub(crate) fn step(&mut self, secs: f32) -> Result<(), Refusal> {
        if self.legs > 0 {
            self.events.clear();
        }
        for mover in &mut self.movers {
            mover.knock = Vector::ZERO;
            mover.is_gripped = false;
        }
        let shortest_leg = secs * self.movers.len() as f32 / CROWD as f32;
        let mut left = secs;
        while left > 0.0 {
            let leg = self.look_ahead(left, shortest_leg);
            self.tune(leg, leg / secs);
            self.take_leg(secs - left)?;
            left -= leg;
        }
        for mover in &self.movers {
            if let Some(entity) = self.world.entities.get_mut(&mover.id) {
                entity.follow(&self.world.physics.bodies[mover.body]);
            }
        }
        Ok(())
    }

    /// Gives the length of the next leg.
    fn look_ahead(&mut self, left: f32, shortest_leg: f32) -> f32 {
        let outlook = self.lookout.look(&mut self.world.physics, left);
        for knock in &outlook.knocks {
            let id = EntityId(self.world.physics.bodies[knock.body].user_data as u64);
            if let Ok(index) = self.movers.binary_search_by_key(&id, |mover| mover.id) {
                self.movers[index].knock += knock.velocity_change;
                self.movers[index].is_gripped = true;
            }
        }
        self.rolling_spin = outlook.rolling_spin;
        // A body may land and roll in a step that was meant for its flight.
        let rolling_step = self.rolling_spin.map_or(left, |spin| self.pace.step(Pace::turning(spin)));
        let legs = libm::ceilf(left / rolling_step - 0.01).max(1.0);
        outlook.leg(left / legs, shortest_leg)
    }

    /// Rapier ends each substep by taking out the speed that it used to mend overlaps, and keeps a contact's
    /// point fixed on its bodies meanwhile. That steadies a stack. But it drains a pendulum, and sees a gap
    /// under a ball that rolls. Plain steps, of one substep and without that ending, do neither.
    fn is_plain(&self) -> bool {
        self.is_jointed || self.rolling_spin.is_some()
    }

    fn tune(&mut self, leg: f32, share_of_step: f32) {
        let is_plain = self.is_plain();
        let parameters = &mut self.world.physics.integration_parameters;
        let substeps =
            if is_plain { 1.0 } else { libm::ceilf(self.solver_iterations as f32 * share_of_step) };
        let substep = leg / substeps;
        // Mending a deep overlap, or a joint in a very short leg, takes a speed that must not stay.
        let is_hasty = self.overlap > parameters.allowed_linear_error() || substep < self.last_substep / 2.0;
        parameters.dt = leg;
        parameters.num_solver_iterations = substeps as usize;
        parameters.num_internal_pgs_iterations = self.solver_iterations.div_ceil(substeps as usize);
        parameters.num_internal_stabilization_iterations = usize::from(!is_plain || is_hasty);
        parameters.friction_in_bias_pass = is_plain;
        parameters.contact_softness = self.pace.firm(SpringCoefficients::contact_defaults());
        parameters.static_contact_softness = self.pace.firm(SpringCoefficients::contact_static_defaults());
        parameters.warmstart_joints = true;
        parameters.warmstart_coefficient =
            if substeps > 1.0 { 1.0 } else { (substep / self.last_substep).min(1.0) };
        self.last_substep = substep;
    }

    fn take_leg(&mut self, secs_before: f32) -> Result<(), Refusal> {
        let physics = &mut self.world.physics;
        let secs = physics.integration_parameters.dt;
        crowding::check(physics, 0).map_err(|flaw| Refusal { entity: None, flaw })?;
        let course = |mover: &Mover| Course::free(&physics.bodies[mover.body], physics.gravity);
        let courses: Vec<_> = self.movers.iter().map(course).collect();
        let mut events = Vec::new();
        self.springs.pull(physics, |physics| contacts::step(physics, &mut events));
        events.sort_by_key(|event| event.contact.entities);
        self.events.extend(events.into_iter().map(|event| Event { secs: secs_before, ..event }));
        self.legs += 1;
        let mut refusals = Vec::new();
        self.world.drop_runaways(&mut refusals);
        refusals.pop().map_or(Ok(()), Err)?;

        self.overlap = 0.0;
        for (index, course) in courses.iter().enumerate() {
            self.finish_leg(index, course, secs);
        }
        Ok(())
    }

    /// Puts a body that flew where its `course` leads, and notes how any other sped up.
    fn finish_leg(&mut self, index: usize, course: &Course, secs: f32) {
        let mover = &mut self.movers[index];
        let physics = &mut self.world.physics;
        let grip = Grip::on(physics, mover.collider);
        let joints = || physics.impulse_joints_with(mover.body);
        let body = &physics.bodies[mover.body];
        let is_gripped = grip.is_pressed || joints().any(|(.., joint)| !joint.data.locked_axes.is_empty());
        self.overlap = self.overlap.max(grip.overlap);
        if grip.is_stacked {
            self.pace.heed_stack(mover.half_size, physics.gravity);
        }
        mover.is_gripped |= is_gripped;
        mover.is_held = is_gripped || joints().next().is_some() || !body.is_dynamic() || body.is_sleeping();

        let key = mover.body.into_raw_parts().0;
        if mover.is_held {
            let linear = (body.linvel() - course.velocity) / secs;
            let angular = (body.angvel() - course.spin) / secs;
            self.lookout.holds.insert(key, Acceleration { linear, angular });
        } else {
            let flown = course.after(secs);
            let body = &mut physics.bodies[mover.body];
            body.set_position(flown.pose, false);
            body.set_linvel(flown.velocity, false);
            body.set_angvel(flown.spin, false);
            self.lookout.holds.remove(&key);
        }
    }
}
