//! Normal scores: a draw's place in its distribution, told by the standard normal value of the same rank.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

const LN_ROOT_TAU: f64 = 0.918_938_533_204_672_8;
const NEWTON_STEPS_MAX: usize = 60;
/// A little lower, the rank underflows.
const FAR_SCORE: f64 = -35.0;

/// The chance of a lower score.
pub(crate) fn rank_of(score: f64) -> f64 {
    libm::erfc(-score * FRAC_1_SQRT_2) / 2.0
}

/// The inverse of [`rank_of`], for a rank strictly between 0 and 1.
pub(crate) fn score_of(rank: f64) -> f64 {
    if rank > 0.5 { -score_of_ln(libm::log(1.0 - rank)) } else { score_of_ln(libm::log(rank)) }
}

pub(crate) fn density_at(score: f64) -> f64 {
    libm::exp(ln_density_at(score))
}

fn ln_density_at(score: f64) -> f64 {
    -0.5 * score * score - LN_ROOT_TAU
}

pub(super) fn ln_rank_of(score: f64) -> f64 {
    if score > FAR_SCORE {
        return libm::log(rank_of(score));
    }
    let small = 1.0 / (score * score);
    let mills_series = 1.0 - small * (1.0 - 3.0 * small * (1.0 - 5.0 * small * (1.0 - 7.0 * small)));
    ln_density_at(score) + libm::log(mills_series / -score)
}

/// For a rank of a half or less. Its logarithm is concave, so Newton's method works from any start.
pub(super) fn score_of_ln(wanted: f64) -> f64 {
    let mut score = -(-2.0 * (wanted + LN_2).min(0.0)).sqrt();
    for _ in (0..NEWTON_STEPS_MAX).filter(|_| wanted.is_finite()) {
        let ln_rank = ln_rank_of(score);
        let miss = wanted - ln_rank;
        score += miss * libm::exp(ln_rank - ln_density_at(score));
        if miss.abs() < 1e-7 {
            break;
        }
    }
    if wanted.is_nan() { wanted } else { score }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_and_ranks_are_inverses() {
        for score in [-300.0, -35.001, -34.999, -6.0, -1.959964, -0.001] {
            assert!((score_of_ln(ln_rank_of(score)) - score).abs() < 1e-11, "{score}");
        }
        assert!((score_of(0.975) - 1.959964).abs() < 1e-6);
    }

    #[test]
    fn the_far_tail_joins_the_near_one() {
        assert!((ln_rank_of(-36.0) - libm::log(rank_of(-36.0))).abs() < 1e-11);
    }
}
