//! The `[model]` table of a combat job.

use std::collections::BTreeSet;
use std::sync::Arc;

use muster_engine_core::{Field, InputError, ModelSetup, Quantity, Table};
use serde::{Deserialize, Serialize};

use crate::manifest::{Spec, unknown};
use crate::rotation::Rotation;
use crate::state::TARGETS_MAX;

const KEYS: [&str; 15] = [
    "kind",
    "spec",
    "manifest",
    "data",
    "level",
    "race",
    "talents",
    "covenant",
    "stats",
    "gear",
    "fight",
    "rotation",
    "unmodelled",
    "allow_unmodelled",
    "notes",
];
pub(crate) const LEVEL: u32 = 60;
const FIGHT_SECS_MAX: f64 = 1800.0;
const REMARKS_MAX: usize = 200;
const COVENANTS: [(&str, &str); 4] =
    [("kyrian", "kyrian"), ("necrolord", "necrolord"), ("night_fae", "night_fae"), ("venthyr", "venthyr")];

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
    "main_hand",
    "off_hand",
];
const ARMOR_SLOTS: usize = 8;

/// What gear gives, in the order of [`STAT_NAMES`].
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
pub(crate) type GearStats = [f64; STAT_NAMES.len()];

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) spec: Arc<Spec>,
    pub(crate) rotation: Arc<Rotation>,
    /// The hash of an imported pack.
    pub(crate) pack: Option<String>,
    pub(crate) race: Option<String>,
    pub(crate) talents: BTreeSet<String>,
    pub(crate) covenant: Option<String>,
    /// Totals that take the place of what the items give, each with its position in [`GearStats`].
    pub(crate) stats: Vec<(usize, Quantity)>,
    pub(crate) gear: Vec<Item>,
    pub(crate) fight: Encounter,
    pub(crate) unmodelled: Vec<String>,
    pub(crate) allows_unmodelled: bool,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Item {
    pub(crate) slot: String,
    pub(crate) id: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) bonus_ids: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) level: Option<u32>,
}

pub(crate) const RAID_BUFFS: [&str; 7] = [
    "arcane_intellect",
    "battle_shout",
    "bloodlust",
    "chaos_brand",
    "mystic_touch",
    "power_word_fortitude",
    "windfury_totem",
];

#[derive(Debug)]
pub(crate) struct Encounter {
    pub(crate) secs: f64,
    /// Each fight is up to this share longer or shorter.
    pub(crate) spread: f64,
    pub(crate) targets: u8,
    pub(crate) bloodlust_time: f64,
    distance: Option<f64>,
    raid_buffs: Vec<&'static str>,
}

impl Settings {
    pub(crate) fn read(setup: &mut ModelSetup<'_, '_>) -> Result<Self, InputError> {
        let table = setup.table.table(&KEYS)?;
        let spec = match (table.get("spec"), table.get("manifest")) {
            (Some(spec), None) => Spec::built_in(spec)?,
            (None, Some(manifest)) => Spec::read(manifest)?,
            _ => {
                return Err(setup
                    .table
                    .error("give either a `spec`, such as \"frost_mage\", or a `manifest`"));
            }
        };
        let rotation =
            table.optional("rotation", Rotation::read)?.map(Arc::new).or_else(|| spec.rotation.clone());
        let mut stats = Vec::new();
        for (name, field) in
            table.optional("stats", |stats| stats.table(&STAT_NAMES))?.into_iter().flat_map(Table::entries)
        {
            let (stat, quantity) =
                (STAT_NAMES.iter().take_while(|known| **known != name).count(), setup.quantity(field)?);
            if quantity.fixed().is_some_and(|value| !is_possible(stat, value)) {
                return Err(
                    field.error("a stat is from 0 to 10^9, and a weapon's speed from 0.1 to 10 seconds")
                );
            }
            stats.push((stat, quantity));
        }
        let mut settings = Self {
            rotation: rotation.ok_or_else(|| setup.table.error("`rotation` is missing"))?,
            spec,
            pack: table.optional("data", |path| setup.attach(path))?.map(|(_, hash)| hash),
            race: table.optional("race", Field::text)?.map(str::to_ascii_lowercase),
            talents: BTreeSet::new(),
            covenant: table.optional("covenant", covenant)?.flatten(),
            stats,
            gear: table.optional("gear", gear)?.unwrap_or_default(),
            fight: Encounter::read(table)?,
            unmodelled: Vec::new(),
            allows_unmodelled: table.optional("allow_unmodelled", Field::flag)?.unwrap_or(false),
            notes: table.optional("notes", remarks)?.unwrap_or_default(),
        };
        let level =
            table.optional("level", |level| level.integer(1..=1000))?.filter(|&level: &u32| level != LEVEL);
        settings.unmodelled.extend(level.map(|level| format!("level {level} (only {LEVEL} is)")));
        table.optional("talents", |talents| settings.read_talents(talents))?;
        settings.note_gaps();
        settings.unmodelled.extend(table.optional("unmodelled", remarks)?.unwrap_or_default());
        Ok(settings)
    }

    fn read_talents(&mut self, field: Field<'_>) -> Result<(), InputError> {
        let known = &self.spec.manifest.talents;
        if let Ok(names) = field.list() {
            let mut rows = BTreeSet::new();
            for item in names {
                let name = item.text()?.to_ascii_lowercase();
                let talent = known.get(&name).ok_or_else(|| item.error(unknown("talent", &name, known)))?;
                if !rows.insert(talent.at[0]) {
                    return Err(item.error(format!("there is already a talent from row {}", talent.at[0])));
                }
                self.talents.insert(name);
            }
            return Ok(());
        }
        let digits = field.text()?;
        if digits.len() > 20
            && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
        {
            self.unmodelled.push("the talent tree of patch 10.0 or later".to_owned());
            return Ok(());
        }
        let bad = |why: String| field.error(why).quoting(&format!("talents={digits}"));
        if digits.len() > 7 || !digits.bytes().all(|digit| (b'0'..=b'3').contains(&digit)) {
            return Err(bad(
                "talents are seven digits from 0 to 3, one for each row, or a list of names".to_owned()
            ));
        }
        for (row, column) in
            (1..).zip(digits.bytes().map(|digit| usize::from(digit - b'0'))).filter(|at| at.1 > 0)
        {
            let found = known.iter().find(|(_, talent)| talent.at == [row, column]);
            let (name, _) =
                found.ok_or_else(|| bad(format!("this spec has no talent in row {row}, column {column}")))?;
            self.talents.insert(name.clone());
        }
        Ok(())
    }

    fn note_gaps(&mut self) {
        let manifest = &self.spec.manifest;
        let talents = self.talents.iter().filter(|talent| manifest.talents[*talent].unmodelled);
        self.unmodelled.extend(talents.map(|talent| format!("the talent `{talent}`")));
        let race = self.race.iter().filter(|race| !manifest.races.contains(race));
        self.unmodelled.extend(race.map(|race| format!("the race `{race}`")));
        let trinkets = self.gear.iter().filter(|item| item.slot.starts_with("trinket"));
        self.unmodelled.extend(trinkets.map(|item| format!("the effect of {}", item.name())));
        if self.pack.is_none() && !self.gear.is_empty() {
            let items = self.gear.iter().map(Item::name).collect::<Vec<_>>().join(", ");
            self.unmodelled.push(format!("items without data, which need an imported pack: {items}"));
        }
        let has_weapon = self.stats.iter().any(|(stat, _)| *stat == Stat::WeaponDps as usize)
            || (self.pack.is_some() && self.gear.iter().any(|item| item.slot == "main_hand"));
        if !manifest.swings.is_empty() && !has_weapon {
            self.unmodelled
                .push("a weapon without figures: give the stats `weapon_dps` and `weapon_speed`".to_owned());
        }
    }

    pub(crate) fn distance(&self) -> f64 {
        self.fight.distance.or(self.spec.manifest.distance).unwrap_or(0.0)
    }

    pub(crate) fn wears_full_armor(&self) -> bool {
        SLOTS[..ARMOR_SLOTS].iter().all(|slot| self.gear.iter().any(|item| item.slot == *slot))
    }
}

pub(crate) fn is_possible(stat: usize, value: f64) -> bool {
    if stat == Stat::WeaponSpeed as usize { 0.1..=10.0 } else { 0.0..=1e9 }.contains(&value)
}

impl Item {
    pub(crate) fn name(&self) -> String {
        format!("{} {}", self.slot, self.id)
    }
}

impl Encounter {
    fn read(model: Table<'_>) -> Result<Self, InputError> {
        let keys = ["duration", "duration_spread", "targets", "distance", "raid_buffs", "bloodlust_time"];
        let table = model.optional("fight", |fight| fight.table(&keys))?;
        let get = |key| table.and_then(|table| table.get(key));
        let within = |key, low: f64, high: f64| {
            let read = |field: Field<'_>| {
                field.number_that(&format!("from {low} to {high}"), |x| (low..=high).contains(&x))
            };
            get(key).map(read).transpose()
        };
        let buff = |field: Field<'_>| field.word(&RAID_BUFFS.map(|buff| (buff, buff)));
        let raid_buffs =
            get("raid_buffs").map(|list| list.list()?.into_iter().map(buff).collect()).transpose()?;
        Ok(Self {
            secs: within("duration", 1.0, FIGHT_SECS_MAX)?.unwrap_or(300.0),
            spread: within("duration_spread", 0.0, 0.9)?.unwrap_or(0.2),
            targets: get("targets")
                .map(|count| count.integer(1..=TARGETS_MAX as u8))
                .transpose()?
                .unwrap_or(1),
            bloodlust_time: within("bloodlust_time", 0.0, 2.0 * FIGHT_SECS_MAX)?.unwrap_or(1.0),
            distance: within("distance", 0.0, 100.0)?,
            raid_buffs: raid_buffs.unwrap_or_else(|| RAID_BUFFS.to_vec()),
        })
    }

    pub(crate) fn has(&self, buff: &str) -> Result<bool, String> {
        if RAID_BUFFS.contains(&buff) {
            Ok(self.raid_buffs.contains(&buff))
        } else {
            Err(format!("unknown raid buff `{buff}`"))
        }
    }

    /// No fight lasts this many seconds.
    pub(crate) fn secs_limit(&self) -> usize {
        (self.secs * (1.0 + self.spread)) as usize + 2
    }
}

fn covenant(field: Field<'_>) -> Result<Option<String>, InputError> {
    if field.text()?.eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    Ok(Some(field.word(&COVENANTS).map_err(|error| error.quoting("covenant="))?.to_owned()))
}

fn gear(field: Field<'_>) -> Result<Vec<Item>, InputError> {
    let mut gear: Vec<Item> = Vec::new();
    for entry in field.list()? {
        let slot = entry.open_table()?.require("slot")?.word(&SLOTS.map(|slot| (slot, slot)))?;
        if gear.iter().any(|item| item.slot == slot) {
            return Err(entry.error(format!("there is already an item for `{slot}`")));
        }
        gear.push(Item { slot: slot.to_owned(), ..entry.parse()? });
    }
    Ok(gear)
}

fn remarks(field: Field<'_>) -> Result<Vec<String>, InputError> {
    let remarks: Vec<String> = field.parse()?;
    if remarks.len() > REMARKS_MAX {
        return Err(field.error(format!("this list may have {REMARKS_MAX} entries at most")));
    }
    Ok(remarks)
}
