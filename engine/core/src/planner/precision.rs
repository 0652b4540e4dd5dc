//! Whether a job has measured enough.

use super::Stage;
use super::field::Field;
use super::schedule::{ITERATIONS_MIN, first_look, next_look};
use crate::Doubt;
use crate::intent::{Amount, Statistic};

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
