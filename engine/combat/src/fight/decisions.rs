//! When the player consults the rotation, and how a chosen line is taken up.

use super::{Event, Fight};
use crate::rotation::{Mode, NOTHING, Operation};
use crate::state::{SpellId, whole};

/// How often a player with nothing to do looks again.
const POLL: f64 = 100.0;

impl Fight<'_> {
    /// Casts take no time here, and only the first hostile one counts.
    pub(super) fn run_precombat(&mut self) {
        let plan = self.plan;
        self.state.player.cast_was_instant = 1.0;
        for program in &plan.precombat {
            let line = plan.rotation.lines.get(program.run(self.state, self.registers, |_, _| {}) as usize);
            let Some(Operation::Cast(spell)) = line.map(|line| &line.operation) else { continue };
            let is_hostile = plan.spells[spell.index()].is_hostile();
            if !(is_hostile && std::mem::replace(&mut self.state.player.is_in_combat, 1.0) != 0.0) {
                log!(self, "precombat {}", plan.spells[spell.index()].name);
                self.use_spell(*spell);
            }
        }
        self.state.player.is_in_combat = 1.0;
    }

    pub(super) fn decide(&mut self) {
        self.turn += 1;
        self.settle_resources();
        match self.choose(Mode::Free) {
            NOTHING => self.schedule(self.state.now + POLL, Event::Decide),
            line => self.take_line(line, Mode::Free),
        }
    }

    /// Starts looking for spells to use while the player is otherwise busy.
    #[inline]
    pub(super) fn start_weaving(&mut self, mode: Mode, until: f64) {
        self.busy_until = until;
        if !self.plan.choices[mode as usize].is_empty() {
            self.weave_at(self.state.now, mode);
        }
    }

    fn weave_at(&mut self, time: f64, mode: Mode) {
        if time < self.busy_until {
            self.schedule(time, Event::Weave { turn: self.turn, mode });
        }
    }

    pub(super) fn weave(&mut self, mode: Mode) {
        let choices = &self.plan.choices[mode as usize];
        let comes_too_late = |spell: &SpellId| self.state.spells[spell.index()].ready_at >= self.busy_until;
        if !choices.can_cancel && choices.spells.iter().all(comes_too_late) {
            return;
        }
        self.settle_resources();
        match self.choose(mode) {
            NOTHING => self.weave_at(self.state.now + POLL, mode),
            line => self.take_line(line, mode),
        }
    }

    #[inline]
    fn choose(&mut self, mode: Mode) -> u32 {
        if self.log.is_some() {
            return self.choose_and_explain(mode);
        }
        self.deciders[mode as usize].decide(self.state, self.registers)
    }

    pub(super) fn take_line(&mut self, line: u32, mode: Mode) {
        let now = self.state.now;
        let Operation::Cast(spell) = self.plan.rotation.lines[line as usize].operation else {
            return self.take_other_line(line, mode);
        };
        let ready_at = self.state.spells[spell.index()].ready_at;
        if ready_at > now {
            return self.schedule(ready_at, Event::OffCooldown { turn: self.turn, mode, line });
        }
        // As in SimC, a woven spell is no part of what `prev` and `prev_off_gcd` see.
        if mode == Mode::Free {
            self.remember(spell);
            self.line = line;
            return self.start_cast(spell);
        }
        let turn = self.turn;
        self.state.player.cast_was_instant = 1.0;
        self.use_spell(spell);
        if turn == self.turn {
            self.weave_at(now, mode);
        }
    }

    /// One that casts nothing.
    #[inline(never)]
    fn take_other_line(&mut self, line: u32, mode: Mode) {
        let now = self.state.now;
        match self.plan.rotation.lines[line as usize].operation {
            Operation::CancelCast => self.cancel_cast(),
            Operation::CancelAura(aura) => {
                self.remove(aura, 0);
                match mode {
                    Mode::Free => self.schedule(now, Event::Decide),
                    _ => self.weave_at(now, mode),
                }
            }
            _ => self.schedule(now + whole(1000.0 * self.state.player.wait_secs).max(1.0), Event::Decide),
        }
    }
}
