//! From a spell's launch to its damage.

use super::{Event, Fight};
use crate::plan::{Damage, SpellPlan};
use crate::state::{Hit, SpellId, Target, whole};

/// A hit whose damage is settled, and that may still be on its way.
#[derive(Debug, Clone, Copy)]
pub(super) struct Roll {
    pub(super) amount: f64,
    pub(super) is_crit: bool,
    is_sure_crit: bool,
    is_miss: bool,
    is_main: bool,
    is_marked: bool,
}

impl Roll {
    pub(super) fn plain(amount: f64) -> Self {
        Self { amount, is_crit: false, is_sure_crit: false, is_miss: false, is_main: true, is_marked: false }
    }
}

/// The target at this place in an area spell's order: the one aimed at, and then the rest by number.
fn victim(aimed_at: Target, place: u8) -> Target {
    match place {
        0 => aimed_at,
        _ if place <= aimed_at => place - 1,
        _ => place,
    }
}

impl Fight<'_> {
    /// A spell goes off, whoever cast it.
    pub(crate) fn execute(&mut self, id: SpellId, target: Target) {
        let spell = &self.plan.spells[id.index()];
        self.state.spells[id.index()].used_at = self.state.now;
        self.tally.note_cast(id);
        match whole(1000.0 * self.amount(&spell.travel)) {
            0.0 => self.land(spell, target),
            flight => self.launch(spell, target, self.state.now + flight),
        }
        for &(resource, amount) in &spell.gains {
            self.gain(resource, amount);
        }
        self.run(&spell.on_cast, target);
    }

    fn launch(&mut self, spell: &SpellPlan, aimed_at: Target, lands_at: f64) {
        let own = &mut self.state.spells[spell.id.index()];
        own.first_lands_at = if own.in_flight > 0.0 { own.first_lands_at } else { lands_at };
        own.last_lands_at = lands_at;
        own.in_flight += 1.0;
        let Some(damage) = spell.direct.as_ref().filter(|_| !spell.rolls_on_landing) else {
            return self.schedule(lands_at, Event::Lands { spell: spell.id, target: aimed_at, roll: None });
        };
        for (&share, place) in self.shares(spell).iter().zip(0..) {
            self.send(spell, damage, victim(aimed_at, place), share, place == 0, lands_at);
        }
    }

    /// For each target that a spell hits now.
    #[inline(always)]
    fn shares<'s>(&self, spell: &'s SpellPlan) -> &'s [f64] {
        let Some(reach) = &spell.reach else { return &spell.shares };
        &spell.shares[..(reach.now(self.state, 0, 0.0) as usize).clamp(1, spell.shares.len())]
    }

    /// Kept out of its caller's loop, as is [`Self::strike`]. The loop mostly runs once, and the compiler
    /// would spend more on preparing for it than the hit takes.
    #[inline(never)]
    fn send(
        &mut self,
        spell: &SpellPlan,
        damage: &Damage,
        target: Target,
        share: f64,
        is_main: bool,
        lands_at: f64,
    ) {
        let roll = self.roll(spell, damage, target, share, is_main);
        self.schedule(lands_at, Event::Lands { spell: spell.id, target, roll: Some(roll) });
    }

    #[inline(never)]
    fn strike(&mut self, spell: &SpellPlan, damage: &Damage, target: Target, share: f64, is_main: bool) {
        let roll = self.roll(spell, damage, target, share, is_main);
        self.hit(spell, damage, target, roll);
    }

    pub(super) fn arrive(&mut self, id: SpellId, target: Target, roll: Option<Roll>) {
        let spell = &self.plan.spells[id.index()];
        let own = &mut self.state.spells[id.index()];
        if roll.is_none_or(|roll| roll.is_main) {
            own.in_flight -= 1.0;
            own.first_lands_at = own.last_lands_at;
        }
        let Some((roll, damage)) = roll.zip(spell.direct.as_ref()) else { return self.land(spell, target) };
        self.hit(spell, damage, target, roll);
        if roll.is_main {
            self.run(&spell.on_land, target);
        }
    }

    #[inline(always)]
    fn land(&mut self, spell: &SpellPlan, aimed_at: Target) {
        if let Some(damage) = &spell.direct {
            for (&share, place) in self.shares(spell).iter().zip(0..) {
                self.strike(spell, damage, victim(aimed_at, place), share, place == 0);
            }
        }
        self.run(&spell.on_land, aimed_at);
    }

    #[inline(always)]
    pub(super) fn roll(
        &mut self,
        spell: &SpellPlan,
        damage: &Damage,
        target: Target,
        share: f64,
        is_main: bool,
    ) -> Roll {
        let state = &mut *self.state;
        state.hit = Hit {
            crit_chance: damage.crit.as_ref().map_or(0.0, |crit| crit.now(state, target, state.stats.crit)),
            multiplier: share,
            spell_power: damage.spell_power.now(state, target, 0.0),
            mark: 0.0,
            amount: 0.0,
            is_crit: 0.0,
            is_main: is_main.into(),
        };
        self.run(&spell.before_hit, target);

        let flat = self.amount(&damage.flat);
        let hit = &self.state.hit;
        let stats = &self.state.stats;
        let power = hit.spell_power * stats.spell_power
            + damage.attack_power * stats.attack_power
            + damage.weapon * stats.swing_damage;
        let versatility = if damage.is_unmodified { 1.0 } else { stats.versatility };
        let amount =
            damage.scale.now(self.state, target, flat + damage.power * power) * hit.multiplier * versatility;
        let is_crit = damage.crit.is_some() && self.dice.crits.uniform() < hit.crit_chance;
        Roll {
            amount: if is_crit { amount * damage.crit_multiplier } else { amount },
            is_crit,
            is_sure_crit: hit.crit_chance >= 1.0,
            is_miss: damage.miss > 0.0 && self.dice.crits.uniform() < damage.miss,
            is_main,
            is_marked: hit.mark != 0.0,
        }
    }

    #[inline]
    fn hit(&mut self, spell: &SpellPlan, damage: &Damage, target: Target, roll: Roll) {
        if roll.is_miss {
            log!(self, "  {} misses", spell.name);
            return;
        }
        self.record(spell.id, damage.counts_as_tick, target, roll);
        if !spell.on_hit.is_empty() {
            let hit = &mut self.state.hit;
            hit.amount = roll.amount;
            hit.is_crit = roll.is_crit.into();
            hit.is_main = roll.is_main.into();
            hit.crit_chance = roll.is_sure_crit.into();
            hit.mark = roll.is_marked.into();
            self.run(&spell.on_hit, target);
        }
    }

    #[inline(always)]
    pub(super) fn record(&mut self, spell: SpellId, is_tick: bool, target: Target, roll: Roll) {
        // Hits can multiply within one step, so each costs as an event does.
        self.spend();
        self.damage += roll.amount;
        self.tally.note_hit(spell, is_tick, roll.is_crit, roll.amount, self.state.now);
        if self.log.is_some() {
            self.explain_hit(spell, is_tick, target, roll.is_crit, roll.amount);
        }
    }
}
