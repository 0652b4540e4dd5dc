use std::f64::consts::LOG2_E;

use super::{LN_2_HIGH, LN_2_LOW, only_if, polynomial, scaled, starting};

const EXP_SERIES: [f64; 5] = [
    0.16666666666666602,
    -0.0027777777777015593,
    6.613756321437934e-05,
    -1.6533902205465252e-06,
    4.1381367970572385e-08,
];
const EXPM1_SERIES: [f64; 6] = [
    1.0,
    -0.03333333333333313,
    0.0015873015872548146,
    -7.93650757867488e-05,
    4.008217827329362e-06,
    -2.0109921818362437e-07,
];

/// An operand as `doublings` times ln 2, plus `high`, less `low`.
struct Reduced {
    doublings: f64,
    high: f64,
    low: f64,
}

impl Reduced {
    #[inline(always)]
    fn of(x: f64) -> Self {
        let of_large = (LOG2_E * x + 0.5f64.copysign(x)).trunc();
        let of_middling = if x.abs() < starting(0x3FF0_A2B2) { 1f64.copysign(x) } else { of_large };
        let doublings = if x.abs() < starting(0x3FD6_2E43) { 0.0 } else { of_middling };
        Self { doublings, high: x - doublings * LN_2_HIGH, low: doublings * LN_2_LOW }
    }
}

/// For a small `x`: the `c` for which e^x is 1 + 2x / (2 - c).
#[inline(always)]
pub(super) fn bend(x: f64) -> f64 {
    x - (x * x) * polynomial(EXP_SERIES, x * x)
}

#[inline(always)]
pub(super) fn quick_exp(x: f64) -> f64 {
    let Reduced { doublings, high, low } = Reduced::of(x);
    let rest = high - low;
    let bend = bend(rest);
    let near_one = 1.0 + (rest * bend / (2.0 - bend) - low + high);
    let value = if x.abs() < starting(0x3E30_0001) { 1.0 + x } else { scaled(near_one, doublings) };
    only_if(x.abs() < 700.0, value)
}

#[inline(always)]
pub(super) fn quick_tanh(x: f64) -> f64 {
    let size = x.abs();
    let is_small = size < starting(0x3FD0_58AF);
    let is_large = size >= starting(0x3FE1_93EB);
    let grown = expm1(if is_small { -2.0 * size } else { 2.0 * size });
    let share = (if is_large { 2.0 } else { grown.abs() }) / (grown + 2.0);
    let value = if is_large { 1.0 - share } else { share };
    only_if((size > 1e-15) & (size < 19.0), value.copysign(x))
}

/// From -1 to 38, and not within 1e-15 of zero.
#[inline(always)]
fn expm1(x: f64) -> f64 {
    let Reduced { doublings, high, low } = Reduced::of(x);
    let rest = high - low;
    let lost = (high - rest) - low;
    let half_square = rest * (0.5 * rest);
    let series = polynomial(EXPM1_SERIES, half_square);
    let three_less = 3.0 - series * (0.5 * rest);
    let ratio = half_square * ((series - three_less) / (6.0 - rest * three_less));
    let excess = rest * (ratio - lost) - lost - half_square;
    let halved = scaled(1.0, -doublings);

    let of_none = rest - (rest * ratio - half_square);
    let of_halving = 0.5 * (rest - excess) - 0.5;
    let of_one = if rest < -0.25 { -2.0 * (excess - (rest + 0.5)) } else { 1.0 + 2.0 * (rest - excess) };
    let near_one =
        if doublings < 20.0 { rest - excess + (1.0 - halved) } else { rest - (excess + halved) + 1.0 };
    let of_some = if doublings == 1.0 { of_one } else { scaled(near_one, doublings) };
    let of_others = if doublings < 0.0 { of_halving } else { of_some };
    if doublings == 0.0 { of_none } else { of_others }
}
