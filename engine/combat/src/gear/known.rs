//! A character whose gear is unknown never runs: its figure would be that of a naked one.

use muster_engine_core::InputError;

use super::{Item, MAIN_HAND, RATINGS, Stat};
use crate::data::Equipment;
use crate::settings::Settings;

const ITEMS_NAMED_MAX: usize = 3;
const OR_A_PACK: &str = "or pass --pack (`model.data`) a pack from `muster data import` that has its items";

pub(crate) fn require_known(settings: &Settings, equipment: &Equipment) -> Result<(), InputError> {
    let gear = &settings.gear;
    let manifest = &settings.spec.manifest;
    let unknown = equipment.gaps.without_stats(&gear.items);
    let refuse = |message: String| {
        let error = InputError::new(message).under(&["model", "gear"]);
        Err(match unknown.first() {
            Some(item) => error.quoting(&format!("{}=", item.slot)),
            None => error,
        })
    };
    if !unknown.is_empty() && gear.has_stale_totals {
        return refuse(format!(
            "this profileset changes the gear, and the totals are still the baseline's. Give it those that \
             differ, as in `profileset.NAME+=gear_haste_rating=…`, {OR_A_PACK}"
        ));
    }

    let mut needed = Vec::new();
    // SimC leaves a stat of 0 out of its summary, but one without the primary stat is cut short or another spec's.
    let primary = settings.spec.primary();
    let is_summed = gear.summary.as_ref().is_some_and(|summary| summary.contains_key(primary.name()));
    if !unknown.is_empty() && !is_summed {
        needed.push(primary);
        needed.extend(manifest.uses_stamina.then_some(Stat::Stamina));
        needed.extend(RATINGS);
    }
    if !manifest.swings.is_empty() && equipment.stats[Stat::WeaponDps as usize] == 0.0 {
        needed.push(Stat::WeaponDps);
        let is_described = gear.has_total(Stat::WeaponDps) && !gear.has_item(MAIN_HAND);
        needed.extend((!is_described).then_some(Stat::WeaponSpeed));
    }
    needed.retain(|&stat| !gear.has_total(stat));
    if needed.is_empty() {
        return Ok(());
    }

    let lines: Vec<_> = needed.iter().map(|stat| format!("gear_{}=…", stat.name())).collect();
    let how = format!("`{}` (`model.stats` in a job file)", lines.join(" "));
    refuse(match unknown[..] {
        [] => format!("the character's weapon is unknown. Give its figures as {how}"),
        _ if needed.iter().all(|stat| [Stat::WeaponDps, Stat::WeaponSpeed].contains(stat)) => format!(
            "the character's weapon is unknown. Give the figures on its tooltip as {how}, {OR_A_PACK}"
        ),
        _ => format!(
            "the character's gear is unknown, since there are no stats for {}{}. Give the gear's totals, with its \
             gems and enchants and without consumables, as {how}, {OR_A_PACK}",
            listed(&unknown),
            equipment.gaps.hint(),
        ),
    })
}

fn listed(items: &[&Item]) -> String {
    let names: Vec<_> = items.iter().take(ITEMS_NAMED_MAX).map(|item| item.name()).collect();
    match items.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
