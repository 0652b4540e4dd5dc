//! What a profile's items add up to. The last setting of each key wins.

use std::collections::{BTreeMap, BTreeSet};

use muster_engine_core::{InputError, number};
use serde_json::{Map, Value, json};

use super::gear::{self, Worn};
use super::lines::Assignment;
use crate::settings::{RAID_BUFFS, STAT_NAMES};

pub(super) const CLASSES: [&str; 13] = [
    "deathknight",
    "demonhunter",
    "druid",
    "evoker",
    "hunter",
    "mage",
    "monk",
    "paladin",
    "priest",
    "rogue",
    "shaman",
    "warlock",
    "warrior",
];
const CONSUMABLES: [&str; 4] = ["potion", "flask", "food", "augmentation"];

/// Keys that say where a character is from, or how SimC runs and reports. A `*` stands for any ending.
const IDLE: &str = "name region server origin thumbnail role position professions source renown conduits_available \
    threads process_priority profileset_work_threads profileset_output_data output html json* xml save* log debug \
    report_* chart_* statistics_level buff_* item_db_source tmi_* single_actor_batch optimize_expressions \
    deterministic default_world_lag target_race override.bleeding override.mortal_wounds loot_spec zandalari_loa";
/// Options that are modelled with this one value.
const FIXED: [(&str, &str); 10] = [
    ("fight_style", "patchwerk"),
    ("fixed_time", "1"),
    ("ptr", "0"),
    ("default_actions", "0"),
    ("calculate_scale_factors", "0"),
    ("profileset_metric", "dps"),
    ("default_skill", "1"),
    ("skill", "1"),
    ("target_level", "+3"),
    ("target_level", "63"),
];

#[derive(Debug, Clone, Default)]
pub(super) struct Profile {
    pub(super) name: String,
    pub(super) iterations: Option<u64>,
    pub(super) target_error: Option<f64>,
    pub(super) seed: Option<u64>,
    class: Option<String>,
    spec: Option<String>,
    /// Keys of the `[model]` table, as they go there.
    model: Map<String, Value>,
    stats: Map<String, Value>,
    fight: Map<String, Value>,
    gear: BTreeMap<&'static str, Worn>,
    actions: Vec<String>,
    missing_raid_buffs: BTreeSet<&'static str>,
    enemies: u64,
    /// The keys after an `enemy=` line are about that enemy.
    is_about_enemy: bool,
    /// By key: a description, or none if it was named and switched off.
    unmodelled: BTreeMap<String, Option<String>>,
}

impl Profile {
    pub(super) fn apply(&mut self, item: &Assignment) -> Result<(), InputError> {
        let (key, value) = (item.key.to_ascii_lowercase(), item.value.to_ascii_lowercase());
        let blame = |message| InputError::at(Some(item.span.clone()), message);
        let is_idle = IDLE
            .split_whitespace()
            .any(|idle| idle.strip_suffix('*').map_or(key == idle, |start| key.starts_with(start)));
        let is_taken = is_idle
            || self.option(&key, &value, item).map_err(blame)?
            || (!self.is_about_enemy && self.character(&key, &value, item).map_err(blame)?);
        let spelled = if item.appends { format!("+{value}") } else { value };
        if is_taken || FIXED.contains(&(&key, &spelled)) {
            self.unmodelled.remove(&key);
        } else {
            let is_off = !self.is_about_enemy && ["", "disabled", "none"].contains(&spelled.as_str());
            let (sign, whose) = (
                if item.appends { "+=" } else { "=" },
                if self.is_about_enemy { " of an enemy" } else { "" },
            );
            let shown: String = item.value.chars().take(120).collect();
            self.unmodelled.insert(key.clone(), (!is_off).then(|| format!("`{key}{sign}{shown}`{whose}")));
        }
        Ok(())
    }

    /// False unless it is one of the options of the whole simulation.
    fn option(&mut self, key: &str, value: &str, item: &Assignment) -> Result<bool, String> {
        let count =
            || value.parse::<u64>().map_err(|_| format!("`{key}` takes a whole number, not `{value}`"));
        let buff = RAID_BUFFS.into_iter().find(|buff| key.strip_prefix("override.") == Some(buff));
        match key {
            "iterations" => self.iterations = Some(count()?).filter(|&count| count > 0),
            "target_error" => {
                self.target_error = Some(decimal(key, value)?).filter(|&percent| percent != 0.0)
            }
            "seed" => self.seed = Some(count()?),
            "max_time" => put(&mut self.fight, "duration", number(decimal(key, value)?)),
            "vary_combat_length" => put(&mut self.fight, "duration_spread", number(decimal(key, value)?)),
            "desired_targets" => put(&mut self.fight, "targets", count()?.max(1).into()),
            // SimC looks once a second for a time that has passed.
            "bloodlust_time" if decimal(key, value)? >= 0.0 => {
                put(&mut self.fight, "bloodlust_time", number(libm::floor(decimal(key, value)?) + 1.0))
            }
            "optimal_raid" => {
                self.missing_raid_buffs = if count()? == 0 { RAID_BUFFS.into() } else { BTreeSet::new() }
            }
            "enemy" => (self.enemies, self.is_about_enemy) = (self.enemies + 1, true),
            _ if let Some(buff) = buff => drop(if count()? == 0 {
                self.missing_raid_buffs.insert(buff)
            } else {
                self.missing_raid_buffs.remove(buff)
            }),
            _ if key == "copy" || CLASSES.contains(&key) && self.class.is_some() => {
                return Err("a job has one character; to compare several, use `profileset` lines".to_owned());
            }
            _ if CLASSES.contains(&key) => {
                (self.class, self.is_about_enemy) = (Some(key.to_owned()), false);
                self.name = if item.value.trim().is_empty() { key.to_owned() } else { item.value.clone() };
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// False unless it is a part of the character that is modelled.
    fn character(&mut self, key: &str, value: &str, item: &Assignment) -> Result<bool, String> {
        let stat = key.strip_prefix("gear_").filter(|stat| STAT_NAMES.contains(stat));
        match key {
            _ if key == "actions" || key.starts_with("actions.") => {
                self.actions.push(format!(
                    "{key}{}={}",
                    if item.appends { "+" } else { "" },
                    item.value.replace(' ', "")
                ));
            }
            _ if item.appends => return Ok(false),
            "spec" => self.spec = Some(value.to_owned()),
            "level" => put(&mut self.model, key, number(decimal(key, value)?)),
            "race" | "covenant" => put(&mut self.model, key, value.into()),
            "talents" => put(&mut self.model, key, item.value.as_str().into()),
            "distance" => put(&mut self.fight, key, number(decimal(key, value)?)),
            _ if let Some(stat) = stat => put(&mut self.stats, stat, number(decimal(key, value)?)),
            _ if let Some(slot) = gear::slot(key) => drop(self.gear.insert(slot, Worn::read(slot, value)?)),
            _ => return Ok(["shirt", "tabard"].contains(&key)),
        }
        Ok(true)
    }

    pub(super) fn model(&self) -> Result<Map<String, Value>, InputError> {
        let class = self.class.as_ref().ok_or_else(|| {
            InputError::new(r#"the profile has no character; start one with a line like mage="Name""#)
        })?;
        let spec = self.spec.as_ref().ok_or_else(|| InputError::new("the profile has no `spec=` line"))?;
        let (mut model, mut stats, mut fight) = (self.model.clone(), self.stats.clone(), self.fight.clone());
        for (stat, value) in self.gear.values().flat_map(|worn| &worn.weapon) {
            stats.entry(*stat).or_insert(number(*value));
        }
        let targets = fight.get("targets").and_then(Value::as_u64).unwrap_or(1).max(self.enemies);
        let raid_buffs: Vec<_> =
            RAID_BUFFS.iter().filter(|buff| !self.missing_raid_buffs.contains(*buff)).collect();
        fight.extend([("targets".to_owned(), json!(targets)), ("raid_buffs".to_owned(), json!(raid_buffs))]);

        let of_gear = self.gear.values().flat_map(|worn| &worn.unmodelled);
        let unmodelled: Vec<_> = self.unmodelled.values().flatten().chain(of_gear).collect();
        let unnamed: Vec<_> =
            CONSUMABLES.into_iter().filter(|key| !self.unmodelled.contains_key(*key)).collect();
        let note =
            format!("the character has no {}, where SimC would give it its defaults", unnamed.join(", "));
        let parts = [
            ("kind", json!("combat")),
            ("spec", json!(format!("{spec}_{class}"))),
            ("stats", stats.into()),
            ("fight", fight.into()),
            ("gear", json!(self.gear.values().filter_map(|worn| worn.item.as_ref()).collect::<Vec<_>>())),
            ("rotation", json!(self.actions.join("\n"))),
            ("unmodelled", json!(unmodelled)),
            ("notes", json!(Vec::from_iter((!unnamed.is_empty()).then_some(note)))),
        ];
        let is_empty = |value: &Value| [json!([]), json!({}), json!("")].contains(value);
        model.extend(
            parts
                .into_iter()
                .filter(|(_, value)| !is_empty(value))
                .map(|(key, value)| (key.to_owned(), value)),
        );
        Ok(model)
    }
}

pub(super) fn decimal(key: &str, value: &str) -> Result<f64, String> {
    let hint = if value.contains(',') { "; write it with a decimal point and without commas" } else { "" };
    value
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or_else(|| format!("`{key}` takes a number, not `{value}`{hint}"))
}

fn put(table: &mut Map<String, Value>, key: &str, value: Value) {
    table.insert(key.to_owned(), value);
}
