//! Applies a sector's log: once, and in order.

use muster_engine_physics::{EntityId, JointId};

use super::logic::Order;
use super::{SECOND, Sector};
use crate::link::Logged;
use crate::{Entry, Motion, Steering};

impl Sector {
    /// Entries that piled up keep their spacing, squeezed into a second. Otherwise bodies that were
    /// spawned one after another in one place would all appear inside each other.
    pub fn receive(&mut self, mut entries: Vec<Logged>) -> Result<(), String> {
        let received = self.queue.back().map_or(self.applied, |&(_, position, _)| position);
        entries.retain(|entry| entry.position > received);
        let Some((first, last)) =
            entries.first().zip(entries.last()).map(|(first, last)| (first.millis, last.millis))
        else {
            return Ok(());
        };
        for entry in entries {
            let delay = (entry.millis - first).max(0) as u64 * SECOND / (last - first).max(1000) as u64;
            self.queue.push_back((self.turn + delay, entry.position, Entry::from_json(&entry.json)?));
        }
        Ok(())
    }

    pub(super) fn apply_due_entries(&mut self) {
        while let Some((_, position, entry)) = self.queue.pop_front_if(|(due, ..)| *due <= self.turn) {
            self.apply(entry);
            self.applied = position;
        }
    }

    pub(super) fn apply(&mut self, entry: Entry) {
        match entry {
            Entry::Add(bodies) => bodies.into_iter().for_each(|body| self.put_in(body)),
            Entry::Release(ids) => ids.into_iter().for_each(|id| self.release(EntityId(id))),
            Entry::Remove(id) => {
                self.take_out(EntityId(id));
                self.logic.note_removal(EntityId(id), self.turn);
            }
            Entry::Steer(id, steering) => self.steer(EntityId(id), &steering),
            Entry::Join(id, joint) => self.logic.order(joint.body, Order::Join(JointId(id), joint)),
            Entry::Unjoin(id) => self.logic.order(EntityId(0), Order::Unjoin(JointId(id))),
        }
    }

    pub(super) fn steer(&mut self, id: EntityId, steering: &Steering) {
        let Some(entity) = self.world.entities.get_mut(&id) else { return };
        let motion = steering.applied_to(Motion::of(entity));
        motion.write_to(entity);
        self.logic.steer(id, steering, &motion);
    }
}
