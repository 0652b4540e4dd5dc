//! A data pack. The built-in one is TOML, and imported ones are the same tree as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex};

use lru::LruCache;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub(super) const FORMAT: u32 = 1;

pub(super) static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/9.0.toml")).expect("the built-in pack is tested")
});

/// What is not in DB2 tables comes from here, whatever the pack.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BuiltIn {
    /// For one percent of crit, haste, mastery and versatility.
    pub(super) ratings: [f64; 4],
    pub(super) diminishing_returns: Vec<[f64; 2]>,
    pub(super) boss_armor: f64,
    pub(super) armor_constant: f64,
    pub(super) first_rated_item_level: u32,
    pub(super) armor_rating_multipliers: Vec<f64>,
    pub(super) jewelry_rating_multipliers: Vec<f64>,
    pub(super) classes: BTreeMap<String, Class>,
    /// Added to strength, agility, intellect and stamina.
    pub(super) races: BTreeMap<String, [f64; 4]>,
    pub(super) spells: BTreeMap<u32, SpellData>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(crate) struct Class {
    /// Strength, agility, intellect and stamina.
    pub(crate) stats: [f64; 4],
    pub(crate) mana: f64,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Pack {
    pub(super) muster_pack: u32,
    /// Those that had rows. Where one of them has no row for a spell, the spell has no such figure.
    pub(super) tables: BTreeSet<String>,
    /// Each is a [`SpellData`], or a part of one. A fight needs few, so they are read on demand.
    pub(super) spells: BTreeMap<u32, Box<RawValue>>,
    pub(super) diminishing_returns: Vec<[f64; 2]>,
    pub(super) items: BTreeMap<u32, ItemData>,
    /// By bonus id: a type, and its first two values.
    pub(super) bonuses: BTreeMap<u32, Vec<[i64; 3]>>,
    /// By item level: epic, rare and uncommon, each for the kinds of slot.
    pub(super) budgets: BTreeMap<u32, [[f64; 4]; 3]>,
    /// By item level: for armor, weapons, trinkets and jewelry.
    pub(super) rating_multipliers: BTreeMap<u32, [f64; 4]>,
    pub(super) stamina_multipliers: BTreeMap<u32, [f64; 4]>,
    /// By item level: for one and two hands, each by quality.
    pub(super) weapon_dps: BTreeMap<u32, [[f64; 7]; 2]>,
    pub(super) specs: BTreeMap<u32, SpecData>,
    /// Each tree's nodes, by ascending id.
    pub(super) trees: BTreeMap<u32, Vec<Node>>,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SpellData {
    pub(crate) name: String,
    pub(crate) family: u32,
    /// The bits of its class mask.
    pub(crate) flags: Vec<u8>,
    /// A mask, in which 1 is physical.
    pub(crate) school: u32,
    pub(crate) traits: Vec<Trait>,
    pub(crate) cast_ms: f64,
    /// Below 0 is for good.
    pub(crate) duration_ms: f64,
    /// Yards a second, or seconds if it has [`Trait::FixedTravel`].
    pub(crate) speed: f64,
    pub(crate) gcd_ms: f64,
    pub(crate) cooldown_ms: f64,
    pub(crate) category: i64,
    pub(crate) charges: f64,
    pub(crate) recharge_ms: f64,
    pub(crate) stacks: f64,
    pub(crate) proc_chance: f64,
    pub(crate) proc_cooldown_ms: f64,
    pub(crate) procs_per_minute: f64,
    pub(crate) max_targets: f64,
    pub(crate) costs: Vec<Cost>,
    pub(crate) effects: Vec<Effect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trait {
    CannotCrit,
    TicksAtOnce,
    HastedTicks,
    TicksCrit,
    FixedTravel,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Cost {
    pub(crate) power_type: i64,
    pub(crate) amount: f64,
    /// Of base mana.
    pub(crate) percent: f64,
}

#[derive(Debug, Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Effect {
    /// From 1, as in tooltips.
    pub(crate) number: u32,
    pub(crate) kind: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) aura: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) value: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) spell_power: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) attack_power: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) period_ms: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) misc: [i64; 2],
    /// It modifies the spells of its own family that have one of these.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) flags: Vec<u8>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct ItemData {
    pub(super) level: u32,
    pub(super) quality: u32,
    pub(super) inventory_type: u32,
    /// A stat's id, and its share of the budget in ten-thousandths.
    pub(super) stats: Vec<[i64; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) swing_ms: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) has_effect: bool,
}

#[derive(Deserialize, Serialize)]
pub(super) struct SpecData {
    pub(super) name: String,
    /// The likeliest first.
    pub(super) trees: Vec<u32>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Node {
    pub(super) id: u32,
    pub(super) is_choice: bool,
    pub(super) entries: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Entry {
    pub(super) id: u32,
    pub(super) spell: u32,
    pub(super) ranks: u32,
    pub(super) name: Option<String>,
}

/// The game's numbers for [`Effect::kind`].
pub(crate) mod effect_type {
    pub(crate) const DAMAGE: u32 = 2;
    pub(crate) const ENERGIZE: u32 = 30;
}

/// The game's numbers for [`Effect::aura`].
pub(crate) mod aura_type {
    pub(crate) const PERIODIC_DAMAGE: u32 = 3;
    pub(crate) const SPELL_CRIT: u32 = 57;
    pub(crate) const COST_PERCENT: u32 = 72;
    pub(crate) const DAMAGE_TAKEN: u32 = 87;
    pub(crate) const FLAT_MODIFIER: u32 = 107;
    pub(crate) const PERCENT_MODIFIER: u32 = 108;
    pub(crate) const STAT_PERCENT: u32 = 137;
    pub(crate) const ATTACK_POWER_PERCENT: u32 = 166;
    pub(crate) const RATING: u32 = 189;
    pub(crate) const HASTE: u32 = 193;
    pub(crate) const DAMAGE_TAKEN_FROM_SPELLS: u32 = 271;
    pub(crate) const CRIT: u32 = 290;
    pub(crate) const MASTERY: u32 = 318;
    pub(crate) const RESOURCE_GAIN: u32 = 329;
    pub(crate) const SWING_CRIT: u32 = 334;
    pub(crate) const SWING_SPEED: u32 = 342;
    pub(crate) const SWING_DAMAGE: u32 = 344;
    pub(crate) const SPELL_POWER_FROM_ATTACK_POWER: u32 = 366;
    pub(crate) const RATING_PERCENT: u32 = 405;
    pub(crate) const CATEGORY_CHARGES: u32 = 411;
    pub(crate) const HASTED_COOLDOWN: u32 = 416;
    pub(crate) const PET_DAMAGE: u32 = 429;
    pub(crate) const CATEGORY_RECHARGE_PERCENT: u32 = 454;
    pub(crate) const HASTED_CATEGORY: u32 = 457;
    pub(crate) const VERSATILITY: u32 = 471;
}

/// What a flat or percent modifier changes: its first `misc`.
pub(crate) mod operation {
    pub(crate) const DIRECT_DAMAGE: i64 = 0;
    pub(crate) const DURATION: i64 = 1;
    pub(crate) const CRIT_CHANCE: i64 = 7;
    pub(crate) const CAST_TIME: i64 = 10;
    pub(crate) const COOLDOWN: i64 = 11;
    pub(crate) const COST: i64 = 14;
    pub(crate) const CRIT_BONUS: i64 = 15;
    pub(crate) const TARGETS: i64 = 17;
    pub(crate) const PROC_CHANCE: i64 = 18;
    pub(crate) const PERIODIC_DAMAGE: i64 = 22;
    pub(crate) const SPELL_POWER: i64 = 24;
    /// For a spell's first five effects.
    pub(crate) const EFFECT_VALUES: [i64; 5] = [3, 12, 23, 32, 33];
}

impl Pack {
    pub(super) fn read(bytes: &[u8]) -> Result<Self, String> {
        let not_a_pack = |why: String| format!("this is not a pack from `muster data import`: {why}");
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let pack: Self = serde_json::from_slice(json).map_err(|error| not_a_pack(error.to_string()))?;
        match pack.muster_pack {
            FORMAT => Ok(pack),
            0 => Err(not_a_pack("it has no `muster_pack`".to_owned())),
            later => Err(format!("this pack has format {later}, which needs a later release")),
        }
    }

    /// Every variant of a job opens the same one.
    pub(crate) fn shared(hash: &str, bytes: &[u8]) -> Result<Arc<Self>, String> {
        static OPEN: LazyLock<Mutex<LruCache<String, Arc<Pack>>>> =
            LazyLock::new(|| Mutex::new(LruCache::new(NonZero::new(2).unwrap())));
        let mut open = OPEN.lock().map_err(|error| error.to_string())?;
        open.try_get_or_insert(hash.to_owned(), || Self::read(bytes).map(Arc::new)).cloned()
    }
}

impl Effect {
    /// Whether a modifier of this `family` is about `spell`.
    pub(crate) fn reaches(&self, family: u32, spell: &SpellData) -> bool {
        family == spell.family && self.flags.iter().any(|flag| spell.flags.contains(flag))
    }
}
