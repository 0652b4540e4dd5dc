//! The values of a profile's options.

use muster_engine_core::suggestion;

use crate::gear::{STAT_NAMES, Stat};

const SHORT_NAMES: [(&str, Stat); 13] = [
    ("str", Stat::Strength),
    ("agi", Stat::Agility),
    ("int", Stat::Intellect),
    ("sta", Stat::Stamina),
    ("stam", Stat::Stamina),
    ("ap", Stat::AttackPower),
    ("sp", Stat::SpellPower),
    ("crit", Stat::CritRating),
    ("haste", Stat::HasteRating),
    ("mastery", Stat::MasteryRating),
    ("vers", Stat::VersatilityRating),
    ("versatility", Stat::VersatilityRating),
    ("wdps", Stat::WeaponDps),
];
const IDLE_SHORT_NAMES: [&str; 9] =
    ["armor", "bonusarmor", "leech", "speed", "runspeed", "avoidance", "spi", "dodge", "parry"];

pub(super) fn decimal(key: &str, value: &str) -> Result<f64, String> {
    let hint = if value.contains(',') { "; write it with a decimal point and without commas" } else { "" };
    value
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| format!("`{key}` takes a number, not `{value:.80}`{hint}"))
}

pub(super) fn count(key: &str, value: &str) -> Result<u64, String> {
    value.parse().map_err(|_| format!("`{key}` takes a whole number, not `{value:.80}`"))
}

pub(super) fn flag(key: &str, value: &str) -> Result<bool, String> {
    Ok(decimal(key, value)? != 0.0)
}

/// The stats that a name such as `crit` or `stragi` stands for. None of them, if it does nothing for damage.
pub(super) fn stats_called(name: &str) -> Result<Vec<&'static str>, String> {
    let short =
        |name: &str| SHORT_NAMES.iter().find(|(known, _)| *known == name).map(|(_, stat)| stat.name());
    if let Some(stat) = STAT_NAMES.into_iter().find(|known| *known == name).or(short(name)) {
        return Ok(vec![stat]);
    }
    if ["stragi", "strint", "agiint", "stragiint"].contains(&name) {
        return Ok(["str", "agi", "int"]
            .into_iter()
            .filter(|part| name.contains(part))
            .filter_map(short)
            .collect());
    }
    if IDLE_SHORT_NAMES.contains(&name) || super::options::IDLE_STATS.contains(&name) {
        return Ok(Vec::new());
    }
    Err(format!("unknown stat `{name:.80}`{}", suggestion(name, SHORT_NAMES.map(|(known, _)| known))))
}
