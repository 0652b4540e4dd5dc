use super::{LN_2_HIGH, LN_2_LOW, ROUNDER, only_if, polynomial};

const ODD_SERIES: [f64; 4] =
    [0.6666666666666735, 0.2857142874366239, 0.1818357216161805, 0.14798198605116586];
const EVEN_SERIES: [f64; 3] = [0.3999999999940942, 0.22222198432149784, 0.15313837699209373];

/// A positive normal float, as `fraction` times two to the power of `doublings`.
pub(super) struct Split {
    pub(super) fraction: f64,
    pub(super) doublings: f64,
}

impl Split {
    /// The fraction lies from the float that starts with `upper_bits` up to twice that.
    #[inline(always)]
    pub(super) fn of(x: f64, upper_bits: u64) -> Self {
        let one = 1f64.to_bits();
        let biased = x.to_bits().wrapping_add(one - (upper_bits << 32)) >> 52;
        Self {
            fraction: f64::from_bits(x.to_bits().wrapping_sub(biased << 52).wrapping_add(one)),
            doublings: f64::from_bits(ROUNDER.to_bits() | biased) - (ROUNDER + 1023.0),
        }
    }
}

#[inline(always)]
pub(super) fn quick_ln(x: f64) -> f64 {
    let Split { fraction, doublings } = Split::of(x, 0x3FE6_A09E);
    let rise = fraction - 1.0;
    let half_square = 0.5 * rise * rise;
    let ratio = rise / (2.0 + rise);
    let square = ratio * ratio;
    let fourth = square * square;
    let series = square * polynomial(ODD_SERIES, fourth) + fourth * polynomial(EVEN_SERIES, fourth);
    let value =
        ratio * (half_square + series) + doublings * LN_2_LOW - half_square + rise + doublings * LN_2_HIGH;
    only_if((f64::MIN_POSITIVE..=f64::MAX).contains(&x), value)
}
