//! How well the mean of some values is known, with all that the probes and the search say of them.

use super::evidence::Probed;
use super::unseen::{Unseen, lean};
use super::{Evidence, MATERIAL, Margins, Scatter, TAIL, outliers};
use crate::report::Find;
use crate::{Doubt, Withheld};

/// A metric's values, or a function of them.
#[derive(Clone, Copy)]
pub(super) struct Values {
    pub(super) mean: f64,
    pub(super) std_dev: f64,
    pub(super) least: f64,
    pub(super) most: f64,
    /// What a shift of the mean is held against, to tell whether it matters.
    pub(super) size: f64,
}

pub(super) struct Spread {
    scatter: Scatter,
    /// The least margins, at 95%.
    least: Margins,
    unseen: Unseen,
}

impl Spread {
    /// None for a single value.
    pub(super) fn of_mean(evidence: Evidence<'_>) -> Option<Result<Self, Withheld>> {
        let metric = evidence.metric;
        let mean = metric.mean();
        let values = Values {
            mean,
            std_dev: metric.std_dev()?,
            least: metric.min.value,
            most: metric.max.value,
            size: mean.abs(),
        };
        let spread = Self::new(evidence, values, |value| value, evidence.finds());
        let spread = match evidence.scatter_of_scrambles() {
            Some(scatter) => {
                Self { scatter, least: evidence.least_margins(), unseen: spread.unseen.for_points() }
            }
            None => spread,
        };
        Some(spread.judged(evidence, values.size))
    }

    /// `values` describes what `function` makes of the metric's. There must be two at least.
    pub(super) fn of_function(
        evidence: Evidence<'_>,
        values: Values,
        function: impl Fn(f64) -> f64,
    ) -> Result<Self, Withheld> {
        let mean = evidence.metric.mean();
        let mapped = |find: Find| Find { deviation: function(mean + find.deviation) - values.mean, ..find };
        Self::new(evidence, values, &function, evidence.finds().into_iter().map(mapped).collect())
            .judged(evidence, values.size)
    }

    /// How far the truth may lie to each side, but for a chance of `tail` on each.
    pub(super) fn margins(&self, tail: f64) -> Margins {
        self.unseen
            .margins(self.scatter.t_margin(tail), self.scatter.lean, tail)
            .max(self.least.at_tail(tail))
    }

    fn new(evidence: Evidence<'_>, values: Values, function: impl Fn(f64) -> f64, finds: Vec<Find>) -> Self {
        let Values { mean, std_dev, least, most, .. } = values;
        let count = evidence.metric.valid;
        let stray = |Probed { chance, value }| Some(Find { chance, deviation: function(value?) - mean });
        let probed = evidence.probes().into_iter().filter_map(stray).collect();
        let farthest = Margins { below: mean - least, above: most - mean };
        let scatter = Scatter {
            df: count - 1,
            standard_error: std_dev / (count as f64).sqrt(),
            lean: lean(farthest, std_dev).times(1.0 / count as f64),
        };
        Self { scatter, least: Margins::even(0.0), unseen: Unseen::of(probed, finds, count, std_dev) }
    }

    fn judged(self, evidence: Evidence<'_>, size: f64) -> Result<Self, Withheld> {
        if evidence.awaits_probes() {
            return Err(Withheld { cause: Doubt::NotProbed, iterations_needed: None });
        }
        self.doubt(evidence, size).map_or(Ok(self), Err)
    }

    fn doubt(&self, evidence: Evidence<'_>, size: f64) -> Option<Withheld> {
        let unseen = &self.unseen;
        let widest = self.margins(TAIL).wider();
        let is_material = |reach: f64| reach > MATERIAL * size;
        let has_mean = evidence.is_searched() && unseen.fades;
        let of_outliers =
            outliers::doubt(evidence.metric).filter(|doubt| doubt.cause != Doubt::HeavyTail || !has_mean);
        if let Some(heavy) = of_outliers.filter(|doubt| doubt.cause == Doubt::HeavyTail) {
            return Some(heavy);
        }
        if unseen.dwarfs(self.scatter.t_margin(TAIL)) && is_material(unseen.reach()) {
            return Some(unseen.doubt());
        }
        let may_yet_vary = size == 0.0 || evidence.hides_randomness() || evidence.has_unreached_edge();
        let never_varied = widest == 0.0 && may_yet_vary && !evidence.is_fixed();
        let of_sameness =
            never_varied.then_some(Withheld { cause: Doubt::NeverVaried, iterations_needed: None });
        of_outliers.filter(|_| is_material(widest)).or(of_sameness)
    }
}
