//! A profile's gear: its items, its totals, and the summary that SimC writes under them.

use std::collections::BTreeMap;

use muster_engine_core::{InputError, suggestion};

use super::options::IDLE_STATS;
use super::values::{decimal, stats_called};
use crate::data::enchant_id;
use crate::gear::{Item, MAIN_HAND, NamedStats, SLOTS, STAT_NAMES};

/// They name an item's origin or old powers, and change nothing that its level and bonuses do not.
const IDLE: [&str; 9] = [
    "context",
    "drop_level",
    "content_tuning",
    "crafting_quality",
    "source",
    "type",
    "quality",
    "azerite_powers",
    "azerite_level",
];
const OTHER_NAMES: [(&str, &str); 3] = [("ring1", "finger1"), ("ring2", "finger2"), ("foot", "feet")];
const SUMMARY_HEADING: &str = "gear summary";

#[derive(Debug, Clone, Default)]
pub(super) struct Outfit {
    slots: BTreeMap<&'static str, Worn>,
    totals: NamedStats,
    pub(super) extras: NamedStats,
    /// Where the last item stands in the text.
    last_item_at: usize,
}

#[derive(Debug, Clone, Default)]
struct Worn {
    item: Option<Item>,
    /// From a `weapon=` option.
    weapon: NamedStats,
    unmodelled: Vec<String>,
}

impl Outfit {
    /// Whether a line is about gear, even if it is misspelt. Such a line is never left out.
    pub(super) fn is_about(key: &str, value: &str) -> bool {
        let has_item_id = value.split(',').any(|option| option.starts_with("id="));
        let is_stat = ["gear_", "enchant_", "default_enchant_"].iter().any(|start| key.starts_with(start));
        slot(key).is_some() || is_stat || key == "items" || has_item_id
    }

    pub(super) fn apply(&mut self, key: &str, value: &str, at: usize) -> Result<(), String> {
        if let Some(slot) = slot(key) {
            self.slots.insert(slot, Worn::read(slot, value)?);
            self.last_item_at = at;
            return Ok(());
        }
        let (stats, name) = match key.trim_start_matches("default_").split_once('_') {
            Some(("gear", name)) => (&mut self.totals, name),
            Some(("enchant", name)) => (&mut self.extras, name),
            _ => return Err(format!("`{key:.80}` is no slot for an item{}", suggestion(key, SLOTS))),
        };
        if STAT_NAMES.contains(&name) {
            stats.insert(name.to_owned(), decimal(key, value)?);
        } else if !IDLE_STATS.contains(&name) && decimal(key, value) != Ok(0.0) {
            return Err(format!("`{name:.80}` is no stat that is modelled{}", suggestion(name, STAT_NAMES)));
        }
        Ok(())
    }

    pub(super) fn items(&self) -> Vec<&Item> {
        self.slots.values().filter_map(|worn| worn.item.as_ref()).collect()
    }

    pub(super) fn totals(&self) -> NamedStats {
        let mut totals: NamedStats = self.slots.values().flat_map(|worn| worn.weapon.clone()).collect();
        totals.extend(self.totals.clone());
        totals
    }

    pub(super) fn unmodelled(&self) -> impl Iterator<Item = &String> {
        self.slots.values().flat_map(|worn| &worn.unmodelled)
    }

    /// Whether it has other items than `base`, and no figure that says what they change.
    pub(super) fn has_outgrown(&self, base: &Self) -> bool {
        // An item with neither an id nor stats only carries a legendary power.
        let has_stats = |item: &&Item| item.id > 0 || item.stats.is_some();
        !self.items().into_iter().filter(has_stats).eq(base.items().into_iter().filter(has_stats))
            && self.totals() == base.totals()
            && self.extras == base.extras
    }

    /// The totals in the comments under `# Gear Summary`, unless an item was added after them.
    pub(super) fn summary(&self, text: &str) -> Result<Option<NamedStats>, InputError> {
        let mut summed: Option<Self> = None;
        let mut end = 0;
        for line in text.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let Some(comment) = line.trim().strip_prefix('#') else { continue };
            let comment = comment.trim().to_ascii_lowercase();
            if comment == SUMMARY_HEADING && start > self.last_item_at {
                summed.get_or_insert_default();
            } else if let Some(summed) = &mut summed
                && let Some((key, value)) =
                    comment.split_once('=').filter(|(key, _)| key.starts_with("gear_"))
            {
                summed
                    .apply(key, value, start)
                    .map_err(|message| InputError::at(Some(start..end), message))?;
            }
        }
        Ok(summed.map(|summed| summed.totals).filter(|totals| !totals.is_empty()))
    }
}

fn slot(key: &str) -> Option<&'static str> {
    let other = OTHER_NAMES.into_iter().find(|(name, _)| *name == key).map(|(_, slot)| slot);
    SLOTS.into_iter().find(|slot| *slot == key || slot.strip_suffix('s') == Some(key)).or(other)
}

impl Worn {
    /// `value` is a name, which may be empty, and then options.
    fn read(slot: &str, value: &str) -> Result<Self, String> {
        let mut worn = Self::default();
        let mut item = Item { slot: slot.to_owned(), ..Item::default() };
        let bare = item.clone();
        for (key, value) in value.split(',').filter_map(|option| option.split_once('=')) {
            let id = |text: &str| {
                text.parse::<u32>().map_err(|_| format!("`{key}` takes whole numbers, not `{text:.80}`"))
            };
            let ids = || {
                let parts = value.split(['/', ':']).filter(|text| !["", "0"].contains(text));
                parts.map(id).collect::<Result<Vec<_>, _>>()
            };
            let is_written_out = value.starts_with(|c: char| c.is_ascii_digit());
            match key {
                "id" => item.id = id(value)?,
                "ilevel" => item.level = Some(id(value)?),
                "bonus_id" => item.bonus_ids = ids()?,
                "gem_id" => item.gem_ids = ids()?,
                _ if IDLE.contains(&key) || value.chars().all(|c| "0/".contains(c)) => {}
                "enchant_id" => item.enchant_id = Some(id(value)?),
                "enchant" if let Some(id) = enchant_id(value) => item.enchant_id = Some(id),
                "enchant" | "gems" if is_written_out => add_stats(value, &mut item.extra_stats)?,
                "stats" => add_stats(value, item.stats.insert(NamedStats::new()))?,
                "weapon" if slot == MAIN_HAND => worn.weapon = weapon(value)?,
                _ => worn.unmodelled.push(format!("`{key:.40}={value:.80}` on {slot}")),
            }
        }
        let name = value.split(',').next().unwrap_or_default();
        let is_named = !["", "empty", "none"].contains(&name) && !name.contains('=');
        if item.id == 0 && !worn.weapon.is_empty() {
            item.stats.get_or_insert_default();
        }
        worn.item = (is_named || item != bare).then_some(item);
        Ok(worn)
    }
}

/// As in `120int_48crit`.
fn add_stats(text: &str, stats: &mut NamedStats) -> Result<(), String> {
    for part in text.split('_') {
        let (amount, name) = part.split_at(part.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(0));
        let amount = decimal(name, amount)
            .map_err(|_| format!("stats look like `120int_48crit`, not `{text:.80}`"))?;
        for stat in stats_called(name)? {
            *stats.entry(stat.to_owned()).or_default() += amount;
        }
    }
    Ok(())
}

/// As in `sword2h_3.6speed_178min_239max`.
fn weapon(text: &str) -> Result<NamedStats, String> {
    let figure = |unit: &str| {
        text.split('_')
            .find_map(|part| part.strip_suffix(unit))
            .map(|figure| decimal("weapon", figure))
            .transpose()
    };
    let incomplete = || {
        format!(
            "a weapon needs a speed, and dps or a range, as in `axe_3.6speed_180min_240max`, not `{text}`"
        )
    };
    let speed = figure("speed")?.filter(|&secs| secs > 0.0).ok_or_else(incomplete)?;
    let from_range = figure("min")?.zip(figure("max")?).map(|(min, max)| (min + max) / 2.0 / speed);
    let dps = figure("dps")?.or(from_range).ok_or_else(incomplete)?;
    Ok([("weapon_speed".to_owned(), speed), ("weapon_dps".to_owned(), dps)].into())
}
