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
#[non_exhaustive]
pub struct Contact {
    /// The lower id first.
    pub entities: [EntityId; 2],
    pub started: bool,
}

pub(super) fn owner(collider: &Collider) -> EntityId {
    EntityId(collider.user_data as u64)
}

/// Takes one step, and adds its contacts.
pub(super) fn step(physics: &mut PhysicsWorld, contacts: &mut Vec<Contact>) {
    let earlier = contacts.len();
    physics.step_with_events(&(), &Listener(Mutex::new(contacts)));
    contacts[earlier..].sort_by_key(|contact| contact.entities);
}

struct Listener<'a>(Mutex<&'a mut Vec<Contact>>);

impl EventHandler for Listener<'_> {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        let pair = colliders.get(event.collider1()).zip(colliders.get(event.collider2()));
        if let Some((a, b)) = pair.filter(|_| !event.removed()).map(|(a, b)| (owner(a), owner(b)))
            && let Ok(mut contacts) = self.0.lock()
        {
            contacts.push(Contact { entities: [a.min(b), a.max(b)], started: event.started() });
        }
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
