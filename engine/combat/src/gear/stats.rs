//! The stats that gear gives, and the tables of them in a job.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use muster_engine_core::{Field, InputError, ModelSetup, Quantity};

/// In the order of [`STAT_NAMES`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Stat {
    Strength,
    Agility,
    Intellect,
    Stamina,
    AttackPower,
    SpellPower,
    CritRating,
    HasteRating,
    MasteryRating,
    VersatilityRating,
    WeaponDps,
    WeaponSpeed,
}

pub(crate) const STAT_NAMES: [&str; 12] = [
    "strength",
    "agility",
    "intellect",
    "stamina",
    "attack_power",
    "spell_power",
    "crit_rating",
    "haste_rating",
    "mastery_rating",
    "versatility_rating",
    "weapon_dps",
    "weapon_speed",
];
pub(crate) const RATINGS: [Stat; 4] =
    [Stat::CritRating, Stat::HasteRating, Stat::MasteryRating, Stat::VersatilityRating];

pub(crate) type GearStats = [f64; STAT_NAMES.len()];
/// By the names of [`STAT_NAMES`].
pub(crate) type NamedStats = BTreeMap<String, f64>;

/// A stat that the job itself gives.
#[derive(Debug)]
pub(crate) struct Given {
    /// Its position in [`GearStats`].
    pub(crate) stat: usize,
    pub(crate) quantity: Quantity,
    pub(crate) role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It takes the place of what the items give.
    Total,
    /// It comes on top of the total.
    Extra,
}

impl Stat {
    pub(crate) fn name(self) -> &'static str {
        STAT_NAMES[self as usize]
    }
}

impl Role {
    fn range(self, stat: usize) -> RangeInclusive<f64> {
        match self {
            Self::Total if stat == Stat::WeaponSpeed as usize => 0.1..=10.0,
            Self::Total => 0.0..=1e9,
            Self::Extra => -1000.0..=1e9,
        }
    }

    fn limits(self) -> &'static str {
        match self {
            Self::Total => "a stat is from 0 to 10^9, and a weapon's speed from 0.1 to 10 seconds",
            Self::Extra => "an extra stat is from -1000 to 10^9",
        }
    }
}

impl Given {
    pub(super) fn read(
        setup: &ModelSetup<'_, '_>,
        field: Field<'_>,
        role: Role,
    ) -> Result<Vec<Self>, InputError> {
        let names = match role {
            Role::Total => &STAT_NAMES[..],
            Role::Extra => &STAT_NAMES[..Stat::WeaponSpeed as usize],
        };
        let mut all = Vec::new();
        for (name, field) in field.table(names)?.entries() {
            let given = Self { stat: position(name), quantity: setup.quantity(field)?, role };
            if given.quantity.fixed().is_some_and(|value| !given.allows(value)) {
                return Err(field.error(role.limits()));
            }
            all.push(given);
        }
        Ok(all)
    }

    pub(crate) fn allows(&self, value: f64) -> bool {
        self.role.range(self.stat).contains(&value)
    }

    pub(crate) fn apply(&self, value: f64, stats: &mut GearStats) {
        stats[self.stat] = if self.role == Role::Extra { stats[self.stat] + value } else { value };
    }
}

/// A table of plain numbers.
pub(super) fn read_named(field: Field<'_>) -> Result<NamedStats, InputError> {
    let mut stats = NamedStats::new();
    for (name, field) in field.table(&STAT_NAMES)?.entries() {
        let value = field.number()?;
        if !Role::Total.range(position(name)).contains(&value) {
            return Err(field.error(Role::Total.limits()));
        }
        stats.insert(name.to_owned(), value);
    }
    Ok(stats)
}

pub(crate) fn add_named(named: &NamedStats, stats: &mut GearStats) {
    for (name, stat) in STAT_NAMES.iter().zip(stats) {
        *stat += named.get(*name).unwrap_or(&0.0);
    }
}

/// `name` is one of [`STAT_NAMES`].
fn position(name: &str) -> usize {
    STAT_NAMES.iter().take_while(|known| **known != name).count()
}
