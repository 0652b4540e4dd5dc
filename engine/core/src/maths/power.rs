//! A power is two to the exponent times the base's binary logarithm, which is kept in two parts for its precision.

use std::f64::consts::LN_2;

use super::exponential::bend;
use super::logarithm::Split;
use super::{only_if, polynomial, scaled, starting};

const SERIES: [f64; 6] = [
    0.5999999999999946,
    0.4285714285785502,
    0.33333332981837743,
    0.272728123808534,
    0.23066074577556175,
    0.20697501780033842,
];
/// 2 / (3 ln 2).
const FACTOR: f64 = 0.9617966939259756;
const FACTOR_PARTS: Parts = Parts { high: 0.9617967009544373, low: -7.028461650952758e-09 };
const LN_2_PARTS: Parts = Parts { high: 0.6931471824645996, low: -1.904654299957768e-09 };
const LOG2_OF_THREE_HALVES: Parts = Parts { high: 0.5849624872207642, low: 1.350039202129749e-08 };

/// A sum whose `high` part is so short that its products are exact.
struct Parts {
    high: f64,
    low: f64,
}

#[inline(always)]
pub(super) fn quick_pow(base: f64, exponent: f64) -> f64 {
    let log = log2(base.abs());
    let low = (exponent - short(exponent)) * log.high + exponent * log.low;
    let high = short(exponent) * log.high;
    let whole = short(low + high);
    let doublings = if whole.abs() > 0.5 { (whole + 0.5f64.copysign(whole)).trunc() } else { 0.0 };
    let size = scaled(exp2_of_small(high - doublings, low), doublings);

    let is_odd = (exponent / 2.0).trunc() != exponent / 2.0;
    let has_value = (base > 0.0) | (exponent.trunc() == exponent);
    let has_shortcut = (exponent.abs() == 1.0) | (exponent == 2.0) | (exponent == 0.5);
    let is_in_range = base.is_normal() & (exponent.abs() < 1e9) & (whole.abs() < 1000.0);
    only_if(has_value & !has_shortcut & is_in_range, if is_odd { size.copysign(base) } else { size })
}

/// Without its lower 32 bits.
#[inline(always)]
fn short(x: f64) -> f64 {
    f64::from_bits(x.to_bits() >> 32 << 32)
}

#[inline(always)]
fn log2(x: f64) -> Parts {
    let Split { fraction, doublings } = Split::of(x, 0x3FEB_B67A);
    let is_near_one = fraction < starting(0x3FF3_988F);
    let centre = if is_near_one { 1.0 } else { 1.5 };
    let of_centre = if is_near_one { Parts { high: 0.0, low: 0.0 } } else { LOG2_OF_THREE_HALVES };

    let rise = fraction - centre;
    let over_sum = 1.0 / (fraction + centre);
    let ratio = rise * over_sum;
    let ratio_high = short(ratio);
    let sum_bits = (fraction.to_bits() >> 33 | 0x2000_0000) + if is_near_one { 0x8_0000 } else { 0xC_0000 };
    let sum_high = starting(sum_bits);
    let sum_low = fraction - (sum_high - centre);
    let ratio_low = over_sum * ((rise - ratio_high * sum_high) - ratio_high * sum_low);

    let square = ratio * ratio;
    let beyond = square * square * polynomial(SERIES, square) + ratio_low * (ratio_high + ratio);
    let series_high = short(3.0 + ratio_high * ratio_high + beyond);
    let series_low = beyond - ((series_high - 3.0) - ratio_high * ratio_high);
    let major = ratio_high * series_high;
    let minor = ratio_low * series_high + series_low * ratio;
    let product_high = short(major + minor);
    let product_low = minor - (product_high - major);

    let major = FACTOR_PARTS.high * product_high;
    let minor = FACTOR_PARTS.low * product_high + product_low * FACTOR + of_centre.low;
    let high = short(major + minor + of_centre.high + doublings);
    Parts { high, low: minor - (high - doublings - of_centre.high - major) }
}

/// Of the sum of the two, which is within a half of zero.
#[inline(always)]
fn exp2_of_small(high: f64, low: f64) -> f64 {
    let leading = short(low + high);
    let major = leading * LN_2_PARTS.high;
    let minor = (low - (leading - high)) * LN_2 + leading * LN_2_PARTS.low;
    let power = major + minor;
    let lost = minor - (power - major);
    let bend = bend(power);
    1.0 - ((power * bend) / (bend - 2.0) - (lost + power * lost) - power)
}
