//! One sector as its node runs it: the log goes in, and ticks, frames, offers and checkpoints come out.

mod border;
mod entries;
mod logic;

use std::collections::VecDeque;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use muster_engine_physics::{BodyKind, EntityId, JointId, Logic, STEPS_PER_SECOND, World};
use muster_protocol::WorldId;

use self::logic::SectorLogic;
use crate::api::Contact;
use crate::checkpoint::{Portable, unpack};
use crate::link::Census;
use crate::{Body, Checkpoint, Cuts, Entry, Frame, Motion, Plan, Saving};

/// Commands number their bodies from 1, and each sector's logic has a range of this length above them.
const IDS_PER_SECTOR: u64 = 1 << 46;
const SECOND: u64 = STEPS_PER_SECOND as u64;
/// How long a trouble is told of.
const TROUBLE_TURNS: u64 = 10 * SECOND;
const CONTACTS_PER_TICK_MAX: usize = 20_000;

/// What a user's logic is made from, each time that a node takes a sector on.
#[derive(Debug, Clone)]
pub struct SectorInfo {
    pub world: WorldId,
    pub sector: u32,
    /// For the entities that it spawns. No id may be used twice, so count by `Tick::steps_before`.
    pub own_ids: Range<u64>,
}

pub struct Sector {
    index: u32,
    cuts: Cuts,
    world: World,
    logic: SectorLogic,
    border: Border,
    /// Entries that wait, each with the turn that it is due in and its position in the log.
    queue: VecDeque<(u64, u64, Entry)>,
    applied: u64,
    /// Counts ticks since it was opened, also those in which the world could not step.
    turn: u64,
    trouble: Option<(u64, String)>,
}

impl SectorInfo {
    pub fn new(world: WorldId, sector: u32) -> Self {
        let first = (u64::from(sector) + 1) * IDS_PER_SECTOR;
        Self { world, sector, own_ids: first..first + IDS_PER_SECTOR }
    }
}

#[derive(Default)]
struct Border {
    /// Each with the sector that owns it, and the turn in which it was last heard of.
    stand_ins: BTreeMap<EntityId, (u32, u64)>,
    /// The sectors that were sent some in the last tick.
    shown_to: BTreeSet<u32>,
    departed: BTreeMap<EntityId, (u64, Motion)>,
    /// The next offer waits for this turn, and for this entry of the log.
    next_offer: (u64, u64),
}

impl Sector {
    pub fn open(
        info: &SectorInfo,
        plan: Plan,
        checkpoint: Option<Checkpoint>,
        logic: Option<Box<dyn Logic>>,
    ) -> Result<Self, String> {
        let (applied, tick) =
            checkpoint.as_ref().map_or((0, 0), |checkpoint| (checkpoint.applied, checkpoint.tick));
        let portable = checkpoint.as_ref().map(|checkpoint| Portable::unpack(&checkpoint.portable));
        let Portable { bodies, joints, .. } = portable.transpose()?.unwrap_or_default();
        let mut sector = Self {
            index: info.sector,
            cuts: plan.cuts,
            world: World::new(plan.settings).map_err(|flaw| flaw.to_string())?.after_steps(tick),
            logic: SectorLogic::new(logic, info.own_ids.clone()),
            border: Border::default(),
            queue: VecDeque::new(),
            applied,
            turn: 0,
            trouble: None,
        };
        match checkpoint.and_then(|checkpoint| World::restore(&unpack(&checkpoint.snapshot?)?).ok()) {
            Some(world) => {
                sector.world = world;
                bodies.into_iter().for_each(|body| sector.logic.note(body));
                let is_stand_in = |id: &&EntityId| sector.logic.collider_of(**id).is_none();
                let stand_ins: Vec<_> = sector.world.entities.keys().filter(is_stand_in).copied().collect();
                stand_ins.into_iter().for_each(|id| sector.take_out(id));
            }
            None => {
                bodies.into_iter().for_each(|body| sector.put_in(body));
                joints.into_iter().for_each(|(id, joint)| sector.apply(Entry::Join(id, joint.into())));
            }
        }
        Ok(sector)
    }

    /// Gives the contacts that are this sector's to tell.
    pub fn tick(&mut self) -> Vec<Contact> {
        self.turn += 1;
        self.apply_due_entries();
        self.forget_old_news();
        let refusals = self.world.step(&mut self.logic);
        // An order for a body that has gone since is nobody's trouble.
        for refusal in refusals.into_iter().filter(|refusal| !["body", "to"].contains(&refusal.flaw.field)) {
            let whose = refusal.entity.map(|id| format!("body {}: ", id.0)).unwrap_or_default();
            self.trouble = Some((self.turn, format!("{whose}{}", refusal.flaw)));
        }
        if let Err(trouble) = self.logic.take_census(&mut self.world, self.turn) {
            self.trouble = Some((self.turn, trouble));
        }

        // Both sectors see a contact across their border, unless the lower body is not dynamic.
        let is_dynamic =
            |id| self.logic.collider_of(id).is_some_and(|collider| collider.body_kind() == BodyKind::Dynamic);
        let ours = self.world.contacts().iter().filter(|contact| {
            let [lower, higher] = contact.entities;
            self.owns(lower) || (self.owns(higher) && !is_dynamic(lower))
        });
        let tick = self.world.steps();
        let tell = ours.map(|contact| Contact {
            tick,
            bodies: contact.entities.map(|id| id.0),
            started: contact.started,
        });
        tell.take(CONTACTS_PER_TICK_MAX).collect()
    }

    pub fn tick_number(&self) -> u64 {
        self.world.steps()
    }

    pub fn body_count(&self) -> usize {
        self.world.entities.len()
    }

    pub fn trouble(&self) -> Option<&str> {
        self.trouble
            .as_ref()
            .filter(|(turn, _)| self.turn < turn + TROUBLE_TURNS)
            .map(|(_, trouble)| trouble.as_str())
    }

    pub fn frame(&self) -> Frame {
        let own = self.world.entities.iter().filter(|(_, entity)| !entity.is_stand_in);
        let bodies = own.map(|(id, entity)| (id.0, Motion::of(entity))).collect();
        Frame { applied: self.applied, tick: self.world.steps(), bodies, departed: self.border.departed() }
    }

    /// Only after a tick, when no order is waiting for one.
    pub fn save(&self) -> (Saving, Census) {
        let bodies = self.world.entities.iter().filter_map(|(&id, entity)| self.logic.describe(id, entity));
        let saving = Saving {
            applied: self.applied,
            tick: self.world.steps(),
            bodies: bodies.filter(|body| !body.is_copy || body.is_fixed()).collect(),
            joints: self.world.joints().map(|(JointId(id), joint)| (id, joint.clone())).collect(),
            snapshot: self.world.snapshot(),
        };
        (saving, self.logic.census(self.turn))
    }

    /// The checkpoint of that turn is stored, with its census.
    pub fn saved(&mut self, turn: u64) {
        self.logic.forget_census(turn);
    }

    fn owns(&self, id: EntityId) -> bool {
        self.world.entities.get(&id).is_some_and(|entity| !entity.is_stand_in)
    }

    /// In the place of any stand-in for it.
    fn put_in(&mut self, body: Body) {
        let id = EntityId(body.id);
        if self.world.entities.contains_key(&id) {
            self.take_out(id);
        }
        self.world.entities.insert(id, body.entity());
        self.logic.expect(body);
    }

    /// At once, so that it can come back in the same tick.
    fn take_out(&mut self, id: EntityId) {
        self.world.hand_off(id);
        self.logic.forget(id);
        self.border.forget(id);
    }
}
