//! Differences between variants that ran the same iterations.
//!
//! Variants share their random streams, so most of their noise cancels. The buckets are independent
//! samples of what is left, which gives a t interval without keeping any single iteration.

use super::critical;
use crate::report::{MetricReport, VariantReport};

/// Paired scatter this far below the values themselves is only their rounding.
const ROUNDING: f64 = 1e-13;

/// One variant's objective, ready to be compared with others.
pub(crate) struct Paired<'a> {
    report: &'a VariantReport,
    objective: &'a MetricReport,
    /// How far each bucket pulls the mean from where it is.
    pulls: Vec<f64>,
}

impl<'a> Paired<'a> {
    /// None while no iteration is valid.
    pub(crate) fn of(report: &'a VariantReport, objective: usize) -> Option<Self> {
        let (objective, valid) = (report.metrics.get(objective)?, report.valid());
        let squared = u128::from(valid) * u128::from(valid);
        let pulls = report.buckets.iter().map(|b| (&b.sum * valid - &objective.sum * b.valid).over(squared));
        Some(Self { report, objective, pulls: pulls.collect() })
    }

    pub(crate) fn minus(&self, other: &Self) -> Difference {
        let (ours, theirs) = (self.report.valid(), other.report.valid());
        let gap = &self.objective.sum * theirs - &other.objective.sum * ours;
        let buckets = self.report.buckets.iter().zip(&other.report.buckets);
        let filled = buckets.filter(|(a, b)| a.valid + b.valid > 0).count() as u64;
        let scatter = self.pulls.iter().zip(&other.pulls).fold(0.0, |sum, (a, b)| libm::hypot(sum, a - b));

        let (a, b) = (self.objective, other.objective);
        let magnitude = [a.min, a.max, b.min, b.max].iter().fold(0.0, |most: f64, x| most.max(x.value.abs()));
        let iterations = ours.min(theirs);
        Difference {
            mean: gap.over(u128::from(ours) * u128::from(theirs)),
            standard_error: scatter * (filled as f64 / (filled.max(2) - 1) as f64).sqrt(),
            df: if iterations > 1 { filled.saturating_sub(1) } else { 0 },
            iterations,
            never_varied: scatter * (iterations as f64).sqrt() <= ROUNDING * magnitude,
            range: (a.max.value - a.min.value).max(b.max.value - b.min.value),
            of_proportions: a.is_proportion() && b.is_proportion(),
        }
    }
}

/// The difference between two variants' means.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Difference {
    pub(crate) mean: f64,
    standard_error: f64,
    df: u64,
    iterations: u64,
    /// The difference was the same in every iteration.
    never_varied: bool,
    /// The wider of the two variants' ranges.
    range: f64,
    of_proportions: bool,
}

impl Difference {
    /// How far the true difference may lie to one side, but for a chance of `tail`.
    pub(crate) fn margin(&self, tail: f64) -> Option<f64> {
        if self.never_varied && self.of_proportions {
            return Some(self.unseen_share(tail));
        }
        (self.df > 0).then(|| critical::student_t(self.df, tail) * self.standard_error)
    }

    /// The margin for a decision that ends sampling, which must not rest on zero variance: a
    /// difference that never varied may yet do so, by as much as the objective itself has.
    pub(crate) fn margin_to_stop(&self, tail: f64) -> Option<f64> {
        if self.never_varied && !self.of_proportions {
            return (self.range > 0.0).then(|| self.range * self.unseen_share(tail));
        }
        self.margin(tail)
    }

    /// The largest share of iterations that could behave otherwise and yet have gone unseen.
    fn unseen_share(&self, tail: f64) -> f64 {
        -libm::log(tail) / self.iterations as f64
    }
}
