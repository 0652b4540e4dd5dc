//! The character's stats, worked out again whenever an aura that changes them comes or goes.

use super::Fight;
use crate::gear::Stat;
use crate::manifest::schema::Boost;
use crate::plan::{BOOSTS, FULL_GCD, SHORTEST_GCD};
use crate::state::{SpellId, Stats, whole};

const BASE_CRIT_PERCENT: f64 = 5.0;
const BASE_MASTERY_POINTS: f64 = 8.0;
const HEALTH_PER_STAMINA: f64 = 20.0;
const ATTACK_POWER_PER_DPS: f64 = 6.0;
const UNARMED_SWING_SECS: f64 = 2.0;

impl Fight<'_> {
    pub(super) fn refresh_stats(&mut self) {
        // Some boosts add up, and others multiply.
        let mut sums = [0.0; BOOSTS];
        let mut products = [1.0; BOOSTS];
        for boost in &self.plan.character.boosts {
            let strength = boost.aura.map_or(1.0, |aura| self.aura(aura, 0).strength);
            if strength > 0.0 {
                let amount = strength * self.amount(&boost.amount);
                sums[boost.boost as usize] += amount;
                products[boost.boost as usize] *= 1.0 + amount / 100.0;
            }
        }
        let stats = self.stats(|boost| sums[boost as usize], |boost| products[boost as usize]);
        let old = std::mem::replace(&mut self.state.stats, stats);
        if old.pace != stats.pace || self.plan.has_varying_resources {
            self.refresh_resources();
        }
        if old.pace != stats.pace {
            self.refresh_pace();
        }
        if old.swing_time != stats.swing_time {
            self.rescale_swings(stats.swing_time / old.swing_time);
        }
    }

    fn stats(&self, sum: impl Fn(Boost) -> f64, product: impl Fn(Boost) -> f64) -> Stats {
        let character = &self.plan.character;
        let gear = |stat: Stat| self.gear[stat as usize];
        let ratings = [
            (Stat::CritRating, Boost::CritRating, Boost::CritRatingPercent),
            (Stat::HasteRating, Boost::HasteRating, Boost::HasteRatingPercent),
            (Stat::MasteryRating, Boost::MasteryRating, Boost::MasteryRatingPercent),
            (Stat::VersatilityRating, Boost::VersatilityRating, Boost::VersatilityRatingPercent),
        ]
        .map(|(stat, flat, percent)| (gear(stat) + sum(flat)) * product(percent));
        let [crit, haste, mastery, versatility] = std::array::from_fn(|at| {
            interpolate(&character.diminishing_returns, ratings[at] / character.ratings_per_percent[at])
        });

        let primary = libm::floor(
            (character.base_primary + gear(character.primary) + sum(Boost::Primary))
                * product(Boost::PrimaryPercent),
        );
        let is_caster = character.primary == Stat::Intellect;
        let unarmed_power = if is_caster { 0.0 } else { primary } + gear(Stat::AttackPower);
        let weapon_power = libm::floor(ATTACK_POWER_PER_DPS * gear(Stat::WeaponDps));
        let attack_power = libm::round((unarmed_power + weapon_power) * product(Boost::AttackPowerPercent));
        let swing_secs =
            if gear(Stat::WeaponSpeed) > 0.0 { gear(Stat::WeaponSpeed) } else { UNARMED_SWING_SECS };
        let swing_dps = gear(Stat::WeaponDps) * product(Boost::AttackPowerPercent)
            + libm::round(unarmed_power * product(Boost::AttackPowerPercent)) / ATTACK_POWER_PER_DPS;
        let pace = 1.0 / ((1.0 + haste / 100.0) * product(Boost::Haste));
        Stats {
            primary,
            health: HEALTH_PER_STAMINA
                * libm::floor(
                    (character.base_stamina + gear(Stat::Stamina)) * product(Boost::StaminaPercent),
                ),
            spell_power: match sum(Boost::SpellPowerFromAttackPower) {
                0.0 => gear(Stat::SpellPower) + if is_caster { primary } else { 0.0 },
                percent => attack_power * percent / 100.0,
            },
            attack_power,
            swing_damage: swing_dps * swing_secs,
            swing_time: whole(1000.0 * swing_secs * pace / product(Boost::SwingSpeed)).max(1.0),
            crit_rating: ratings[0],
            crit: (BASE_CRIT_PERCENT + crit + sum(Boost::Crit)) / 100.0,
            pace,
            mastery_points: BASE_MASTERY_POINTS + mastery + sum(Boost::Mastery),
            versatility: 1.0 + (versatility + sum(Boost::Versatility)) / 100.0,
            resource_gain: product(Boost::ResourceGain),
        }
    }

    fn refresh_pace(&mut self) {
        let plan = self.plan;
        let pace = self.state.stats.pace;
        for spell in plan.spells.iter().filter(|spell| spell.is_known) {
            let gcd =
                if spell.gcd >= FULL_GCD { whole(spell.gcd * pace).max(SHORTEST_GCD) } else { spell.gcd };
            self.state.spells[spell.id.index()].gcd = gcd;
            self.set_recharge(
                spell.id,
                if spell.is_recharge_hasted { whole(spell.recharge * pace) } else { spell.recharge },
            );
            self.refresh_cast(spell.id);
        }
    }

    pub(super) fn refresh_cast(&mut self, id: SpellId) {
        let spell = &self.plan.spells[id.index()];
        let state = &mut *self.state;
        let cast_time = spell.cast_time.now(state, 0, 0.0);
        let cost = spell.cost.now(state, 0, 0.0);
        let own = &mut state.spells[id.index()];
        own.cast_time = whole(cast_time * state.stats.pace);
        own.cost = cost.max(0.0);
    }
}

/// Flat past the end of the curve. Below 0, where a stat weight may look, nothing diminishes.
fn interpolate(curve: &[[f64; 2]], x: f64) -> f64 {
    let after = curve.iter().position(|point| point[0] > x).unwrap_or(curve.len());
    match (after.checked_sub(1).map(|before| curve[before]), curve.get(after)) {
        (Some([x0, y0]), Some([x1, y1])) => y0 + (x - x0) * (y1 - y0) / (x1 - x0),
        (Some([_, y]), None) => y,
        (None, Some(&[_, y])) => y.min(x),
        (None, None) => x,
    }
}
