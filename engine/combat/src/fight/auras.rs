//! Auras: applying, stacking, ticking and ending.

use super::hits::Roll;
use super::{Event, Fight};
use crate::plan::{AuraPlan, PANDEMIC_SHARE};
use crate::state::{Aura, AuraId, TARGETS_MAX, Target, whole};

/// The time to notice an aura: a fixed part, a normal one (mean and deviation), and an exponential one.
const REACTION: (f64, (f64, f64), f64) = (100.0, (300.0, 60.0), 250.0);
const REACTION_MAX: f64 = 1400.0;

impl Fight<'_> {
    /// `target` must be the holder.
    #[inline]
    pub(crate) fn aura(&self, id: AuraId, target: Target) -> &Aura {
        &self.state.auras[usize::from(target) % TARGETS_MAX][id.index()]
    }

    #[inline]
    fn aura_mut(&mut self, id: AuraId, target: Target) -> &mut Aura {
        &mut self.state.auras[usize::from(target) % TARGETS_MAX][id.index()]
    }

    pub(crate) fn max_stacks(&self, id: AuraId) -> f64 {
        self.plan.auras[id.index()].max_stacks
    }

    /// Adds stacks, and starts or refreshes the duration.
    pub(crate) fn apply(&mut self, id: AuraId, target: Target, stacks: f64, duration: Option<f64>) {
        let plan = &self.plan.auras[id.index()];
        let target = plan.holder(target);
        let now = self.state.now;
        let pace = self.state.stats.pace;
        let before = self.aura(id, target).stacks;
        let mut duration = duration.unwrap_or(plan.duration);
        if plan.period > 0.0 {
            duration = self.prepare_ticks(plan, target, duration);
        } else if plan.is_duration_hasted {
            duration = whole(duration * pace);
        }
        let remaining = self.aura(id, target).expires_at - now;
        if plan.has_pandemic && before > 0.0 {
            duration = (duration + remaining.min(whole(PANDEMIC_SHARE * duration))).max(remaining);
        }
        self.expire_at(id, target, now + duration);
        self.tally.note_application(id);
        self.set_stacks(id, target, before + stacks);
        if plan.ticks_at_once && plan.period > 0.0 && (before == 0.0 || plan.is_channel) {
            self.tick(plan, target, 1.0);
        }
    }

    /// Gives the duration that its ticks need.
    #[inline(never)]
    fn prepare_ticks(&mut self, plan: &AuraPlan, target: Target, duration: f64) -> f64 {
        let now = self.state.now;
        let quickened = plan.quickened.filter(|quickened| self.aura(quickened.by, 0).stacks > 0.0);
        let period = match quickened {
            Some(quickened) => whole(quickened.period * self.state.stats.pace).max(1.0),
            None => self.period(plan),
        };
        let snapshot = plan.snapshot.now(self.state, target, 0.0);
        let aura = self.aura_mut(plan.id, target);
        let is_new = aura.stacks == 0.0;
        let until_tick = aura.ticks_at - now;
        if !plan.is_rolling {
            aura.value = snapshot;
        }
        if is_new || plan.is_channel {
            aura.period = period;
        }
        if is_new {
            aura.ticks_at = now + period;
            self.schedule(now + period, Event::Ticks { aura: plan.id, target });
        }
        let ticks = quickened.map_or(duration / plan.period, |quickened| quickened.ticks);
        let duration = if plan.is_duration_hasted { whole(ticks * period) } else { duration };
        if (plan.is_rolling || plan.is_channel) && !is_new { duration + until_tick } else { duration }
    }

    fn period(&self, plan: &AuraPlan) -> f64 {
        let is_hasted = plan.are_ticks_hasted || plan.is_duration_hasted;
        if is_hasted { whole(plan.period * self.state.stats.pace).max(1.0) } else { plan.period }
    }

    #[inline(always)]
    fn expire_at(&mut self, id: AuraId, target: Target, time: f64) {
        let aura = self.aura_mut(id, target);
        aura.expires_at = time;
        if time < aura.checked_at {
            aura.checked_at = time;
            self.schedule(time, Event::Expires { aura: id, target });
        }
    }

    pub(super) fn extend(&mut self, id: AuraId, target: Target, millis: f64) {
        let target = self.plan.auras[id.index()].holder(target);
        if self.aura(id, target).stacks > 0.0 {
            self.expire_at(id, target, self.aura(id, target).expires_at + millis);
        }
    }

    /// Takes one stack.
    #[inline]
    pub(crate) fn consume(&mut self, id: AuraId, target: Target) {
        let target = self.plan.auras[id.index()].holder(target);
        let stacks = self.aura(id, target).stacks;
        if stacks > 0.0 {
            self.set_stacks(id, target, stacks - 1.0);
        }
    }

    pub(crate) fn remove(&mut self, id: AuraId, target: Target) {
        self.set_stacks(id, self.plan.auras[id.index()].holder(target), 0.0);
    }

    /// Leaves the duration of an aura that is up as it is.
    pub(super) fn stack(&mut self, id: AuraId, target: Target, stacks: f64) {
        let target = self.plan.auras[id.index()].holder(target);
        if stacks >= 1.0 && self.aura(id, target).stacks == 0.0 {
            self.apply(id, target, stacks, None);
        } else {
            self.set_stacks(id, target, stacks);
        }
    }

    #[inline(always)]
    fn set_stacks(&mut self, id: AuraId, target: Target, stacks: f64) {
        let plan = &self.plan.auras[id.index()];
        let now = self.state.now;
        let stacks = if stacks > plan.max_stacks { plan.max_stacks } else { stacks };
        let aura = self.aura_mut(id, target);
        let before = std::mem::replace(&mut aura.stacks, stacks);
        if before == stacks {
            return;
        }
        aura.strength = if stacks > plan.max_strength { plan.max_strength } else { stacks };
        if before == 0.0 {
            aura.applied_at = now;
            self.aura_mut(id, 0).holders += 1.0;
        }
        if plan.is_watched || plan.changes_stats || !plan.changes_casts.is_empty() || self.log.is_some() {
            self.follow_up(plan, target, before);
        }
        if stacks == 0.0 {
            self.end(plan, target);
        }
    }

    #[inline(never)]
    fn follow_up(&mut self, plan: &AuraPlan, target: Target, before: f64) {
        if plan.is_watched {
            self.notice(plan.id, target, before);
        }
        if self.log.is_some() && !plan.is_hidden {
            self.explain_stacks(plan, self.aura(plan.id, target).stacks, target);
        }
        if plan.changes_stats {
            self.refresh_stats();
        }
        plan.changes_casts.iter().for_each(|&spell| self.refresh_cast(spell));
    }

    fn end(&mut self, plan: &AuraPlan, target: Target) {
        let now = self.state.now;
        let aura = self.aura_mut(plan.id, target);
        aura.expires_at = now;
        aura.ended_at = now;
        let uptime = now - aura.applied_at;
        self.aura_mut(plan.id, 0).holders -= 1.0;
        if target == 0 {
            self.tally.note_uptime(plan.id, uptime);
            if plan.is_channel {
                self.end_channel(plan.id);
            }
        }
        self.run(&plan.on_end, target);
    }

    pub(super) fn close_uptimes(&mut self) {
        for (plan, aura) in
            self.plan.auras.iter().zip(&self.state.auras[0]).filter(|(_, aura)| aura.stacks > 0.0)
        {
            self.tally.note_uptime(plan.id, self.state.now - aura.applied_at);
        }
    }

    /// Works out when the player sees the stacks that have just changed from `before`.
    fn notice(&mut self, id: AuraId, target: Target, before: f64) {
        let now = self.state.now;
        let seen = *self.aura(id, target);
        if seen.stacks > before {
            let (fixed, (mean, deviation), tail) = REACTION;
            let normal = mean + deviation * self.dice.delays.normal();
            let delay = fixed + normal.max(0.0) - tail * libm::log(self.dice.delays.uniform());
            let aura = self.aura_mut(id, target);
            if seen.older_stacks == 0.0 || seen.noticed_at <= now {
                aura.older_stacks = before;
                aura.older_noticed_at = seen.noticed_at;
            }
            aura.noticed_at = now + delay.min(REACTION_MAX);
        } else if seen.stacks <= seen.older_stacks {
            let aura = self.aura_mut(id, target);
            aura.noticed_at = seen.older_noticed_at.min(seen.noticed_at);
            aura.older_stacks = 0.0;
        }
    }

    /// The player needs no time to react to it.
    pub(crate) fn expect(&mut self, id: AuraId, target: Target) {
        let aura = self.aura_mut(id, self.plan.auras[id.index()].holder(target));
        aura.noticed_at = 0.0;
        aura.older_noticed_at = 0.0;
    }

    pub(super) fn expire_if_due(&mut self, id: AuraId, target: Target) {
        let plan = &self.plan.auras[id.index()];
        let now = self.state.now;
        let aura = *self.aura(id, target);
        if aura.checked_at != now {
            return;
        }
        self.aura_mut(id, target).checked_at = f64::INFINITY;
        if aura.stacks == 0.0 {
            return;
        }
        if aura.expires_at > now {
            return self.expire_at(id, target, aura.expires_at);
        }
        if plan.period > 0.0 {
            let share = 1.0 - (aura.ticks_at - now) / aura.period;
            if share == 1.0 || (share > 0.0 && plan.ticks.is_some()) {
                self.tick(plan, target, share);
            }
        }
        self.set_stacks(id, target, 0.0);
        self.run(&plan.on_expire, target);
    }

    pub(super) fn tick_if_due(&mut self, id: AuraId, target: Target) {
        let plan = &self.plan.auras[id.index()];
        let now = self.state.now;
        let aura = self.aura(id, target);
        if aura.ticks_at != now || aura.stacks == 0.0 {
            return;
        }
        // Where haste has shortened the whole, the period must stay, or the count of ticks would change.
        let period = if plan.is_duration_hasted { aura.period } else { self.period(plan) };
        let aura = self.aura_mut(id, target);
        aura.period = period;
        aura.ticks_at = now + period;
        self.schedule(now + period, Event::Ticks { aura: id, target });
        self.tick(plan, target, 1.0);
        if plan.is_channel {
            self.reconsider_channel(id);
        }
    }

    #[inline(never)]
    fn tick(&mut self, plan: &AuraPlan, target: Target, share: f64) {
        if let Some((spell, damage)) = &plan.ticks {
            let aura = self.aura(plan.id, target);
            let roll = match plan.is_rolling {
                true => Roll::plain(aura.value * share),
                false => self.roll(
                    &self.plan.spells[spell.index()],
                    damage,
                    target,
                    share * aura.value * aura.strength,
                    true,
                ),
            };
            self.record(*spell, true, target, roll);
            self.state.hit.amount = roll.amount;
        }
        self.state.player.tick_share = share;
        self.run(&plan.on_tick, target);
    }

    /// The damage that a rolling aura has yet to deal.
    pub(crate) fn bank(&self, id: AuraId, target: Target) -> f64 {
        let aura = self.aura(id, target);
        if aura.stacks > 0.0 { aura.value * ticks_left(aura) } else { 0.0 }
    }

    /// Adds damage to a rolling aura, and spreads the sum over its new ticks.
    pub(super) fn feed(&mut self, id: AuraId, target: Target, damage: f64) {
        let target = self.plan.auras[id.index()].holder(target);
        let bank = self.bank(id, target) + damage;
        self.plan.auras[id.index()].ticks.iter().for_each(|(spell, _)| self.tally.note_cast(*spell));
        self.apply(id, target, 1.0, None);
        let aura = self.aura_mut(id, target);
        aura.value = bank / ticks_left(aura);
    }

    /// Gives `to` the same ticks that `from` has left.
    pub(crate) fn copy_aura(&mut self, id: AuraId, from: Target, to: Target) {
        let source = *self.aura(id, from);
        self.set_stacks(id, to, source.stacks);
        self.expire_at(id, to, source.expires_at);
        let aura = self.aura_mut(id, to);
        aura.value = source.value;
        aura.period = source.period;
        aura.ticks_at = source.ticks_at;
        self.schedule(source.ticks_at, Event::Ticks { aura: id, target: to });
    }
}

/// A partial one counts as its share.
fn ticks_left(aura: &Aura) -> f64 {
    1.0 + (aura.expires_at - aura.ticks_at) / aura.period
}
