//! Two jobs side by side.

use console::style;
use muster_engine::{Estimated, FigureChange, Pairing};
use muster_source::{Diff, KeyChange};
use serde_json::Value;

use super::figures::{NOTHING, with_bounds};
use super::{printable, table};

const ROWS_MAX: usize = 200;
const VALUE_CHARS_MAX: usize = 60;
/// Of the quantiles that a job has unless it chooses some, these would only crowd the table.
const LEFT_OUT_LEVELS: [&str; 6] = ["0.01", "0.025", "0.25", "0.75", "0.975", "0.99"];

pub(crate) fn diff(diff: &Diff) -> String {
    let warnings = diff
        .warnings
        .iter()
        .map(|warning| format!("\n{} {}", style("warning:").yellow(), printable(warning)));
    format!("{}\n\n{}{}", changes(&diff.changes), figures(&diff.figures), String::from_iter(warnings))
}

fn changes(changes: &[KeyChange]) -> String {
    if changes.is_empty() {
        return "the two jobs simulate the same".to_owned();
    }
    let row = |change: &KeyChange| match change.key.strip_prefix("artifacts.") {
        Some(file) => vec![format!("file {}", printable(file)), hash(&change.before), hash(&change.after)],
        None => vec![printable(&change.key), value(&change.before), value(&change.after)],
    };
    cut_short(&["key", "A", "B"], changes.iter().map(row).collect())
}

fn hash(hash: &Value) -> String {
    format!("{:.12}", printable(hash.as_str().unwrap_or(NOTHING)))
}

fn value(value: &Value) -> String {
    let text = if value.is_null() { NOTHING.to_owned() } else { printable(&value.to_string()) };
    console::truncate_str(&text, VALUE_CHARS_MAX, "…").into_owned()
}

fn figures(all: &[FigureChange]) -> String {
    let Some(first) = all.first() else { return "they have no figure in common".to_owned() };
    let is_at = |figure: &FigureChange, level: &str| {
        figure.figure.starts_with("quantile(") && figure.figure.ends_with(&format!(" {level})"))
    };
    let has_usual_levels = LEFT_OUT_LEVELS.iter().all(|level| all.iter().any(|figure| is_at(figure, level)));
    let is_shown = |figure: &&FigureChange| {
        !has_usual_levels || !LEFT_OUT_LEVELS.iter().any(|level| is_at(figure, level))
    };
    let first_column = usize::from(all.iter().all(|figure| figure.variant == first.variant));
    let row = |figure: &FigureChange| {
        let [before, after, change] =
            [figure.before, figure.after, figure.change].map(|it| with_bounds(it, false));
        let printed = change.split(' ').next().unwrap_or_default();
        let sign = if printed.parse().is_ok_and(|mean: f64| mean > 0.0) { "+" } else { "" };
        let cells = [
            printable(&figure.variant),
            printable(&figure.figure),
            before,
            after,
            sign.to_owned() + &change,
            verdict(figure),
        ];
        cells[first_column..].to_vec()
    };
    let headings = ["variant", "figure", ">A", ">B", ">B − A", ""];
    cut_short(&headings[first_column..], all.iter().filter(is_shown).map(row).collect())
}

fn verdict(figure: &FigureChange) -> String {
    let Estimated { low: Some(low), high: Some(high), .. } = figure.change else {
        return "no interval".to_owned();
    };
    let direction = match () {
        () if low > 0.0 => "higher",
        () if high < 0.0 => "lower",
        () => "no change shown",
    };
    let pairing = if figure.pairing == Pairing::Paired { " (paired)" } else { "" };
    format!("{direction}{pairing}")
}

fn cut_short(headings: &[&str], rows: Vec<Vec<String>>) -> String {
    let more =
        (rows.len() > ROWS_MAX).then(|| format!("\nand {} more, which --json has", rows.len() - ROWS_MAX));
    table(headings, rows.into_iter().take(ROWS_MAX)) + &more.unwrap_or_default()
}
