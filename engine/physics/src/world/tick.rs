//! What user code sees and does in a tick.

use std::collections::BTreeMap;

use rapier3d::prelude::{PhysicsWorld, QueryFilter, Ray};

use super::contacts::{Contact, owner};
use crate::flaw::{PLACES, unit, within};
use crate::{Entity, EntityId, Joint, JointId};

/// Orders take effect after `on_tick` returns, in turn, so they can name an entity that was added in it.
pub struct Tick<'a> {
    /// An entity that is added here is spawned, and one that is taken out leaves.
    pub entities: &'a mut BTreeMap<EntityId, Entity>,
    /// Those of the tick before: by step, and then by ids.
    pub contacts: &'a [Contact],
    /// How many the world has taken.
    pub steps_before: u64,
    /// How many will follow this `on_tick`, which may be none.
    pub steps_due: u64,
    physics: &'a PhysicsWorld,
    orders: Vec<Order>,
}

pub(super) enum Order {
    Remove(EntityId),
    Push(EntityId, Push, [f32; 3]),
    Teleport(EntityId, [f32; 3], [f32; 4]),
    Join(JointId, Box<Joint>),
    Unjoin(JointId),
}

#[derive(Clone, Copy)]
pub(super) enum Push {
    Force,
    Torque,
    Impulse,
    TorqueImpulse,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RayHit {
    pub entity: EntityId,
    pub distance: f32,
    pub point: [f32; 3],
    pub normal: [f32; 3],
}

impl<'a> Tick<'a> {
    pub(super) fn new(
        entities: &'a mut BTreeMap<EntityId, Entity>,
        contacts: &'a [Contact],
        physics: &'a PhysicsWorld,
        steps_before: u64,
        steps_due: u64,
    ) -> Self {
        Self { entities, contacts, steps_before, steps_due, physics, orders: Vec::new() }
    }

    pub(super) fn into_orders(self) -> Vec<Order> {
        self.orders
    }

    /// Takes it out of `entities` at once. One that is added under its id is spawned in the next tick.
    pub fn remove(&mut self, id: EntityId) {
        self.entities.remove(&id);
        self.orders.push(Order::Remove(id));
    }

    /// At the centre of mass, for this tick's steps.
    pub fn apply_force(&mut self, id: EntityId, newtons: [f32; 3]) {
        self.orders.push(Order::Push(id, Push::Force, newtons));
    }

    /// For this tick's steps.
    pub fn apply_torque(&mut self, id: EntityId, newton_metres: [f32; 3]) {
        self.orders.push(Order::Push(id, Push::Torque, newton_metres));
    }

    /// It adds to any velocity that was set in this tick.
    pub fn apply_impulse(&mut self, id: EntityId, newton_seconds: [f32; 3]) {
        self.orders.push(Order::Push(id, Push::Impulse, newton_seconds));
    }

    pub fn apply_torque_impulse(&mut self, id: EntityId, newton_metre_seconds: [f32; 3]) {
        self.orders.push(Order::Push(id, Push::TorqueImpulse, newton_metre_seconds));
    }

    /// It keeps its velocities.
    pub fn teleport(&mut self, id: EntityId, position: [f32; 3], rotation: [f32; 4]) {
        self.orders.push(Order::Teleport(id, position, rotation));
    }

    /// Takes the place of any joint with that id. A joint ends when either of its bodies leaves.
    pub fn join(&mut self, id: JointId, joint: Joint) {
        self.orders.push(Order::Join(id, Box::new(joint)));
    }

    pub fn unjoin(&mut self, id: JointId) {
        self.orders.push(Order::Unjoin(id));
    }

    /// The nearest body that is no sensor and not `except`, as things stood after the last step.
    pub fn cast_ray(
        &self,
        origin: [f32; 3],
        direction: [f32; 3],
        reach: f32,
        except: Option<EntityId>,
    ) -> Option<RayHit> {
        within("origin", &origin, PLACES).ok()?;
        let ray = Ray::new(origin.into(), unit("direction", direction).ok()?.into());
        let is_wanted = |_, collider: &rapier3d::prelude::Collider| Some(owner(collider)) != except;
        let filter = QueryFilter::new().exclude_sensors().predicate(&is_wanted);
        let (collider, hit) = self.physics.cast_ray_and_get_normal(&ray, reach, true, filter)?;
        let entity = owner(self.physics.colliders.get(collider)?);
        let distance = hit.time_of_impact;
        Some(RayHit { entity, distance, point: ray.point_at(distance).into(), normal: hit.normal.into() })
    }
}
