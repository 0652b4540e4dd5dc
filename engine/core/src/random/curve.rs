//! A table that stands in for a slow, rising function of normal scores.

const REACH: f64 = 4.0;
const CELLS_PER_SCORE: f64 = 64.0;
const CELLS: usize = (2.0 * REACH * CELLS_PER_SCORE) as usize;
/// A cell is used only if its middle is right to within the change that so much of a score makes.
const SCORE_ERROR_MAX: f64 = 1e-7;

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

    /// `exact` must be the function that the table was made from.
    #[inline]
    pub(crate) fn at(&self, score: f64, exact: impl FnOnce(f64) -> f64) -> f64 {
        let place = (score + REACH) * CELLS_PER_SCORE;
        let cell = place as i32;
        let cubic = self.cubics.get(cell as usize).filter(|cubic| place >= 0.0 && !cubic[0].is_nan());
        cubic.map_or_else(|| exact(score), |cubic| evaluate(cubic, place - f64::from(cell)))
    }
}

#[inline]
fn evaluate(&[constant, linear, square, cube]: &[f64; 4], within: f64) -> f64 {
    constant + within * (linear + within * (square + within * cube))
}
