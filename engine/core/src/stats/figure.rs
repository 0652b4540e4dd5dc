//! Any statistic of a variant, ready to be compared with others or held to a limit.
//!
//! Two figures' margins combine by how closely the figures move together. That is read off the iterations
//! whose single values were kept, and taken at the low end of what those allow.

use std::sync::Arc;

use super::measure::Measure;
use super::{Estimate, Evidence, Gap, Margins, Ranks, TAIL};
use crate::intent::Statistic;
use crate::report::Exact;
use crate::{Doubt, Estimated, Withheld};

/// Over all variants. A race remembers many figures.
const INFLUENCES_OF_JOB: usize = 1 << 19;
/// A divisor must be known to within this share of itself.
const DIVISOR_MARGIN_MAX: f64 = 0.5;

#[derive(Debug, Clone)]
pub(crate) struct Figure {
    pub(crate) value: f64,
    pub(crate) withheld: Option<Withheld>,
    /// At 95%.
    shown: Option<Margins>,
    /// At the confidence that a decision needs.
    pub(crate) deciding: Option<Margins>,
    /// Whether it has bounds however its invalid iterations would have come out.
    pub(crate) can_be_judged: bool,
    pub(super) range: f64,
    slack: f64,
    /// How each of the first iterations pulls at it.
    influences: Arc<[f64]>,
    /// Only variants that are the same have the same.
    sums: Vec<Exact>,
}

impl Figure {
    /// A decision may be wrong with a chance of `tail`. None while a metric has no valid value.
    pub(crate) fn of<'a>(
        statistic: Statistic,
        tail: f64,
        evidence: impl Fn(usize) -> Option<Evidence<'a>>,
    ) -> Option<Self> {
        let first = evidence(statistic.metrics()[0])?;
        Some(match statistic {
            Statistic::Mean(_) => Self::of_mean(first, tail),
            Statistic::StdDev(_) => Self::new(first, &Measure::std_dev(first), tail),
            Statistic::Quantile { level, .. } => {
                Self::new(first, &Measure::quantile(&Ranks::of(first), level), tail)
            }
            Statistic::TailMean { level, .. } => {
                Self::new(first, &Measure::tail_mean(first, &Ranks::of(first), level), tail)
            }
            Statistic::Ratio { bottom, .. } => {
                Self::of_mean(first, tail).over(&Self::of_mean(evidence(bottom)?, tail))?
            }
        })
    }

    /// As a result gives it, with nothing known of single iterations. None if it is undefined.
    pub(super) fn stated(Estimated { mean, low, high, withheld, .. }: Estimated) -> Option<Self> {
        let value = mean?;
        Some(Self {
            value,
            withheld,
            shown: low.zip(high).map(|(low, high)| Margins { below: value - low, above: high - value }),
            deciding: None,
            can_be_judged: false,
            range: 0.0,
            slack: 0.0,
            influences: Arc::default(),
            sums: Vec::new(),
        })
    }

    pub(crate) fn estimate(&self) -> Estimate {
        Estimate::new(self.value, self.shown, self.withheld)
    }

    pub(crate) fn distance_to(self, wanted: f64) -> Self {
        let distance = (self.value - wanted).abs();
        let away = self.times((self.value - wanted).signum());
        let folded = |Margins { below, above }| Margins {
            below: below.min(distance),
            above: above.max(below - 2.0 * distance),
        };
        let is_on_one_side = away.deciding.is_some_and(|margins| margins.below < distance);
        Self {
            value: distance,
            shown: away.shown.map(folded),
            deciding: away.deciding.map(folded),
            influences: if is_on_one_side { away.influences.clone() } else { Arc::default() },
            ..away
        }
    }

    pub(super) fn minus(&self, other: &Self) -> Gap {
        self.minus_at(other, self.correlation_with(other))
    }

    pub(super) fn correlation_with(&self, other: &Self) -> f64 {
        least_correlation(&self.influences, &other.influences)
    }

    pub(super) fn minus_at(&self, other: &Self, correlation: f64) -> Gap {
        let combine = |ours: f64, theirs: f64| {
            let paired =
                libm::hypot(ours - theirs, (2.0 * (1.0 - correlation) * ours).sqrt() * theirs.sqrt());
            (paired + self.slack + other.slack).min(ours + theirs)
        };
        let margins = |ours: Option<Margins>, theirs: Option<Margins>| {
            let (ours, theirs) = ours.zip(theirs)?;
            Some(Margins {
                below: combine(ours.below, theirs.above),
                above: combine(ours.above, theirs.below),
            })
        };
        let deciding = margins(self.deciding, other.deciding);
        let mean = self.value - other.value;
        let are_twins = self.sums == other.sums && self.influences == other.influences;
        Gap {
            mean,
            withheld: self.withheld.or(other.withheld),
            shown: margins(self.shown, other.shown),
            deciding,
            to_stop: deciding,
            is_of_equals: mean == 0.0 && deciding.is_some_and(|margins| are_twins || margins.wider() == 0.0),
        }
    }

    fn of_mean(evidence: Evidence<'_>, tail: f64) -> Self {
        let figure = Self::new(evidence, &Measure::mean(evidence), tail);
        Self { can_be_judged: figure.can_be_judged || evidence.is_probability(), ..figure }
    }

    fn new(evidence: Evidence<'_>, measure: &Measure<'_>, tail: f64) -> Self {
        let metric = evidence.metric;
        let rows = evidence.single_rows().take(INFLUENCES_OF_JOB / evidence.variant_count());
        Self {
            value: measure.value,
            withheld: measure.withheld,
            shown: (measure.margins)(TAIL),
            deciding: (measure.margins)(tail),
            can_be_judged: evidence.invalid() == 0,
            range: metric.max.value - metric.min.value,
            slack: measure.slack,
            influences: measure
                .influence
                .as_ref()
                .map(|of| centred(rows.map(|row| row.map(of)).collect()))
                .unwrap_or_default(),
            sums: vec![metric.sum.clone(), metric.sum_of_squares.clone()],
        }
    }

    /// None while the divisor is 0.
    fn over(&self, divisor: &Self) -> Option<Self> {
        let value = Some(self.value / divisor.value).filter(|value| value.is_finite())?;
        let by_top = self.times(1.0 / divisor.value);
        let by_bottom = divisor.times(value / divisor.value);
        let linear = by_top.minus(&by_bottom);
        let widened = |margins: Option<Margins>, of_divisor: Option<Margins>| {
            let share = Some(of_divisor?.wider() / divisor.value.abs())
                .filter(|&share| share < DIVISOR_MARGIN_MAX)?;
            Some(margins?.times(1.0 / (1.0 - share)))
        };
        let shown = widened(linear.shown, divisor.shown);
        let is_unsure = shown.is_none() && linear.shown.is_some();
        Some(Self {
            value,
            withheld: linear
                .withheld
                .or(is_unsure.then_some(Withheld { cause: Doubt::UnsureDivisor, iterations_needed: None })),
            shown,
            deciding: widened(linear.deciding, divisor.deciding),
            can_be_judged: self.can_be_judged && divisor.can_be_judged,
            range: by_top.range.max(by_bottom.range),
            slack: by_top.slack + by_bottom.slack,
            influences: by_top
                .influences
                .iter()
                .zip(&*by_bottom.influences)
                .map(|(top, bottom)| top - bottom)
                .collect(),
            sums: [&self.sums[..], &divisor.sums].concat(),
        })
    }

    fn times(&self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            shown: self.shown.map(|margins| margins.times(factor)),
            deciding: self.deciding.map(|margins| margins.times(factor)),
            range: self.range * factor.abs(),
            slack: self.slack * factor.abs(),
            influences: self.influences.iter().map(|influence| influence * factor).collect(),
            ..self.clone()
        }
    }
}

/// So that their plain mean is the figure's error. An iteration without a value has no pull.
fn centred(influences: Vec<Option<f64>>) -> Arc<[f64]> {
    let valid = influences.iter().flatten().count() as f64;
    let mean = influences.iter().flatten().sum::<f64>() / valid;
    let weight = influences.len() as f64 / valid;
    influences
        .iter()
        .map(|influence| influence.map_or(0.0, |influence| (influence - mean) * weight))
        .collect()
}

/// With too few telling iterations, it assumes the worst.
fn least_correlation(ours: &[f64], theirs: &[f64]) -> f64 {
    let rows = ours.len().min(theirs.len());
    let [ours, theirs] = [ours, theirs].map(|influences| {
        let largest =
            influences[..rows].iter().fold(0.0, |largest: f64, influence| largest.max(influence.abs()));
        let scaled = Vec::from_iter(influences[..rows].iter().map(|influence| influence / largest));
        let length = scaled.iter().map(|influence| influence * influence).sum::<f64>().sqrt();
        Vec::from_iter(scaled.iter().map(|influence| influence / length))
    });
    let correlation: f64 = ours.iter().zip(&theirs).map(|(ours, theirs)| ours * theirs).sum();
    // One over the number of iterations that the variance really rests on.
    let lumpiness = |unit: &[f64]| unit.iter().map(|part| (part * part) * (part * part)).sum::<f64>();
    let lumpiness = lumpiness(&ours).max(lumpiness(&theirs));
    let doubt = 2.0 * ((1.0 - correlation * correlation).max(0.0) * lumpiness).sqrt() + 4.0 * lumpiness;
    if rows > 0 && correlation.is_finite() { (correlation - doubt).clamp(-1.0, 1.0) } else { -1.0 }
}
