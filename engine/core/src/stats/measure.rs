//! A metric's mean, quantile or standard deviation, with margins for any confidence.

use super::spread::{Spread, Values};
use super::{Estimate, Evidence, Margins, Ranks, TAIL, critical, doubt_of_variance, estimate, too_few};
use crate::{Doubt, Withheld};

pub(crate) struct Measure<'a> {
    pub(super) value: f64,
    pub(super) withheld: Option<Withheld>,
    /// For the chance of lying beyond each. None where the iterations do not reach so far.
    pub(super) margins: Box<dyn Fn(f64) -> Option<Margins> + 'a>,
    /// The part of the margins that comes of the histogram's bins, and that no pairing cancels.
    pub(super) slack: f64,
    /// How one value pulls at it, but for a constant. None if it moves in jumps, or rests on even points.
    pub(super) influence: Option<Box<dyn Fn(f64) -> f64>>,
}

impl<'a> Measure<'a> {
    pub(crate) fn estimate(&self) -> Estimate {
        Estimate::new(self.value, (self.margins)(TAIL), self.withheld)
    }

    /// One without an interval.
    pub(super) fn bare(value: f64, withheld: Option<Withheld>) -> Self {
        Self { value, withheld, margins: Box::new(|_| None), slack: 0.0, influence: None }
    }

    pub(super) fn mean(evidence: Evidence<'a>) -> Self {
        let mean = evidence.metric.mean();
        // How single values move together says nothing of the errors that even points leave.
        let influence = (!evidence.is_scrambled()).then_some(Box::new(|value| value) as _);
        let bare = Self { influence, ..Self::bare(mean, None) };
        if evidence.is_probability() {
            let margins = move |tail| {
                let bounds = estimate::probability(evidence, tail);
                Some(Margins { below: mean - bounds.low, above: bounds.high - mean })
            };
            let slack = evidence.invalid() as f64 / evidence.trials() as f64;
            return Self { margins: Box::new(margins), slack, ..bare };
        }
        match Spread::of_mean(evidence) {
            Some(Ok(spread)) => Self { margins: Box::new(move |tail| Some(spread.margins(tail))), ..bare },
            judged => Self { withheld: judged.and_then(Result::err), ..bare },
        }
    }

    pub(super) fn quantile(ranks: &'a Ranks, level: f64) -> Self {
        let value = ranks.quantile(level);
        let margins = move |tail| {
            let bounds = ranks.bounds(level, tail);
            Some(Margins { below: (value - bounds.low?).max(0.0), above: (bounds.high? - value).max(0.0) })
        };
        if margins(TAIL).is_none() {
            return Self::bare(value, Some(too_few(level.min(1.0 - level))));
        }
        let is_above = Box::new(move |other: f64| f64::from(other > value));
        let influence = (!ranks.is_repeated(value)).then_some(is_above as _);
        Self { value, withheld: None, margins: Box::new(margins), slack: ranks.blur(level), influence }
    }

    /// The variance is the mean of the squared distances, which are here in units of itself.
    pub(super) fn std_dev(evidence: Evidence<'a>) -> Self {
        let metric = evidence.metric;
        let count = metric.valid as f64;
        let mean = metric.mean();
        let Some(std_dev) = metric.std_dev().filter(|&std_dev| std_dev > 0.0) else {
            let of_mean = Estimate::of(evidence);
            let is_sure = of_mean.interval.is_some_and(|interval| interval.error == 0.0);
            let doubt =
                of_mean.withheld.unwrap_or(Withheld { cause: Doubt::NeverVaried, iterations_needed: None });
            return Self {
                margins: Box::new(move |_| is_sure.then_some(Margins::even(0.0))),
                ..Self::bare(0.0, (!is_sure).then_some(doubt))
            };
        };
        let square = move |value: f64| ((value - mean) / std_dev) * ((value - mean) / std_dev);
        let fourth_powers = metric.spans().map(|span| {
            let square = square(span.low.midpoint(span.high));
            span.count as f64 * square * square
        });
        let kurtosis = (fourth_powers.sum::<f64>() / count).max(1.0);
        if let Some(doubt) = doubt_of_variance(count, kurtosis) {
            return Self::bare(std_dev, Some(doubt));
        }
        let most = square(metric.min.value).max(square(metric.max.value));
        let squares = Values { mean: 1.0, std_dev: (kurtosis - 1.0).sqrt(), least: 0.0, most, size: 2.0 };
        let spread = match Spread::of_function(evidence, squares, square) {
            Ok(spread) => spread,
            Err(withheld) => return Self::bare(std_dev, Some(withheld)),
        };
        let margins = move |tail| {
            let of_variance = spread.margins(tail);
            // The mean that they are measured from has an error too, which is all there is for a coin.
            let of_mean = critical::normal(tail) * critical::normal(tail) / count;
            let below = 1.0 - (1.0 - of_variance.below - 1.0 / count).max(0.0).sqrt();
            Some(Margins { below, above: (1.0 + of_variance.above + of_mean).sqrt() - 1.0 }.times(std_dev))
        };
        Self { margins: Box::new(margins), influence: Some(Box::new(square)), ..Self::bare(std_dev, None) }
    }
}

/// Why a metric's deviation has no interval.
pub(crate) fn doubt_of_spread(evidence: Evidence<'_>) -> Option<Withheld> {
    Measure::std_dev(evidence).withheld
}
