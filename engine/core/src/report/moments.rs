//! The exact sums of values and of their squares, taken a block at a time.

use multiversion::multiversion;

use super::Exact;
use super::exact::ByExponent;

/// A squared mantissa has 106 bits, so 127 hold the sum of 2^21 of them; half leaves room for a block.
const VALUES_PER_CARRY: usize = 1 << 20;
/// A value is cut into three limbs, each on a grid that its whole block shares.
const LIMB_BITS: usize = 24;
const WIDTH: usize = 8;
/// Two limbs' product is at most 2^46 of its unit, so a float adds up 64 of them without rounding.
const VECTORS_MAX: usize = 64;
/// Fewer are not worth the limbs' set-up.
const VECTORS_MIN: usize = 8;

#[derive(Clone, Copy, Default)]
struct Cell {
    mantissas: i128,
    squares: i128,
}

pub(super) struct Moments {
    /// Not yet carried into the two sums.
    cells: ByExponent<Cell>,
    uncarried: usize,
    pub(super) sum: Exact,
    pub(super) sum_of_squares: Exact,
}

/// By lane. The limbs are called top, middle and bottom.
#[derive(Default)]
struct LimbSums {
    limbs: [[f64; WIDTH]; 3],
    /// Top by top, by middle and by bottom; middle by middle and by bottom; bottom by bottom.
    products: [[f64; WIDTH]; 6],
    /// Any bits that lie below the bottom limb.
    left_over: [u64; WIDTH],
}

impl Moments {
    pub(super) fn new() -> Self {
        let cells = ByExponent::new(Cell::default());
        Self { cells, uncarried: 0, sum: Exact::default(), sum_of_squares: Exact::default() }
    }

    /// The values must be finite, and none farther from zero than `largest`.
    pub(super) fn add(&mut self, values: &[f64], largest: f64) {
        let (vectors, rest) = values.as_chunks();
        for vectors in vectors.chunks(VECTORS_MAX) {
            if self.add_by_limbs(vectors, largest).is_none() {
                self.add_singly(vectors.as_flattened());
            }
        }
        self.add_singly(rest);
        self.uncarried += values.len();
        if self.uncarried >= VALUES_PER_CARRY {
            self.carry();
        }
    }

    pub(super) fn carry(&mut self) {
        self.sum += &self.cells.total(1, |cell| cell.mantissas);
        self.sum_of_squares += &self.cells.total(2, |cell| cell.squares);
        self.cells.clear();
        self.uncarried = 0;
    }

    fn add_singly(&mut self, values: &[f64]) {
        for &value in values {
            self.cells.add(value, |cell, mantissa| {
                let mantissa = i128::from(mantissa);
                cell.mantissas += mantissa;
                cell.squares += mantissa * mantissa;
            });
        }
    }

    /// None if the values differ so much in size that three limbs do not hold them.
    fn add_by_limbs(&mut self, values: &[[f64; WIDTH]], largest: f64) -> Option<()> {
        if values.len() < VECTORS_MIN || !(1e-100..1e100).contains(&largest) {
            return None;
        }
        // The biased exponent of the floats whose last bit is the bottom limb's unit. The top limb stays within 2^23.
        let bottom = (largest.to_bits() >> 52) as usize + 54 - 3 * LIMB_BITS;
        let exponents = [bottom + 2 * LIMB_BITS, bottom + LIMB_BITS, bottom];
        let sums = limb_sums(values, exponents.map(|biased| f64::from_bits((biased as u64) << 52 | 1 << 51)));
        if sums.left_over.iter().any(|bits| bits << 1 != 0) {
            return None;
        }
        let per_unit = exponents.map(|biased| f64::from_bits(((1023 + 1075 - biased) as u64) << 52));
        let total = |lanes: [f64; WIDTH], per_unit: f64| -> i128 {
            lanes.iter().map(|sum| (sum * per_unit) as i64).sum::<i64>().into()
        };
        let limb = |limb: usize| total(sums.limbs[limb], per_unit[limb]);
        let product = |at: usize, [a, b]: [usize; 2]| total(sums.products[at], per_unit[a] * per_unit[b]);

        let upper = self.cells.at(bottom + LIMB_BITS);
        upper.mantissas += (limb(0) << LIMB_BITS) + limb(1);
        upper.squares += (product(0, [0, 0]) << (2 * LIMB_BITS)) + (product(1, [0, 1]) << (LIMB_BITS + 1));
        upper.squares += 2 * product(2, [0, 2]) + product(3, [1, 1]);
        let lower = self.cells.at(bottom);
        lower.mantissas += limb(2);
        lower.squares += (product(4, [1, 2]) << (LIMB_BITS + 1)) + product(5, [2, 2]);
        Some(())
    }
}

/// Adding a rounder and taking it away again rounds to that limb's grid. Nothing else here rounds.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn limb_sums(values: &[[f64; WIDTH]], rounders: [f64; 3]) -> LimbSums {
    let mut sums = LimbSums::default();
    for mut rests in values.iter().copied() {
        let mut limbs = [[0.0; WIDTH]; 3];
        for limb in 0..3 {
            for lane in 0..WIDTH {
                limbs[limb][lane] = (rests[lane] + rounders[limb]) - rounders[limb];
                rests[lane] -= limbs[limb][lane];
                sums.limbs[limb][lane] += limbs[limb][lane];
            }
        }
        for (at, [a, b]) in [[0, 0], [0, 1], [0, 2], [1, 1], [1, 2], [2, 2]].into_iter().enumerate() {
            for (lane, sum) in sums.products[at].iter_mut().enumerate() {
                *sum += limbs[a][lane] * limbs[b][lane];
            }
        }
        for (bits, rest) in sums.left_over.iter_mut().zip(rests) {
            *bits |= rest.to_bits();
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::{Exact, Moments};
    use crate::Stream;

    #[test]
    fn limbs_give_the_exact_sums() {
        for case in 0..400 {
            let stream = &mut Stream::new(1, "values", case);
            let size = libm::exp(120.0 * stream.normal());
            let spread = [0.0, 0.1, 1.0, 5.0][case as usize % 4];
            let draw = |_| match case % 5 {
                0 => libm::exp2(libm::floor(libm::log2(size))).next_down(),
                1 => size * stream.normal().max(0.0),
                2 => (100.0 * stream.normal()).round() + 0.0,
                _ => -size * libm::exp(spread * stream.normal()) * (stream.uniform() - 0.2).signum(),
            };
            let values = Vec::from_iter((0..60 + 3 * case).map(draw));
            let mut moments = Moments::new();
            moments.add(&values, values.iter().fold(0.0, |largest, value| value.abs().max(largest)));
            moments.carry();

            let mut sum = Exact::default();
            let mut sum_of_squares = Exact::default();
            for value in values.into_iter().map(Exact::of) {
                sum += &value;
                sum_of_squares += &(&value * &value);
            }
            assert_eq!((moments.sum, moments.sum_of_squares), (sum, sum_of_squares), "case {case}");
        }
    }
}
