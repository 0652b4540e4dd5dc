//! The character: base stats and what raises them, resources and pets.

use super::modifiers::{Effects, Source};
use super::{Amount, millis};
use crate::data::{Effect, aura_type};
use crate::gear::{GearStats, Stat};
use crate::manifest::schema::Boost;
use crate::rotation::Scope;
use crate::state::{AuraId, SpellId};

pub(crate) const BOOSTS: usize = Boost::ResourceGain as usize + 1;
const PETS_OF_A_KIND_MAX: f64 = 50.0;

/// The bits of a rating mask: spell crit, spell haste, mastery, and versatility's damage.
const RATINGS: [(u32, Boost, Boost); 4] = [
    (10, Boost::CritRating, Boost::CritRatingPercent),
    (19, Boost::HasteRating, Boost::HasteRatingPercent),
    (25, Boost::MasteryRating, Boost::MasteryRatingPercent),
    (28, Boost::VersatilityRating, Boost::VersatilityRatingPercent),
];

pub(crate) struct Character {
    pub(crate) primary: Stat,
    pub(crate) base_primary: f64,
    pub(crate) base_stamina: f64,
    /// What its items give.
    pub(crate) gear: GearStats,
    pub(crate) ratings_per_percent: [f64; 4],
    pub(crate) diminishing_returns: Vec<[f64; 2]>,
    pub(crate) boosts: Vec<StatBoost>,
}

pub(crate) struct StatBoost {
    pub(crate) boost: Boost,
    pub(crate) amount: Amount,
    /// None for a passive.
    pub(crate) aura: Option<AuraId>,
}

pub(crate) struct ResourcePlan {
    pub(crate) index: usize,
    pub(crate) name: String,
    /// It and the regeneration are read again whenever the stats change, or an aura that they name.
    pub(crate) max: Amount,
    pub(crate) per_second: Amount,
    /// None for a full pool.
    pub(crate) start: Option<f64>,
    pub(crate) is_hasted: bool,
}

pub(crate) struct PetPlan {
    pub(crate) name: String,
    pub(crate) spells: Vec<SpellId>,
    pub(crate) count: u8,
    /// None for one that stays.
    pub(crate) duration: Option<f64>,
}

impl ResourcePlan {
    pub(super) fn varies(&self) -> bool {
        self.max.term().fixed().is_none() || self.per_second.term().fixed().is_none()
    }
}

impl Character {
    pub(super) fn new(scope: &Scope<'_>, effects: &Effects) -> Result<Self, String> {
        let manifest = &scope.settings.spec.manifest;
        let primary = scope.settings.spec.primary();
        let mut boosts = Vec::new();
        for held in effects.0.iter().filter(|held| held.effect.value != 0.0) {
            let aura = match held.source {
                Source::Passive => None,
                Source::Aura { id, is_on_target: false } => Some(id),
                _ => continue,
            };
            let amount = Amount::fixed(held.effect.value);
            boosts.extend(boosts_of(&held.effect, primary).into_iter().map(|boost| StatBoost {
                boost,
                amount: amount.clone(),
                aura,
            }));
        }
        for (aura, id) in manifest.auras.values().zip(0..) {
            for grant in aura.grants.iter().filter(|grant| grant.boost != Boost::Damage) {
                if scope.holds(&aura.known)? {
                    let amount = Amount::new(scope.formula(&grant.amount)?)?;
                    boosts.push(StatBoost { boost: grant.boost, amount, aura: Some(AuraId(id)) });
                }
            }
        }
        let class = scope.data.class(manifest)?;
        let race = scope.data.race(scope.settings.race.as_deref());
        let base = |stat: Stat| class.stats[stat as usize] + race[stat as usize];
        Ok(Self {
            primary,
            base_primary: base(primary),
            base_stamina: base(Stat::Stamina),
            gear: GearStats::default(),
            ratings_per_percent: scope.data.ratings(),
            diminishing_returns: scope.data.diminishing_returns(),
            boosts,
        })
    }
}

fn boosts_of(effect: &Effect, primary: Stat) -> Vec<Boost> {
    let ratings = RATINGS.iter().filter(|(bit, ..)| effect.misc[0] >> bit & 1 == 1);
    vec![match effect.aura {
        aura_type::RATING => return ratings.map(|rating| rating.1).collect(),
        aura_type::RATING_PERCENT => return ratings.map(|rating| rating.2).collect(),
        aura_type::STAT_PERCENT => {
            // The game's order is strength, agility, stamina, intellect.
            let primary_bit = if primary == Stat::Intellect { 3 } else { primary as u32 };
            let stats = [(primary_bit, Boost::PrimaryPercent), (2, Boost::StaminaPercent)];
            return stats
                .into_iter()
                .filter(|(bit, _)| effect.misc[1] >> bit & 1 == 1)
                .map(|stat| stat.1)
                .collect();
        }
        aura_type::CRIT | aura_type::SPELL_CRIT => Boost::Crit,
        aura_type::HASTE => Boost::Haste,
        aura_type::MASTERY => Boost::Mastery,
        aura_type::VERSATILITY => Boost::Versatility,
        aura_type::ATTACK_POWER_PERCENT => Boost::AttackPowerPercent,
        aura_type::SPELL_POWER_FROM_ATTACK_POWER => Boost::SpellPowerFromAttackPower,
        aura_type::SWING_SPEED => Boost::SwingSpeed,
        aura_type::RESOURCE_GAIN => Boost::ResourceGain,
        _ => return Vec::new(),
    }]
}

pub(super) fn resources(scope: &Scope<'_>) -> Result<Vec<ResourcePlan>, String> {
    let mut resources = Vec::new();
    for (index, (name, written)) in scope.settings.spec.manifest.resources.iter().enumerate() {
        let amount = |formula| {
            let term = scope.formula(formula)?;
            match term.fixed() {
                Some(_) => Ok(Amount::fixed(scope.number(formula)?.max(0.0))),
                None => Amount::new(term),
            }
        };
        resources.push(ResourcePlan {
            index,
            name: name.clone(),
            max: amount(&written.max)?,
            per_second: written.per_second.as_ref().map_or(Ok(Amount::fixed(0.0)), amount)?,
            start: scope.optional(&written.start)?,
            is_hasted: written.hasted,
        });
    }
    Ok(resources)
}

pub(super) fn pets(scope: &Scope<'_>) -> Result<Vec<PetPlan>, String> {
    let spec = &scope.settings.spec;
    let mut pets = Vec::new();
    for (name, written) in &spec.manifest.pets {
        let count = scope.optional(&written.count)?.unwrap_or(1.0);
        if !(0.0..=PETS_OF_A_KIND_MAX).contains(&count) {
            return Err(format!("`{name}`: a count is from 0 to {PETS_OF_A_KIND_MAX}"));
        }
        let spells = written.spells.iter().filter_map(|spell| spec.spell(spell)).collect();
        pets.push(PetPlan {
            name: name.clone(),
            spells,
            count: count as u8,
            duration: millis(scope, &written.duration)?,
        });
    }
    Ok(pets)
}
