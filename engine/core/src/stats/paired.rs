//! Differences between variants that ran the same iterations.
//!
//! Variants share their random streams, so most of their noise cancels. The buckets are independent
//! samples of what is left, which gives a t interval without keeping any single iteration.

use std::sync::Arc;

use super::evidence::Probed;
use super::unseen::Unseen;
use super::{Estimate, Evidence, MATERIAL, Margins, Scatter, TAIL, critical};
use crate::report::{BUCKETS, Exact, Find};
use crate::{Delta, Doubt, Withheld};

/// Paired scatter this far below the values themselves is only their rounding.
const ROUNDING: f64 = 1e-13;
/// Variants that never differed are the same, unless the unseen could part them by this share of their range.
const NEGLIGIBLE: f64 = 1e-6;

/// One variant's mean of a metric, ready to be compared with others.
#[derive(Debug, Clone)]
pub(crate) struct Paired {
    pub(crate) estimate: Estimate,
    /// That of random iterations which would give the mean as well.
    std_dev: f64,
    /// For even points: the least margins, at 95%.
    least: Option<Margins>,
    sum: Exact,
    valid: u64,
    invalid: u64,
    /// How far each bucket pulls the mean from where it is. None for an empty one.
    pulls: Vec<Option<f64>>,
    pub(super) range: f64,
    /// The size of its largest value.
    magnitude: f64,
    is_probability: bool,
    hides_randomness: bool,
    has_unreached_edge: bool,
    probes: Arc<[Probed]>,
    finds: Vec<Find>,
}

impl Paired {
    pub(crate) fn of(evidence: Evidence<'_>) -> Self {
        let metric = evidence.metric;
        let valid = metric.valid;
        Self {
            estimate: Estimate::of(evidence),
            std_dev: evidence.scatter_of_scrambles().map_or(metric.std_dev().unwrap_or(0.0), |scatter| {
                scatter.standard_error * (valid as f64).sqrt()
            }),
            least: evidence.is_scrambled().then(|| evidence.least_margins()),
            sum: metric.sum.clone(),
            valid,
            invalid: evidence.invalid(),
            pulls: evidence.pulls().chain(std::iter::repeat(None)).take(BUCKETS).collect(),
            range: metric.max.value - metric.min.value,
            magnitude: metric.max.value.abs().max(metric.min.value.abs()),
            is_probability: evidence.is_probability(),
            hides_randomness: evidence.hides_randomness(),
            has_unreached_edge: evidence.has_unreached_edge(),
            probes: evidence.probes().into(),
            finds: evidence.finds(),
        }
    }

    /// Whether its mean has bounds however its invalid iterations would have come out.
    pub(crate) fn can_be_judged(&self) -> bool {
        self.invalid == 0 || self.is_probability
    }

    pub(crate) fn delta_to(&self, other: &Self) -> Delta {
        let difference = self.minus(other);
        super::delta(difference.mean, difference.margins(TAIL), difference.withheld())
    }

    /// For a probability: how far its invalid iterations could move it.
    pub(crate) fn leeway(&self) -> Margins {
        let share =
            if self.is_probability { self.invalid as f64 / (self.valid + self.invalid) as f64 } else { 0.0 };
        Margins { below: self.estimate.mean, above: 1.0 - self.estimate.mean }.times(share)
    }

    pub(super) fn minus(&self, other: &Self) -> Difference {
        let gap = &self.sum * other.valid - &other.sum * self.valid;
        let mean = gap.over(u128::from(self.valid) * u128::from(other.valid));
        let iterations = self.valid.min(other.valid);
        let root = (iterations as f64).sqrt();

        let filled = self.pulls.iter().zip(&other.pulls).filter(|(ours, theirs)| ours.or(**theirs).is_some());
        let pulls: Vec<_> =
            filled.map(|(ours, theirs)| ours.unwrap_or(0.0) - theirs.unwrap_or(0.0)).collect();
        let scatter = Scatter::of(&pulls);
        let standard_error = scatter.standard_error;

        let rounding = ROUNDING * self.magnitude.max(other.magnitude);
        let probed = self.probed_minus(other, mean, rounding);
        let found = self.found_minus(other, rounding);
        let never_varied = standard_error * root <= rounding;
        let own_error = |side: &Self| side.std_dev / root;
        // A doubt about either variant stands, unless the pairing has cancelled what it is about.
        let doubt_of = |side: &Self| {
            side.estimate.withheld.filter(|why| match why.cause {
                Doubt::HeavyTail => !never_varied,
                Doubt::RareDraws => !never_varied && 2.0 * standard_error > own_error(side),
                Doubt::NeverVaried | Doubt::NotProbed | Doubt::UnsureDivisor | Doubt::Unknown => false,
            })
        };
        let ours = self.leeway();
        let theirs = other.leeway();
        let unseen = Unseen::of(probed, found, iterations, standard_error * root);
        Difference {
            mean,
            scatter: Scatter {
                standard_error: if never_varied && standard_error > 0.0 { rounding } else { standard_error },
                df: if iterations > 1 { scatter.df } else { 0 },
                ..scatter
            },
            least: self.least.zip(other.least).map_or(Margins::even(0.0), |(ours, theirs)| ours.max(theirs)),
            iterations,
            unseen: if self.least.is_some() { unseen.for_points() } else { unseen },
            leeway: Margins { below: ours.below + theirs.above, above: ours.above + theirs.below },
            doubt: doubt_of(self).or(doubt_of(other)),
            noise: own_error(self).min(own_error(other)),
            never_varied,
            is_zero: mean.abs() <= rounding && self.invalid == other.invalid,
            range: self.range.max(other.range),
            is_blank: self.range.max(other.range) == 0.0
                && (self.has_unreached_edge || other.has_unreached_edge),
            of_probabilities: self.is_probability && other.is_probability,
            hides_randomness: self.hides_randomness,
        }
    }

    fn probed_minus(&self, other: &Self, mean: f64, rounding: f64) -> Vec<Find> {
        let stray = |(ours, theirs): (&Probed, &Probed)| {
            let deviation = ours.value? - theirs.value? - mean;
            let is_rounding = deviation.abs() <= rounding.max(ROUNDING * ours.value?.abs());
            (!is_rounding).then_some(Find { chance: ours.chance, deviation })
        };
        self.probes.iter().zip(&*other.probes).filter_map(stray).collect()
    }

    /// Two searches that give the very same chance went the same way, and found the same draws.
    fn found_minus(&self, other: &Self, rounding: f64) -> Vec<Find> {
        let mut finds = self.finds.clone();
        for theirs in &other.finds {
            let is_alike =
                |ours: &&mut Find| ours.chance == theirs.chance && ours.deviation * theirs.deviation > 0.0;
            match finds.iter_mut().take(self.finds.len()).find(is_alike) {
                Some(ours) => {
                    let rest = ours.deviation - theirs.deviation;
                    let is_rounding = rest.abs() <= rounding.max(ROUNDING * theirs.deviation.abs());
                    ours.deviation = if is_rounding { 0.0 } else { rest };
                }
                None => finds.push(Find { deviation: -theirs.deviation, ..*theirs }),
            }
        }
        finds
    }
}

/// The difference between two variants' means.
#[derive(Debug, Clone)]
pub(super) struct Difference {
    pub(crate) mean: f64,
    scatter: Scatter,
    /// The least margins, at 95%.
    least: Margins,
    iterations: u64,
    unseen: Unseen,
    /// How far the invalid iterations of two probabilities could move it.
    leeway: Margins,
    doubt: Option<Withheld>,
    /// The smaller of the two variants' own standard errors.
    noise: f64,
    /// The difference was the same in every iteration.
    never_varied: bool,
    is_zero: bool,
    /// The wider of the two variants' ranges.
    range: f64,
    /// Neither variant has varied, and nothing says what either does beyond some edge.
    is_blank: bool,
    of_probabilities: bool,
    hides_randomness: bool,
}

impl Difference {
    /// Neither an iteration nor a probe has told the two apart.
    pub(crate) fn is_of_equals(&self) -> bool {
        self.never_varied && self.is_zero && !self.is_blank && self.unseen.reach() <= NEGLIGIBLE * self.range
    }

    pub(crate) fn withheld(&self) -> Option<Withheld> {
        if self.scatter.df == 0 || self.of_probabilities {
            return None;
        }
        let is_material = self.unseen.reach() > MATERIAL * self.mean.abs().max(self.noise);
        let is_dwarfed = is_material && self.unseen.dwarfs(self.scatter.t_margin(TAIL));
        self.doubt.or(is_dwarfed.then(|| self.unseen.doubt()))
    }

    /// How far the truth may lie to each side, but for a chance of `tail` on each. None while it is withheld.
    pub(crate) fn margins(&self, tail: f64) -> Option<Margins> {
        if self.scatter.df == 0 || self.withheld().is_some() {
            return None;
        }
        // What an event that has not been seen could change, if it is of the size given here.
        let jump = match (self.of_probabilities, self.never_varied && self.hides_randomness) {
            (true, _) => 1.0,
            (false, true) if self.is_zero => self.range,
            (false, true) => self.mean.abs(),
            (false, false) => 0.0,
        };
        let margins = self.unseen.margins(self.scatter.t_margin(tail), self.scatter.lean, tail);
        let margins = margins.max(self.least.at_tail(tail));
        Some(margins.max(self.unseen_jump(jump, tail)).plus(self.leeway))
    }

    /// The margins for a decision that ends sampling, which must not rest on zero variance: a
    /// difference that never varied may yet do so, by as much as the objective itself has.
    pub(crate) fn margins_to_stop(&self, tail: f64) -> Option<Margins> {
        if self.is_blank && !self.of_probabilities {
            return None;
        }
        let jump = if self.never_varied { self.range } else { 0.0 };
        Some(self.margins(tail)?.max(self.unseen_jump(jump, tail)))
    }

    fn unseen_jump(&self, jump: f64, tail: f64) -> Margins {
        Margins::even(jump * critical::chance_unseen(self.iterations, tail))
    }
}
