//! The player's casts, from the global cooldown to the pause before the next decision.

use super::{Event, Fight};
use crate::rotation::Mode;
use crate::state::{HISTORY, SpellId, whole};

/// The mean and deviation of the input delay after a queued cast.
const QUEUE_LAG: (f64, f64) = (5.0, 1.0);

impl Fight<'_> {
    pub(super) fn remember(&mut self, spell: SpellId) {
        let player = &mut self.state.player;
        let own = &mut self.state.spells[spell.index()];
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
        let now = self.state.now;
        let own = self.state.spells[spell.index()];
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

    pub(super) fn occupy(&mut self, spell: SpellId, until: f64) {
        self.turn += 1;
        self.state.player.casting = spell.code();
        self.state.player.cast_ends_at = until;
        self.start_weaving(Mode::Casting, until);
    }

    pub(super) fn finish_cast(&mut self, id: SpellId, was_instant: bool) {
        let spell = &self.plan.spells[id.index()];
        self.state.player.casting = 0.0;
        self.state.player.cast_was_instant = was_instant.into();
        self.use_spell(id);
        if let Some(channel) = spell.channel {
            return self.channel(id, channel);
        }
        let lag = if spell.gcd > 0.0 { self.queue_lag() } else { 0.0 };
        self.rest(lag);
    }

    /// Pays for a spell, starts its cooldown, and sets it off. Before the pull there is time to drink.
    pub(super) fn use_spell(&mut self, id: SpellId) {
        self.state.player.cast_cost = 0.0;
        if let Some(resource) = self.plan.spells[id.index()].resource
            && self.state.player.is_in_combat != 0.0
        {
            self.pay(resource, self.state.spells[id.index()].cost);
        }
        self.start_cooldown(id);
        self.execute(id, 0);
    }

    pub(super) fn rest(&mut self, lag: f64) {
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
}
