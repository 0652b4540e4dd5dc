use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4};

use super::{ROUNDER, only_if, polynomial, starting};

const QUARTER_TURN_HIGH: f64 = 1.5707963267341256;
const QUARTER_TURN_LOW: f64 = 6.077100506506192e-11;
const SIN_CUBIC: f64 = -0.16666666666666632;
const SIN_NEAR: [f64; 3] = [0.00833333333332249, -0.0001984126982985795, 2.7557313707070068e-06];
const SIN_FAR: [f64; 2] = [-2.5050760253406863e-08, 1.58969099521155e-10];
const COS_NEAR: [f64; 3] = [0.0416666666666666, -0.001388888888887411, 2.480158728947673e-05];
const COS_FAR: [f64; 3] = [-2.7557314351390663e-07, 2.087572321298175e-09, -1.1359647557788195e-11];
const ATAN_ODD: [f64; 6] = [
    0.3333333333333293,
    0.14285714272503466,
    0.09090887133436507,
    0.06661073137387531,
    0.049768779946159324,
    0.016285820115365782,
];
const ATAN_EVEN: [f64; 5] = [
    -0.19999999999876483,
    -0.11111110405462356,
    -0.0769187620504483,
    -0.058335701337905735,
    -0.036531572744216916,
];

#[inline(always)]
pub(super) fn quick_sin(angle: f64) -> f64 {
    sine(angle, 0)
}

#[inline(always)]
pub(super) fn quick_cos(angle: f64) -> f64 {
    sine(angle, 1)
}

/// Of the angle that lies so many quarter turns ahead.
#[inline(always)]
fn sine(angle: f64, ahead: u64) -> f64 {
    let rounded = angle * FRAC_2_PI + ROUNDER;
    let quarters = rounded - ROUNDER;
    let rough = angle - quarters * QUARTER_TURN_HIGH;
    let rest = rough - quarters * QUARTER_TURN_LOW;
    let lost = (rough - rest) - quarters * QUARTER_TURN_LOW;
    let square = rest * rest;
    let fourth = square * square;
    let cube = square * rest;

    let series = polynomial(SIN_NEAR, square) + square * fourth * polynomial(SIN_FAR, square);
    let unturned = rest + cube * (SIN_CUBIC + square * series);
    let turned = rest - ((square * (0.5 * lost - cube * series) - lost) - cube * SIN_CUBIC);
    let sin = if quarters == 0.0 { unturned } else { turned };

    let series = square * polynomial(COS_NEAR, square) + fourth * fourth * polynomial(COS_FAR, square);
    let parabola = 1.0 - 0.5 * square;
    let cos = parabola + (((1.0 - parabola) - 0.5 * square) + (square * series - rest * lost));

    let quadrant = rounded.to_bits().wrapping_add(ahead);
    let value = if quadrant & 1 == 0 { sin } else { cos };
    // Near a whole quarter too many bits cancel, and halfway between two `libm` may take the other.
    let is_clear =
        (rest.abs() > angle.abs() / 32768.0) & (rest.abs() < FRAC_PI_4 - 1e-4) & (angle.abs() > 1e-7);
    only_if(is_clear, f64::from_bits(value.to_bits() ^ (quadrant >> 1 << 63)))
}

/// A known angle, and the tangent of what is left, as `rise` over `run`.
struct Landmark {
    high: f64,
    low: f64,
    rise: f64,
    run: f64,
}

impl Landmark {
    #[inline(always)]
    fn nearest(size: f64) -> Self {
        let mut nearest = Self { high: FRAC_PI_2, low: 6.123233995736766e-17, rise: -1.0, run: size };
        if size < starting(0x4003_8000) {
            nearest = Self {
                high: 0.982793723247329,
                low: 1.3903311031230998e-17,
                rise: size - 1.5,
                run: 1.0 + 1.5 * size,
            };
        }
        if size < starting(0x3FF3_0000) {
            nearest = Self { high: FRAC_PI_4, low: 3.061616997868383e-17, rise: size - 1.0, run: size + 1.0 };
        }
        if size < starting(0x3FE6_0000) {
            nearest = Self {
                high: 0.4636476090008061,
                low: 2.2698777452961687e-17,
                rise: 2.0 * size - 1.0,
                run: 2.0 + size,
            };
        }
        if size < starting(0x3FDC_0000) {
            nearest = Self { high: 0.0, low: 0.0, rise: size, run: 1.0 };
        }
        nearest
    }
}

#[inline(always)]
pub(super) fn quick_atan(tangent: f64) -> f64 {
    let size = tangent.abs();
    let Landmark { high, low, rise, run } = Landmark::nearest(size);
    let rest = rise / run;
    let square = rest * rest;
    let fourth = square * square;
    let series = square * polynomial(ATAN_ODD, fourth) + fourth * polynomial(ATAN_EVEN, fourth);
    only_if((size > 1e-8) & (size < 1e19), (high - (rest * series - low - rest)).copysign(tangent))
}
