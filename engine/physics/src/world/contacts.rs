//! Rapier's events, as contacts between entities.

use std::sync::Mutex;

use rapier3d::prelude::{
    Collider, ColliderSet, CollisionEvent, ContactPair, EventHandler, PhysicsWorld, RigidBodySet,
    SoftBodySet, SoftBodyTearEvent,
};
use serde::{Deserialize, Serialize};

use crate::EntityId;

/// Two entities began or ceased to touch. A contact that ends because one of them leaves has no event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contact {
    /// The lower id first.
    pub entities: [EntityId; 2],
    pub started: bool,
}

pub(super) fn owner(collider: &Collider) -> EntityId {
    EntityId(collider.user_data as u64)
}

/// A contact, and where its two entities were.
pub(crate) struct Event {
    pub(crate) contact: Contact,
    pub(crate) positions: [[f32; 3]; 2],
    /// From the start of the step.
    pub(crate) secs: f32,
}

/// Takes one of Rapier's steps, which looks for contacts before it moves anything.
pub(super) fn step(physics: &mut PhysicsWorld, events: &mut Vec<Event>) {
    physics.step_with_events(&(), &Listener(Mutex::new(events)));
}

/// Lets Rapier see the bodies that were placed, while no time passes.
pub(super) fn find(physics: &mut PhysicsWorld, events: &mut Vec<Event>) {
    physics.integration_parameters.dt = 0.0;
    step(physics, events);
}

struct Listener<'a>(Mutex<&'a mut Vec<Event>>);

impl EventHandler for Listener<'_> {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        let pair = colliders.get(event.collider1()).zip(colliders.get(event.collider2()));
        if let Some(pair) = pair.filter(|_| !event.removed())
            && let Ok(mut events) = self.0.lock()
        {
            let mut pair = <[&Collider; 2]>::from(pair);
            pair.sort_by_key(|collider| owner(collider));
            let contact = Contact { entities: pair.map(owner), started: event.started() };
            let positions = pair.map(|collider| collider.translation().into());
            events.push(Event { contact, positions, secs: 0.0 });
        }
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
