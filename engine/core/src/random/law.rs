//! One distribution, with all its parameters known.

use super::bounds::Bounds;
use super::family::{Family, Flaw, Inverse, Numbers, Values};
use super::listed::Listed;
use super::metalog::Metalog;
use super::rank::{Rank, ln_sum};
use super::scores::rank_of;
use super::stream::Stream;

#[derive(Debug, Clone)]
pub(crate) enum Law {
    Family(&'static Family, Numbers),
    Metalog(Metalog),
    Listed(Listed),
    Cut(Box<Cut>),
}

/// The part of a distribution that lies between two bounds, made whole.
#[derive(Debug, Clone)]
pub(crate) struct Cut {
    uncut: Law,
    bounds: Bounds,
    from: Rank,
    to: Rank,
    ln_chance: f64,
}

impl Law {
    #[inline]
    pub(super) fn cut(self, bounds: Bounds) -> Result<Self, Flaw> {
        if bounds == Bounds::NONE {
            Ok(self)
        } else {
            Cut::new(self, bounds).map(|cut| Self::Cut(Box::new(cut)))
        }
    }

    pub(crate) fn is_continuous(&self) -> bool {
        match self {
            Self::Family(family, _) => family.is_continuous(),
            Self::Metalog(_) => true,
            Self::Listed(_) => false,
            Self::Cut(cut) => cut.uncut.is_continuous(),
        }
    }

    #[inline]
    pub(crate) fn draw(&self, stream: &mut Stream) -> f64 {
        match self {
            Self::Family(Family { sampler: Some(sampler), .. }, numbers) => (sampler.one)(*numbers, stream),
            Self::Listed(listed) => listed.at(stream.uniform()),
            _ => self.at_score(stream.normal()),
        }
    }

    /// The draw that has this normal score.
    pub(crate) fn at_score(&self, score: f64) -> f64 {
        match self {
            Self::Family(Family { inverse: Inverse::OfScore(at), .. }, numbers) => at(*numbers, score),
            Self::Listed(listed) => listed.at(rank_of(score)),
            _ => self.at(Rank::of_score(score)),
        }
    }

    pub(super) fn at(&self, rank: Rank) -> f64 {
        match self {
            Self::Family(Family { inverse: Inverse::OfScore(at), .. }, numbers) => at(*numbers, rank.score()),
            Self::Family(Family { inverse: Inverse::OfRank(at), .. }, numbers) => at(*numbers, rank),
            Self::Metalog(metalog) => metalog.at(rank),
            Self::Listed(listed) => listed.at(rank.below()),
            Self::Cut(cut) => cut.at(rank),
        }
    }

    pub(super) fn rank_of(&self, value: f64) -> Rank {
        match self {
            Self::Family(family, numbers) => family.rank_of(*numbers, value),
            Self::Metalog(metalog) => metalog.rank_of(value),
            Self::Listed(listed) => {
                let reached = listed.outcomes().filter(|outcome| outcome.value <= value);
                Rank::of_share(reached.map(|outcome| outcome.to - outcome.from).sum())
            }
            Self::Cut(cut) => cut.rank_of(value),
        }
    }
}

impl Cut {
    fn new(uncut: Law, mut bounds: Bounds) -> Result<Self, Flaw> {
        if matches!(uncut, Law::Family(family, _) if family.values == Values::Flags) {
            return Err(Flaw::new("true or false cannot be cut with `min` or `max`"));
        }
        let mut below_min = bounds.min;
        if !uncut.is_continuous() {
            bounds = Bounds { min: libm::ceil(bounds.min), max: libm::floor(bounds.max) };
            below_min = bounds.min - 1.0;
        }
        let from = uncut.rank_of(below_min);
        let to = uncut.rank_of(bounds.max);
        let ln_chance = from.ln_chance_up_to(to);
        if bounds.min <= bounds.max && ln_chance.is_finite() {
            Ok(Self { uncut, bounds, from, to, ln_chance })
        } else {
            Err(no_value_between())
        }
    }

    fn at(&self, rank: Rank) -> f64 {
        let ln_below = ln_sum(self.from.ln_below, rank.ln_below + self.ln_chance);
        let ln_above = ln_sum(self.to.ln_above, rank.ln_above + self.ln_chance);
        self.uncut.at(Rank::of_both(ln_below, ln_above)).clamp(self.bounds.min, self.bounds.max)
    }

    fn rank_of(&self, value: f64) -> Rank {
        let uncut = self.uncut.rank_of(value);
        Rank::of_both(
            self.from.ln_chance_up_to(uncut) - self.ln_chance,
            uncut.ln_chance_up_to(self.to) - self.ln_chance,
        )
    }
}

pub(super) fn no_value_between() -> Flaw {
    Flaw::new("none of its values lies between `min` and `max`")
}
