//! What passes between sectors: stand-ins for bodies near a border, and offers of those that crossed it.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use muster_engine_physics::{BodyKind, Collider, Entity, EntityId};

use super::{Border, SECOND, Sector};
use crate::link::{self, Offer};
use crate::{Body, Motion, Steering};

/// A stand-in that is not heard of for this long has lost its node.
const STAND_IN_TURNS: u64 = SECOND / 2;
const DEPARTED_TURNS: u64 = SECOND / 4;
/// An offer that is not answered in this time was lost.
const OFFER_TURNS: u64 = SECOND;

impl Border {
    pub(super) fn departed(&self) -> Vec<(u64, Motion)> {
        self.departed.iter().map(|(id, (_, motion))| (id.0, *motion)).collect()
    }

    pub(super) fn forget(&mut self, id: EntityId) {
        self.stand_ins.remove(&id);
        self.departed.remove(&id);
    }
}

impl Sector {
    /// Its own, but for the fixed ones, which every sector has.
    fn movers(&self) -> impl Iterator<Item = (EntityId, &Entity, &Collider)> {
        let is_cut = self.cuts.sector_count() > 1;
        let own =
            self.world.entities.iter().take_while(move |_| is_cut).filter(|(_, entity)| !entity.is_stand_in);
        let known = own.filter_map(|(&id, entity)| Some((id, entity, self.logic.collider_of(id)?)));
        known.filter(|(.., collider)| collider.body_kind() != BodyKind::Fixed)
    }

    /// For each neighbour that has any, or had some a tick ago.
    pub fn stand_ins(&mut self) -> Vec<(u32, Bytes)> {
        let mut lists: BTreeMap<u32, Vec<Body>> =
            self.border.shown_to.iter().map(|&sector| (sector, Vec::new())).collect();
        for (id, entity, collider) in self.movers() {
            let near = self.cuts.sectors_near(entity.position, collider.shape.reach() + self.cuts.margin);
            for sector in near.filter(|&sector| sector != self.index) {
                lists.entry(sector).or_default().extend(self.logic.describe(id, entity));
            }
        }
        self.border.shown_to =
            lists.iter().filter(|(_, bodies)| !bodies.is_empty()).map(|(&sector, _)| sector).collect();
        lists.into_iter().map(|(sector, bodies)| (sector, link::encode(&(self.index, bodies)))).collect()
    }

    pub fn receive_stand_ins(&mut self, message: &[u8]) {
        let Some((from, bodies)) = link::decode::<(u32, Vec<Body>)>(message) else { return };
        let listed: BTreeSet<_> = bodies.iter().map(|body| EntityId(body.id)).collect();
        self.drop_stand_ins(|id, owner, _| owner == from && !listed.contains(&id));
        for body in bodies {
            let id = EntityId(body.id);
            let Motion { position, rotation, velocity, angular_velocity } = body.motion;
            if !self.world.entities.contains_key(&id) {
                self.put_in(Body { is_copy: true, force: [0.0; 3], torque: [0.0; 3], ..body });
            } else if self.border.stand_ins.contains_key(&id) {
                let position = Some(position);
                let rotation = Some(rotation);
                let velocity = Some(velocity);
                let angular_velocity = Some(angular_velocity);
                self.steer(
                    id,
                    &Steering { position, rotation, velocity, angular_velocity, ..Steering::default() },
                );
            } else {
                // It is this sector's own, and the other has not read of the hand-off yet.
                continue;
            }
            self.border.stand_ins.insert(id, (from, self.turn));
        }
    }

    pub(super) fn forget_old_news(&mut self) {
        let turn = self.turn;
        self.drop_stand_ins(|_, _, heard| heard + STAND_IN_TURNS < turn);
        self.border.departed.retain(|_, (left, _)| *left + DEPARTED_TURNS >= turn);
    }

    fn drop_stand_ins(&mut self, is_stale: impl Fn(EntityId, u32, u64) -> bool) {
        let stale = self.border.stand_ins.iter().filter(|&(&id, &(owner, heard))| is_stale(id, owner, heard));
        Vec::from_iter(stale.map(|(&id, _)| id)).into_iter().for_each(|id| self.take_out(id));
    }

    /// Only after a tick, and one at a time. A body with a joint stays, wherever it goes.
    pub fn offer(&mut self) -> Option<Offer> {
        let (turn, position) = self.border.next_offer;
        if self.turn < turn || self.applied < position {
            return None;
        }
        let mut leavers =
            self.movers().filter(|(_, entity, _)| self.cuts.has_left(self.index, entity.position)).peekable();
        leavers.peek()?;
        let joined: BTreeSet<_> =
            self.world.joints().flat_map(|(_, joint)| [Some(joint.body), joint.to]).flatten().collect();
        let free = leavers
            .filter(|(id, ..)| !joined.contains(id))
            .filter_map(|(id, entity, _)| self.logic.describe(id, entity));
        let bodies: Vec<_> = free.take(Offer::BODIES_MAX).collect();
        self.border.next_offer.0 = self.turn + if bodies.is_empty() { 0 } else { OFFER_TURNS };
        (!bodies.is_empty()).then_some(Offer { applied: self.applied, bodies })
    }

    pub fn offer_closed(&mut self, position: u64) {
        self.border.next_offer = (0, position);
    }

    pub(super) fn release(&mut self, id: EntityId) {
        let motion = self.world.entities.get(&id).map(Motion::of);
        self.take_out(id);
        self.border.departed.extend(motion.map(|motion| (id, (self.turn, motion))));
    }
}
