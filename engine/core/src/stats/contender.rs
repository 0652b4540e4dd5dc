//! A variant's objective, whichever statistic that is.

use super::{Figure, Gap, Margins, Paired, TAIL};
use crate::Withheld;

#[derive(Debug, Clone)]
pub(crate) enum Contender {
    /// A mean is paired over all its iterations, which is sharper.
    Mean(Paired),
    Other(Figure),
}

impl Contender {
    pub(crate) fn value(&self) -> f64 {
        match self {
            Self::Mean(paired) => paired.estimate.mean,
            Self::Other(figure) => figure.value,
        }
    }

    pub(crate) fn withheld(&self) -> Option<Withheld> {
        match self {
            Self::Mean(paired) => paired.estimate.withheld,
            Self::Other(figure) => figure.withheld,
        }
    }

    /// Whether it has bounds however its invalid iterations would have come out.
    pub(crate) fn can_be_judged(&self) -> bool {
        match self {
            Self::Mean(paired) => paired.can_be_judged(),
            Self::Other(figure) => figure.can_be_judged,
        }
    }

    /// For a probability: how far its invalid iterations could move it, beyond what its margins say.
    pub(crate) fn leeway(&self) -> Margins {
        match self {
            Self::Mean(paired) => paired.leeway(),
            Self::Other(_) => Margins::even(0.0),
        }
    }

    /// Whether it has met values far beyond all that the same variant had `earlier`.
    pub(crate) fn outgrows(&self, earlier: &Self) -> bool {
        self.range() > 3.0 * earlier.range()
    }

    /// A decision on it may be wrong with a chance of `tail`, which must be what a [`Figure`] was made for.
    pub(crate) fn minus(&self, other: &Self, tail: f64) -> Gap {
        match (self, other) {
            (Self::Other(ours), Self::Other(theirs)) => ours.minus(theirs),
            (Self::Mean(ours), Self::Mean(theirs)) => {
                let difference = ours.minus(theirs);
                Gap {
                    mean: difference.mean,
                    withheld: difference.withheld(),
                    shown: difference.margins(TAIL),
                    deciding: difference.margins(tail),
                    to_stop: difference.margins_to_stop(tail),
                    is_of_equals: difference.is_of_equals(),
                }
            }
            _ => unreachable!("a job has one objective"),
        }
    }

    fn range(&self) -> f64 {
        match self {
            Self::Mean(paired) => paired.range,
            Self::Other(figure) => figure.range,
        }
    }
}
