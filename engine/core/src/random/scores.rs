//! Normal scores: a draw's place in its distribution, told by the standard normal value of the same rank.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

/// Beyond this shape, the logit of a beta draw is as good as normal.
const SHAPE_MAX: f64 = 1e5;
const NEWTON_STEPS_MAX: usize = 60;
const FRACTION_TERMS_MAX: u32 = 1000;

/// The chance of a lower score.
pub(crate) fn rank_of(score: f64) -> f64 {
    libm::erfc(-score * FRAC_1_SQRT_2) / 2.0
}

/// The inverse of [`rank_of`], for a rank strictly between 0 and 1.
pub(crate) fn score_of(rank: f64) -> f64 {
    if rank > 0.5 {
        return -score_of(1.0 - rank);
    }
    let start = -(-2.0 * libm::log(2.0 * rank)).sqrt();
    solve(rank, start, |score| Point {
        ln_rank: libm::log(rank_of(score)),
        ln_density: -0.5 * (score * score + libm::log(2.0 * PI)),
    })
}

/// Student's t with that score.
pub(super) fn student_t_at(df: f64, score: f64) -> f64 {
    if df > SHAPE_MAX || score == 0.0 {
        return score;
    }
    // df / (df + t²) is a beta draw, whose rank is the chance of both tails.
    let logit = beta_logit_at(df / 2.0, 0.5, 2.0 * rank_of(-score.abs()));
    (df.sqrt() * libm::exp(-logit / 2.0)).copysign(score)
}

/// The beta draw with that score.
pub(super) fn beta_at(alpha: f64, beta: f64, score: f64) -> f64 {
    let logit = if alpha.min(beta) > SHAPE_MAX {
        libm::log(alpha / beta) + score * (1.0 / alpha + 1.0 / beta).sqrt()
    } else {
        beta_logit_at(alpha, beta, rank_of(score))
    };
    1.0 / (1.0 + libm::exp(-logit))
}

fn beta_logit_at(alpha: f64, beta: f64, rank: f64) -> f64 {
    if rank > 0.5 {
        return -beta_logit_at(beta, alpha, (1.0 - rank).max(f64::EPSILON));
    }
    let ln_scale = libm::lgamma(alpha + beta) - libm::lgamma(alpha) - libm::lgamma(beta);
    solve(rank, libm::log(alpha / beta), |logit| {
        let ln_value = -softplus(-logit);
        let ln_rest = -softplus(logit);
        let ln_density = ln_scale + alpha * ln_value + beta * ln_rest;
        let value = libm::exp(ln_value);
        let ln_rank = if value < (alpha + 1.0) / (alpha + beta + 2.0) {
            ln_density + libm::log(beta_fraction(alpha, beta, value))
        } else {
            libm::log1p(-libm::exp(ln_density) * beta_fraction(beta, alpha, libm::exp(ln_rest)))
        };
        Point { ln_rank, ln_density }
    })
}

/// `ln(1 + e^x)`, without overflow.
fn softplus(x: f64) -> f64 {
    x.max(0.0) + libm::log1p(libm::exp(-x.abs()))
}

/// The continued fraction of the incomplete beta function, by Lentz's method.
fn beta_fraction(alpha: f64, beta: f64, value: f64) -> f64 {
    let mut denominator = 1.0;
    let mut upper = 1.0;
    let mut lower = 0.0;
    for term in 1..FRACTION_TERMS_MAX {
        let half = f64::from(term / 2);
        let place = alpha + f64::from(term);
        let factor =
            if term % 2 == 0 { half * (beta - half) } else { -(alpha + half) * (alpha + beta + half) };
        let numerator = factor * value / ((place - 1.0) * place);
        lower = 1.0 / (1.0 + numerator * lower);
        upper = 1.0 + numerator / upper;
        denominator *= upper * lower;
        if (upper * lower - 1.0).abs() < 1e-13 {
            break;
        }
    }
    1.0 / (alpha * denominator)
}

/// A distribution at one value.
struct Point {
    ln_rank: f64,
    ln_density: f64,
}

/// Newton's method on the logarithm of the rank, which is concave, so that any start will do.
fn solve(rank: f64, start: f64, point_at: impl Fn(f64) -> Point) -> f64 {
    let wanted = libm::log(rank);
    let mut value = start;
    for _ in 0..NEWTON_STEPS_MAX {
        let Point { ln_rank, ln_density } = point_at(value);
        let miss = wanted - ln_rank;
        value += miss * libm::exp(ln_rank - ln_density);
        if miss.abs() < 1e-6 {
            break;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 1e-5, "{found} is not {expected}");
    }

    #[test]
    fn scores_and_ranks_are_inverses() {
        for rank in [1e-15, 1e-9, 0.025, 0.4, 0.9, 1.0 - 1e-9] {
            assert_close(rank_of(score_of(rank)), rank);
        }
        assert_close(score_of(0.975), 1.959964);
    }

    #[test]
    fn t_and_beta_values_match_their_closed_forms() {
        for rank in [1e-9, 1e-3, 0.3, 0.6, 0.999] {
            let score = score_of(rank);
            assert_close(student_t_at(1.0, score), -1.0 / libm::tan(PI * rank));
            assert_close(beta_at(0.2, 1.0, score), libm::pow(rank, 5.0));
            assert_close(beta_at(1.0, 5000.0, score), -libm::expm1(libm::log1p(-rank) / 5000.0));
        }
        assert_close(student_t_at(63.0, score_of(0.975)), 1.99834);
    }
}
