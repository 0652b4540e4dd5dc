use super::{TAIL, critical};
use crate::report::{Exact, MetricReport, VariantReport};

impl MetricReport {
    /// `n Σx² − (Σx)²`: the variance times `n (n − 1)`, with nothing lost to cancellation.
    pub(crate) fn scatter(&self, valid: u64) -> Exact {
        &self.sum_of_squares * valid - &self.sum * &self.sum
    }

    /// Whether every value was 0 or 1: between them, only those equal their squares.
    pub(crate) fn is_proportion(&self) -> bool {
        self.min.value >= 0.0 && self.max.value <= 1.0 && self.sum == self.sum_of_squares
    }
}

/// A metric's mean, and how well it is known.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    /// None for a single value.
    pub(crate) std_dev: Option<f64>,
    /// The 95% interval's ends.
    pub(crate) bounds: Option<(f64, f64)>,
    /// Half the interval's width.
    pub(crate) error: Option<f64>,
}

impl Estimate {
    /// None while no iteration is valid.
    pub(crate) fn of(variant: &VariantReport, metric: usize) -> Option<Self> {
        let (metric, valid) = (variant.metrics.get(metric)?, variant.valid());
        let mean = metric.sum.over(valid.into());
        let std_dev =
            (valid > 1).then(|| metric.scatter(valid).sqrt_over(u128::from(valid) * u128::from(valid - 1)));
        if metric.is_proportion() {
            let (low, high) = critical::binomial(metric.sum.over(1) as u64, valid);
            return Some(Self { mean, std_dev, bounds: Some((low, high)), error: Some((high - low) / 2.0) });
        }
        let error =
            std_dev.map(|std_dev| critical::student_t(valid - 1, TAIL) * (std_dev / (valid as f64).sqrt()));
        Some(Self { mean, std_dev, bounds: error.map(|error| (mean - error, mean + error)), error })
    }
}
