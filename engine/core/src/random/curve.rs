//! A table that stands in for a slow, rising function of normal scores.

use multiversion::multiversion;

use super::scores::SCORE_ERROR_MAX;

const BATCH: usize = 64;
const REACH: f64 = 4.0;
const CELLS_PER_SCORE: f64 = 64.0;
const CELLS: usize = (2.0 * REACH * CELLS_PER_SCORE) as usize;

#[derive(Debug, Clone)]
pub(crate) struct Curve {
    /// A cubic for each cell, lowest power first. NaN in a cell that no cubic follows.
    cubics: Box<[[f64; 4]; CELLS]>,
}

impl Curve {
    pub(crate) fn new(exact: impl Fn(f64) -> f64) -> Self {
        let score_at = |place: f64| place / CELLS_PER_SCORE - REACH;
        let values = Vec::from_iter((0..CELLS + 3).map(|knot| exact(score_at(knot as f64 - 1.0))));
        let cubic = |cell: usize| {
            let start = values[cell + 1];
            let [before, rise, after] = [cell, cell + 2, cell + 3].map(|knot| values[knot] - start);
            let square = (before + rise) / 2.0;
            let cube = (after - 3.0 * rise - before) / 6.0;
            let cubic = [start, rise - square - cube, square, cube];
            let error = evaluate(&cubic, 0.5) - exact(score_at(cell as f64 + 0.5));
            if error.abs() <= SCORE_ERROR_MAX * CELLS_PER_SCORE * rise { cubic } else { [f64::NAN; 4] }
        };
        Self { cubics: Box::new(std::array::from_fn(cubic)) }
    }

    /// Turns scores into values. Short loops let the processor work on many rows at once.
    pub(crate) fn apply(&self, scores: &mut [f64], exact: impl Fn(f64) -> f64) {
        let mut values = [0.0; BATCH];
        for scores in scores.chunks_mut(BATCH) {
            interpolate(&self.cubics, scores, &mut values);
            for (score, value) in scores.iter_mut().zip(values) {
                *score = if value.is_nan() { exact(*score) } else { value };
            }
        }
    }

    /// `exact` must be the function that the table was made from.
    #[inline]
    pub(crate) fn at(&self, score: f64, exact: impl FnOnce(f64) -> f64) -> f64 {
        let place = (score + REACH) * CELLS_PER_SCORE;
        let cell = place as i32;
        let cubic = self.cubics.get(cell as usize).filter(|cubic| place >= 0.0 && !cubic[0].is_nan());
        cubic.map_or_else(|| exact(score), |cubic| evaluate(cubic, place - f64::from(cell)))
    }
}

/// Gives what [`Curve::at`] does, or NaN where that needs the exact function.
#[multiversion(targets("x86_64+avx2"))]
fn interpolate(cubics: &[[f64; 4]; CELLS], scores: &[f64], values: &mut [f64; BATCH]) {
    // Adding this to a whole number leaves it in the float's lowest bits.
    const LOW_BITS: f64 = (1u64 << 52) as f64;
    let mut cells = [0; BATCH];
    for ((&score, within), cell) in scores.iter().zip(&mut *values).zip(&mut cells) {
        let place = (score + REACH) * CELLS_PER_SCORE;
        let nearest = place + LOW_BITS;
        let start = if nearest - LOW_BITS > place { nearest - 1.0 } else { nearest };
        *cell = start.to_bits();
        *within = if (place >= 0.0) & (place < CELLS as f64) { place - (start - LOW_BITS) } else { f64::NAN };
    }
    for (value, cell) in values.iter_mut().zip(cells) {
        *value = evaluate(&cubics[cell as usize % CELLS], *value);
    }
}

#[inline]
fn evaluate(&[constant, linear, square, cube]: &[f64; 4], within: f64) -> f64 {
    constant + within * (linear + within * (square + within * cube))
}
