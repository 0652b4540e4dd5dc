//! Turns items into stats, and keeps track of what the data could not say.

use muster_engine_core::Telemetry;

use super::enhancements::{Enhancement, enchant, gem};
use super::pack::{BUILT_IN, ItemData, Pack};
use crate::gear::{GearStats, Item, MAIN_HAND, SLOTS, Stat, TEMPORARY_ENCHANT, add_named};
use crate::settings::Settings;

const NO_DATA: u64 = 1;
const HAS_EFFECT: u64 = 2;
const SCALES_BY_CURVE: u64 = 4;
const NO_RATING_MULTIPLIER: u64 = 8;
const NO_STATS: u64 = 16;

/// What a character's items come to.
pub(crate) struct Equipment {
    pub(crate) stats: GearStats,
    pub(crate) gaps: Gaps,
}

/// Known only where the pack is, so it travels to the result in the first cells of the telemetry.
#[derive(Debug, Default)]
pub(crate) struct Gaps {
    pub(crate) borrowed_spells: u64,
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

    fn having<'a>(&self, gap: u64, items: &'a [Item]) -> Vec<&'a Item> {
        items.iter().zip(self.items).filter(|(_, gaps)| gaps & gap != 0).map(|(item, _)| item).collect()
    }

    pub(crate) fn without_stats<'a>(&self, items: &'a [Item]) -> Vec<&'a Item> {
        self.having(NO_STATS, items)
    }

    /// Why an item that the pack has may still have no stats.
    pub(crate) fn hint(&self) -> &'static str {
        let has = |gap| self.items.iter().any(|gaps| gaps & gap != 0);
        if has(SCALES_BY_CURVE) {
            " (an item level that comes from a curve needs `ilevel=`)"
        } else if has(NO_RATING_MULTIPLIER) {
            " (ratings at such an item level need the table CombatRatingsMultByILvl)"
        } else {
            ""
        }
    }

    pub(crate) fn unmodelled(&self, settings: &Settings) -> Vec<String> {
        let reasons = [(NO_DATA, "any effects of items without data"), (HAS_EFFECT, "the effects of")];
        let named = |(gap, reason): (u64, &str)| {
            let names: Vec<_> = self.having(gap, &settings.gear.items).into_iter().map(Item::name).collect();
            (!names.is_empty()).then(|| format!("{reason}: {}", names.join(", ")))
        };
        reasons.into_iter().filter_map(named).collect()
    }

    pub(crate) fn warnings(&self, settings: &Settings) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.borrowed_spells > 0 {
            warnings.push(format!(
                "the pack lacks figures for {} spells, so the built-in ones of 9.0 stand in",
                self.borrowed_spells
            ));
        }
        if settings.gear.summary.is_some() && !self.without_stats(&settings.gear.items).is_empty() {
            warnings.push(
                "the gear's totals come from the profile's Gear Summary, which does not follow edits to its items"
                    .to_owned(),
            );
        }
        warnings
    }
}

pub(crate) fn equip(settings: &Settings, pack: Option<&Pack>) -> Equipment {
    let gear = &settings.gear;
    let mut stats = GearStats::default();
    let mut gaps = Gaps::default();
    for (item, gaps) in gear.items.iter().zip(&mut gaps.items) {
        let listed = pack.and_then(|pack| look_up(pack, settings, item));
        *gaps = listed.as_ref().map_or(NO_DATA | NO_STATS, |listed| listed.gaps);
        let mut own = listed.map(|listed| listed.stats).unwrap_or_default();
        if let Some(written) = &item.stats {
            own[..Stat::WeaponDps as usize].fill(0.0);
            add_named(written, &mut own);
            let is_made_up = item.id == 0 && item.bonus_ids.is_empty();
            *gaps &= if is_made_up { 0 } else { NO_DATA | HAS_EFFECT };
        }
        add_named(&item.extra_stats, &mut own);
        additions(item)
            .filter_map(|addition| addition.known)
            .for_each(|known| add_named(&known.stats, &mut own));
        stats.iter_mut().zip(own).for_each(|(total, own)| *total += own);
    }
    settings.consumables.stats(TEMPORARY_ENCHANT).into_iter().for_each(|named| add_named(named, &mut stats));
    if let Some(summary) = gear.summary.as_ref().filter(|_| !gaps.without_stats(&gear.items).is_empty()) {
        stats[..Stat::WeaponDps as usize].fill(0.0);
        add_named(summary, &mut stats);
    }
    Equipment { stats, gaps }
}

/// A gem or an enchant on an item.
struct Addition {
    /// The option that names it in a profile.
    key: &'static str,
    id: u32,
    known: Option<&'static Enhancement>,
}

fn additions(item: &Item) -> impl Iterator<Item = Addition> {
    let gems = item.gem_ids.iter().map(|&id| Addition { key: "gem_id", id, known: gem(id) });
    gems.chain(item.enchant_id.map(|id| Addition { key: "enchant_id", id, known: enchant(id) }))
}

pub(crate) fn unmodelled_enhancements(item: &Item) -> impl Iterator<Item = String> {
    additions(item).filter_map(|Addition { key, id, known }| match known {
        None => Some(format!("`{key}={id}` on {}", item.slot)),
        Some(known) if known.has_effect => {
            Some(format!("the effect of the enchant `{}` on {}", known.names.first()?, item.slot))
        }
        Some(_) => None,
    })
}

/// An item as the pack has it.
struct Listed {
    stats: GearStats,
    gaps: u64,
}

/// None if a table lacks the item, a bonus or its level.
fn look_up(pack: &Pack, settings: &Settings, item: &Item) -> Option<Listed> {
    let data: &ItemData = pack.items.get(&item.id)?;
    let runeforges = &settings.spec.manifest.runeforges;
    let mut level = i64::from(data.level);
    let mut quality = i64::from(data.quality);
    let mut shares = data.stats.clone();
    let mut gaps = if data.has_effect && !item.slot.starts_with("trinket") { HAS_EFFECT } else { 0 };
    for bonus in item.bonus_ids.iter().filter(|bonus| !runeforges.values().any(|known| known == *bonus)) {
        for &[kind, first, second] in pack.bonuses.get(bonus)? {
            match kind {
                1 => level = level.saturating_add(first),
                2 => shares.push([first, second]),
                3 => quality = first,
                23 => gaps |= HAS_EFFECT,
                11 | 13 | 14 | 48..=53 if item.level.is_none() => gaps |= SCALES_BY_CURVE | NO_STATS,
                _ => {}
            }
        }
    }
    let level = item.level.or(level.try_into().ok())?;
    let SlotKind { column: slot_column, kind } = slot_kind(data.inventory_type)?;
    let budget = pack.budgets.get(&level)?[(4 - quality.clamp(2, 4)) as usize][slot_column];

    let mut stats = GearStats::default();
    if item.slot == MAIN_HAND && data.swing_ms > 0.0 && gaps & SCALES_BY_CURVE == 0 {
        let by_quality = pack.weapon_dps.get(&level)?[usize::from(slot_column == 0)];
        stats[Stat::WeaponDps as usize] = by_quality[quality.clamp(0, 6) as usize];
        stats[Stat::WeaponSpeed as usize] = data.swing_ms / 1000.0;
    }
    for [id, share] in shares {
        let Some(stat) = stat(id, settings.spec.primary()) else { continue };
        let multiplier = match stat {
            Stat::Strength | Stat::Agility | Stat::Intellect => Some(1.0),
            Stat::Stamina => Some(pack.stamina_multipliers.get(&level).map_or(1.0, |by_kind| by_kind[kind])),
            _ => rating_multiplier(pack, level, kind),
        };
        gaps |= multiplier.map_or(NO_RATING_MULTIPLIER | NO_STATS, |_| 0);
        stats[stat as usize] += libm::round(share as f64 * budget / 10_000.0 * multiplier.unwrap_or(1.0));
    }
    Some(Listed { stats, gaps })
}

const JEWELRY: usize = 3;

/// Where an inventory type stands in the tables of budgets and of multipliers.
struct SlotKind {
    column: usize,
    kind: usize,
}

fn slot_kind(inventory_type: u32) -> Option<SlotKind> {
    Some(match inventory_type {
        1 | 5 | 7 | 20 => SlotKind { column: 0, kind: 0 },
        15 | 17 | 26 => SlotKind { column: 0, kind: 1 },
        3 | 6 | 8 | 10 => SlotKind { column: 1, kind: 0 },
        12 => SlotKind { column: 1, kind: 2 },
        2 | 11 => SlotKind { column: 2, kind: JEWELRY },
        9 | 16 => SlotKind { column: 2, kind: 0 },
        13 | 21 | 22 => SlotKind { column: 3, kind: 1 },
        14 | 23 => SlotKind { column: 3, kind: 0 },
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
fn stat(id: i64, primary: Stat) -> Option<Stat> {
    Some(match (id, primary) {
        (3, _) | (71..=73, Stat::Agility) => Stat::Agility,
        (4, _) | (71 | 72 | 74, Stat::Strength) => Stat::Strength,
        (5, _) | (71 | 73 | 74, Stat::Intellect) => Stat::Intellect,
        (7, _) => Stat::Stamina,
        (32, _) => Stat::CritRating,
        (36, _) => Stat::HasteRating,
        (40, _) => Stat::VersatilityRating,
        (49, _) => Stat::MasteryRating,
        _ => return None,
    })
}
