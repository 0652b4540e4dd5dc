//! When a job has measured enough.

use super::Stage;
use crate::intent::Amount;
use crate::report::BUCKETS;
use crate::stats::{Estimate, iterations_to_see};
use crate::{Doubt, Intent};

/// No job stops on fewer iterations: smaller samples understate the variance of skewed metrics.
const ITERATIONS_MIN: u64 = 1024;
/// Aiming past the prediction keeps runs whose variance came out low by luck from stopping first.
const OVERSHOOT: f64 = 1.1;
const GROWTH_MIN: f64 = 1.1;
/// Predictions from a small sample are not trusted further than this.
const GROWTH_MAX: f64 = 8.0;
/// While an interval is withheld, nothing says how near it is.
const GROWTH_IN_DOUBT: f64 = 2.0;

/// Nothing is decided on fewer iterations, since no probe can look inside a user's program.
pub(super) fn floor(intent: &Intent) -> u64 {
    if intent.hides_randomness() { iterations_to_see(intent.study.rarest_event) } else { 0 }
}

/// How many iterations of each variant to reach next, or none if the `done` ones meet the target.
pub(super) fn iterations_needed(
    stage: Stage<'_>,
    target: Amount,
    variants: &[u32],
    done: u64,
) -> Option<u64> {
    let least = ITERATIONS_MIN.max(floor(stage.intent));
    if done < least {
        return Some(least);
    }
    let growths = variants.iter().filter_map(|&variant| growth(stage, target, variant));
    // With no valid iteration anywhere, no target is met and the job runs out.
    let most = growths.reduce(f64::max).unwrap_or(f64::INFINITY);
    (most > 1.0).then(|| grown(done, (most * OVERSHOOT).clamp(GROWTH_MIN, GROWTH_MAX)))
}

/// For finalists without a target: as many as the race took, and then more while an interval is withheld.
pub(super) fn iterations_to_trust(stage: Stage<'_>, finalists: &[u32], raced: u64, done: u64) -> u64 {
    let least = raced.max(ITERATIONS_MIN);
    let awaits_draws = |&variant: &u32| {
        let withheld = stage.estimate(variant).and_then(|estimate| estimate.withheld);
        withheld.is_some_and(|withheld| withheld.cause != Doubt::NeverVaried)
    };
    if done >= least && finalists.iter().any(awaits_draws) { grown(done, GROWTH_IN_DOUBT) } else { least }
}

fn grown(done: u64, growth: f64) -> u64 {
    ((done as f64 * growth) as u64).next_multiple_of(BUCKETS as u64)
}

/// How many times its iterations a variant needs to meet the target. None if it has no figures to refine.
fn growth(stage: Stage<'_>, target: Amount, variant: u32) -> Option<f64> {
    let evidence = stage.objective(variant)?;
    let estimate = Estimate::of(evidence);
    // An event that has not happened yet has no size to hold a target to.
    let awaits_event = evidence.is_probability() && estimate.std_dev == Some(0.0);
    if evidence.metric.valid < ITERATIONS_MIN || awaits_event {
        return Some(f64::INFINITY);
    }
    let Some(interval) = estimate.interval else { return Some(GROWTH_IN_DOUBT) };
    let shortfall = interval.error / target.of(estimate.mean);
    Some(if shortfall.is_nan() { f64::INFINITY } else { shortfall * shortfall })
}
