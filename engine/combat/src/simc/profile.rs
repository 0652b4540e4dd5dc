//! What a profile's items add up to. The last setting of each key wins.

use std::collections::{BTreeMap, BTreeSet};

use muster_engine_core::{InputError, number};
use serde_json::{Map, Value, json};

use super::fight::FightOptions;
use super::gear::Outfit;
use super::lines::Assignment;
use super::options::changes_nothing;
use super::values::{count, decimal, flag};
use super::weights::Weights;
use crate::gear::{CONSUMABLES, DEFAULT, DISABLED, NamedStats};
use crate::manifest::Spec;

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
/// The options that forbid a kind of consumable.
const ALLOWANCES: [(&str, &str); 4] = [
    ("override.allow_potions", "potion"),
    ("override.allow_flasks", "flask"),
    ("override.allow_food", "food"),
    ("override.allow_augmentations", "augmentation"),
];
/// They bring text or a character from elsewhere. The gear may be there, so no flag leaves them out.
const IMPORTS: [&str; 4] = ["input", "armory", "guild", "local_json"];
const OFF: [&str; 3] = ["", DISABLED, "none"];

#[derive(Debug, Clone, Default)]
pub(super) struct Profile {
    pub(super) name: String,
    pub(super) iterations: Option<u64>,
    pub(super) target_error: Option<f64>,
    pub(super) seed: Option<u64>,
    pub(super) outfit: Outfit,
    pub(super) gear_summary: Option<NamedStats>,
    /// The keys after an `enemy=` line are about that enemy.
    pub(super) is_about_enemy: bool,
    class: Option<String>,
    spec: Option<String>,
    /// Keys of the `[model]` table, as they go there.
    model: Map<String, Value>,
    fight: FightOptions,
    weights: Weights,
    consumables: BTreeMap<&'static str, String>,
    forbidden_consumables: BTreeSet<&'static str>,
    actions: Vec<String>,
    /// The `apl_variable` lines.
    variables: Vec<String>,
    /// By key, as the profile has each.
    unmodelled: BTreeMap<String, String>,
}

impl Profile {
    pub(super) fn apply(&mut self, item: &Assignment) -> Result<(), InputError> {
        let key = item.key.to_ascii_lowercase();
        let value = item.value.to_ascii_lowercase();
        let blame = |message| InputError::at(Some(item.span.clone()), message);
        let spelled = if item.appends { format!("+{value}") } else { value.clone() };
        let is_taken = changes_nothing(&key, &spelled)
            || self.option(&key, &value, item).map_err(blame)?
            || self.character(&key, &value, item).map_err(blame)?;
        let is_off =
            OFF.contains(&spelled.as_str()) || (key.starts_with("external_buffs.") && spelled == "0");
        if is_taken || (is_off && !self.is_about_enemy) {
            self.unmodelled.remove(&key);
        } else {
            let sign = if item.appends { "+=" } else { "=" };
            let whose = if self.is_about_enemy { " of an enemy" } else { "" };
            self.unmodelled.insert(key.clone(), format!("`{key:.80}{sign}{:.120}`{whose}", item.value));
        }
        Ok(())
    }

    /// False unless it is one of the options of the whole simulation.
    fn option(&mut self, key: &str, value: &str, item: &Assignment) -> Result<bool, String> {
        let allowed = ALLOWANCES.into_iter().find(|(option, _)| *option == key);
        match key {
            "iterations" => self.iterations = Some(count(key, value)?).filter(|&count| count > 0),
            "target_error" => {
                self.target_error = Some(decimal(key, value)?).filter(|&percent| percent != 0.0)
            }
            "seed" => self.seed = Some(count(key, value)?),
            "enemy" => {
                self.fight.enemies += 1;
                self.is_about_enemy = true;
            }
            _ if let Some((_, kind)) = allowed => match flag(key, value)? {
                true => drop(self.forbidden_consumables.remove(kind)),
                false => drop(self.forbidden_consumables.insert(kind)),
            },
            _ if IMPORTS.contains(&key) => {
                return Err(format!(
                    "`{key}` would read from elsewhere, which is not supported; paste the profile's text here"
                ));
            }
            _ if key == "copy" || CLASSES.contains(&key) && self.class.is_some() => {
                return Err("a job has one character; to compare several, use `profileset` lines".to_owned());
            }
            _ if CLASSES.contains(&key) => {
                self.class = Some(key.to_owned());
                self.is_about_enemy = false;
                self.name = if item.value.trim().is_empty() { key.to_owned() } else { item.value.clone() };
            }
            _ => return Ok(self.fight.apply(key, value)? || self.weights.apply(key, value)?),
        }
        Ok(true)
    }

    /// False unless it is a part of the character that is modelled.
    fn character(&mut self, key: &str, value: &str, item: &Assignment) -> Result<bool, String> {
        let is_action = key == "actions" || key.starts_with("actions.");
        let is_gear = !is_action && Outfit::is_about(key, value);
        let consumable = CONSUMABLES.into_iter().find(|kind| *kind == key);
        match key {
            _ if is_gear && self.is_about_enemy && !key.starts_with("default_") => {
                return Err(
                    "after an `enemy=` line this is the enemy's gear; move it above that line".to_owned()
                );
            }
            _ if is_gear && item.appends => return Err(format!("`{key:.80}` takes `=`, not `+=`")),
            _ if is_gear => self.outfit.apply(key, value, item.span.start)?,
            _ if self.is_about_enemy => return Ok(false),
            _ if is_action => {
                let sign = if item.appends { "+=" } else { "=" };
                self.actions.push(format!("{key}{sign}{}", item.value.replace(' ', "")));
            }
            _ if item.appends => return Ok(false),
            _ if key.starts_with("apl_variable.") => {
                self.variables.push(format!("{key}={}", decimal(key, value)?))
            }
            "spec" | "specialization" => self.spec = Some(value.to_owned()),
            "level" => drop(self.model.insert(key.to_owned(), number(decimal(key, value)?))),
            "race" | "covenant" => drop(self.model.insert(key.to_owned(), value.into())),
            "talents" => drop(self.model.insert(key.to_owned(), item.value.as_str().into())),
            _ if let Some(kind) = consumable => {
                let name = match value {
                    "" => DEFAULT,
                    "none" => DISABLED,
                    _ => value.trim_start_matches("main_hand:"),
                };
                self.consumables.insert(kind, name.to_owned());
            }
            _ => return self.fight.place(key, value),
        }
        Ok(true)
    }

    fn spec_name(&self) -> Result<String, InputError> {
        let class = self.class.as_ref().ok_or_else(|| {
            InputError::new(r#"the profile has no character; start one with a line like mage="Name""#)
        })?;
        let spec = self.spec.as_ref().ok_or_else(|| InputError::new("the profile has no `spec=` line"))?;
        Ok(format!("{spec}_{class}"))
    }

    /// For each stat whose weight is asked for, the step to each side.
    pub(super) fn weighed_stats(&self) -> Result<BTreeMap<&'static str, f64>, InputError> {
        Ok(Spec::named(&self.spec_name()?).map(|spec| self.weights.steps(&spec)).unwrap_or_default())
    }

    /// Each of the `weighed` stats gets the job's input of that name on top.
    pub(super) fn model(&self, weighed: &[&str]) -> Result<Map<String, Value>, InputError> {
        let mut extras = numbers(&self.outfit.extras);
        for &stat in weighed {
            let fixed = self.outfit.extras.get(stat).unwrap_or(&0.0);
            extras.insert(stat.to_owned(), format!("{stat} + {fixed}").into());
        }
        let consumable = |kind: &'static str| match self.consumables.get(kind) {
            _ if self.forbidden_consumables.contains(kind) => (kind, DISABLED),
            Some(name) => (kind, name.as_str()),
            None => (kind, DEFAULT),
        };
        let mut unmodelled: Vec<_> =
            self.unmodelled.values().chain(self.outfit.unmodelled()).cloned().collect();
        let mut rotation = self.actions.clone();
        if rotation.is_empty() {
            unmodelled
                .extend(self.variables.iter().map(|line| format!("`{line}` of SimC's default actions")));
        } else {
            rotation.extend(self.variables.clone());
        }
        let parts = [
            ("kind", json!("combat")),
            ("spec", json!(self.spec_name()?)),
            ("stats", numbers(&self.outfit.totals()).into()),
            ("extra_stats", extras.into()),
            ("gear", json!(self.outfit.items())),
            ("gear_summary", self.gear_summary.as_ref().map(numbers).unwrap_or_default().into()),
            ("consumables", CONSUMABLES.into_iter().map(consumable).collect()),
            ("fight", self.fight.table().into()),
            ("rotation", json!(rotation.join("\n"))),
            ("unmodelled", json!(unmodelled)),
        ];
        let is_empty = |value: &Value| [json!([]), json!({}), json!("")].contains(value);
        let mut model = self.model.clone();
        model.extend(
            parts
                .into_iter()
                .filter(|(_, value)| !is_empty(value))
                .map(|(key, value)| (key.to_owned(), value)),
        );
        Ok(model)
    }
}

fn numbers(stats: &NamedStats) -> Map<String, Value> {
    stats.iter().map(|(name, &value)| (name.clone(), number(value))).collect()
}
