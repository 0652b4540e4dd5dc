//! Elementary functions of whole columns, with the very bits that `libm` gives.
//!
//! Each has a quick form without branches, which the compiler vectorises. It does `libm`'s arithmetic in `libm`'s
//! order, with the constants of Sun's fdlibm, and gives NaN for the unusual operands that it leaves to `libm`.

mod circular;
mod exponential;
mod logarithm;
mod power;

use multiversion::multiversion;

use crate::lanes::rows_of_nan;

const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this rounds to a whole number, and leaves that in the float's lowest bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

macro_rules! by_column {
    ($($name:ident: $quick:path, $exact:path;)*) => {$(
        #[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
        pub(crate) fn $name(out: &mut [f64], operands: &[f64]) {
            for (out, &operand) in out.iter_mut().zip(operands) {
                *out = $quick(operand);
            }
            rows_of_nan(out).into_iter().for_each(|row| out[row] = $exact(operands[row]));
        }
    )*};
}

by_column! {
    atan: circular::quick_atan, libm::atan;
    cos: circular::quick_cos, libm::cos;
    exp: exponential::quick_exp, libm::exp;
    ln: logarithm::quick_ln, libm::log;
    sin: circular::quick_sin, libm::sin;
    tanh: exponential::quick_tanh, libm::tanh;
}

/// Unlike IEEE 754's, it is NaN whenever an operand is, which would otherwise hide an invalid iteration.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
pub(crate) fn pow(out: &mut [f64], bases: &[f64], exponents: &[f64]) {
    for ((out, &base), &exponent) in out.iter_mut().zip(bases).zip(exponents) {
        *out = power::quick_pow(base, exponent);
    }
    for row in rows_of_nan(out) {
        if !bases[row].is_nan() && !exponents[row].is_nan() {
            out[row] = libm::pow(bases[row], exponents[row]);
        }
    }
}

/// The least float whose upper 32 bits are these. `libm` draws its lines between cases there.
const fn starting(upper_bits: u64) -> f64 {
    f64::from_bits(upper_bits << 32)
}

/// Lowest power first.
#[inline(always)]
fn polynomial<const TERMS: usize>(coefficients: [f64; TERMS], at: f64) -> f64 {
    let mut value = coefficients[TERMS - 1];
    for power in (0..TERMS - 1).rev() {
        value = coefficients[power] + at * value;
    }
    value
}

/// `value` times two to a whole `power`. Both it and the result must be normal floats.
#[inline(always)]
fn scaled(value: f64, power: f64) -> f64 {
    f64::from_bits(value.to_bits().wrapping_add((power + ROUNDER).to_bits() << 52))
}

#[inline(always)]
fn only_if(is_usual: bool, value: f64) -> f64 {
    if is_usual { value } else { f64::NAN }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_PI_4, LN_2};

    use crate::Stream;

    /// Of every size, of ordinary sizes, and close around the lines between cases.
    fn operands(name: &str) -> Vec<f64> {
        let stream = &mut Stream::new(1, name, 0);
        let mut operands =
            vec![0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::MIN_POSITIVE, 5e-324, f64::MAX];
        for _ in 0..20_000 {
            operands.push(f64::from_bits(stream.bits()));
            operands.extend([1e-7, 0.3, 2.0, 10.0, 300.0, 1e6].map(|size| size * stream.normal()));
            let whole = (6.0 * stream.normal()).round();
            let near = 1.0 + stream.normal() * libm::exp2(-15.0 - 40.0 * stream.uniform());
            let steps = [
                FRAC_PI_4,
                LN_2 / 4.0,
                0.5,
                0.1875,
                1.5f64.sqrt(),
                2f64.sqrt(),
                3f64.sqrt(),
                0.25541,
                0.5493,
            ];
            operands.extend(steps.map(|step| whole * step * near));
            operands.extend([whole, whole / 2.0]);
        }
        operands.retain(|operand| !operand.is_nan());
        operands
    }

    fn is_same(ours: f64, theirs: f64) -> bool {
        ours.to_bits() == theirs.to_bits() || (ours.is_nan() && theirs.is_nan())
    }

    #[test]
    fn columns_have_the_bits_of_libm() {
        let operands = operands("operands");
        let check = |name: &str, ours: fn(&mut [f64], &[f64]), theirs: fn(f64) -> f64| {
            let mut out = operands.clone();
            ours(&mut out, &operands);
            for (&operand, value) in operands.iter().zip(out) {
                assert!(is_same(value, theirs(operand)), "{name}({operand:e}) is {value:e}");
            }
        };
        check("atan", super::atan, libm::atan);
        check("cos", super::cos, libm::cos);
        check("exp", super::exp, libm::exp);
        check("ln", super::ln, libm::log);
        check("sin", super::sin, libm::sin);
        check("tanh", super::tanh, libm::tanh);
    }

    #[test]
    fn powers_have_the_bits_of_libm() {
        let bases = operands("bases");
        let mut exponents = operands("exponents");
        exponents.resize(bases.len(), 3.0);
        for turn in 0..18 {
            exponents.rotate_left(turn);
            let mut out = bases.clone();
            super::pow(&mut out, &bases, &exponents);
            for ((&base, &exponent), value) in bases.iter().zip(&exponents).zip(out) {
                assert!(is_same(value, libm::pow(base, exponent)), "{base:e} ^ {exponent:e} is {value:e}");
            }
        }
    }
}
