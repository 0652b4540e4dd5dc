//! From reports to intervals.

mod critical;
mod drawing;
mod estimate;
mod evidence;
mod outliers;
mod paired;
mod ranks;
mod unseen;

pub(crate) use critical::{chance_unseen, iterations_to_see, student_t};
pub(crate) use drawing::drawn_histogram;
pub(crate) use estimate::Estimate;
pub(crate) use evidence::Evidence;
pub(crate) use paired::{Difference, Paired};
pub(crate) use ranks::Ranks;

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
    fn even(margin: f64) -> Self {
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

    fn times(self, factor: f64) -> Self {
        Self { below: self.below * factor, above: self.above * factor }
    }
}

/// A count of iterations to suggest: rounded up to one digit.
fn round_up(iterations: f64) -> u64 {
    let whole = (iterations as u64).clamp(1, 1 << 60);
    whole.next_multiple_of(10u64.pow(whole.ilog10()))
}
