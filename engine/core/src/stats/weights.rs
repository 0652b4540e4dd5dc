//! A rare event's probability: the mean weight of the iterations in which it happened.

use super::estimate::Interval;
use super::unseen::skew;
use super::{Margins, TAIL, chance_unseen, critical};
use crate::report::{MetricReport, VariantReport};

/// An interval needs weights that are worth this many equal ones, of which none holds more than that share.
const WORTH_MIN: f64 = 60.0;
const HEAVIEST_SHARE_MAX: f64 = 0.06;

/// What one variant's weighing rounds have tallied.
pub(crate) struct Weights<'a> {
    of_failures: &'a MetricReport,
    /// The same with the invalid iterations, which may all be failures.
    at_worst: &'a MetricReport,
    /// Of the iterations, those that were not steered.
    ordinary_share: f64,
}

pub(crate) struct Probability {
    pub(crate) probability: f64,
    /// An error says why it is withheld.
    pub(crate) interval: Result<Interval, &'static str>,
}

impl<'a> Weights<'a> {
    /// The tallied columns are the margin itself, and then these two.
    pub(crate) const COLUMNS: usize = 3;

    pub(crate) fn of(report: &'a VariantReport, ordinary_share: f64) -> Option<Self> {
        Some(Self { of_failures: report.metric(1)?, at_worst: report.metric(2)?, ordinary_share })
    }

    pub(crate) fn count(&self) -> u64 {
        self.of_failures.valid
    }

    pub(crate) fn estimate(&self) -> Probability {
        let probability = self.of_failures.mean().min(1.0);
        let bounds = self.bounds().map(|critical::Bounds { low, high }| [low.max(0.0), high.min(1.0)]);
        Probability {
            probability,
            interval: bounds.map(|[low, high]| Interval { low, high, error: (high - low) / 2.0 }),
        }
    }

    fn bounds(&self) -> Result<critical::Bounds, &'static str> {
        let count = self.count();
        let sum = self.of_failures.sum.over(1);
        if self.ordinary_share == 1.0 {
            let unknown = self.at_worst.sum.over(1) - sum;
            return Ok(critical::binomial_despite(sum as u64, unknown as u64, count, TAIL));
        }
        let high = self.at_worst.mean() + margins(self.at_worst).above;
        if sum == 0.0 {
            let unseen = chance_unseen(count, TAIL) / self.ordinary_share;
            return Ok(critical::Bounds { low: 0.0, high: high + unseen });
        }
        let root_of_squares = self.of_failures.sum_of_squares.sqrt_over(1);
        if self.of_failures.max.value > HEAVIEST_SHARE_MAX * sum {
            return Err("one run carries much of it, so a way to fail has been sampled too thinly");
        }
        if sum < WORTH_MIN.sqrt() * root_of_squares {
            return Err("it rests on too few failures");
        }
        Ok(critical::Bounds { low: self.of_failures.mean() - margins(self.of_failures).below, high })
    }
}

fn margins(weights: &MetricReport) -> Margins {
    let count = weights.valid as f64;
    let margin = critical::normal(TAIL) * weights.std_dev().unwrap_or(0.0) / count.sqrt();
    Margins::even(margin).plus(skew(Margins { below: 0.0, above: weights.max.value / count }, TAIL))
}
