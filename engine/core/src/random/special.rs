//! The incomplete gamma and beta functions and their inverses, on which most distributions rest.

use std::f64::consts::LN_2;

use super::rank::{Rank, softplus};
use super::roots::root_near;

/// Beyond this shape, a saddlepoint approximation is better than the series, whose terms cancel.
const SHAPE_MAX: f64 = 1e5;
const TERMS_MAX: u32 = 10_000;
const PRECISION: f64 = 1e-15;
/// Beyond this, Student's t is as good as normal.
const DF_MAX: f64 = 1e9;

/// Of `e^ln_value` in a gamma distribution of scale 1. Small shapes would underflow without the logarithm.
pub(super) fn gamma_rank(shape: f64, ln_value: f64) -> Rank {
    let value = libm::exp(ln_value);
    if value == f64::INFINITY {
        return Rank::HIGHEST;
    }
    if shape > SHAPE_MAX {
        let excess = libm::expm1(ln_value - libm::log(shape));
        return saddlepoint(shape * ln1p_gap(excess), excess * shape.sqrt(), 2.0 / shape.sqrt());
    }
    let ln_front = shape * ln_value - value - libm::lgamma(shape);
    if value < shape + 1.0 {
        let mut term = 1.0 / shape;
        let mut sum = term;
        for index in 1..TERMS_MAX {
            term *= value / (shape + f64::from(index));
            sum += term;
            if term < PRECISION * sum {
                break;
            }
        }
        return Rank::of_ln_below(ln_front + libm::log(sum));
    }
    let first = value + 1.0 - shape;
    let fraction = continued_fraction(first, |index| Term {
        numerator: index * (shape - index),
        denominator: first + 2.0 * index,
    });
    Rank::of_ln_above(ln_front - libm::log(fraction))
}

/// The inverse of [`gamma_rank`].
pub(super) fn ln_gamma_at(shape: f64, rank: Rank) -> f64 {
    let spread = 1.0 / shape.sqrt();
    invert(rank, libm::log(shape), spread, |ln_value| gamma_rank(shape, ln_value))
}

/// Of the value with this logit, in a beta distribution.
pub(super) fn beta_rank(alpha: f64, beta: f64, logit: f64) -> Rank {
    let ln_value = -softplus(-logit);
    let ln_rest = -softplus(logit);
    let value = libm::exp(ln_value);
    let total = alpha + beta;
    if alpha.min(beta) > SHAPE_MAX {
        let excess = if logit < 0.0 { value * total - alpha } else { beta - libm::exp(ln_rest) * total };
        let deviance = alpha * ln1p_gap(excess / alpha) + beta * ln1p_gap(-excess / beta);
        let spread = (alpha * beta / total).sqrt();
        return saddlepoint(deviance, excess / spread, 2.0 * (beta - alpha) / total / spread);
    }
    let ln_front = alpha * ln_value + beta * ln_rest - ln_beta(alpha, beta);
    if value < (alpha + 1.0) / (total + 2.0) {
        Rank::of_ln_below(ln_front - libm::log(alpha * beta_fraction(alpha, beta, value)))
    } else {
        Rank::of_ln_above(ln_front - libm::log(beta * beta_fraction(beta, alpha, libm::exp(ln_rest))))
    }
}

/// The inverse of [`beta_rank`].
pub(super) fn beta_logit_at(alpha: f64, beta: f64, rank: Rank) -> f64 {
    let spread = (1.0 / alpha + 1.0 / beta).sqrt();
    invert(rank, libm::log(alpha / beta), spread, |logit| beta_rank(alpha, beta, logit))
}

pub(crate) fn student_t_rank(df: f64, value: f64) -> Rank {
    if df > DF_MAX {
        return Rank::of_score(value);
    }
    // df / (df + t²) is a beta draw, whose rank is the chance of both tails.
    let both_tails = beta_rank(df / 2.0, 0.5, libm::log(df) - 2.0 * libm::log(value.abs()));
    let lower = Rank::of_ln_below(both_tails.ln_below - LN_2);
    if value > 0.0 { lower.flipped() } else { lower }
}

pub(crate) fn student_t_at(df: f64, rank: Rank) -> f64 {
    if df > DF_MAX {
        return rank.score();
    }
    let both_tails = Rank::of_ln_below(rank.ln_below.min(rank.ln_above) + LN_2);
    let distance = df.sqrt() * libm::exp(-beta_logit_at(df / 2.0, 0.5, both_tails) / 2.0);
    if rank.is_lower() { -distance } else { distance }
}

/// The point that has `rank`. It lies about `spread` from `center`.
pub(super) fn invert(rank: Rank, center: f64, spread: f64, rank_of: impl Fn(f64) -> Rank) -> f64 {
    let wanted = rank.logit();
    if wanted.is_finite() { root_near(center, spread, |at| rank_of(at).logit() - wanted) } else { wanted }
}

pub(super) fn ln_beta(a: f64, b: f64) -> f64 {
    let small = a.min(b);
    let large = a.max(b);
    if large < 1e4 {
        return libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    }
    // Stirling's series for the two large terms, which would cancel.
    let total = a + b;
    let rise = (large - 0.5) * libm::log1p(small / large) + small * (libm::log(total) - 1.0);
    libm::lgamma(small) - rise + (1.0 / large - 1.0 / total) / 12.0
}

/// Barndorff-Nielsen's r*, whose error falls with the shape to the power 1.5.
fn saddlepoint(deviance: f64, standardised: f64, skewness: f64) -> Rank {
    let root = (2.0 * deviance).sqrt().copysign(standardised);
    let correction = match root.abs() {
        ..1e-4 => skewness / 6.0,
        ..f64::INFINITY => libm::log(standardised / root) / root,
        _ => 0.0,
    };
    Rank::of_score(root + correction)
}

/// `x − ln(1 + x)`, without cancellation.
fn ln1p_gap(x: f64) -> f64 {
    if x.abs() > 0.01 {
        return x - libm::log1p(x.max(-1.0));
    }
    x * x * (2..=9).rev().fold(0.0, |rest, power| 1.0 / f64::from(power) - x * rest)
}

fn beta_fraction(alpha: f64, beta: f64, value: f64) -> f64 {
    continued_fraction(1.0, |index| {
        let half = libm::floor(index / 2.0);
        let place = alpha + index;
        let is_even = 2.0 * half == index;
        let factor = if is_even { half * (beta - half) } else { -(alpha + half) * (alpha + beta + half) };
        Term { numerator: factor * value / ((place - 1.0) * place), denominator: 1.0 }
    })
}

struct Term {
    numerator: f64,
    denominator: f64,
}

/// By Lentz's method.
fn continued_fraction(first: f64, term_at: impl Fn(f64) -> Term) -> f64 {
    let mut value = first;
    let mut upper = first;
    let mut lower = 0.0;
    for index in 1..TERMS_MAX {
        let Term { numerator, denominator } = term_at(f64::from(index));
        lower = 1.0 / (denominator + numerator * lower);
        upper = denominator + numerator / upper;
        value *= upper * lower;
        // An even term can be tiny long before the odd ones are.
        if index % 2 == 1 && (upper * lower - 1.0).abs() < 10.0 * PRECISION {
            break;
        }
    }
    value
}
