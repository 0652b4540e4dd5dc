//! A profile's gear lines.

use super::profile::decimal;
use crate::settings::{Item, SLOTS};

/// They name an item's origin, and change nothing that its level and bonuses do not.
const IDLE: [&str; 4] = ["context", "drop_level", "content_tuning", "crafting_quality"];

#[derive(Debug, Clone, Default)]
pub(super) struct Worn {
    pub(super) item: Option<Item>,
    /// Stats from a `weapon=` option.
    pub(super) weapon: Vec<(&'static str, f64)>,
    pub(super) unmodelled: Vec<String>,
}

pub(super) fn slot(key: &str) -> Option<&'static str> {
    SLOTS.into_iter().find(|slot| *slot == key || slot.strip_suffix('s') == Some(key))
}

impl Worn {
    /// `value` is a name, which may be empty, and then options.
    pub(super) fn read(slot: &str, value: &str) -> Result<Self, String> {
        let (mut worn, mut item) = (Self::default(), Item { slot: slot.to_owned(), ..Item::default() });
        for (key, value) in value.split(',').filter_map(|option| option.split_once('=')) {
            let id =
                |text: &str| text.parse().map_err(|_| format!("`{key}` takes whole numbers, not `{text}`"));
            match key {
                "id" => item.id = id(value)?,
                "ilevel" => item.level = Some(id(value)?),
                "bonus_id" => {
                    item.bonus_ids = value
                        .split(['/', ':'])
                        .filter(|text| !text.is_empty())
                        .map(id)
                        .collect::<Result<_, _>>()?
                }
                "weapon" if slot == "main_hand" => worn.weapon = weapon(value)?,
                _ if IDLE.contains(&key) || value.chars().all(|c| "0/".contains(c)) => {}
                _ => worn.unmodelled.push(format!("`{key}={value}` on {slot}")),
            }
        }
        let name = value
            .split(',')
            .next()
            .filter(|name| !["", "empty", "none"].contains(name) && !name.contains('='));
        if item.id > 0 || !item.bonus_ids.is_empty() || (name.is_some() && worn.weapon.is_empty()) {
            worn.item = Some(item);
        }
        Ok(worn)
    }
}

/// As in `sword2h_3.6speed_178min_239max`.
fn weapon(text: &str) -> Result<Vec<(&'static str, f64)>, String> {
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
    Ok(vec![("weapon_speed", speed), ("weapon_dps", figure("dps")?.or(from_range).ok_or_else(incomplete)?)])
}
