//! The player's casts, from the global cooldown to the pause before the next decision.

use super::{Event, Fight};
use crate::rotation::Mode;
use crate::state::{AuraId, HISTORY, SpellId, whole};

/// The mean and deviation of the input delay after a queued cast, and after a channel.
const QUEUE_LAG: (f64, f64) = (5.0, 1.0);
const CHANNEL_LAG: (f64, f64) = (250.0, 62.0);

impl Fight<'_> {
    pub(super) fn remember(&mut self, spell: SpellId) {
        let (player, own) = (&mut self.state.player, &mut self.state.spells[spell.index()]);
        player.previous = spell.code();
        if own.gcd > 0.0 {
            player.previous_on_gcd.copy_within(..HISTORY - 1, 1);
            player.previous_on_gcd[0] = spell.code();
            player.gcd_count += 1.0;
        } else {
            own.off_gcd_count = player.gcd_count;
        }
    }

    pub(super) fn start_cast(&mut self, spell: SpellId) {
        let (now, own) = (self.state.now, self.state.spells[spell.index()]);
        if own.gcd > 0.0 {
            self.state.player.gcd_ends_at = now + own.gcd;
        }
        if own.cast_time == 0.0 {
            return self.finish_cast(spell, true);
        }
        self.occupy(spell, now + own.cast_time);
        self.schedule(now + own.cast_time, Event::CastEnds { turn: self.turn, spell });
        self.delay_swings(own.cast_time);
    }

    /// Starts the current cast afresh, with the cast time that it has now.
    pub(crate) fn restart_cast(&mut self, spell: SpellId) {
        if self.state.player.casting == spell.code() {
            self.start_cast(spell);
        }
    }

    fn occupy(&mut self, spell: SpellId, until: f64) {
        self.turn += 1;
        (self.state.player.casting, self.state.player.cast_ends_at) = (spell.code(), until);
        self.start_weaving(Mode::Casting, until);
    }

    pub(super) fn finish_cast(&mut self, id: SpellId, was_instant: bool) {
        let spell = &self.plan.spells[id.index()];
        (self.state.player.casting, self.state.player.cast_was_instant) = (0.0, was_instant.into());
        self.use_spell(id);
        if let Some(channel) = spell.channel {
            self.apply(channel, 0, 1.0, None);
            return self.occupy(id, self.aura(channel, 0).expires_at);
        }
        let lag = if spell.gcd > 0.0 { self.queue_lag() } else { 0.0 };
        self.rest(lag);
    }

    /// Pays for a spell, starts its cooldown, and sets it off.
    pub(super) fn use_spell(&mut self, id: SpellId) {
        if let Some(resource) = self.plan.spells[id.index()].resource {
            self.pay(resource, self.state.spells[id.index()].cost);
        }
        self.start_cooldown(id);
        self.execute(id, 0);
    }

    fn rest(&mut self, lag: f64) {
        self.turn += 1;
        let ready_at = self.state.player.gcd_ends_at.max(self.state.now) + lag;
        self.schedule(ready_at, Event::Decide);
        if self.state.player.gcd_ends_at > self.state.now {
            self.start_weaving(Mode::OnGcd, ready_at);
        }
    }

    pub(super) fn queue_lag(&mut self) -> f64 {
        whole(QUEUE_LAG.0 + QUEUE_LAG.1 * self.dice.delays.normal())
    }

    fn is_channelling(&self, aura: AuraId) -> bool {
        let casting = self.plan.spells.get((self.state.player.casting as usize).wrapping_sub(1));
        casting.is_some_and(|spell| spell.channel == Some(aura))
    }

    /// For an aura that has just ended.
    pub(super) fn end_channel(&mut self, aura: AuraId) {
        if self.is_channelling(aura) {
            self.state.player.casting = 0.0;
            let lag = whole(CHANNEL_LAG.0 + CHANNEL_LAG.1 * self.dice.delays.normal());
            self.rest(lag);
        }
    }

    /// For an aura that has just ticked.
    pub(super) fn consider_interrupting(&mut self, aura: AuraId) {
        let plan = self.plan;
        if self.is_channelling(aura)
            && let Some(condition) = &plan.rotation.lines[self.line as usize].interrupt_if
        {
            self.settle_resources();
            if condition.value(self.state, self.registers) != 0.0 {
                self.remove(aura, 0);
            }
        }
    }
}
