//! A metric's mean, and how well it is known.

use super::critical::{self, Bounds};
use super::spread::Spread;
use super::{Evidence, Margins, TAIL};
use crate::report::{Exact, MetricReport};
use crate::{Estimated, Withheld};

/// With fewer events, even points do no better than random ones, and the scrambles' counts are too lopsided.
const SCRAMBLED_EVENTS_MIN: u64 = 100;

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
        if evidence.is_probability() {
            let Bounds { low, high } = probability(evidence, TAIL);
            return Self {
                mean,
                interval: Some(Interval { low, high, error: (high - low) / 2.0 }),
                withheld: None,
            };
        }
        match Spread::of_mean(evidence).transpose() {
            Ok(spread) => Self::new(mean, spread.map(|spread| spread.margins(TAIL)), None),
            Err(withheld) => Self::new(mean, None, Some(withheld)),
        }
    }

    pub(crate) fn new(mean: f64, margins: Option<Margins>, withheld: Option<Withheld>) -> Self {
        let interval = |Margins { below, above }| Interval {
            low: mean - below,
            high: mean + above,
            error: below.midpoint(above),
        };
        Self { mean, interval: margins.map(interval), withheld }
    }
}

impl From<Estimate> for Estimated {
    fn from(Estimate { mean, interval, withheld }: Estimate) -> Self {
        let finite = |part: fn(Interval) -> f64| interval.map(part).filter(|value| value.is_finite());
        Self {
            mean: Some(mean).filter(|mean| mean.is_finite()),
            error: finite(|interval| interval.error),
            low: finite(|interval| interval.low),
            high: finite(|interval| interval.high),
            withheld,
        }
    }
}

/// They hold however the invalid iterations would have come out.
pub(super) fn probability(evidence: Evidence<'_>, tail: f64) -> Bounds {
    let events = evidence.metric.sum.over(1) as u64;
    let trials = evidence.trials();
    let binomial = critical::binomial_despite(events, evidence.invalid(), trials, tail);
    let is_telling = events.min(evidence.metric.valid - events) >= SCRAMBLED_EVENTS_MIN;
    let Some(scatter) = evidence.scatter_of_scrambles().filter(|_| is_telling) else { return binomial };
    let margins = scatter.margins(tail).max(evidence.least_margins().at_tail(tail));
    let share = |events: u64| events as f64 / trials as f64;
    Bounds {
        low: (share(events) - margins.below).max(0.0),
        high: (share(events + evidence.invalid()) + margins.above).min(1.0),
    }
}
