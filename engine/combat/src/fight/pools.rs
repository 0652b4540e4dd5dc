//! What comes back with time: resources and cooldowns. Neither needs events.

use super::Fight;
use crate::state::{SpellId, whole};

impl Fight<'_> {
    #[inline]
    pub(super) fn settle_resources(&mut self) {
        (0..self.plan.resources.len()).for_each(|resource| self.settle(resource));
    }

    #[inline]
    fn settle(&mut self, resource: usize) {
        let pool = &mut self.state.resources[resource];
        let elapsed = self.state.now - std::mem::replace(&mut pool.settled_at, self.state.now);
        let regenerated = pool.per_second * elapsed / 1000.0;
        self.fill(resource, regenerated);
    }

    #[inline]
    fn fill(&mut self, resource: usize, amount: f64) {
        let pool = &mut self.state.resources[resource];
        let flow = &mut self.tally.flows[resource];
        let room = pool.max - pool.amount;
        let gained = if amount < room { amount } else { room };
        pool.amount += gained;
        flow.gained += gained;
        flow.wasted += amount - gained;
    }

    /// A pool whose size changes stays as full as it was.
    pub(super) fn refresh_resources(&mut self) {
        self.settle_resources();
        for plan in &self.plan.resources {
            let max = self.amount(&plan.max).max(0.0);
            let per_second = self.amount(&plan.per_second).max(0.0);
            let pool = &mut self.state.resources[plan.index];
            if pool.max != max && pool.max > 0.0 {
                pool.amount = pool.amount / pool.max * max;
            }
            pool.max = max;
            pool.per_second = if plan.is_hasted { per_second / self.state.stats.pace } else { per_second };
        }
    }

    pub(super) fn gain(&mut self, resource: usize, amount: f64) {
        self.settle(resource);
        self.fill(resource, (amount * self.state.stats.resource_gain).max(0.0));
        log!(
            self,
            "  {} is {}",
            self.plan.resources[resource].name,
            self.state.resources[resource].amount.floor()
        );
    }

    pub(super) fn pay(&mut self, resource: usize, cost: f64) {
        self.settle(resource);
        let pool = &mut self.state.resources[resource];
        let spent = cost.min(pool.amount);
        pool.amount -= spent;
        self.state.player.cast_cost = spent;
        self.tally.flows[resource].spent += spent;
    }

    #[inline]
    pub(super) fn start_cooldown(&mut self, id: SpellId) {
        let now = self.state.now;
        let own = &mut self.state.spells[id.index()];
        own.locked_until = now + self.plan.spells[id.index()].lockout;
        if own.recharge > 0.0 {
            let full_at = own.full_at.max(now) + own.recharge;
            self.set_full_at(id, full_at);
        }
    }

    /// What is left over goes into the next charge.
    pub(super) fn reduce_cooldown(&mut self, id: SpellId, millis: f64) {
        self.set_full_at(id, self.state.spells[id.index()].full_at - millis);
    }

    /// Gives one charge back.
    pub(super) fn reset_cooldown(&mut self, id: SpellId) {
        self.reduce_cooldown(id, self.state.spells[id.index()].recharge);
        log!(self, "  {} is reset", self.plan.spells[id.index()].name);
    }

    /// Starts the whole cooldown afresh.
    pub(super) fn restart_cooldown(&mut self, id: SpellId) {
        self.set_full_at(id, self.state.now + self.state.spells[id.index()].recharge);
    }

    /// A running cooldown keeps its progress.
    pub(super) fn set_recharge(&mut self, id: SpellId, recharge: f64) {
        let now = self.state.now;
        let own = &mut self.state.spells[id.index()];
        let old = std::mem::replace(&mut own.recharge, recharge);
        if old != recharge && own.full_at > now {
            let full_at = now + whole((own.full_at - now) * recharge / old);
            self.set_full_at(id, full_at);
        }
    }

    fn set_full_at(&mut self, id: SpellId, full_at: f64) {
        let own = &mut self.state.spells[id.index()];
        own.full_at = full_at;
        own.ready_at = full_at - (self.plan.spells[id.index()].charges - 1.0) * own.recharge;
    }
}
