//! Runs a manifest's steps.

use super::{Event, Fight};
use crate::manifest::schema::Raise;
use crate::plan::{Amount, Gate, Step, Steps, Timing, Verb};
use crate::state::{Target, whole};

/// Steps that set each other off without end must not exhaust the stack.
const DEPTH_MAX: u32 = 32;
const ATTEMPT_SECS_MAX: f64 = 3.5;
const DRY_SECS_MAX: f64 = 1000.0;

/// What a step with a cooldown or a rate remembers.
#[derive(Clone, Copy, Default)]
pub(super) struct Proc {
    ready_at: f64,
    tried_at: f64,
    dry_secs: f64,
}

impl Fight<'_> {
    #[inline]
    pub(super) fn amount(&mut self, amount: &Amount) -> f64 {
        amount.reading.value(self.state, self.registers)
    }

    fn millis(&mut self, secs: &Amount) -> f64 {
        // The nudge keeps a time such as 0.29 s from losing a millisecond to its binary form.
        whole(1000.0 * self.amount(secs) + 1e-6)
    }

    #[inline]
    pub(super) fn run(&mut self, steps: &Steps, target: Target) {
        if !steps.is_empty() {
            self.run_some(steps, target);
        }
    }

    fn run_some(&mut self, steps: &Steps, target: Target) {
        self.budget =
            if self.depth == DEPTH_MAX { 0 } else { self.budget.saturating_sub(steps.len() as u32) };
        if self.budget == 0 {
            return;
        }
        self.depth += 1;
        for index in steps.clone() {
            let step = &self.plan.steps[index];
            if step.gate.as_ref().is_some_and(|gate| !self.passes(gate, index)) {
                continue;
            }
            match &step.timing {
                None => self.perform(step, target),
                Some(timing) => self.time(index as u32, target, timing),
            }
        }
        self.depth -= 1;
    }

    #[inline]
    fn passes(&mut self, gate: &Gate, step: usize) -> bool {
        let now = self.state.now;
        let passes = gate
            .condition
            .as_ref()
            .is_none_or(|condition| condition.value(self.state, self.registers) != 0.0)
            && self.procs[step].ready_at <= now
            && gate
                .chance
                .as_ref()
                .is_none_or(|percent| self.dice.procs.uniform() < self.amount(percent) / 100.0)
            && gate.per_minute.as_ref().is_none_or(|rate| self.rolls_per_minute(rate, step));
        if passes {
            self.procs[step].ready_at = now + gate.cooldown;
        }
        passes
    }

    /// The game's real procs per minute, with its protection from bad luck.
    #[inline(never)]
    fn rolls_per_minute(&mut self, per_minute: &Amount, step: usize) -> bool {
        let per_second = self.amount(per_minute) / 60.0;
        let now = self.state.now;
        let proc = &mut self.procs[step];
        let secs = ((now - std::mem::replace(&mut proc.tried_at, now)) / 1000.0).min(ATTEMPT_SECS_MAX);
        proc.dry_secs += secs;
        let protection = (1.0 + 3.0 * (proc.dry_secs.min(DRY_SECS_MAX) * per_second - 1.5)).max(1.0);
        let succeeds = self.dice.procs.uniform() < per_second * secs * protection;
        if succeeds {
            proc.dry_secs = 0.0;
        }
        succeeds
    }

    #[inline(never)]
    fn time(&mut self, step: u32, target: Target, timing: &Timing) {
        let now = self.state.now;
        let after = self.millis(&timing.after);
        let left = self.amount(&timing.times) as u32;
        let until = (now + self.millis(&timing.lasting)) as u32;
        if left > 0 && after == 0.0 {
            self.repeat(step, target, left, until);
        } else {
            self.repeat_at(now + after, step, target, left, until);
        }
    }

    #[inline(always)]
    fn repeat_at(&mut self, time: f64, step: u32, target: Target, left: u32, until: u32) {
        if left > 0 && time <= until.into() {
            self.schedule(time, Event::Step { step, target, left, until });
        }
    }

    pub(super) fn repeat(&mut self, number: u32, target: Target, left: u32, until: u32) {
        let step = &self.plan.steps[number as usize];
        self.perform(step, target);
        if let Some(timing) = step.timing.as_ref().filter(|_| left > 1) {
            let time = self.state.now + self.millis(&timing.every);
            self.repeat_at(time, number, target, left - 1, until);
        }
    }

    #[inline(always)]
    fn perform(&mut self, step: &Step, target: Target) {
        if step.is_on_others { self.perform_on_others(step, target) } else { self.perform_on(step, target) }
    }

    #[inline(never)]
    fn perform_on_others(&mut self, step: &Step, target: Target) {
        (0..self.plan.targets)
            .filter(|&other| other != target)
            .for_each(|other| self.perform_on(step, other));
    }

    #[inline(always)]
    fn perform_on(&mut self, step: &Step, target: Target) {
        let amount = self.amount(&step.amount);
        match step.verb {
            Verb::Cast(spell) => {
                // The steps after this one still ask about the hit that they follow.
                let hit = self.state.hit;
                self.execute(spell, target);
                self.state.hit = hit;
            }
            Verb::Reduce(spell) => self.reduce_cooldown(spell, whole(1000.0 * amount)),
            Verb::Reset(spell) => self.reset_cooldown(spell),
            Verb::Restart(spell) => self.restart_cooldown(spell),
            Verb::Apply { aura, ref duration, is_expected } if amount >= 1.0 => {
                let duration = duration.as_ref().map(|secs| self.millis(secs));
                self.apply(aura, target, whole(amount), duration);
                if is_expected {
                    self.expect(aura, target);
                }
            }
            Verb::Apply { .. } => {}
            Verb::Consume(aura) => self.consume(aura, target),
            Verb::Remove(aura) => self.remove(aura, target),
            Verb::Extend(aura) => self.extend(aura, target, whole(1000.0 * amount)),
            Verb::Stack(aura) => self.stack(aura, target, whole(amount)),
            Verb::Feed(aura) => self.feed(aura, target, amount),
            Verb::Gain(resource) => self.gain(resource, amount),
            Verb::Summon(pet) => self.summon(pet),
            Verb::Set(counter) => self.state.variables[counter] = amount,
            Verb::Raise(Raise::Damage) => self.state.hit.multiplier *= 1.0 + amount / 100.0,
            Verb::Raise(Raise::Crit) => self.state.hit.crit_chance += amount / 100.0,
            Verb::Raise(Raise::SpellPower) => self.state.hit.spell_power += amount,
            Verb::Raise(Raise::Mark) => self.state.hit.mark = amount,
            Verb::Hook(hook) => hook(self, target, amount),
            Verb::Settle => self.settle_resources(),
        }
    }

    pub(crate) fn targets(&self) -> u8 {
        self.plan.targets
    }
}
