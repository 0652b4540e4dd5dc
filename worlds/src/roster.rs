//! A sector's bodies as a sentinel can tell them: a frame or a checkpoint, and the log since.

use std::collections::BTreeMap;

use crate::api::BodyState;
use crate::checkpoint::Portable;
use crate::{Body, Entry, Frame};

pub struct Roster {
    sector: u32,
    pub tick: u64,
    pub bodies: BTreeMap<u64, BodyState>,
}

impl Roster {
    pub fn of_frame(sector: u32, frame: &Frame) -> Self {
        let state =
            |&(id, motion)| (id, BodyState { id, sector, motion, collider: None, tag: None, force: None });
        Self { sector, tick: frame.tick, bodies: frame.bodies.iter().map(state).collect() }
    }

    /// `portable` is that form of a checkpoint.
    pub fn of_checkpoint(sector: u32, tick: u64, portable: Option<&[u8]>) -> Result<Self, String> {
        let mut roster = Self { sector, tick, bodies: BTreeMap::new() };
        roster.apply(Entry::Add(portable.map(Portable::unpack).transpose()?.unwrap_or_default().bodies));
        Ok(roster)
    }

    pub fn apply(&mut self, entry: Entry) {
        match entry {
            Entry::Add(bodies) => {
                for Body { id, motion, collider, tag, force, .. } in
                    bodies.into_iter().filter(|body| !body.is_copy)
                {
                    let collider = Some(collider.into());
                    let tag = Some(tag);
                    let force = Some(force);
                    self.bodies
                        .insert(id, BodyState { id, sector: self.sector, motion, collider, tag, force });
                }
            }
            Entry::Release(ids) => ids.iter().for_each(|id| drop(self.bodies.remove(id))),
            Entry::Remove(id) => drop(self.bodies.remove(&id)),
            Entry::Steer(id, steering) => {
                if let Some(body) = self.bodies.get_mut(&id) {
                    body.motion = steering.applied_to(body.motion);
                    body.force = steering.force.or(body.force);
                }
            }
            Entry::Join(..) | Entry::Unjoin(_) => {}
        }
    }

    pub fn frame(&self) -> Frame {
        let bodies = self.bodies.values().map(|body| (body.id, body.motion)).collect();
        Frame { tick: self.tick, bodies, ..Frame::default() }
    }
}
