//! A metric's mean, and how well it is known.

use super::evidence::Probed;
use super::unseen::{Unseen, lean};
use super::{Evidence, MATERIAL, Margins, TAIL, critical, outliers};
use crate::report::{Exact, Find, MetricReport};
use crate::{Doubt, Withheld};

impl MetricReport {
    pub(crate) fn mean(&self) -> f64 {
        self.sum.over(self.valid.into())
    }

    /// None for a single value.
    pub(crate) fn std_dev(&self) -> Option<f64> {
        let valid = u128::from(self.valid);
        (valid > 1).then(|| self.scatter().sqrt_over(valid * (valid - 1)))
    }

    /// `n Σx² − (Σx)²`: the variance times `n (n − 1)`, with nothing lost to cancellation.
    pub(crate) fn scatter(&self) -> Exact {
        &self.sum_of_squares * self.valid - &self.sum * &self.sum
    }

    /// Between 0 and 1, only those two equal their squares.
    pub(super) fn is_zero_or_one(&self) -> bool {
        self.min.value >= 0.0 && self.max.value <= 1.0 && self.sum == self.sum_of_squares
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    pub(crate) std_dev: Option<f64>,
    /// None for a single amount, and while it is withheld.
    pub(crate) interval: Option<Interval>,
    pub(crate) withheld: Option<Withheld>,
}

/// At 95%.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Interval {
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// Half its width.
    pub(crate) error: f64,
}

impl Estimate {
    pub(crate) fn of(evidence: Evidence<'_>) -> Self {
        let mean = evidence.metric.mean();
        let std_dev = evidence.metric.std_dev();
        let judged = if evidence.is_probability() {
            Some(Ok(probability(evidence)))
        } else {
            std_dev.map(|std_dev| amount(evidence, mean, std_dev))
        };
        Self { mean, std_dev, interval: judged.and_then(Result::ok), withheld: judged.and_then(Result::err) }
    }
}

/// It holds however the invalid iterations would have come out.
fn probability(evidence: Evidence<'_>) -> Interval {
    let events = evidence.metric.sum.over(1) as u64;
    let trials = evidence.report.iterations;
    let low = critical::binomial(events, trials).low;
    let high = critical::binomial(events + evidence.invalid(), trials).high;
    Interval { low, high, error: (high - low) / 2.0 }
}

fn amount(evidence: Evidence<'_>, mean: f64, std_dev: f64) -> Result<Interval, Withheld> {
    if evidence.awaits_probes() {
        return Err(Withheld { cause: Doubt::NotProbed, iterations_needed: None });
    }
    let metric = evidence.metric;
    let count = metric.valid as f64;
    let margin = critical::student_t(metric.valid - 1, TAIL) * (std_dev / count.sqrt());
    let stray = |Probed { chance, value }| Some(Find { chance, deviation: value? - mean });
    let probed = evidence.probes().filter_map(stray).collect();
    let unseen = Unseen::of(probed, evidence.finds(), metric.valid, std_dev);

    let farthest = Margins { below: mean - metric.min.value, above: metric.max.value - mean };
    let margins = unseen.margins(margin, lean(farthest, std_dev).times(1.0 / count), TAIL);
    let is_material = |reach: f64| reach > MATERIAL * mean.abs();
    let has_mean = evidence.is_searched() && unseen.fades;
    let doubt = outliers::doubt(metric, std_dev).filter(|doubt| doubt.cause != Doubt::HeavyTail || !has_mean);
    if let Some(heavy) = doubt.filter(|doubt| doubt.cause == Doubt::HeavyTail) {
        return Err(heavy);
    }
    if unseen.dwarfs(margin) && is_material(unseen.reach()) {
        return Err(unseen.doubt());
    }
    if let Some(seldom) = doubt.filter(|_| is_material(margins.wider())) {
        return Err(seldom);
    }
    let may_yet_vary = mean == 0.0 || evidence.hides_randomness() || evidence.has_unreached_edge();
    if margins.wider() == 0.0 && may_yet_vary && !evidence.is_fixed() {
        return Err(Withheld { cause: Doubt::NeverVaried, iterations_needed: None });
    }
    Ok(Interval {
        low: mean - margins.below,
        high: mean + margins.above,
        error: margins.below.midpoint(margins.above),
    })
}
