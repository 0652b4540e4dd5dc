//! What a result's figures leave out: invalid iterations, and events that may not have come up.

use muster_engine::{JobResult, VariantResult};

use super::digits::count;
use super::printable;
use super::table::table;

const REASON_ROWS_MAX: usize = 20;

/// The tally of reasons, from the first rank down. None if there are no reasons.
pub(super) fn invalid_reasons(result: &JobResult) -> Option<String> {
    let mut variants = Vec::from_iter(&result.variants);
    variants.sort_by_key(|variant| variant.rank);
    let first_column = usize::from(variants.len() == 1);
    let mut rows = variants.iter().flat_map(|variant| {
        variant.invalid_reasons.iter().map(move |tally| {
            let cells = [
                printable(&variant.name),
                count(tally.count),
                tally.first_iteration.to_string(),
                printable(&tally.reason),
            ];
            cells[first_column..].to_vec()
        })
    });
    let listed = Vec::from_iter(rows.by_ref().take(REASON_ROWS_MAX));
    if listed.is_empty() {
        return None;
    }
    let text = table(&["variant", ">invalid", ">first at", "reason"][first_column..], listed);
    Some(match rows.count() {
        0 => text,
        more => format!("{text}\nand {} more, which --json lists", count(more as u64)),
    })
}

pub(super) fn unseen_events(result: &JobResult) -> Option<String> {
    let overall = one_in(result.variants.iter())?;
    let stayed = one_in(result.variants.iter().filter(|variant| variant.dropped_after.is_none()));
    let stayed = stayed.unwrap_or(overall);
    let mut text =
        format!("an event inside the program rarer than 1 in {} may have been missed", count(stayed));
    if overall < stayed {
        text += &format!(" (1 in {} for variants that dropped out)", count(overall));
    }
    Some(text)
}

/// For the variant that has seen least. Rounded down to two digits, so that it never claims too much.
fn one_in<'a>(variants: impl Iterator<Item = &'a VariantResult>) -> Option<u64> {
    let chance = variants.filter_map(|variant| variant.unseen_chance).reduce(f64::max)?;
    let odds = ((1.0 / chance + 1e-6) as u64).max(1);
    let unit = 10_u64.pow(odds.ilog10().saturating_sub(1));
    Some(odds / unit * unit)
}
