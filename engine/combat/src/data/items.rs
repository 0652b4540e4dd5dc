//! Turns item ids into stats, and keeps track of what an imported pack could not say.

use muster_engine_core::Telemetry;

use super::Resolver;
use super::pack::{BUILT_IN, ItemData, Pack};
use crate::manifest::schema::Primary;
use crate::settings::{GearStats, Item, SLOTS, Settings, Stat};

const NO_DATA: u64 = 1;
const HAS_EFFECT: u64 = 2;
const SCALES_BY_CURVE: u64 = 4;
const NO_RATING_MULTIPLIER: u64 = 8;

/// Known only where the pack is, so it travels to the result in the first cells of the telemetry.
#[derive(Debug, Default)]
pub(crate) struct Gaps {
    borrowed_spells: u64,
    /// For each item, in the order of the settings.
    items: [u64; SLOTS.len()],
}

impl Gaps {
    pub(crate) const CELLS: u32 = 1 + SLOTS.len() as u32;

    pub(crate) fn write(&self, telemetry: &mut Telemetry) {
        (0..)
            .zip([self.borrowed_spells].iter().chain(&self.items))
            .for_each(|(cell, &value)| telemetry.raise(cell, value));
    }

    pub(crate) fn from_telemetry(telemetry: &Telemetry) -> Self {
        Self {
            borrowed_spells: telemetry.peak(0),
            items: std::array::from_fn(|item| telemetry.peak(1 + item as u32)),
        }
    }

    pub(crate) fn unmodelled(&self, settings: &Settings) -> Vec<String> {
        let reasons = [
            (NO_DATA, "items that the pack has no data for"),
            (HAS_EFFECT, "the effects of"),
            (SCALES_BY_CURVE, "item levels that come from a curve, unless `ilevel` is given, on"),
            (NO_RATING_MULTIPLIER, "the scaling of ratings, as the pack has no CombatRatingsMultByILvl, on"),
        ];
        let named = |(gap, reason): (u64, &str)| {
            let items = settings.gear.iter().zip(self.items).filter(|(_, gaps)| gaps & gap != 0);
            let names: Vec<_> = items.map(|(item, _)| item.name()).collect();
            (!names.is_empty()).then(|| format!("{reason}: {}", names.join(", ")))
        };
        reasons.into_iter().filter_map(named).collect()
    }

    pub(crate) fn warning(&self) -> Option<String> {
        let count = self.borrowed_spells;
        (count > 0).then(|| {
            format!("the pack lacks figures for {count} spells, so the built-in ones of 9.0 stand in")
        })
    }
}

impl Resolver<'_> {
    /// Call it last, when every spell has been looked up.
    pub(crate) fn equip(&self, settings: &Settings) -> (GearStats, Gaps) {
        let (mut stats, mut gaps) = (GearStats::default(), Gaps::default());
        let Some(pack) = self.pack else { return (stats, gaps) };
        gaps.borrowed_spells = self.borrowed.borrow().len() as u64;
        for (item, gaps) in settings.gear.iter().zip(&mut gaps.items) {
            let added = pack.items.get(&item.id).and_then(|data| add(pack, settings, item, data, &mut stats));
            *gaps = added.unwrap_or(NO_DATA);
        }
        (stats, gaps)
    }
}

/// Gives the item's gaps, or none if a table lacks its level.
fn add(pack: &Pack, settings: &Settings, item: &Item, data: &ItemData, stats: &mut GearStats) -> Option<u64> {
    let manifest = &settings.spec.manifest;
    let (mut level, mut quality, mut shares) =
        (i64::from(data.level), i64::from(data.quality), data.stats.clone());
    let mut gaps = if data.has_effect && !item.slot.starts_with("trinket") { HAS_EFFECT } else { 0 };
    for bonus in
        item.bonus_ids.iter().filter(|bonus| !manifest.runeforges.values().any(|known| known == *bonus))
    {
        for &[kind, first, second] in pack.bonuses.get(bonus)? {
            match kind {
                1 => level = level.saturating_add(first),
                2 => shares.push([first, second]),
                3 => quality = first,
                23 => gaps |= HAS_EFFECT,
                11 | 13 | 14 | 48..=53 if item.level.is_none() => gaps |= SCALES_BY_CURVE,
                _ => {}
            }
        }
    }
    let level = item.level.or(level.try_into().ok())?;
    let (slot_column, kind) = slot_kind(data.inventory_type)?;
    let budget = pack.budgets.get(&level)?[(4 - quality.clamp(2, 4)) as usize][slot_column];

    if item.slot == "main_hand" && data.swing_ms > 0.0 {
        let by_quality = pack.weapon_dps.get(&level)?[usize::from(slot_column == 0)];
        stats[Stat::WeaponDps as usize] = by_quality[quality.clamp(0, 6) as usize];
        stats[Stat::WeaponSpeed as usize] = data.swing_ms / 1000.0;
    }
    for [id, share] in shares {
        let Some(stat) = stat(id, manifest.primary?) else { continue };
        let multiplier = match stat {
            Stat::Strength | Stat::Agility | Stat::Intellect => Some(1.0),
            Stat::Stamina => Some(pack.stamina_multipliers.get(&level).map_or(1.0, |by_kind| by_kind[kind])),
            _ => rating_multiplier(pack, level, kind),
        };
        gaps |= multiplier.map_or(NO_RATING_MULTIPLIER, |_| 0);
        stats[stat as usize] += libm::round(share as f64 * budget / 10_000.0 * multiplier.unwrap_or(1.0));
    }
    Some(gaps)
}

const JEWELRY: usize = 3;

/// An inventory type's column of the budget, and its kind for the multipliers.
fn slot_kind(inventory_type: u32) -> Option<(usize, usize)> {
    Some(match inventory_type {
        1 | 5 | 7 | 20 => (0, 0),
        15 | 17 | 26 => (0, 1),
        3 | 6 | 8 | 10 => (1, 0),
        12 => (1, 2),
        2 | 11 => (2, JEWELRY),
        9 | 16 => (2, 0),
        13 | 21 | 22 => (3, 1),
        14 | 23 => (3, 0),
        _ => return None,
    })
}

fn rating_multiplier(pack: &Pack, level: u32, kind: usize) -> Option<f64> {
    if !pack.rating_multipliers.is_empty() {
        return Some(pack.rating_multipliers.get(&level)?[kind]);
    }
    let table = if kind == JEWELRY {
        &BUILT_IN.jewelry_rating_multipliers
    } else {
        &BUILT_IN.armor_rating_multipliers
    };
    table.get(level.checked_sub(BUILT_IN.first_rated_item_level)? as usize).copied()
}

/// None for a stat that does nothing for damage.
fn stat(id: i64, primary: Primary) -> Option<Stat> {
    Some(match (id, primary) {
        (3, _) | (71..=73, Primary::Agility) => Stat::Agility,
        (4, _) | (71 | 72 | 74, Primary::Strength) => Stat::Strength,
        (5, _) | (71 | 73 | 74, Primary::Intellect) => Stat::Intellect,
        (7, _) => Stat::Stamina,
        (32, _) => Stat::CritRating,
        (36, _) => Stat::HasteRating,
        (40, _) => Stat::VersatilityRating,
        (49, _) => Stat::MasteryRating,
        _ => return None,
    })
}
