//! Every operator and function, as a loop over columns that the compiler can vectorise.

use std::f64::consts::{E, PI};

use multiversion::multiversion;

use crate::maths;

/// Fills the first column from its operands.
#[derive(Debug, Clone, Copy)]
pub(super) enum Kernel {
    Unary(fn(&mut [f64], &[f64])),
    Binary(fn(&mut [f64], &[f64], &[f64])),
    Ternary(Ternary),
}

type Ternary = fn(&mut [f64], &[f64], &[f64], &[f64]);

macro_rules! kernel {
    (|$a:ident| $value:expr) => {
        Kernel::Unary(|out, a| map(out, a, a, a, |$a, _, _| $value))
    };
    (|$a:ident, $b:ident| $value:expr) => {
        Kernel::Binary(|out, a, b| map(out, a, b, b, |$a, $b, _| $value))
    };
    (|$a:ident, $b:ident, $c:ident| $value:expr) => {
        Kernel::Ternary(|out, a, b, c| map(out, a, b, c, |$a, $b, $c| $value))
    };
}

/// Rust fuses no operations, so every width of vector gives the same bits.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn map<F: Fn(f64, f64, f64) -> f64>(out: &mut [f64], a: &[f64], b: &[f64], c: &[f64], value: F) {
    for (((out, &a), &b), &c) in out.iter_mut().zip(a).zip(b).zip(c) {
        *out = value(a, b, c);
    }
}

impl Kernel {
    pub(super) fn operands(self) -> usize {
        match self {
            Self::Unary(_) => 1,
            Self::Binary(_) => 2,
            Self::Ternary(_) => 3,
        }
    }
}

pub(super) const COPY: Kernel = kernel!(|a| a);
pub(super) const NEGATE: Kernel = kernel!(|a| -a);
pub(super) const NOT: Kernel = kernel!(|a| 1.0 - a);
pub(super) const SQUARE: Kernel = kernel!(|a| a * a);
pub(super) const POWER: Kernel = Kernel::Binary(maths::pow);
pub(super) const MAX: Kernel = kernel!(|a, b| larger(a, b));
pub(super) const MIN: Kernel = kernel!(|a, b| smaller(a, b));
pub(super) const ADD: Kernel = kernel!(|a, b| a + b);
pub(super) const DIVIDE: Kernel = kernel!(|a, b| a / b);
pub(super) const EQUAL: Kernel = kernel!(|a, b| compared(a, b, a == b));
pub(super) const IF: Kernel =
    kernel!(|test, yes, no| unless_nan(test, test, if test == 1.0 { yes } else { no }));
/// The step at which something first held, or 0 while it has not.
pub(super) const FIRST: Kernel =
    kernel!(|found, holds, step| if found == 0.0 { holds * step } else { found });
pub(super) const FOUND_OR: Kernel = kernel!(|found, otherwise| if found == 0.0 { otherwise } else { found });
/// Infinity marks an iteration that a condition leaves out, so it must stand for nothing else.
pub(super) const GIVEN: Kernel = kernel!(|value, holds| match holds {
    0.0 => f64::INFINITY,
    1.0 if value.is_finite() => value,
    _ => f64::NAN,
});
pub(super) const AND: Kernel = kernel!(|a, b| if a == 1.0 { b } else { a });
pub(super) const OR: Kernel = kernel!(|a, b| if a == 0.0 { b } else { a });

pub(super) const SUMS: [(&str, Kernel); 2] = [("+", ADD), ("-", kernel!(|a, b| a - b))];
pub(super) const PRODUCTS: [(&str, Kernel); 2] = [("*", kernel!(|a, b| a * b)), ("/", DIVIDE)];
pub(super) const COMPARISONS: [(&str, Kernel); 6] = [
    ("<", kernel!(|a, b| compared(a, b, a < b))),
    ("<=", kernel!(|a, b| compared(a, b, a <= b))),
    (">", kernel!(|a, b| compared(a, b, a > b))),
    (">=", kernel!(|a, b| compared(a, b, a >= b))),
    ("==", EQUAL),
    ("!=", kernel!(|a, b| compared(a, b, a != b))),
];

pub(super) const CONSTANTS: [(&str, f64); 2] = [("pi", PI), ("e", E)];

pub(super) const FUNCTIONS: &[(&str, Kernel)] = &[
    ("abs", kernel!(|a| a.abs())),
    ("acos", kernel!(|a| libm::acos(a))),
    ("asin", kernel!(|a| libm::asin(a))),
    ("atan", Kernel::Unary(maths::atan)),
    ("atan2", kernel!(|y, x| libm::atan2(y, x))),
    ("cbrt", kernel!(|a| libm::cbrt(a))),
    ("ceil", kernel!(|a| a.ceil())),
    ("clamp", MAX),
    ("cos", Kernel::Unary(maths::cos)),
    ("cosh", kernel!(|a| libm::cosh(a))),
    ("erf", kernel!(|a| libm::erf(a))),
    ("exp", Kernel::Unary(maths::exp)),
    ("floor", kernel!(|a| a.floor())),
    ("hypot", kernel!(|a, b| unless_nan(a, b, libm::hypot(a, b)))),
    ("if", IF),
    ("invalid", kernel!(|a| f64::from(!a.is_finite()))),
    ("ln", Kernel::Unary(maths::ln)),
    ("log10", kernel!(|a| libm::log10(a))),
    ("log2", kernel!(|a| libm::log2(a))),
    ("max", MAX),
    ("min", MIN),
    ("mod", kernel!(|a, b| floored_remainder(a, b))),
    ("pow", POWER),
    ("round", kernel!(|a| a.round())),
    ("sign", kernel!(|a| unless_nan(a, a, f64::from(a > 0.0) - f64::from(a < 0.0)))),
    ("sin", Kernel::Unary(maths::sin)),
    ("sinh", kernel!(|a| libm::sinh(a))),
    ("sqrt", kernel!(|a| a.sqrt())),
    ("tan", kernel!(|a| libm::tan(a))),
    ("tanh", Kernel::Unary(maths::tanh)),
];

/// The operators and functions that are not continuous, poles aside.
pub(super) const JUMPING: [&str; 14] =
    ["<", "<=", ">", ">=", "==", "!=", "atan2", "ceil", "floor", "if", "invalid", "mod", "round", "sign"];

/// For an operator or function that can jump or soar: the distance of its operands from where it does.
pub(super) fn edge_of(name: &str) -> Option<Kernel> {
    Some(match name {
        "<" | "<=" | ">" | ">=" | "==" | "!=" | "min" | "max" => kernel!(|a, b| (a - b).abs()),
        "/" => kernel!(|_a, b| b.abs()),
        "^" | "pow" | "atan" | "erf" | "exp" | "sign" | "tanh" => kernel!(|a| a.abs()),
        "ceil" | "floor" => kernel!(|a| (a - libm::round(a)).abs()),
        "round" => kernel!(|a| (a - libm::floor(a) - 0.5).abs()),
        "mod" => kernel!(|a, b| libm::remainder(a, b).abs()),
        "tan" => kernel!(|a| libm::cos(a).abs()),
        _ => return None,
    })
}

/// IEEE 754 lets a few functions swallow a NaN, which would hide an invalid iteration.
fn unless_nan(a: f64, b: f64, value: f64) -> f64 {
    if a.is_nan() | b.is_nan() { f64::NAN } else { value }
}

fn compared(a: f64, b: f64, holds: bool) -> f64 {
    if a.is_finite() & b.is_finite() { f64::from(holds) } else { f64::NAN }
}

/// Unlike `f64::min`, this picks the same zero on every platform.
fn smaller(a: f64, b: f64) -> f64 {
    unless_nan(a, b, if a < b { a } else { b })
}

fn larger(a: f64, b: f64) -> f64 {
    unless_nan(a, b, if a > b { a } else { b })
}

/// Has the sign of the divisor, as in Python and spreadsheets.
fn floored_remainder(a: f64, b: f64) -> f64 {
    let remainder = libm::fmod(a, b);
    if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder }
}
