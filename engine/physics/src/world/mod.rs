//! The stepping core: user logic, and then physics, in fixed steps.

mod contacts;
mod crowding;
mod fine;
mod live;
mod snapshot;
mod sync;
mod tick;

use std::collections::BTreeMap;
use std::time::Duration;

use rapier3d::prelude::{ImpulseJointHandle, PhysicsWorld, RigidBodyHandle};
use serde::{Deserialize, Serialize};

pub use self::contacts::Contact;
pub(crate) use self::fine::{FineWorld, Mover, Timing};
pub use self::snapshot::SnapshotError;
pub use self::tick::{RayHit, Tick};
use crate::flaw::{Flaw, SPEEDS, require, within};
use crate::{Collider, Entity, EntityId, Joint, JointId};

pub const STEPS_PER_SECOND: u32 = 60;
pub(crate) const STEP_SECS: f32 = 1.0 / STEPS_PER_SECOND as f32;
/// The accumulator counts in these, so that whole nanoseconds and whole steps both fit exactly.
const PARTS_PER_STEP: u128 = 1_000_000_000;

/// What a user adds to a world.
pub trait Logic {
    /// Runs at the start of each tick, before any physics.
    fn on_tick(&mut self, tick: &mut Tick<'_>);

    /// Asked once, when the entity is spawned.
    fn collider(&mut self, _id: EntityId, _entity: &Entity) -> Collider {
        Collider::default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Settings {
    pub gravity: [f32; 3],
    /// The size of a typical body, in metres. Contacts may overlap by a two-hundredth of it.
    pub length_scale: f32,
    /// More make tall stacks and long chains stiffer, and take longer.
    pub solver_iterations: u8,
}

#[derive(Serialize, Deserialize)]
pub struct World {
    /// Between ticks this may be changed just as in one.
    pub entities: BTreeMap<EntityId, Entity>,
    physics: PhysicsWorld,
    links: BTreeMap<EntityId, Link>,
    joints: BTreeMap<JointId, (Joint, ImpulseJointHandle)>,
    /// What joints to the world itself hold on to.
    ground: Option<RigidBodyHandle>,
    /// The bodies that a force or a torque of the last tick is still on.
    forced: Vec<RigidBodyHandle>,
    contacts: Vec<Contact>,
    accumulator: u128,
    steps: u64,
    lives: u64,
    /// Spawns and teleports since the last step.
    placed: u64,
}

/// An entity's body.
#[derive(Serialize, Deserialize)]
struct Link {
    body: RigidBodyHandle,
    life: u64,
}

/// Something that a tick could not do. The rest of the tick went ahead.
#[derive(Debug, Clone, PartialEq)]
pub struct Refusal {
    /// None if it is about the world as a whole.
    pub entity: Option<EntityId>,
    pub flaw: Flaw,
}

impl Default for Settings {
    fn default() -> Self {
        Self { gravity: [0.0, -9.81, 0.0], length_scale: 1.0, solver_iterations: 4 }
    }
}

impl Settings {
    pub const KEYS: [&str; 3] = ["gravity", "length_scale", "solver_iterations"];

    pub fn check(&self) -> Result<(), Flaw> {
        self.flaws().next().map_or(Ok(()), Err)
    }

    pub(crate) fn flaws(&self) -> impl Iterator<Item = Flaw> + use<> {
        let checks = [
            within("gravity", &self.gravity, SPEEDS),
            within("length_scale", &[self.length_scale], 1e-3..=1e3),
            require((1..=64).contains(&self.solver_iterations), "solver_iterations", "must be from 1 to 64"),
        ];
        checks.into_iter().filter_map(Result::err)
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new(Settings::default()).expect("the defaults are possible")
    }
}

impl World {
    pub fn new(settings: Settings) -> Result<Self, Flaw> {
        settings.check()?;
        let mut physics = PhysicsWorld { gravity: settings.gravity.into(), ..PhysicsWorld::default() };
        let parameters = &mut physics.integration_parameters;
        parameters.length_unit = settings.length_scale;
        parameters.num_solver_iterations = settings.solver_iterations.into();
        // Rapier would otherwise slow a fast body down without a word.
        parameters.normalized_max_linear_velocity = f32::MAX;
        Ok(Self {
            entities: Default::default(),
            physics,
            links: Default::default(),
            joints: Default::default(),
            ground: Default::default(),
            forced: Default::default(),
            contacts: Default::default(),
            accumulator: 0,
            steps: 0,
            lives: 0,
            placed: 0,
        })
    }

    /// For a world that carries on from another, and counts its steps on.
    pub fn after_steps(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    /// Runs the logic once, and then as many steps as have come due. What is left over waits for the next tick.
    pub fn tick(&mut self, elapsed: Duration, logic: &mut (impl Logic + ?Sized)) -> Vec<Refusal> {
        self.accumulator += elapsed.as_nanos() * u128::from(STEPS_PER_SECOND);
        let steps = (self.accumulator / PARTS_PER_STEP) as u64;
        self.accumulator %= PARTS_PER_STEP;
        self.run(steps, logic)
    }

    /// A tick of exactly one step, which no `Duration` is.
    pub fn step(&mut self, logic: &mut (impl Logic + ?Sized)) -> Vec<Refusal> {
        self.run(1, logic)
    }

    fn run(&mut self, steps: u64, logic: &mut (impl Logic + ?Sized)) -> Vec<Refusal> {
        let mut tick = Tick::new(&mut self.entities, &self.contacts, &self.physics, self.steps, steps);
        logic.on_tick(&mut tick);
        let orders = tick.into_orders();
        let mut refusals = Vec::new();
        self.contacts.clear();

        self.take_in(orders, logic, &mut refusals);
        for _ in 0..steps {
            if let Err(flaw) = crowding::check(&self.physics, self.placed) {
                refusals.push(Refusal { entity: None, flaw });
                break;
            }
            self.take_step(&mut refusals);
            self.steps += 1;
            self.placed = 0;
        }
        self.write_out();
        refusals
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Those of the last tick, which the next one gives to the logic.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// With their [`Joint::poses`], so that another world can make the same ones.
    pub fn joints(&self) -> impl Iterator<Item = (JointId, &Joint)> {
        self.joints.iter().map(|(&id, (joint, _))| (id, joint))
    }

    /// Takes an entity out, for another world's `entities`. Its joints end, and neither world hears of its
    /// contacts here.
    pub fn hand_off(&mut self, id: EntityId) -> Option<Entity> {
        self.despawn(id);
        self.contacts.retain(|contact| !contact.entities.contains(&id));
        self.entities.remove(&id).map(|entity| Entity { life: 0, ..entity })
    }
}
