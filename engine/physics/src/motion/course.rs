//! Where a body will be if it meets nothing.

use rapier3d::prelude::{MassProperties, Pose, RigidBody, Rotation, Vector};

/// A lopsided body tumbles in turns of at most this many radians.
const TUMBLE_MAX: f32 = 0.05;
const TUMBLES_MAX: f32 = 4096.0;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Acceleration {
    pub(crate) linear: Vector,
    pub(crate) angular: Vector,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Course {
    pub(crate) pose: Pose,
    pub(crate) velocity: Vector,
    pub(crate) spin: Vector,
    pub(super) acceleration: Acceleration,
    mass: MassProperties,
    /// None for a body that something holds, which is only expected to go on as it did.
    damping: Option<Damping>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Damping {
    linear: f32,
    angular: f32,
}

/// Motion under a steady acceleration and a drag.
struct Glide {
    distance: Vector,
    velocity: Vector,
}

impl Course {
    /// Exact for a body that nothing holds.
    pub(crate) fn free(body: &RigidBody, gravity: Vector) -> Self {
        if !body.is_dynamic() || body.is_sleeping() {
            return Self::held(body, Acceleration::default());
        }
        let mass = body.mass_properties();
        let acceleration = Acceleration {
            linear: gravity + body.user_force() * mass.effective_inv_mass,
            angular: mass.effective_world_inv_inertia.mul_vec(body.user_torque()),
        };
        let damping = Damping { linear: body.linear_damping(), angular: body.angular_damping() };
        Self { damping: Some(damping), ..Self::held(body, acceleration) }
    }

    pub(super) fn held(body: &RigidBody, acceleration: Acceleration) -> Self {
        let moving = if body.is_fixed() { 0.0 } else { 1.0 };
        Self {
            pose: *body.position(),
            velocity: body.linvel() * moving,
            spin: body.angvel() * moving,
            acceleration,
            mass: body.mass_properties().local_mprops,
            damping: None,
        }
    }

    pub(super) fn center(&self) -> Vector {
        self.pose * self.mass.local_com
    }

    pub(super) fn velocity_at(&self, point: Vector) -> Vector {
        self.velocity + self.spin.cross(point - self.center())
    }

    /// Without the pull towards the axis of spin, which a ball's point of contact does not feel.
    pub(super) fn acceleration_at(&self, point: Vector) -> Vector {
        self.acceleration.linear + self.acceleration.angular.cross(point - self.center())
    }

    /// How hard the air slows it.
    pub(super) fn drag(&self) -> f32 {
        self.damping.map_or(0.0, |damping| damping.linear * self.velocity.length())
    }

    pub(crate) fn after(&self, secs: f32) -> Self {
        let damping = self.damping.unwrap_or_default();
        let travel = Glide::of(self.velocity, self.acceleration.linear, damping.linear, secs);
        let turn = Glide::of(self.spin, self.acceleration.angular, damping.angular, secs);
        let mut next = Self { velocity: travel.velocity, spin: turn.velocity, ..*self };
        let center = self.center() + travel.distance;
        if turn.distance == Vector::ZERO {
            next.pose.translation += travel.distance;
            return next;
        }
        let inverse_inertia = self.mass.inv_principal_inertia;
        let is_lopsided = inverse_inertia.max_element() > inverse_inertia.min_element();
        if is_lopsided && self.damping.is_some() {
            let last_turn = next.tumble(turn.distance);
            next.spin += (last_turn - turn.distance) / secs;
        } else {
            next.pose.rotation = Rotation::from_scaled_axis(turn.distance) * self.pose.rotation;
        }
        next.pose.rotation = next.pose.rotation.normalize();
        next.pose.translation = center - next.pose.rotation * self.mass.local_com;
        next
    }

    /// Turns at the rate `turn` for one unit of time, and gives the rate at the end. Euler's equations are
    /// split into turns that each keep the angular momentum, so the energy does not drift.
    fn tumble(&mut self, turn: Vector) -> Vector {
        let inverse = self.mass.inv_principal_inertia;
        let mut axes = self.pose.rotation * self.mass.principal_inertia_local_frame;
        let momentum = axes * (axes.inverse() * turn / inverse);
        let count = libm::ceilf(turn.length() / TUMBLE_MAX).clamp(1.0, TUMBLES_MAX);
        let about_x = (inverse.x - inverse.y) / count / 2.0;
        let about_z = (inverse.z - inverse.y) / count;
        for _ in 0..count as u32 {
            axes *= Rotation::from_rotation_x(about_x * (axes * Vector::X).dot(momentum));
            axes *= Rotation::from_rotation_z(about_z * (axes * Vector::Z).dot(momentum));
            axes *= Rotation::from_rotation_x(about_x * (axes * Vector::X).dot(momentum));
            axes = axes.normalize();
        }
        axes = (Rotation::from_scaled_axis(momentum * inverse.y) * axes).normalize();
        self.pose.rotation = axes * self.mass.principal_inertia_local_frame.inverse();
        axes * (axes.inverse() * momentum * inverse)
    }
}

impl Glide {
    fn of(velocity: Vector, acceleration: Vector, drag: f32, secs: f32) -> Self {
        let decay = f64::from(drag * secs);
        if decay < 1e-7 {
            let gain = acceleration * secs;
            return Self { distance: (velocity + gain / 2.0) * secs, velocity: velocity + gain };
        }
        let mean_share = -libm::expm1(-decay) / decay;
        let coasting_secs = secs * mean_share as f32;
        let gaining = secs * secs * ((1.0 - mean_share) / decay) as f32;
        Self {
            distance: velocity * coasting_secs + acceleration * gaining,
            velocity: velocity + (acceleration - velocity * drag) * coasting_secs,
        }
    }
}
