//! From reports to intervals.

mod change;
mod contender;
mod critical;
mod drawing;
mod estimate;
mod evidence;
mod figure;
mod measure;
mod outcomes;
mod outliers;
mod paired;
mod ranks;
mod scatter;
mod spread;
mod tail_mean;
mod unseen;
mod weights;

pub(crate) use change::Change;
pub(crate) use contender::Contender;
pub(crate) use critical::{chance_unseen, iterations_to_see, student_t};
pub(crate) use drawing::drawn_histogram;
pub(crate) use estimate::Estimate;
pub(crate) use evidence::Evidence;
pub(crate) use figure::Figure;
pub(crate) use measure::{Measure, doubt_of_spread};
pub(crate) use outcomes::outcomes;
pub(crate) use paired::Paired;
pub(crate) use ranks::Ranks;
pub(crate) use scatter::Scatter;
pub(crate) use weights::Weights;

use crate::{Delta, Doubt, Withheld};

/// The chance on each side of a 95% interval.
pub(crate) const TAIL: f64 = 0.025;
/// What has not been seen withholds an interval only if it could move the figure by this share of itself.
const MATERIAL: f64 = 0.01;

/// How far the truth may lie to each side of a mean.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Margins {
    pub(crate) below: f64,
    pub(crate) above: f64,
}

impl Margins {
    pub(crate) fn even(margin: f64) -> Self {
        Self { below: margin, above: margin }
    }

    pub(crate) fn wider(self) -> f64 {
        self.below.max(self.above)
    }

    fn max(self, other: Self) -> Self {
        Self { below: self.below.max(other.below), above: self.above.max(other.above) }
    }

    fn plus(self, other: Self) -> Self {
        Self { below: self.below + other.below, above: self.above + other.above }
    }

    /// From those that an unseen event has at 95%, the ones for another chance on each side.
    fn at_tail(self, tail: f64) -> Self {
        self.times(libm::log(tail) / libm::log(TAIL))
    }

    /// Those of the figure times `factor`.
    pub(crate) fn times(self, factor: f64) -> Self {
        let [below, above] = if factor < 0.0 { [self.above, self.below] } else { [self.below, self.above] };
        Self { below: below * factor.abs(), above: above * factor.abs() }
    }
}

/// One variant's figure minus another's. Margins are none while they are withheld.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gap {
    pub(crate) mean: f64,
    pub(crate) withheld: Option<Withheld>,
    /// At 95%.
    shown: Option<Margins>,
    /// For calling one of them worse.
    pub(crate) deciding: Option<Margins>,
    /// For a decision that ends sampling.
    pub(crate) to_stop: Option<Margins>,
    /// Neither an iteration nor a probe has told the two apart.
    pub(crate) is_of_equals: bool,
}

impl Gap {
    pub(crate) fn without_decisions(self) -> Self {
        Self { deciding: None, to_stop: None, ..self }
    }

    pub(crate) fn is_shown_positive(&self) -> bool {
        self.deciding.is_some_and(|margins| self.mean > margins.below)
    }

    pub(crate) fn delta(&self) -> Delta {
        delta(self.mean, self.shown, self.withheld)
    }
}

/// Its interval is made even, by its wider side.
fn delta(mean: f64, margins: Option<Margins>, withheld: Option<Withheld>) -> Delta {
    let error = margins.map(Margins::wider);
    Delta {
        mean: Some(mean).filter(|mean| mean.is_finite()),
        error: error.filter(|error| error.is_finite()),
        withheld,
    }
}

/// For a figure that rests on this share of the iterations, which are too few so far.
fn too_few(share: f64) -> Withheld {
    Withheld {
        cause: Doubt::RareDraws,
        iterations_needed: Some(round_up(2.0 * unseen::WELL_SEEN / share - 0.5)),
    }
}

/// Set if a few far values carry the variance of so many.
pub(crate) fn doubt_of_variance(count: f64, kurtosis: f64) -> Option<Withheld> {
    (count < unseen::WELL_SEEN * kurtosis).then(|| too_few(1.0 / kurtosis))
}

/// A count of iterations to suggest: rounded up to one digit.
fn round_up(iterations: f64) -> u64 {
    let whole = (iterations as u64).clamp(1, 1 << 60);
    whole.next_multiple_of(10u64.pow(whole.ilog10()))
}
