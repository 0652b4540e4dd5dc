//! The chance of each value of a metric that has only whole numbers.

use super::{Evidence, TAIL, critical};
use crate::OutcomeSummary;

/// Empty unless they are whole, and `most` or fewer.
pub(crate) fn outcomes(evidence: Evidence<'_>, most: usize) -> Vec<OutcomeSummary> {
    let metric = evidence.metric;
    let are_whole = || {
        metric
            .spans()
            .all(|span| span.low == span.high && span.low == libm::round(span.low) && span.low.abs() < 9e15)
    };
    if evidence.is_probability() || !are_whole() || metric.spans().count() > most || evidence.is_fixed() {
        return Vec::new();
    }
    let bounds = |count: u64| critical::binomial_despite(count, evidence.invalid(), evidence.trials(), TAIL);
    let mut reached = 0;
    let outcomes = metric.spans().map(|span| {
        reached += span.count;
        let own = bounds(span.count);
        let cumulative = bounds(reached);
        OutcomeSummary {
            value: span.low as i64,
            chance: span.count as f64 / metric.valid as f64,
            low: own.low,
            high: own.high,
            cumulative: reached as f64 / metric.valid as f64,
            cumulative_low: cumulative.low,
            cumulative_high: cumulative.high,
        }
    });
    outcomes.collect()
}
