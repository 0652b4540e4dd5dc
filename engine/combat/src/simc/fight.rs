//! A profile's options about the fight.

use std::collections::BTreeSet;

use muster_engine_core::number;
use serde_json::{Map, Value, json};

use super::values::{count, decimal, flag};
use crate::settings::{AFTER_ANY_FIGHT, RAID_BUFFS};

/// SimC's own. It matters only once Bloodlust no longer comes at the pull.
const BLOODLUST_PERCENT: f64 = 25.0;

#[derive(Debug, Clone, Default)]
pub(super) struct FightOptions {
    /// Keys of `model.fight`, as they go there.
    table: Map<String, Value>,
    missing_raid_buffs: BTreeSet<&'static str>,
    desired_targets: u64,
    pub(super) enemies: u64,
}

impl FightOptions {
    /// False unless it is an option of the whole fight.
    pub(super) fn apply(&mut self, key: &str, value: &str) -> Result<bool, String> {
        let buff = RAID_BUFFS.into_iter().find(|buff| key.strip_prefix("override.") == Some(buff));
        match key {
            "max_time" => self.put("duration", decimal(key, value)?),
            "vary_combat_length" => self.put("duration_spread", decimal(key, value)?),
            "desired_targets" => self.desired_targets = count(key, value)?,
            "bloodlust_percent" => self.put(key, decimal(key, value)?),
            "bloodlust_time" => {
                let secs = match decimal(key, value)? {
                    0.0 => AFTER_ANY_FIGHT,
                    // SimC looks once a second for a time that has passed.
                    secs if secs > 0.0 => (libm::floor(secs) + 1.0).min(AFTER_ANY_FIGHT),
                    before_the_end => before_the_end,
                };
                self.put(key, secs);
                self.table.entry("bloodlust_percent").or_insert(number(BLOODLUST_PERCENT));
            }
            "optimal_raid" if flag(key, value)? => self.missing_raid_buffs.clear(),
            "optimal_raid" => self.missing_raid_buffs = RAID_BUFFS.into(),
            _ if let Some(buff) = buff => match flag(key, value)? {
                true => drop(self.missing_raid_buffs.remove(buff)),
                false => drop(self.missing_raid_buffs.insert(buff)),
            },
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// False unless it says where the character stands.
    pub(super) fn place(&mut self, key: &str, value: &str) -> Result<bool, String> {
        let position = match (key, value) {
            ("distance", _) => return decimal(key, value).map(|yards| self.put(key, yards)).map(|()| true),
            // Only in melee range does a boss parry.
            ("position", "back" | "ranged_back" | "ranged_front" | "none") => "back",
            ("position", "front") => "front",
            _ => return Ok(false),
        };
        self.table.insert(key.to_owned(), position.into());
        Ok(true)
    }

    fn put(&mut self, key: &str, value: f64) {
        self.table.insert(key.to_owned(), number(value));
    }

    pub(super) fn table(&self) -> Map<String, Value> {
        let raid_buffs: Vec<_> =
            RAID_BUFFS.iter().filter(|buff| !self.missing_raid_buffs.contains(*buff)).collect();
        let mut table = self.table.clone();
        table.insert("targets".to_owned(), json!(self.desired_targets.max(self.enemies).max(1)));
        table.insert("raid_buffs".to_owned(), json!(raid_buffs));
        table
    }
}
