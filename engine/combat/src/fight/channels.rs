//! Channels: how they start, chain and end.

use super::Fight;
use crate::rotation::{Channelling, Program};
use crate::state::{AuraId, SpellId, whole};

/// The mean and deviation of the time that the player takes to see a channel end.
const CHANNEL_LAG: (f64, f64) = (250.0, 62.0);

impl Fight<'_> {
    /// Starts it, or adds to the one that is running.
    pub(super) fn channel(&mut self, spell: SpellId, aura: AuraId) {
        self.apply(aura, 0, 1.0, None);
        // Its first tick may have ended it.
        if self.aura(aura, 0).stacks == 0.0 {
            return self.rest(0.0);
        }
        self.occupy(spell, self.aura(aura, 0).expires_at);
    }

    /// The spell that is being cast or channelled.
    fn current_spell(&self) -> Option<SpellId> {
        self.plan.spells.get((self.state.player.casting as usize).wrapping_sub(1)).map(|spell| spell.id)
    }

    fn spell_channelling(&self, aura: AuraId) -> Option<SpellId> {
        self.current_spell().filter(|spell| self.plan.spells[spell.index()].channel == Some(aura))
    }

    /// For an aura that has just ended.
    pub(super) fn end_channel(&mut self, aura: AuraId) {
        if self.spell_channelling(aura).is_some() {
            self.state.player.casting = 0.0;
            let lag = whole(CHANNEL_LAG.0 + CHANNEL_LAG.1 * self.dice.delays.normal());
            self.rest(lag);
        }
    }

    pub(super) fn cancel_cast(&mut self) {
        let channel = self.current_spell().and_then(|spell| self.plan.spells[spell.index()].channel);
        match channel.filter(|&aura| self.aura(aura, 0).stacks > 0.0) {
            Some(aura) => self.remove(aura, 0),
            None => self.stop_at_once(),
        }
    }

    fn stop_at_once(&mut self) {
        self.state.player.casting = 0.0;
        let lag = self.queue_lag();
        self.rest(lag);
    }

    /// For an aura that has just ticked.
    #[inline(never)]
    pub(super) fn reconsider_channel(&mut self, aura: AuraId) {
        let Some(spell) = self.spell_channelling(aura) else { return };
        let Some(options) = &self.plan.rotation.lines[self.line as usize].channelling else { return };
        self.settle_resources();
        let now = self.state.now;
        let is_off_gcd = self.state.player.gcd_ends_at <= now;
        let own = self.aura(aura, 0);
        let is_next_tick_last = now < own.expires_at && own.expires_at <= own.ticks_at;

        if (is_off_gcd || options.interrupts_at_once)
            && self.holds(&options.interrupt_if)
            && self.has_rival(options, spell)
        {
            if options.interrupts_at_once {
                self.stop_at_once();
            }
            self.remove(aura, 0);
        } else if self.holds(&options.cancel_if) {
            self.remove(aura, 0);
        } else if ((options.chains && is_next_tick_last)
            || (is_off_gcd && self.holds(&options.early_chain_if)))
            && self.state.spells[spell.index()].ready_at <= now
            && options.is_ready.value(self.state, self.registers) != 0.0
            && !self.has_rival(options, spell)
        {
            log!(self, "chains {}", self.plan.spells[spell.index()].name);
            self.state.player.gcd_ends_at = now + self.state.spells[spell.index()].gcd;
            self.state.player.casting = 0.0;
            self.use_spell(spell);
            self.channel(spell, aura);
        }
    }

    fn holds(&mut self, condition: &Option<Program>) -> bool {
        condition.as_ref().is_some_and(|condition| condition.value(self.state, self.registers) != 0.0)
    }

    /// Whether the rotation would rather do something else than `spell`.
    fn has_rival(&mut self, options: &Channelling, spell: SpellId) -> bool {
        let chosen = options.rivals.run(self.state, self.registers, |_, _| {});
        self.plan
            .rotation
            .lines
            .get(chosen as usize)
            .is_some_and(|line| line.operation.spell() != Some(spell))
    }
}
