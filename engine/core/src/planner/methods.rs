//! What a result has from sensitivities, drivers and a rare event.

use std::collections::BTreeMap;

use super::{BASELINE, Planner, ranking};
use crate::drivers::{Drivers, indices, shares};
use crate::intent::Sensitivity;
use crate::{RareEvent, Slope};

pub(super) fn drivers(planner: &Planner) -> Drivers {
    let intent = &planner.intent;
    let stage = planner.stage_of(BASELINE);
    let Some(evidence) = intent.studied_metric().and_then(|metric| stage.evidence(BASELINE, metric)) else {
        return Drivers::new();
    };
    if let Some(design) = &intent.design {
        return indices(intent, design, &planner.measured, evidence);
    }
    let baseline = planner.totals().filter_map(|totals| totals.variants.get(&BASELINE));
    let rows = baseline.map(|report| &report.watched).max_by_key(|rows| rows.count());
    rows.map(|rows| shares(intent, rows, evidence)).unwrap_or_default()
}

pub(super) fn rare_event(planner: &Planner, variant: u32) -> Option<RareEvent> {
    let (pursuit, study) = planner.pursuit.as_ref().zip(planner.intent.rare.as_ref())?;
    Some(pursuit.result(&planner.intent, study, &planner.measured, variant))
}

pub(super) fn warnings(planner: &Planner) -> Vec<String> {
    let intent = &planner.intent;
    let auxiliaries = || planner.measured.variants.range(intent.variants.len() as u32..);
    let runs: u64 = auxiliaries().map(|(_, report)| report.iterations).sum();
    let invalid: u64 = auxiliaries().map(|(_, report)| report.invalid).sum();
    let first_invalid = auxiliaries().find_map(|(&number, report)| {
        Some(format!("iteration {} of `{}`", report.lowest_invalid.first()?, intent.variant(number)?.name))
    });
    let of_invalid = first_invalid.map(|first| match intent.design {
        Some(_) => format!(
            "{invalid} of the {runs} runs for `drivers` are invalid, and count as the objective's mean; one is {first}"
        ),
        None => format!(
            "{invalid} of the {runs} steered runs are invalid, and the upper bound counts them as failures; one is {first}"
        ),
    });
    let measured = planner.measured.variants.get(&BASELINE).map_or(0, |report| report.iterations);
    let is_cut = |most: &u64| measured >= *most && intent.iterations() > *most;
    let of_limit = intent.design.as_ref().map(|design| design.iterations).filter(is_cut);
    let of_limit =
        of_limit.map(|most| format!("`drivers` took {most} iterations, the most for so many inputs"));
    let of_variant = |variant: u32| {
        let RareEvent { metric, withheld, .. } = rare_event(planner, variant)?;
        let name = &intent.variants[variant as usize].name;
        let place = if intent.study.variant_count > 1 { format!(" (in `{name}`)") } else { String::new() };
        Some(format!("the chance that `{metric}` is below zero has no interval: {}{place}", withheld?))
    };
    intent.user_variants().filter_map(of_variant).chain(of_invalid).chain(of_limit).collect()
}

pub(super) fn slopes(planner: &Planner) -> BTreeMap<String, Slope> {
    let study = &planner.intent.study;
    let stage = planner.measuring();
    let lowered = (study.variant_count as u32..).step_by(2);
    let slope = |(&Sensitivity { ref name, step }, lower): (&Sensitivity, u32)| {
        let rise =
            ranking::difference(stage, stage.objective(lower + 1).as_ref(), stage.objective(lower).as_ref());
        let slope = finite(rise.mean.map(|rise| rise / (2.0 * step)));
        let error = finite(rise.error.map(|error| error / (2.0 * step)));
        let end = |side: f64| finite(slope.zip(error).map(|(slope, error)| slope + side * error));
        let slope = Slope { slope, error, low: end(-1.0), high: end(1.0), withheld: rise.withheld, step };
        (name.clone(), slope)
    };
    study.sensitivities.iter().zip(lowered).map(slope).collect()
}

fn finite(value: Option<f64>) -> Option<f64> {
    value.filter(|value| value.is_finite())
}
