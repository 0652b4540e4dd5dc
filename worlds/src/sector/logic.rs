//! A sector's own logic, around the user's: what commands ask for, and which bodies came and went.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use muster_engine_physics::{BodyKind, Collider, Entity, EntityId, Joint, JointId, Logic, Tick, World};

use crate::link::Census;
use crate::{BODIES_MAX, Body, Motion, Steering};

#[derive(Default)]
pub(super) struct SectorLogic {
    user: Option<Box<dyn Logic>>,
    own_ids: Range<u64>,
    colliders: BTreeMap<EntityId, Collider>,
    /// Lasting forces and torques.
    loads: BTreeMap<EntityId, [[f32; 3]; 2]>,
    /// For the next tick, each with the body that it is about.
    orders: Vec<(EntityId, Order)>,
    /// Those that the next tick spawns with a collider from the log.
    expected: BTreeSet<EntityId>,
    /// Those that the user's logic spawned in this tick.
    newborn: Vec<EntityId>,
    /// By the turn in which it happened. None is a body that went.
    changes: BTreeMap<EntityId, (u64, Option<BodyKind>)>,
}

pub(super) enum Order {
    Impulse([f32; 3]),
    TorqueImpulse([f32; 3]),
    Teleport([f32; 3], [f32; 4]),
    Join(JointId, Box<Joint>),
    Unjoin(JointId),
}

impl SectorLogic {
    pub(super) fn new(user: Option<Box<dyn Logic>>, own_ids: Range<u64>) -> Self {
        Self { user, own_ids, ..Self::default() }
    }

    pub(super) fn collider_of(&self, id: EntityId) -> Option<&Collider> {
        self.colliders.get(&id)
    }

    pub(super) fn describe(&self, id: EntityId, entity: &Entity) -> Option<Body> {
        let collider = self.colliders.get(&id)?.clone();
        let [force, torque] = self.loads.get(&id).copied().unwrap_or_default();
        let motion = Motion::of(entity);
        let tag = entity.tag.clone();
        Some(Body { id: id.0, motion, collider, tag, force, torque, is_copy: entity.is_stand_in })
    }

    /// For a body that is in the world already.
    pub(super) fn note(&mut self, body: Body) {
        self.load(EntityId(body.id), [Some(body.force), Some(body.torque)]);
        self.colliders.insert(EntityId(body.id), body.collider);
    }

    pub(super) fn expect(&mut self, body: Body) {
        self.expected.insert(EntityId(body.id));
        self.note(body);
    }

    pub(super) fn forget(&mut self, id: EntityId) {
        self.colliders.remove(&id);
        self.loads.remove(&id);
        self.orders.retain(|(about, _)| *about != id);
    }

    pub(super) fn order(&mut self, about: EntityId, order: Order) {
        self.orders.push((about, order));
    }

    /// `motion` is the body's with the steering applied.
    pub(super) fn steer(&mut self, id: EntityId, steering: &Steering, motion: &Motion) {
        // A tick takes velocities before impulses, but here the velocity came later.
        if steering.velocity.or(steering.angular_velocity).is_some() {
            self.orders.retain(|(about, order)| match order {
                Order::Impulse(_) if *about == id => steering.velocity.is_none(),
                Order::TorqueImpulse(_) if *about == id => steering.angular_velocity.is_none(),
                _ => true,
            });
        }
        let is_teleport = steering.position.is_some() || steering.rotation.is_some();
        let teleport = is_teleport.then_some(Order::Teleport(motion.position, motion.rotation));
        let orders = [
            teleport,
            steering.impulse.map(Order::Impulse),
            steering.torque_impulse.map(Order::TorqueImpulse),
        ];
        self.orders.extend(orders.into_iter().flatten().map(|order| (id, order)));
        self.load(id, [steering.force, steering.torque]);
    }

    fn load(&mut self, id: EntityId, [force, torque]: [Option<[f32; 3]>; 2]) {
        let before = self.loads.remove(&id).unwrap_or_default();
        let load = [force.unwrap_or(before[0]), torque.unwrap_or(before[1])];
        self.loads.extend((load != [[0.0; 3]; 2]).then_some((id, load)));
    }

    /// A census that is sent again must not bring back a body that a command has removed since.
    pub(super) fn note_removal(&mut self, id: EntityId, turn: u64) {
        self.changes.entry(id).and_modify(|change| *change = (turn, None));
    }

    /// After each step. The error tells of a spawn that was undone.
    pub(super) fn take_census(&mut self, world: &mut World, turn: u64) -> Result<(), String> {
        let mut outcome = Ok(());
        for id in std::mem::take(&mut self.newborn) {
            if !self.own_ids.contains(&id.0) || world.entities.len() as u64 > BODIES_MAX {
                outcome = Err(format!(
                    "its logic spawned {}, which is not one of `own_ids`, or is past {BODIES_MAX} bodies",
                    id.0
                ));
                world.hand_off(id);
            } else {
                self.changes.insert(id, (turn, Some(self.colliders[&id].body_kind())));
            }
        }
        if !self.colliders.keys().eq(world.entities.keys()) {
            let gone: Vec<_> =
                self.colliders.keys().filter(|id| !world.entities.contains_key(id)).copied().collect();
            for id in gone {
                self.forget(id);
                self.changes.insert(id, (turn, None));
            }
        }
        self.expected.clear();
        outcome
    }

    pub(super) fn census(&self, turn: u64) -> Census {
        let born = self.changes.iter().filter_map(|(id, (_, kind))| Some((id.0, (*kind)?))).collect();
        let gone = self.changes.iter().filter(|(_, (_, kind))| kind.is_none()).map(|(id, _)| id.0).collect();
        Census { turn, born, gone }
    }

    pub(super) fn forget_census(&mut self, turn: u64) {
        self.changes.retain(|_, (changed, _)| *changed > turn);
    }
}

impl Logic for SectorLogic {
    fn on_tick(&mut self, tick: &mut Tick<'_>) {
        for (id, order) in self.orders.drain(..) {
            match order {
                Order::Impulse(impulse) => tick.apply_impulse(id, impulse),
                Order::TorqueImpulse(impulse) => tick.apply_torque_impulse(id, impulse),
                Order::Teleport(position, rotation) => tick.teleport(id, position, rotation),
                Order::Join(id, joint) => tick.join(id, *joint),
                Order::Unjoin(id) => tick.unjoin(id),
            }
        }
        for (&id, &[force, torque]) in &self.loads {
            tick.apply_force(id, force);
            tick.apply_torque(id, torque);
        }
        self.user.iter_mut().for_each(|user| user.on_tick(tick));
    }

    fn collider(&mut self, id: EntityId, entity: &Entity) -> Collider {
        if let Some(user) = self.user.as_mut().filter(|_| !self.expected.contains(&id)) {
            let is_new = self.colliders.insert(id, user.collider(id, entity)).is_none();
            self.newborn.extend(is_new.then_some(id));
        }
        let mut collider = self.colliders.get(&id).cloned().unwrap_or_default();
        if entity.is_stand_in && collider.body_kind() == BodyKind::Dynamic {
            collider.kind = Some(BodyKind::Kinematic);
        }
        collider
    }
}
