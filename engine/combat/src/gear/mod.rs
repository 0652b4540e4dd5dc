//! What a character wears and consumes, as a job says it.

mod consumables;
mod known;
mod stats;

use muster_engine_core::{Field, InputError, ModelSetup, Table};
use serde::{Deserialize, Serialize};

pub(crate) use self::consumables::{CONSUMABLES, Consumables, DEFAULT, DISABLED, TEMPORARY_ENCHANT};
pub(crate) use self::known::require_known;
pub(crate) use self::stats::{GearStats, NamedStats, RATINGS, STAT_NAMES, Stat, add_named};
use self::stats::{Given, Role};
use crate::manifest::Spec;

pub(crate) const MAIN_HAND: &str = "main_hand";
pub(crate) const SLOTS: [&str; 16] = [
    "head",
    "shoulders",
    "chest",
    "wrists",
    "hands",
    "waist",
    "legs",
    "feet",
    "neck",
    "back",
    "finger1",
    "finger2",
    "trinket1",
    "trinket2",
    MAIN_HAND,
    "off_hand",
];
const ARMOR_SLOTS: usize = 8;
const GEMS_MAX: usize = 8;

#[derive(Debug)]
pub(crate) struct Gear {
    pub(crate) items: Vec<Item>,
    /// The totals first, and then the extras.
    pub(crate) given: Vec<Given>,
    /// What the items come to, for when some of them have no data.
    pub(crate) summary: Option<NamedStats>,
    /// The totals and the summary are those of other items.
    has_stale_totals: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Item {
    pub(crate) slot: String,
    /// 0 for a made-up item.
    #[serde(default)]
    pub(crate) id: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) bonus_ids: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) level: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) gem_ids: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) enchant_id: Option<u32>,
    /// They take the place of the pack's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stats: Option<NamedStats>,
    /// Of gems and enchants that are written out.
    #[serde(default, skip_serializing_if = "NamedStats::is_empty")]
    pub(crate) extra_stats: NamedStats,
}

impl Gear {
    pub(crate) fn read(setup: &ModelSetup<'_, '_>, model: Table<'_>) -> Result<Self, InputError> {
        let mut given = Vec::new();
        for (key, role) in [("stats", Role::Total), ("extra_stats", Role::Extra)] {
            given.extend(model.optional(key, |field| Given::read(setup, field, role))?.unwrap_or_default());
        }
        Ok(Self {
            items: model.optional("gear", items)?.unwrap_or_default(),
            given,
            summary: model.optional("gear_summary", stats::read_named)?,
            has_stale_totals: model.optional("stale_totals", Field::flag)?.unwrap_or(false),
        })
    }

    fn has_total(&self, stat: Stat) -> bool {
        self.given.iter().any(|given| given.role == Role::Total && given.stat == stat as usize)
    }

    fn has_item(&self, slot: &str) -> bool {
        self.items.iter().any(|item| item.slot == slot)
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.items.is_empty() && self.given.iter().all(|given| given.role == Role::Extra)
    }

    fn has_weapon(&self, spec: &Spec) -> bool {
        self.has_item(MAIN_HAND) || (!spec.manifest.swings.is_empty() && self.has_total(Stat::WeaponDps))
    }

    pub(crate) fn has_full_armor(&self) -> bool {
        SLOTS[..ARMOR_SLOTS].iter().all(|slot| self.has_item(slot))
    }
}

impl Item {
    pub(crate) fn name(&self) -> String {
        if self.id == 0 { self.slot.clone() } else { format!("{} {}", self.slot, self.id) }
    }
}

fn items(field: Field<'_>) -> Result<Vec<Item>, InputError> {
    let mut items: Vec<Item> = Vec::new();
    for entry in field.list()? {
        let table = entry.open_table()?;
        let slot = table.require("slot")?.word(&SLOTS.map(|slot| (slot, slot)))?;
        if items.iter().any(|item| item.slot == slot) {
            return Err(entry.error(format!("there is already an item for `{slot}`")));
        }
        let item = Item {
            slot: slot.to_owned(),
            stats: table.optional("stats", stats::read_named)?,
            extra_stats: table.optional("extra_stats", stats::read_named)?.unwrap_or_default(),
            ..entry.parse()?
        };
        if item.gem_ids.len() > GEMS_MAX {
            return Err(entry.error(format!("an item may have {GEMS_MAX} gems at most")));
        }
        items.push(item);
    }
    Ok(items)
}
