//! A value's place in its distribution, precise however far out in either tail it lies.

use std::f64::consts::LN_2;

use super::scores::{ln_rank_of, score_of_ln};

/// Beyond this, a chance and its complement's logarithm differ only in sign.
const LN_TINY: f64 = -37.0;

/// The logarithms of the chance of a value at or below some point, and of one above it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rank {
    pub(super) ln_below: f64,
    pub(super) ln_above: f64,
}

impl Rank {
    pub(super) const LOWEST: Self = Self { ln_below: f64::NEG_INFINITY, ln_above: 0.0 };
    pub(super) const HIGHEST: Self = Self { ln_below: 0.0, ln_above: f64::NEG_INFINITY };

    pub(crate) fn of_share(below: f64) -> Self {
        Self::of_ln_below(libm::log(below.clamp(0.0, 1.0)))
    }

    pub(super) fn of_ln_below(ln_below: f64) -> Self {
        let ln_below = ln_below.clamp(f64::NEG_INFINITY, 0.0);
        Self { ln_below, ln_above: ln_rest(ln_below) }
    }

    pub(super) fn of_ln_above(ln_above: f64) -> Self {
        Self::of_ln_below(ln_above).flipped()
    }

    /// Goes by the smaller, which is the more precise.
    pub(super) fn of_both(ln_below: f64, ln_above: f64) -> Self {
        if ln_below < ln_above { Self::of_ln_below(ln_below) } else { Self::of_ln_above(ln_above) }
    }

    pub(crate) fn of_score(score: f64) -> Self {
        let lower = Self::of_ln_below(ln_rank_of(-score.abs()));
        if score > 0.0 { lower.flipped() } else { lower }
    }

    pub(super) fn of_logit(logit: f64) -> Self {
        Self { ln_below: -softplus(-logit), ln_above: -softplus(logit) }
    }

    pub(super) fn of_gumbel(value: f64) -> Self {
        if -value < LN_TINY { Self::of_ln_above(-value) } else { Self::of_ln_below(-libm::exp(-value)) }
    }

    pub(super) fn flipped(self) -> Self {
        Self { ln_below: self.ln_above, ln_above: self.ln_below }
    }

    pub(crate) fn below(self) -> f64 {
        libm::exp(self.ln_below)
    }

    pub(super) fn above(self) -> f64 {
        libm::exp(self.ln_above)
    }

    pub(super) fn is_lower(self) -> bool {
        self.ln_below < self.ln_above
    }

    /// The standard normal value of this rank.
    pub(crate) fn score(self) -> f64 {
        if self.is_lower() { score_of_ln(self.ln_below) } else { -score_of_ln(self.ln_above) }
    }

    /// The standard logistic value of this rank.
    pub(super) fn logit(self) -> f64 {
        self.ln_below - self.ln_above
    }

    /// The standard Gumbel value of this rank.
    pub(super) fn gumbel(self) -> f64 {
        if self.ln_above < LN_TINY { -self.ln_above } else { -libm::log(-self.ln_below) }
    }

    /// The logarithm of the chance between it and a higher rank.
    pub(crate) fn ln_chance_up_to(self, higher: Self) -> f64 {
        if self.is_lower() {
            ln_difference(higher.ln_below, self.ln_below)
        } else {
            ln_difference(self.ln_above, higher.ln_above)
        }
    }
}

/// `ln(1 − e^x)`.
pub(super) fn ln_rest(x: f64) -> f64 {
    if x > -LN_2 { libm::log(-libm::expm1(x)) } else { libm::log1p(-libm::exp(x)) }
}

/// `ln(1 + e^x)`, without overflow.
pub(super) fn softplus(x: f64) -> f64 {
    x.max(0.0) + libm::log1p(libm::exp(-x.abs()))
}

/// `ln(e^a + e^b)`.
pub(super) fn ln_sum(a: f64, b: f64) -> f64 {
    if a == b { a + LN_2 } else { a.max(b) + softplus(-(a - b).abs()) }
}

/// `ln(e^larger − e^smaller)`.
fn ln_difference(larger: f64, smaller: f64) -> f64 {
    if smaller >= larger { f64::NEG_INFINITY } else { larger + ln_rest(smaller - larger) }
}
