//! Expressions whose names have become words of the state. Whatever is fixed for a character folds away.

use std::ops::{Add, Div, Mul, Not, Sub};

use super::tree::{Binary, Test, Unary};
use crate::state::Word;

#[derive(Debug, Clone)]
pub(crate) enum Term {
    Fixed(f64),
    Load(Word),
    Unary(Unary, Box<Self>),
    Binary(Binary, Box<[Self; 2]>),
    If(Box<[Self; 3]>),
}

impl Unary {
    #[inline(always)]
    pub(super) fn of(self, x: f64) -> f64 {
        match self {
            Self::Negate => -x,
            Self::Not => f64::from(x == 0.0),
            Self::Abs => x.abs(),
            Self::Floor => libm::floor(x),
            Self::Ceil => libm::ceil(x),
        }
    }
}

impl Binary {
    /// The meaning that the native back end must match, NaN included.
    #[inline(always)]
    pub(super) fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => a - b * libm::trunc(a / b),
            Self::Min if a < b => a,
            Self::Max if a > b => a,
            Self::Min | Self::Max => b,
            Self::And => f64::from(a != 0.0 && b != 0.0),
            Self::Or => f64::from(a != 0.0 || b != 0.0),
            Self::Xor => f64::from((a != 0.0) != (b != 0.0)),
            Self::Compare(test) => f64::from(test.holds(a, b)),
        }
    }
}

impl Test {
    #[inline(always)]
    pub(super) fn holds(self, a: f64, b: f64) -> bool {
        match self {
            Self::Less => a < b,
            Self::AtMost => a <= b,
            Self::Greater => a > b,
            Self::AtLeast => a >= b,
            Self::Equal => a == b,
            Self::Unequal => a != b,
        }
    }
}

impl Term {
    pub(super) fn unary(operator: Unary, operand: Self) -> Self {
        match operand {
            Self::Fixed(x) => Self::Fixed(operator.of(x)),
            _ => Self::Unary(operator, Box::new(operand)),
        }
    }

    pub(super) fn binary(operator: Binary, left: Self, right: Self) -> Self {
        match (operator, left, right) {
            (_, Self::Fixed(a), Self::Fixed(b)) => Self::Fixed(operator.of(a, b)),
            (Binary::And | Binary::Or, Self::Fixed(fixed), other)
            | (Binary::And | Binary::Or, other, Self::Fixed(fixed)) => {
                let decides = (fixed != 0.0) == (operator == Binary::Or);
                if decides { Self::from(fixed != 0.0) } else { other.truth() }
            }
            (Binary::Multiply, Self::Fixed(0.0), _) | (Binary::Multiply, _, Self::Fixed(0.0)) => {
                Self::Fixed(0.0)
            }
            (Binary::Multiply, Self::Fixed(1.0), other)
            | (Binary::Multiply, other, Self::Fixed(1.0))
            | (Binary::Add, Self::Fixed(0.0), other)
            | (Binary::Add | Binary::Subtract, other, Self::Fixed(0.0)) => other,
            (_, left, right) => Self::Binary(operator, Box::new([left, right])),
        }
    }

    /// `then` where it holds.
    pub(super) fn choose(self, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        match self {
            Self::Fixed(0.0) => otherwise.into(),
            Self::Fixed(_) => then.into(),
            _ => Self::If(Box::new([self, then.into(), otherwise.into()])),
        }
    }

    pub(super) fn is(self, test: Test, other: impl Into<Self>) -> Self {
        Self::binary(Binary::Compare(test), self, other.into())
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self::binary(Binary::And, self, other)
    }

    pub(super) fn max(self, other: impl Into<Self>) -> Self {
        Self::binary(Binary::Max, self, other.into())
    }

    pub(super) fn truth(self) -> Self {
        match self {
            Self::Unary(Unary::Not, _)
            | Self::Binary(Binary::And | Binary::Or | Binary::Xor | Binary::Compare(_), _) => self,
            _ => self.is(Test::Unequal, 0.0),
        }
    }

    pub(crate) fn fixed(&self) -> Option<f64> {
        if let Self::Fixed(value) = *self { Some(value) } else { None }
    }
}

impl From<f64> for Term {
    fn from(value: f64) -> Self {
        Self::Fixed(value)
    }
}

impl From<bool> for Term {
    fn from(holds: bool) -> Self {
        Self::Fixed(f64::from(holds))
    }
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self::unary(Unary::Not, self)
    }
}

macro_rules! arithmetic {
    ($($name:ident $method:ident $operator:ident),+) => {$(
        impl<T: Into<Term>> $name<T> for Term {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self::binary(Binary::$operator, self, other.into())
            }
        }
    )+};
}
arithmetic!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);
