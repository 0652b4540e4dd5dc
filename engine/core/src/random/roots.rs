//! Solving equations.

const STEPS_MAX: usize = 200;
const MISS_MAX: f64 = 1e-11;
/// Above this, whole numbers no longer differ by one.
const WHOLE_MAX: f64 = 9e15;

#[derive(Clone, Copy)]
struct Point {
    at: f64,
    miss: f64,
}

/// Where a rising function is zero. `stride` says roughly how far that is from `start`.
pub(super) fn root_near(start: f64, stride: f64, rising: impl Fn(f64) -> f64) -> f64 {
    let point = |at| Point { at, miss: rising(at) };
    let mut near = point(start);
    let mut stride = if near.miss > 0.0 { -stride } else { stride };
    while near.miss != 0.0 && !near.miss.is_nan() && near.at.is_finite() {
        let far = point(near.at + stride);
        if (far.miss > 0.0) != (near.miss > 0.0) {
            return if stride > 0.0 { ridders(near, far, point) } else { ridders(far, near, point) };
        }
        near = far;
        stride *= 3.0;
    }
    if near.miss.is_nan() { f64::NAN } else { near.at }
}

/// The same, for a zero that is known to lie between two places.
pub(crate) fn root_between(low: f64, high: f64, rising: impl Fn(f64) -> f64) -> f64 {
    let point = |at| Point { at, miss: rising(at) };
    ridders(point(low), point(high), point)
}

fn ridders(mut low: Point, mut high: Point, point: impl Fn(f64) -> Point) -> f64 {
    let width_min = 1e-13 * (high.at - low.at);
    let mut best = low;
    for _ in 0..STEPS_MAX {
        let middle = point(low.at.midpoint(high.at));
        let curve = (middle.miss * middle.miss - low.miss * high.miss).sqrt();
        let guess = middle.at - (middle.at - low.at) * middle.miss / curve;
        best = if guess.is_finite() && guess != middle.at { point(guess) } else { middle };
        if best.miss.abs() <= MISS_MAX || middle.at <= low.at || middle.at >= high.at {
            break;
        }
        for tried in [middle, best] {
            if (low.at..=high.at).contains(&tried.at) {
                *(if tried.miss > 0.0 { &mut high } else { &mut low }) = tried;
            }
        }
        if high.at - low.at <= width_min {
            break;
        }
    }
    best.at
}

/// The least whole number from 0 on that `reaches` holds for. It must hold for all higher ones too.
pub(super) fn least_whole(guess: f64, reaches: impl Fn(f64) -> bool) -> f64 {
    let mut high = if guess > 0.0 { libm::round(guess).min(WHOLE_MAX) } else { 0.0 };
    let mut low = high - 1.0;
    let mut stride = 1.0;
    while low >= 0.0 && reaches(low) {
        high = low;
        low = (low - stride).max(-1.0);
        stride *= 2.0;
    }
    while high < WHOLE_MAX && !reaches(high) {
        low = high;
        high = (high + stride).min(WHOLE_MAX);
        stride *= 2.0;
    }
    while high - low > 1.0 {
        let middle = libm::floor(low.midpoint(high));
        *(if reaches(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}

/// Solves linear equations. Each row holds its coefficients, and then its right side.
pub(super) fn solve_linear(mut rows: Vec<Vec<f64>>) -> Option<Vec<f64>> {
    let size = rows.len();
    for column in 0..size {
        let pivot =
            (column..size).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()))?;
        rows.swap(column, pivot);
        let pivot = rows[column].clone();
        for row in (0..size).filter(|&row| row != column) {
            let factor = rows[row][column] / pivot[column];
            rows[row].iter_mut().zip(&pivot).for_each(|(cell, above)| *cell -= factor * above);
        }
    }
    let solution = Vec::from_iter(rows.iter().enumerate().map(|(column, row)| row[size] / row[column]));
    solution.iter().all(|value| value.is_finite()).then_some(solution)
}
