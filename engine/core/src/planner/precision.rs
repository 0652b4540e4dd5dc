//! Whether a job has measured enough.

use super::field::Field;
use super::schedule::{ITERATIONS_MIN, first_look, next_look};
use super::{BASELINE, Stage};
use crate::drivers::indices;
use crate::intent::{Amount, Statistic};
use crate::{Doubt, Stopped};

/// How many iterations of each variant to reach next, or none if the `done` ones meet the target.
pub(super) fn iterations_needed(
    stage: Stage<'_>,
    target: Amount,
    variants: &[u32],
    done: u64,
) -> Option<u64> {
    let intent = stage.intent;
    if done < first_look(intent) {
        return Some(first_look(intent));
    }
    let growths = variants.iter().filter_map(|&variant| growth(stage, target, variant));
    // With no valid iteration anywhere, no target is met and the job runs out.
    let most = growths.reduce(f64::max).unwrap_or(f64::INFINITY);
    if most > 1.0 {
        return Some(next_look(intent, done, most));
    }
    let awaits_constraint =
        !intent.study.constraints.is_empty() && Field::new(stage, variants).awaits_constraint();
    awaits_constraint.then(|| next_look(intent, done, 1.0))
}

/// How many iterations a design should reach next, or why it goes no further.
pub(super) fn iterations_for_indices(stage: Stage<'_>, target: Amount, done: u64) -> Result<u64, Stopped> {
    let intent = stage.intent;
    let design = intent.design.as_ref().ok_or(Stopped::Iterations)?;
    if done < first_look(intent).min(design.iterations) {
        return Ok(first_look(intent));
    }
    let evidence = intent.studied_metric().and_then(|metric| stage.evidence(BASELINE, metric));
    let drivers =
        evidence.map(|evidence| indices(intent, design, stage.totals, evidence)).unwrap_or_default();
    let mut all = drivers.values().flat_map(|driver| [Some(driver.first), driver.total]).flatten();
    // An index is a share of 1, so "1%" and 0.01 are the same.
    if !drivers.is_empty() && all.all(|index| index.error.is_some_and(|error| error <= target.of(1.0))) {
        return Err(Stopped::TargetError);
    }
    if done < design.iterations { Ok((done + 1).next_power_of_two()) } else { Err(Stopped::Iterations) }
}

/// For finalists without a target: as many as the race took, and then more while an interval is withheld.
pub(super) fn iterations_to_trust(stage: Stage<'_>, finalists: &[u32], raced: u64, done: u64) -> Option<u64> {
    let least = raced.max(ITERATIONS_MIN);
    let awaits_draws = |&variant: &u32| {
        let withheld = stage.estimate(variant).and_then(|estimate| estimate.withheld);
        withheld.is_some_and(|withheld| withheld.cause != Doubt::NeverVaried)
    };
    if done < least { Some(least) } else { finalists.iter().any(awaits_draws).then_some(2 * done) }
}

/// How many times its iterations a variant needs to meet the target. None if it has no figures to refine.
fn growth(stage: Stage<'_>, target: Amount, variant: u32) -> Option<f64> {
    let objective = stage.intent.study.objective?;
    let evidence = stage.evidence(variant, objective.metrics()[0])?;
    let estimate = stage.estimate(variant);
    // An event that has not happened yet has no size to hold a target to.
    let awaits_event = matches!(objective, Statistic::Mean(_) | Statistic::Ratio { .. })
        && evidence.is_probability()
        && evidence.metric.min.value == evidence.metric.max.value;
    let is_enough = evidence.metric.valid >= ITERATIONS_MIN && !awaits_event;
    let shortfall = estimate.and_then(|estimate| Some(estimate.interval?.error / target.of(estimate.mean)));
    let shortfall = shortfall.filter(|shortfall| is_enough && !shortfall.is_nan());
    Some(shortfall.map_or(f64::INFINITY, |shortfall| shortfall * shortfall))
}
