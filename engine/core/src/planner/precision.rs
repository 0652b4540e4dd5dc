//! The `target_error` rule.

use crate::Report;
use crate::intent::{Amount, Study};
use crate::report::{BUCKETS, VariantReport};
use crate::stats::Estimate;

/// No job stops on fewer iterations: smaller samples understate the variance of skewed metrics.
pub(super) const ITERATIONS_MIN: u64 = 1024;
/// Aiming past the prediction keeps runs whose variance came out low by luck from stopping first.
const OVERSHOOT: f64 = 1.1;
const GROWTH_MIN: f64 = 1.1;
/// Predictions from a small sample are not trusted further than this.
const GROWTH_MAX: f64 = 8.0;

/// How many iterations of each variant to reach next, or none if the `done` ones meet the target.
pub(super) fn iterations_needed(
    study: &Study,
    target: Amount,
    totals: &Report,
    variants: &[u32],
    done: u64,
) -> Option<u64> {
    if done < ITERATIONS_MIN {
        return Some(ITERATIONS_MIN);
    }
    let shortfalls =
        variants.iter().filter_map(|variant| shortfall(study, target, &totals.variants[variant]));
    // With no valid iteration anywhere, no target is met and the job runs out.
    let worst = shortfalls.reduce(f64::max).unwrap_or(f64::INFINITY);
    if worst <= 1.0 {
        return None;
    }
    let growth = (worst * worst * OVERSHOOT).clamp(GROWTH_MIN, GROWTH_MAX);
    Some(((done as f64 * growth) as u64).next_multiple_of(BUCKETS as u64))
}

/// The objective's error over its target. None for a variant that has no figures to refine.
fn shortfall(study: &Study, target: Amount, report: &VariantReport) -> Option<f64> {
    let estimate = Estimate::of(report, study.objective?)?;
    // Zero variance may only mean that the rare event has not happened yet.
    let is_informative =
        report.valid() >= ITERATIONS_MIN && estimate.std_dev.is_some_and(|std_dev| std_dev > 0.0);
    let ratio = estimate.error.filter(|_| is_informative).map(|error| error / target.of(estimate.mean));
    Some(ratio.filter(|ratio| !ratio.is_nan()).unwrap_or(f64::INFINITY))
}
