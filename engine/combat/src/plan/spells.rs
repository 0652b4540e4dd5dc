//! Each spell's figures: from the data, under the character's effects, unless the manifest gives them.

use muster_engine_core::InputError;

use super::modifiers::{Effects, Scaled, Source};
use super::{Amount, Steps, at, millis};
use crate::data::{Effect, SpellData, Trait, aura_type, effect_type, operation};
use crate::manifest::position;
use crate::manifest::schema::{Falloff, Spell};
use crate::rotation::{Scope, Term};
use crate::state::{AuraId, SpellId, whole};

const PHYSICAL: u32 = 1;
/// Past this many targets, an area spell's total damage grows no more.
const AREA_TARGETS_MAX: f64 = 20.0;

struct Cost {
    resource: Option<usize>,
    amount: Scaled,
}

pub(crate) struct SpellPlan {
    pub(crate) id: SpellId,
    pub(crate) name: String,
    pub(crate) is_known: bool,
    pub(crate) cast_time: Scaled,
    pub(crate) gcd: f64,
    pub(crate) is_usable_while_casting: bool,
    pub(crate) channel: Option<AuraId>,
    pub(crate) resource: Option<usize>,
    pub(crate) cost: Scaled,
    /// By resource.
    pub(crate) gains: Vec<(usize, f64)>,
    pub(crate) charges: f64,
    /// For one charge, or 0 without a cooldown.
    pub(crate) recharge: f64,
    pub(crate) is_recharge_hasted: bool,
    pub(crate) lockout: f64,
    pub(crate) travel: Amount,
    pub(crate) rolls_on_landing: bool,
    /// For each target that it hits, the first one first: the share of the damage.
    pub(crate) shares: Vec<f64>,
    /// How many of those it hits, where auras change that.
    pub(crate) reach: Option<Scaled>,
    pub(crate) direct: Option<Damage>,
    pub(crate) periodic: Option<Damage>,
    pub(crate) on_cast: Steps,
    pub(crate) on_land: Steps,
    pub(crate) before_hit: Steps,
    pub(crate) on_hit: Steps,
}

#[derive(Clone)]
pub(crate) struct Damage {
    pub(crate) spell_power: Scaled,
    pub(crate) attack_power: f64,
    pub(crate) weapon: f64,
    pub(crate) flat: Amount,
    /// A pet's share of its owner's powers.
    pub(crate) power: f64,
    pub(crate) scale: Scaled,
    /// None if it cannot crit.
    pub(crate) crit: Option<Scaled>,
    pub(crate) crit_multiplier: f64,
    pub(crate) miss: f64,
    pub(crate) is_unmodified: bool,
    pub(crate) counts_as_tick: bool,
}

impl SpellPlan {
    pub(crate) fn is_always_instant(&self) -> bool {
        self.cast_time.base <= 0.0
    }

    /// Whether using it before the pull starts the fight.
    pub(crate) fn is_hostile(&self) -> bool {
        self.direct.is_some() || self.channel.is_some() || !self.on_land.is_empty()
    }
}

pub(super) fn all(scope: &Scope<'_>, effects: &Effects) -> Result<Vec<SpellPlan>, InputError> {
    let plan = |((name, written), id): ((&String, &Spell), u8)| {
        let is_known = scope.holds(&written.known)?;
        // What a character lacks may be missing from the data too.
        let written = if is_known { written } else { &Spell::default() };
        let cast = written.id.map(|id| scope.data.spell(id)).transpose()?.unwrap_or_default();
        let hit = written.damage_id.map(|id| scope.data.spell(id)).transpose()?;
        let records = [&*cast, hit.as_deref().unwrap_or(&cast)];
        Planner { scope, effects, name, written, records }.plan(SpellId(id), is_known)
    };
    let spells = scope.settings.spec.manifest.spells.iter().zip(0..);
    spells.map(|spell| plan(spell).map_err(at(&["spells", spell.0.0]))).collect()
}

struct Planner<'a> {
    scope: &'a Scope<'a>,
    effects: &'a Effects,
    name: &'a str,
    written: &'a Spell,
    /// The one that is cast, and the one that does the damage.
    records: [&'a SpellData; 2],
}

impl Planner<'_> {
    fn plan(&self, id: SpellId, is_known: bool) -> Result<SpellPlan, String> {
        let scope = self.scope;
        let written = self.written;
        let [cast, hit] = self.records;
        let Cost { resource, amount: cost } = self.cost()?;
        let has_charges = cast.charges > 0.0;
        let about_category = |aura| {
            self.effects.of_type(aura).filter(move |held| has_charges && held.effect.misc[0] == cast.category)
        };
        let cooldown = millis(scope, &written.cooldown)?.unwrap_or(if has_charges {
            cast.recharge_ms
        } else {
            cast.cooldown_ms
        });
        let mut recharge = self.scaled(operation::COOLDOWN, cooldown, 1.0);
        about_category(aura_type::CATEGORY_RECHARGE_PERCENT).for_each(|held| recharge.multiply(held));
        let mut charges = Scaled::fixed(scope.optional(&written.charges)?.unwrap_or(cast.charges.max(1.0)));
        about_category(aura_type::CATEGORY_CHARGES).for_each(|held| charges.add(held, 1.0));
        let mut hasteners = about_category(aura_type::HASTED_CATEGORY)
            .chain(self.effects.reaching(aura_type::HASTED_COOLDOWN, &self.records));

        let has_own_damage =
            [&written.spell_power, &written.attack_power, &written.weapon, &written.flat_damage];
        let has_own_damage = has_own_damage.iter().any(|figure| figure.is_some()).then(Effect::default);
        let periodic = hit.effects.iter().find(|effect| effect.aura == aura_type::PERIODIC_DAMAGE);
        let direct = hit.effects.iter().find(|effect| effect.kind == effect_type::DAMAGE);
        let direct = direct.or(periodic.filter(|_| written.periodic));
        let is_ticked =
            scope.settings.spec.manifest.auras.values().any(|aura| aura.ticks.as_deref() == Some(self.name));
        let (direct, periodic) = match is_ticked && periodic.is_none() {
            true => (direct, has_own_damage.as_ref()),
            false => (direct.or(has_own_damage.as_ref().filter(|_| !is_ticked)), periodic),
        };
        let cap = scope.optional(&written.targets)?.unwrap_or(cast.max_targets.max(1.0));
        let reach = self.scaled(operation::TARGETS, cap, 1.0);
        Ok(SpellPlan {
            id,
            name: self.name.to_owned(),
            is_known,
            cast_time: self.scaled(
                operation::CAST_TIME,
                millis(scope, &written.cast_time)?.unwrap_or(cast.cast_ms),
                1.0,
            ),
            gcd: whole(millis(scope, &written.gcd)?.unwrap_or(cast.gcd_ms)),
            is_usable_while_casting: written.usable_while_casting,
            channel: written.channel.as_ref().and_then(|aura| scope.settings.spec.aura(aura)),
            resource,
            cost,
            gains: self.gains(),
            charges: libm::floor(charges.at_rest()).max(1.0),
            recharge: whole(recharge.at_rest()),
            is_recharge_hasted: written.hasted_cooldown
                || hasteners.any(|held| held.source == Source::Passive),
            lockout: if has_charges { cast.cooldown_ms } else { 0.0 },
            travel: self.travel()?,
            rolls_on_landing: written.rolls_on_landing,
            shares: self.shares(&reach)?,
            reach: self.has_varying_reach(&reach).then_some(reach),
            direct: direct.map(|effect| self.damage(effect, false)).transpose()?,
            periodic: periodic.map(|effect| self.damage(effect, true)).transpose()?,
            on_cast: Steps::default(),
            on_land: Steps::default(),
            before_hit: Steps::default(),
            on_hit: Steps::default(),
        })
    }

    fn scaled(&self, operation: i64, base: f64, unit: f64) -> Scaled {
        self.effects.scaled(&self.records, operation, base, unit)
    }

    fn resource(&self, power_type: i64) -> Option<usize> {
        self.scope
            .settings
            .spec
            .manifest
            .resources
            .values()
            .position(|resource| resource.power_type == power_type)
    }

    /// A cost in a resource that the spec does not track is none.
    fn cost(&self) -> Result<Cost, String> {
        let manifest = &self.scope.settings.spec.manifest;
        let mana = self.scope.data.class(manifest)?.mana;
        let mut costs = self.records[0].costs.iter();
        let listed = costs.find_map(|cost| {
            Some((self.resource(cost.power_type)?, cost.amount + cost.percent * mana / 100.0))
        });
        let named = self
            .written
            .resource
            .as_ref()
            .and_then(|name| position(&manifest.resources, name))
            .map(usize::from);
        let resource = named.or(listed.map(|cost| cost.0));
        let amount = self.scope.optional(&self.written.cost)?.or(listed.map(|cost| cost.1));
        if amount.is_some() && resource.is_none() {
            return Err("a `cost` needs a `resource`".to_owned());
        }
        let mut cost = self.scaled(operation::COST, amount.unwrap_or(0.0), 1.0);
        let power_type =
            resource.and_then(|at| manifest.resources.values().nth(at)).map(|own| own.power_type);
        let has_bit = |mask: i64, bit: i64| (0..32).contains(&bit) && mask >> bit & 1 == 1;
        for held in self.effects.of_type(aura_type::COST_PERCENT) {
            let [schools, power_types] = held.effect.misc;
            if schools as u32 & self.records[0].school.max(PHYSICAL) != 0
                && power_type.is_some_and(|power_type| has_bit(power_types, power_type))
            {
                cost.multiply(held);
            }
        }
        Ok(Cost { resource, amount: cost })
    }

    fn gains(&self) -> Vec<(usize, f64)> {
        let cast = self.records[0];
        let gains = cast.effects.iter().filter(|effect| effect.kind == effect_type::ENERGIZE);
        gains
            .filter_map(|effect| Some((self.resource(effect.misc[0])?, self.scope.data.value(cast, effect))))
            .collect()
    }

    fn travel(&self) -> Result<Amount, String> {
        let cast = self.records[0];
        let flight = match cast.speed {
            secs if cast.traits.contains(&Trait::FixedTravel) => secs,
            speed if speed > 0.0 => self.scope.settings.distance() / speed,
            _ => 0.0,
        };
        Amount::new(
            self.written.travel.as_ref().map_or(Ok(Term::from(flight)), |secs| self.scope.formula(secs))?,
        )
    }

    /// Under the other falloffs, each target's share would change with their number.
    fn has_varying_reach(&self, reach: &Scaled) -> bool {
        !reach.is_fixed() && matches!(self.written.falloff, None | Some(Falloff::Chain(_)))
    }

    fn shares(&self, reach: &Scaled) -> Result<Vec<f64>, String> {
        let targets = f64::from(self.scope.settings.fight.targets);
        let count = libm::floor(reach.at_rest().min(targets)).max(1.0);
        let crowding = (AREA_TARGETS_MAX / count).min(1.0);
        let softened = |cap| {
            Ok::<_, String>(
                (self.scope.number(cap)?.max(0.0) / count.min(AREA_TARGETS_MAX)).min(1.0).sqrt() * crowding,
            )
        };
        let (first, second, decay) = match &self.written.falloff {
            None => (crowding, crowding, 1.0),
            Some(Falloff::Split) => (1.0 / count, 1.0 / count, 1.0),
            Some(Falloff::SoftCap(cap)) => (softened(cap)?, softened(cap)?, 1.0),
            Some(Falloff::Splash(cap)) => (1.0, softened(cap)?, 1.0),
            Some(Falloff::Chain(percent)) => {
                self.scope.number(percent).map(|percent| (1.0, percent / 100.0, percent / 100.0))?
            }
        };
        let others = std::iter::successors(Some(second), |share| Some(share * decay));
        let most = if self.has_varying_reach(reach) { targets } else { count };
        Ok([first].into_iter().chain(others).take(most as usize).collect())
    }

    fn damage(&self, effect: &Effect, is_dot: bool) -> Result<Damage, String> {
        let scope = self.scope;
        let written = self.written;
        let hit = self.records[1];
        let manifest = &scope.settings.spec.manifest;
        let pet = manifest.pets.values().find(|pet| pet.spells.iter().any(|spell| spell == self.name));
        let is_swing = manifest.swings.iter().any(|spell| spell == self.name);
        let is_dot_effect = is_dot || effect.aura == aura_type::PERIODIC_DAMAGE;
        let is_physical = written.physical.unwrap_or(hit.school == PHYSICAL || is_swing);
        let school = if is_physical {
            PHYSICAL
        } else if hit.school > PHYSICAL {
            hit.school
        } else {
            !PHYSICAL
        };

        let mut scale = self.scaled(
            if is_dot_effect { operation::PERIODIC_DAMAGE } else { operation::DIRECT_DAMAGE },
            0.0,
            1.0,
        );
        let mut crit = self.scaled(operation::CRIT_CHANCE, 0.0, 0.01);
        for held in &self.effects.0 {
            let applies = match held.effect.aura {
                aura_type::DAMAGE_TAKEN => {
                    let is_players = matches!(held.source, Source::Aura { is_on_target: false, .. });
                    !is_players && held.effect.misc[0] as u32 & school != 0
                }
                aura_type::DAMAGE_TAKEN_FROM_SPELLS => {
                    self.records.iter().any(|record| held.effect.reaches(held.family, record))
                }
                aura_type::PET_DAMAGE => pet.is_some(),
                aura_type::SWING_DAMAGE => is_swing,
                _ => held
                    .spells
                    .as_ref()
                    .is_some_and(|spells| spells.is_empty() || spells.iter().any(|spell| spell == self.name)),
            };
            applies.then(|| scale.multiply(held));
        }
        self.effects
            .of_type(aura_type::SWING_CRIT)
            .filter(|_| is_swing)
            .for_each(|held| crit.add(held, 0.01));
        if is_physical && !is_dot_effect {
            scale.factor *= scope.data.armor_factor();
        }
        let is_own = written.id.is_none() && written.damage_id.is_none();
        let can_crit = !hit.traits.contains(&Trait::CannotCrit)
            && (!is_dot || is_own || hit.traits.contains(&Trait::TicksCrit));
        let flat =
            written.flat_damage.as_ref().map_or(Ok(effect.value.into()), |flat| scope.formula(flat))?;
        Ok(Damage {
            spell_power: self.scaled(
                operation::SPELL_POWER,
                scope.optional(&written.spell_power)?.unwrap_or(effect.spell_power),
                1.0,
            ),
            attack_power: scope.optional(&written.attack_power)?.unwrap_or(effect.attack_power),
            weapon: scope.optional(&written.weapon)?.unwrap_or(0.0) / 100.0,
            flat: Amount::new(flat)?,
            power: pet.map_or(Ok(100.0), |pet| scope.number(&pet.power))? / 100.0,
            scale: if written.unmodified { Scaled::fixed(0.0) } else { scale },
            crit: (can_crit && !written.unmodified).then_some(crit),
            crit_multiplier: 1.0 + self.scaled(operation::CRIT_BONUS, 1.0, 0.01).at_rest(),
            miss: scope.optional(&written.miss)?.unwrap_or(0.0) / 100.0,
            is_unmodified: written.unmodified,
            counts_as_tick: is_dot || written.periodic,
        })
    }
}
