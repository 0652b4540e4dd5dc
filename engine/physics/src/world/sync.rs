//! Between the entities and Rapier's bodies: changes go in before a tick's steps, and poses come out after.

use std::collections::BTreeSet;

use rapier3d::prelude::{Pose, RigidBodyBuilder, RigidBodyHandle};

use super::tick::{Order, Push};
use super::{Link, Logic, Refusal, World};
use crate::entity::pose;
use crate::flaw::{Flaw, check_push, require};
use crate::{EntityId, Joint, JointId};

impl World {
    pub(super) fn take_in(
        &mut self,
        orders: Vec<Order>,
        logic: &mut (impl Logic + ?Sized),
        refusals: &mut Vec<Refusal>,
    ) {
        for handle in self.forced.drain(..) {
            if let Some(body) = self.physics.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.reset_torques(false);
            }
        }
        let Turnover { mut leaving, new } = self.compare(refusals);
        leaving.extend(
            orders.iter().filter_map(|order| if let Order::Remove(id) = order { Some(*id) } else { None }),
        );
        leaving.iter().for_each(|&id| self.despawn(id));

        for id in new.into_iter().filter(|id| !leaving.contains(id)) {
            if let Err(flaw) = self.spawn(id, logic) {
                self.entities.remove(&id);
                refusals.push(Refusal { entity: Some(id), flaw });
            }
        }
        for order in orders {
            let (id, outcome) = match order {
                Order::Remove(_) => continue,
                Order::Push(id, push, amount) => (id, self.push(id, push, amount)),
                Order::Teleport(id, position, rotation) => (id, self.teleport(id, position, rotation)),
                Order::Join(id, joint) => (joint.body, self.join(id, *joint)),
                Order::Unjoin(id) => {
                    self.unjoin(id);
                    continue;
                }
            };
            refusals.extend(outcome.err().map(|flaw| Refusal { entity: Some(id), flaw }));
        }
    }

    /// Walks both maps at once. Passes changed velocities on.
    fn compare(&mut self, refusals: &mut Vec<Refusal>) -> Turnover {
        let mut leaving = BTreeSet::new();
        let mut new = Vec::new();
        let mut links = self.links.iter().peekable();
        for (&id, entity) in &self.entities {
            leaving.extend(std::iter::from_fn(|| {
                links.next_if(|(linked, _)| **linked < id).map(|(linked, _)| *linked)
            }));
            let Some((_, link)) = links.next_if(|(linked, _)| **linked == id) else {
                new.push(id);
                continue;
            };
            if link.life != entity.life {
                leaving.insert(id);
                continue;
            }
            let body = &self.physics.bodies[link.body];
            if (body.linvel().to_array(), body.angvel().to_array())
                == (entity.velocity, entity.angular_velocity)
            {
                continue;
            }
            match entity.check_velocities() {
                Ok(()) => {
                    self.physics.bodies[link.body].set_linvel(entity.velocity.into(), true);
                    self.physics.bodies[link.body].set_angvel(entity.angular_velocity.into(), true);
                }
                Err(flaw) => refusals.push(Refusal { entity: Some(id), flaw }),
            }
        }
        leaving.extend(links.map(|(id, _)| *id));
        Turnover { leaving, new }
    }

    fn spawn(&mut self, id: EntityId, logic: &mut (impl Logic + ?Sized)) -> Result<(), Flaw> {
        let Some(entity) = self.entities.get_mut(&id) else { return Ok(()) };
        entity.check_velocities()?;
        let (body, collider) = logic.collider(id, entity).build()?;
        let body = body.pose(pose(entity.position, entity.rotation)?).user_data(id.0.into());
        let body = body.linvel(entity.velocity.into()).angvel(entity.angular_velocity.into());
        self.lives += 1;
        self.placed += 1;
        entity.life = self.lives;
        let (body, _) = self.physics.insert(body, collider.user_data(id.0.into()));
        self.links.insert(id, Link { body, life: self.lives });
        Ok(())
    }

    pub(super) fn despawn(&mut self, id: EntityId) {
        if let Some(link) = self.links.remove(&id) {
            let had_joints = self.physics.impulse_joints_with(link.body).next().is_some();
            self.physics.remove_body(link.body);
            if had_joints {
                self.joints.retain(|_, (_, handle)| self.physics.impulse_joints.contains(*handle));
            }
        }
    }

    fn body(&self, id: EntityId, field: &'static str) -> Result<RigidBodyHandle, Flaw> {
        let missing = || Flaw { field, reason: format!("there is no body {}", id.0) };
        self.links.get(&id).map(|link| link.body).ok_or_else(missing)
    }

    fn push(&mut self, id: EntityId, push: Push, amount: [f32; 3]) -> Result<(), Flaw> {
        check_push(["force", "torque", "impulse", "torque_impulse"][push as usize], amount)?;
        let handle = self.body(id, "body")?;
        let amount = amount.into();
        let body = &mut self.physics.bodies[handle];
        match push {
            Push::Force => body.add_force(amount, true),
            Push::Torque => body.add_torque(amount, true),
            Push::Impulse => body.apply_impulse(amount, true),
            Push::TorqueImpulse => body.apply_torque_impulse(amount, true),
        }
        self.forced.extend(matches!(push, Push::Force | Push::Torque).then_some(handle));
        Ok(())
    }

    fn teleport(&mut self, id: EntityId, position: [f32; 3], rotation: [f32; 4]) -> Result<(), Flaw> {
        let handle = self.body(id, "body")?;
        let pose = pose(position, rotation)?;
        self.physics.bodies[handle].set_position(pose, true);
        self.placed += 1;
        Ok(())
    }

    fn join(&mut self, id: JointId, mut joint: Joint) -> Result<(), Flaw> {
        let body = self.body(joint.body, "body")?;
        let to = joint.to.map(|to| self.body(to, "to")).transpose()?;
        let bodies = &self.physics.bodies;
        let can_move = bodies[body].is_dynamic() || to.is_some_and(|to| bodies[to].is_dynamic());
        require(can_move, "body", "one of a joint's bodies must be dynamic")?;
        let standing = |pose: &Pose| (pose.translation.into(), pose.rotation.to_array());
        let other = to.map_or(&Pose::IDENTITY, |to| bodies[to].position());
        let [first, second] = *joint.poses.get_or_insert([bodies[body].position(), other].map(standing));
        let built = joint.build(&pose(first.0, first.1)?, &pose(second.0, second.1)?)?;
        let to = to.unwrap_or_else(|| {
            *self.ground.get_or_insert_with(|| self.physics.insert_body(RigidBodyBuilder::fixed()))
        });
        self.unjoin(id);
        self.joints.insert(id, (joint, self.physics.insert_impulse_joint(to, body, built)));
        Ok(())
    }

    fn unjoin(&mut self, id: JointId) {
        if let Some((_, handle)) = self.joints.remove(&id) {
            self.physics.remove_impulse_joint(handle);
        }
    }

    /// Rapier sets a body aside once its figures are no longer finite.
    pub(super) fn drop_runaways(&mut self, refusals: &mut Vec<Refusal>) {
        let runaways =
            self.physics.quarantine().bodies().iter().filter_map(|&body| self.physics.bodies.get(body));
        for id in runaways.map(|body| EntityId(body.user_data as u64)).collect::<Vec<_>>() {
            self.hand_off(id);
            let flaw = Flaw { field: "position", reason: "it was flung beyond any finite place".to_owned() };
            refusals.push(Refusal { entity: Some(id), flaw });
        }
    }

    pub(super) fn write_out(&mut self) {
        let mut links = self.links.iter().peekable();
        for (id, entity) in &mut self.entities {
            if let Some((_, link)) = links.next_if(|(linked, _)| *linked == id) {
                entity.follow(&self.physics.bodies[link.body]);
            }
        }
    }
}

/// The entities that have gone, and those that have come, since the last step.
struct Turnover {
    leaving: BTreeSet<EntityId>,
    new: Vec<EntityId>,
}
