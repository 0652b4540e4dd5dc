//! Normal scores: a draw's place in its distribution, told by the standard normal value of the same rank.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::sync::LazyLock;

/// A table may be off by the change that so much of a score makes.
pub(crate) const SCORE_ERROR_MAX: f64 = 1e-7;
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

/// [`score_of`] for uniform draws, by a table with a cubic for each stretch of floats that start with the same bits.
pub(crate) fn ranks_to_scores(ranks: &mut [f64]) {
    const FREE_BITS: u32 = 47;
    const FIRST_CELL: u64 = (f64::EPSILON / 2.0).to_bits() >> FREE_BITS;
    static CUBICS: LazyLock<Vec<[f64; 4]>> = LazyLock::new(|| {
        let cubic = |cell: u64| {
            let [from, to] = [cell, cell + 1].map(|cell| f64::from_bits(cell << FREE_BITS));
            let [start, end] = [from, to].map(score_of);
            let [early, late] = [start, end].map(|score| (to - from) / density_at(score));
            [start, early, 3.0 * (end - start) - 2.0 * early - late, early + late - 2.0 * (end - start)]
        };
        (FIRST_CELL..=0.5f64.to_bits() >> FREE_BITS).map(cubic).collect()
    });
    let cubics = &CUBICS[..];
    for rank in ranks {
        let tail = rank.min(1.0 - *rank).to_bits();
        let [constant, linear, square, cube] = cubics[((tail >> FREE_BITS) - FIRST_CELL) as usize];
        let within = (tail % (1 << FREE_BITS)) as i64 as f64 / (1u64 << FREE_BITS) as f64;
        *rank = (constant + within * (linear + within * (square + within * cube))).copysign(*rank - 0.5);
    }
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
    fn the_table_follows_the_exact_scores() {
        let tails = (0..3600).map(|step| 0.5 * libm::exp(-0.01 * f64::from(step)));
        let ranks = Vec::from_iter(tails.flat_map(|tail| [tail, 1.0 - tail]));
        let mut scores = ranks.clone();
        ranks_to_scores(&mut scores);
        for (&rank, score) in ranks.iter().zip(scores) {
            assert!((score - score_of(rank)).abs() < SCORE_ERROR_MAX, "{rank}");
        }
    }

    #[test]
    fn the_far_tail_joins_the_near_one() {
        assert!((ln_rank_of(-36.0) - libm::log(rank_of(-36.0))).abs() < 1e-11);
    }
}
