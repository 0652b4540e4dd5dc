//! A combat job's telemetry as a table.

use serde_json::Value;

use super::table::table;

/// None for any other model's telemetry.
pub(super) fn spells(telemetry: &Value) -> Option<String> {
    let number = |value: &Value| value.as_f64().unwrap_or(0.0);
    let mut spells: Vec<_> =
        telemetry["spells"].as_object()?.iter().filter(|(_, spell)| number(&spell["dps"]) > 0.0).collect();
    spells.sort_by(|a, b| number(&b.1["dps"]).total_cmp(&number(&a.1["dps"])));
    let total: f64 = spells.iter().map(|(_, spell)| number(&spell["dps"])).sum();
    let rows = spells.iter().map(|(name, spell)| {
        let [hits, crits, ticks, crit_ticks] =
            ["hits", "crits", "ticks", "crit_ticks"].map(|outcome| number(&spell[outcome]["count"]));
        let dps = number(&spell["dps"]);
        let landed = hits + crits + ticks + crit_ticks;
        vec![
            name.to_string(),
            format!("{dps:.1}"),
            format!("{:.1}%", 100.0 * dps / total),
            format!("{:.1}", number(&spell["casts"])),
            format!("{landed:.1}"),
            format!("{:.0}", dps * number(&telemetry["fight_secs"]) / landed),
            format!("{:.1}%", 100.0 * (crits + crit_ticks) / landed),
        ]
    });
    let text = table(&["spell", ">dps", ">share", ">casts", ">hits", ">mean hit", ">crits"], rows);
    Some(format!(
        "{text}\n\na typical fight is iteration {}, which `muster replay` shows",
        telemetry["representative_iteration"]
    ))
}
