//! What a body's contacts did in the last leg.

use rapier3d::prelude::{ColliderHandle, PhysicsWorld, RigidBodyHandle};

#[derive(Default)]
pub(super) struct Grip {
    pub(super) is_pressed: bool,
    /// It is dynamic, and so is a body that pressed on it.
    pub(super) is_stacked: bool,
    pub(super) overlap: f32,
}

impl Grip {
    pub(super) fn on(physics: &PhysicsWorld, collider: ColliderHandle) -> Self {
        let margin = physics.integration_parameters.prediction_distance();
        let is_dynamic =
            |body: Option<RigidBodyHandle>| body.is_some_and(|body| physics.bodies[body].is_dynamic());
        let mut grip = Self::default();
        for manifold in physics.contact_pairs_with(collider).flat_map(|pair| pair.solver_manifolds()) {
            for contact in &manifold.data.solver_contacts {
                let point = &manifold.points[contact.contact_indices()[0] as usize];
                // One that is pushed out of an overlap may end the leg with no impulse left.
                let presses = point.data.impulse > 0.0 || point.dist < -margin;
                grip.is_pressed |= presses;
                grip.is_stacked |=
                    presses && is_dynamic(manifold.data.rigid_body1) && is_dynamic(manifold.data.rigid_body2);
                grip.overlap = grip.overlap.max(-point.dist);
            }
        }
        grip
    }
}
