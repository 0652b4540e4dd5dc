//! Pets. Each has its own casts and global cooldown, and its owner's stats.

use super::{Event, Fight};
use crate::state::{Pet, SpellId};

/// How often a pet with nothing ready looks again.
const POLL: f64 = 100.0;

impl Fight<'_> {
    /// Takes the place of any of its kind.
    pub(super) fn summon(&mut self, pet: usize) {
        let plan = &self.plan.pets[pet];
        let now = self.state.now;
        self.pet_lives[pet] += 1;
        let life = self.pet_lives[pet];
        let leaves_at = plan.duration.map_or(f64::INFINITY, |duration| now + duration.max(0.0));
        self.state.pets[pet] = Pet { count: plan.count.into(), leaves_at };
        log!(self, "  {} arrives", plan.name);
        self.schedule(leaves_at, Event::PetLeaves { pet: pet as u8, life });
        for _ in 0..plan.count {
            self.schedule(now, Event::PetActs { pet: pet as u8, life, spell: None });
        }
    }

    pub(super) fn dismiss(&mut self, pet: usize) {
        self.pet_lives[pet] += 1;
        self.state.pets[pet].count = 0.0;
        log!(self, "  {} leaves", self.plan.pets[pet].name);
    }

    /// Finishes one cast, and starts the next.
    pub(super) fn pet_act(&mut self, pet: u8, finished: Option<SpellId>) {
        let plan = &self.plan.pets[usize::from(pet)];
        let life = self.pet_lives[usize::from(pet)];
        let mut start = self.state.now;
        if let Some(spell) = finished {
            self.start_cooldown(spell);
            self.execute(spell, 0);
            let own = &self.state.spells[spell.index()];
            start += (own.gcd - own.cast_time).max(0.0);
            // A guardian, which comes for a set time, has no input delay.
            start += if plan.duration.is_none() { self.queue_lag() } else { 0.0 };
        }
        let spell = plan.spells.iter().copied().find(|spell| {
            self.plan.spells[spell.index()].is_known && self.state.spells[spell.index()].ready_at <= start
        });
        let busy = spell.map_or(POLL, |spell| self.state.spells[spell.index()].cast_time);
        self.schedule(start + busy, Event::PetActs { pet, life, spell });
    }
}
