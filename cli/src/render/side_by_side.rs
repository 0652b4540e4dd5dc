//! Why one combat variant beats another: the two side by side, by spell and by aura.

use std::collections::BTreeSet;

use muster_engine::{JobResult, VariantResult, suggestion};
use serde_json::Value;

use super::digits::count;
use super::printable;
use super::table::table;
use crate::error::BadInput;

const BASELINE: &str = "baseline";

/// Checks the names that `--compare` gives against a job's variants.
pub(crate) fn check_compared(compared: &[String], variants: &[&str]) -> Result<(), BadInput> {
    if compared.len() > 2 {
        return Err(BadInput("--compare may be given twice at most".to_owned()));
    }
    match compared.iter().find(|name| !variants.contains(&name.as_str())) {
        Some(name) => Err(BadInput(printable(&format!(
            "--compare: the job has no variant `{name}`{}",
            suggestion(name, variants.iter().copied())
        )))),
        None => Ok(()),
    }
}

/// Without names it takes the first in rank. The second is the baseline, or else the best of the others.
pub(super) fn side_by_side(result: &JobResult, compared: &[String]) -> Option<String> {
    let variants = || result.variants.iter();
    let named = |name: &str| variants().find(|variant| variant.name == name);
    let best_except = |name: Option<&str>| {
        let others = variants().filter(|variant| Some(variant.name.as_str()) != name);
        others.min_by_key(|variant| variant.rank.unwrap_or(u32::MAX))
    };
    let first = compared.first().map_or(best_except(None), |name| named(name))?;
    let second = match compared.get(1) {
        Some(name) => named(name),
        None if first.name == BASELINE => best_except(Some(BASELINE)),
        None => named(BASELINE),
    }?;
    match Side::of(first).zip(Side::of(second)) {
        Some((a, b)) => Some(Pair { a, b }.render()),
        None if compared.is_empty() => None,
        None => {
            Some("--compare: only the first 256 variants of a combat job have spells to compare".to_owned())
        }
    }
}

struct Side<'a> {
    variant: &'a VariantResult,
    telemetry: &'a Value,
}

struct Pair<'a> {
    a: Side<'a>,
    b: Side<'a>,
}

/// One figure of a spell or an aura, on both sides.
struct Row<'a> {
    name: &'a str,
    a: f64,
    b: f64,
}

impl<'a> Side<'a> {
    fn of(variant: &'a VariantResult) -> Option<Self> {
        let telemetry = variant.telemetry.as_ref().filter(|telemetry| telemetry["spells"].is_object())?;
        Some(Self { variant, telemetry })
    }

    fn figure(&self, section: &str, name: &str, key: &str) -> f64 {
        self.telemetry[section][name][key].as_f64().unwrap_or(0.0)
    }

    fn title(&self) -> String {
        let fights = self.variant.fresh_iterations.unwrap_or(self.variant.iterations);
        format!("{} ({} fights)", printable(&self.variant.name), count(fights))
    }
}

impl Pair<'_> {
    fn render(&self) -> String {
        format!(
            "side by side, as means without intervals: A is {}, B is {}\n{}\n\n{}",
            self.a.title(),
            self.b.title(),
            self.spells(),
            self.auras()
        )
    }

    fn spells(&self) -> String {
        let rows = self.rows("spells", "dps");
        let total =
            Row { name: "all", a: rows.iter().map(|row| row.a).sum(), b: rows.iter().map(|row| row.b).sum() };
        let dps = |row: &Row<'_>| {
            vec![
                printable(row.name),
                format!("{:.0}", row.a),
                format!("{:.0}", row.b),
                signed(row.a - row.b, 0),
            ]
        };
        let cells = rows.iter().map(|row| {
            let casts =
                [&self.a, &self.b].map(|side| format!("{:.1}", side.figure("spells", row.name, "casts")));
            [dps(row), casts.to_vec()].concat()
        });
        let last = [dps(&total), vec![String::new(); 2]].concat();
        table(&["spell", ">dps A", ">dps B", ">A - B", ">casts A", ">casts B"], cells.chain([last]))
    }

    fn auras(&self) -> String {
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let rows = self.rows("auras", "uptime").into_iter().filter(|row| row.a < 1.0 || row.b < 1.0);
        let cells = rows.map(|row| {
            vec![printable(row.name), percent(row.a), percent(row.b), signed(100.0 * (row.a - row.b), 1)]
        });
        table(&["aura", ">uptime A", ">uptime B", ">A - B"], cells)
    }

    /// The largest difference first.
    fn rows(&self, section: &str, key: &str) -> Vec<Row<'_>> {
        let tables = [&self.a, &self.b].map(|side| side.telemetry[section].as_object());
        let names: BTreeSet<_> = tables.into_iter().flatten().flat_map(|table| table.keys()).collect();
        let mut rows: Vec<_> = names
            .into_iter()
            .map(|name| Row {
                name,
                a: self.a.figure(section, name, key),
                b: self.b.figure(section, name, key),
            })
            .filter(|row| row.a > 0.0 || row.b > 0.0)
            .collect();
        rows.sort_by(|one, other| (other.a - other.b).abs().total_cmp(&(one.a - one.b).abs()));
        rows
    }
}

/// A difference that rounds to nothing has no sign.
fn signed(value: f64, decimals: usize) -> String {
    let text = format!("{value:+.decimals$}");
    if text.contains(|digit| ('1'..='9').contains(&digit)) { text } else { text[1..].to_owned() }
}
