//! Springs as forces, which add no damping. Rapier's own spring is stable at any stiffness because it does, so
//! it keeps only the dampers, and the springs that are too stiff for the step. Those act as rods.

use std::collections::BTreeMap;

use rapier3d::prelude::{
    ImpulseJointHandle, JointAxesMask, PhysicsWorld, RigidBody, RigidBodyHandle, Rotation, Vector,
};

use crate::{Joint, JointId};

#[derive(Default)]
pub(crate) struct Springs(Vec<Spring>);

struct Spring {
    joint: ImpulseJointHandle,
    ends: [End; 2],
    length: f32,
    stiffness: f32,
    damping: f32,
}

#[derive(Clone, Copy)]
struct End {
    body: RigidBodyHandle,
    /// In the body's own axes.
    anchor: Vector,
    /// The most that a newton there can speed it up.
    mobility: f32,
}

/// What was on a body before its springs pulled.
struct Load {
    body: RigidBodyHandle,
    force: Vector,
    torque: Vector,
}

impl Springs {
    /// Takes over from Rapier all that swing by less than a radian in `shortest_step`.
    pub(crate) fn take(
        physics: &mut PhysicsWorld,
        joints: &BTreeMap<JointId, (Joint, ImpulseJointHandle)>,
        shortest_step: f32,
    ) -> Self {
        let all = joints.values().filter_map(|(joint, handle)| Spring::new(physics, joint, *handle));
        let is_slow = |rate: f32| rate * shortest_step < 1.0;
        let (alone, mut rods): (Vec<_>, Vec<_>) = all.partition(|spring| is_slow(spring.own_rate()));
        let rates = rates(&alone);
        let mut springs = Vec::new();
        for (spring, rate) in alone.into_iter().zip(rates) {
            if is_slow(rate) { &mut springs } else { &mut rods }.push(spring);
        }
        rods.iter().for_each(|rod| rod.leave_to_rapier(physics, rod.stiffness));
        springs.iter().for_each(|spring| spring.leave_to_rapier(physics, 0.0));
        Self(springs)
    }

    /// In radians a second: nothing swings faster on them.
    pub(crate) fn rate(&self) -> f32 {
        rates(&self.0).into_iter().fold(0.0, f32::max)
    }

    /// Per second: no damper slows its bodies faster.
    pub(crate) fn damping_rate(&self) -> f32 {
        self.0.iter().map(|spring| spring.damping * spring.mobility()).fold(0.0, f32::max)
    }

    /// Pulls for as long as `step` runs.
    pub(crate) fn pull(&self, physics: &mut PhysicsWorld, step: impl FnOnce(&mut PhysicsWorld)) {
        // Rapier holds a force through all substeps, which moves a body as one kick at this time would. A
        // force from the lengths at that same time neither feeds nor drains the swing.
        let parameters = &physics.integration_parameters;
        let kick_secs = parameters.dt * (1.0 - 1.0 / parameters.num_solver_iterations as f32) / 2.0;
        let load = |end: &End| {
            let body = &physics.bodies[end.body];
            Load { body: end.body, force: body.user_force(), torque: body.user_torque() }
        };
        let ends = self.0.iter().flat_map(|spring| &spring.ends);
        let loads: Vec<_> = ends.filter(|end| end.mobility > 0.0).map(load).collect();
        self.0.iter().for_each(|spring| spring.pull(physics, kick_secs));
        step(physics);
        for load in loads {
            let body = &mut physics.bodies[load.body];
            body.reset_forces(false);
            body.reset_torques(false);
            body.add_force(load.force, false);
            body.add_torque(load.torque, false);
        }
    }
}

/// For each spring, a bound on the swings that it has a part in. All springs on one body add up.
fn rates(springs: &[Spring]) -> Vec<f32> {
    let mut squares: BTreeMap<u32, f32> = BTreeMap::new();
    let index = |end: &End| end.body.into_raw_parts().0;
    for spring in springs {
        for end in &spring.ends {
            *squares.entry(index(end)).or_default() += spring.stiffness * end.mobility;
        }
    }
    let rate = |spring: &Spring| spring.ends.iter().map(|end| squares[&index(end)]).sum::<f32>().sqrt();
    springs.iter().map(rate).collect()
}

impl Spring {
    fn new(physics: &PhysicsWorld, joint: &Joint, handle: ImpulseJointHandle) -> Option<Self> {
        let stiffness = joint.stiffness?;
        let built = physics.impulse_joints.get(handle)?;
        let end = |body, anchor| End { body, anchor, mobility: mobility(&physics.bodies[body], anchor) };
        Some(Self {
            joint: handle,
            ends: [
                end(built.body1(), built.data.local_anchor1()),
                end(built.body2(), built.data.local_anchor2()),
            ],
            length: built.data.motors[0].target_pos,
            stiffness,
            damping: joint.damping.unwrap_or_default(),
        })
    }

    fn mobility(&self) -> f32 {
        self.ends[0].mobility + self.ends[1].mobility
    }

    fn own_rate(&self) -> f32 {
        (self.stiffness * self.mobility()).sqrt()
    }

    fn leave_to_rapier(&self, physics: &mut PhysicsWorld, stiffness: f32) {
        let joints = &mut physics.impulse_joints;
        let is_set = joints.get(self.joint).is_some_and(|joint| joint.data.motors[0].stiffness == stiffness);
        if !is_set && let Some(joint) = joints.get_mut(self.joint, false) {
            joint.data.motors[0].stiffness = stiffness;
            // A motor with neither stiffness nor damping would hold the length fast.
            joint.data.motor_axes.set(JointAxesMask::LIN_X, stiffness > 0.0 || self.damping > 0.0);
        }
    }

    fn pull(&self, physics: &mut PhysicsWorld, secs: f32) {
        let arms = self.ends.map(|end| {
            let body = &physics.bodies[end.body];
            let arm = body.rotation() * (end.anchor - body.local_center_of_mass());
            Rotation::from_scaled_axis(body.angvel() * ahead(body, secs)) * arm
        });
        let [first, second] = self.ends.map(|end| &physics.bodies[end.body]);
        let drift = second.linvel() * ahead(second, secs) - first.linvel() * ahead(first, secs);
        let span = second.center_of_mass() - first.center_of_mass() + drift + (arms[1] - arms[0]);
        let tension = span.normalize_or_zero() * (self.stiffness * (span.length() - self.length));
        for ((end, arm), force) in self.ends.iter().zip(arms).zip([tension, -tension]) {
            if end.mobility > 0.0 {
                physics.bodies[end.body].add_force(force, false);
                physics.bodies[end.body].add_torque(arm.cross(force), false);
            }
        }
    }
}

/// A fixed body goes nowhere, whatever velocity it was given.
fn ahead(body: &RigidBody, secs: f32) -> f32 {
    if body.is_fixed() { 0.0 } else { secs }
}

fn mobility(body: &RigidBody, anchor: Vector) -> f32 {
    let mass = body.mass_properties().local_mprops;
    let turning = anchor.distance_squared(mass.local_com) * mass.inv_principal_inertia.max_element();
    if body.is_dynamic() { mass.inv_mass + turning } else { 0.0 }
}
