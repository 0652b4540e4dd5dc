//! From merged cells to the `telemetry` of a result. Counts are for one fight, on average.

use muster_engine_core::Telemetry;
use serde_json::{Map, Value, json};

use super::{AURAS, BINS, CASTS, FIGHT_MILLIS, FIGHTS, FLOWS, HITS, OUTCOMES, SCALE, SECONDS, bin};
use crate::settings::Settings;

const OUTCOME_NAMES: [&str; OUTCOMES] = ["hits", "crits", "ticks", "crit_ticks"];

pub(crate) fn describe(settings: &Settings, totals: &Telemetry, mean_dps: f64) -> Option<Value> {
    let manifest = &settings.spec.manifest;
    let sum = |cell| totals.sum(cell) as f64;
    let fights = sum(FIGHTS);
    let secs = sum(FIGHT_MILLIS) / 1000.0;
    let nearest =
        (0..BINS).filter(|&at| totals.peak(SECONDS + at) > 0).min_by_key(|at| at.abs_diff(bin(mean_dps)))?;

    let mut spells = Map::new();
    let mut split = [0.0; 3];
    for (name, spell) in manifest.spells.keys().zip(0..) {
        let pet = manifest.pets.iter().find(|(_, pet)| pet.spells.contains(name)).map(|(pet, _)| pet);
        let mut figures = json!({ "casts": short(sum(CASTS + spell) / fights) });
        let mut dps = 0.0;
        for (outcome, cell) in (0..OUTCOMES).zip((HITS + 2 * OUTCOMES as u32 * spell..).step_by(2)) {
            let count = sum(cell);
            let damage = sum(cell + 1) / SCALE;
            if count > 0.0 {
                figures[OUTCOME_NAMES[outcome]] = json!({
                    "count": short(count / fights), "mean": short(damage / count),
                    "min": !totals.peak(cell + 1) as f64 / SCALE, "max": totals.peak(cell) as f64 / SCALE,
                });
            }
            dps += damage / secs;
            split[if pet.is_some() { 2 } else { outcome / 2 }] += damage / secs;
        }
        if dps > 0.0 || sum(CASTS + spell) > 0.0 {
            figures["dps"] = json!(short(dps));
            figures["pet"] = json!(pet);
            spells.insert(name.clone(), figures);
        }
    }

    let shown = manifest
        .auras
        .iter()
        .zip((AURAS..).step_by(2))
        .filter(|((_, aura), cell)| !aura.hidden && sum(*cell) > 0.0);
    let auras = shown.map(|((name, _), cell)| {
        (name, json!({ "applications": short(sum(cell) / fights), "uptime": short(sum(cell + 1) / 1000.0 / secs) }))
    });
    let resources = manifest.resources.keys().zip((FLOWS..).step_by(3)).map(|(name, cell)| {
        let [gained, spent, wasted] = [0, 1, 2].map(|offset| short(sum(cell + offset) / SCALE / fights));
        (name, json!({ "gained": gained, "spent": spent, "wasted": wasted }))
    });
    let seconds =
        (SECONDS..).step_by(2).take(settings.fight.secs_limit()).take_while(|&cell| sum(cell + 1) > 0.0);
    let [direct, periodic, pet] = split.map(short);
    Some(json!({
        "fight_secs": short(secs / fights),
        "representative_iteration": !totals.peak(SECONDS + nearest),
        "dps": { "direct": direct, "periodic": periodic, "pet": pet },
        "spells": spells,
        "auras": auras.collect::<Value>(),
        "resources": resources.collect::<Value>(),
        "dps_by_second": seconds.map(|cell| libm::round(sum(cell) / SCALE / (sum(cell + 1) / 1000.0))).collect::<Value>(),
    }))
}

/// Four decimals keep a large study's result small.
fn short(value: f64) -> f64 {
    libm::round(value * 1e4) / 1e4
}
