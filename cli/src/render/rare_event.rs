//! The chance of a rare event, and the ways to it.

use muster_engine::{Estimated, FailureWay, JobResult, RareEvent};

use super::digits::{count, significant};
use super::figures::with_bounds;
use super::printable;
use super::table::table;

const INPUTS_SHOWN_MAX: usize = 4;
const INPUT_DIGITS: i32 = 4;

/// Empty for a job without `rare_event`.
pub(super) fn rare_events(result: &JobResult) -> Vec<String> {
    let Some(baseline) = &result.rare_event else { return Vec::new() };
    let heading = format!("chance that {} < 0 (95%)", printable(&baseline.metric));
    let compared =
        result.variants.iter().filter_map(|variant| Some((&*variant.name, variant.rare_event.as_ref()?)));
    let mut events = Vec::from_iter(compared);
    if events.is_empty() {
        events.push(("baseline", baseline));
    }
    let rows = events.iter().map(|(name, event)| vec![printable(name), chance(event), count(event.runs)]);
    let chances = table(&["variant", &heading, ">runs"], rows);
    let rows = events.iter().flat_map(|(name, event)| event.ways.iter().map(|way| row_of(name, way)));
    let rows = Vec::from_iter(rows);
    let headings = ["variant", "% of failures", ">iteration to replay", "its inputs that lie farthest out"];
    let ways = (!rows.is_empty()).then(|| table(&headings, rows));
    [chances].into_iter().chain(ways).collect()
}

fn chance(event: &RareEvent) -> String {
    let RareEvent { probability, error, low, high, .. } = *event;
    with_bounds(Estimated { mean: probability, error, low, high, withheld: None }, true)
}

fn row_of(variant: &str, way: &FailureWay) -> Vec<String> {
    let share = format!("{:.1} ({:.1} to {:.1})", 100.0 * way.share, 100.0 * way.low, 100.0 * way.high);
    let inputs = way.inputs.iter().take(INPUTS_SHOWN_MAX).map(|(name, value)| {
        let text = value.as_f64().map_or_else(|| value.to_string(), |value| significant(value, INPUT_DIGITS));
        printable(&format!("{name} = {text}"))
    });
    vec![printable(variant), share, way.iteration.to_string(), Vec::from_iter(inputs).join(", ")]
}
