//! Sums without rounding, so that the order of additions cannot matter.

use std::ops::{AddAssign, Mul, Sub};

use num_bigint::{BigInt, Sign};

/// `mantissa × 2^exponent`. The mantissa is odd or zero, so each value has one form.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Exact {
    pub(super) mantissa: BigInt,
    pub(super) exponent: i32,
}

impl Exact {
    pub(super) fn new(mantissa: BigInt, exponent: i32) -> Self {
        match mantissa.trailing_zeros() {
            Some(zeros) => Self { mantissa: mantissa >> zeros, exponent: exponent + zeros as i32 },
            None => Self::default(),
        }
    }

    /// `value` must be finite.
    pub(super) fn of(value: f64) -> Self {
        let (fraction, exponent) = libm::frexp(value);
        Self::new((libm::scalbn(fraction, 53) as i64).into(), exponent - 53)
    }

    pub(super) fn is_at_most(&self, other: &Self) -> bool {
        let Aligned { ours, theirs, .. } = self.aligned(other);
        ours <= theirs
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.mantissa.sign() == Sign::Minus
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    /// The nearest float to `self / divisor`.
    pub(crate) fn over(&self, divisor: u128) -> f64 {
        let Quotient { mantissa, exponent } = self.divide(divisor);
        libm::scalbn(mantissa, exponent)
    }

    /// `sqrt(self / divisor)`, also where the quotient itself is beyond a float's range.
    pub(crate) fn sqrt_over(&self, divisor: u128) -> f64 {
        let Quotient { mantissa, exponent } = self.divide(divisor);
        libm::scalbn(libm::scalbn(mantissa, exponent & 1).sqrt(), exponent >> 1)
    }

    fn divide(&self, divisor: u128) -> Quotient {
        if self.mantissa.sign() == Sign::NoSign {
            return Quotient { mantissa: 0.0, exponent: 0 };
        }
        // Scale so that the quotient has 64 or 65 bits: plenty to round from.
        let shift = 64 + (divisor.ilog2() as i32 + 1) - self.mantissa.bits() as i32;
        let magnitude = self.mantissa.magnitude();
        let scaled = if shift >= 0 { magnitude << shift } else { magnitude >> -shift };
        let quotient = &scaled / divisor;
        let is_inexact = shift < 0 || &quotient * divisor != scaled;
        // A set lowest bit keeps an inexact quotient from being taken for a tie.
        let rounded = (u128::try_from(quotient).unwrap_or(u128::MAX) | u128::from(is_inexact)) as f64;
        Quotient {
            mantissa: if self.is_negative() { -rounded } else { rounded },
            exponent: self.exponent - shift,
        }
    }

    fn aligned(&self, other: &Self) -> Aligned {
        let exponent = self.exponent.min(other.exponent);
        let ours = &self.mantissa << (self.exponent - exponent);
        let theirs = &other.mantissa << (other.exponent - exponent);
        Aligned { ours, theirs, exponent }
    }
}

/// `mantissa × 2^exponent`, which may be beyond a float's range.
struct Quotient {
    mantissa: f64,
    exponent: i32,
}

/// Two mantissas for one exponent.
struct Aligned {
    ours: BigInt,
    theirs: BigInt,
    exponent: i32,
}

impl From<u64> for Exact {
    fn from(count: u64) -> Self {
        Self::new(count.into(), 0)
    }
}

impl AddAssign<&Exact> for Exact {
    fn add_assign(&mut self, other: &Exact) {
        let Aligned { ours, theirs, exponent } = self.aligned(other);
        *self = Self::new(ours + theirs, exponent);
    }
}

impl Sub for Exact {
    type Output = Exact;

    fn sub(self, other: Exact) -> Exact {
        let Aligned { ours, theirs, exponent } = self.aligned(&other);
        Self::new(ours - theirs, exponent)
    }
}

impl Mul for &Exact {
    type Output = Exact;

    fn mul(self, other: &Exact) -> Exact {
        Exact::new(&self.mantissa * &other.mantissa, self.exponent + other.exponent)
    }
}

impl Mul<u64> for &Exact {
    type Output = Exact;

    fn mul(self, count: u64) -> Exact {
        Exact::new(&self.mantissa * count, self.exponent)
    }
}

/// One cell of machine integers for each binary exponent seen: the fast way into an [`Exact`].
#[derive(Debug)]
pub(super) struct ByExponent<Cell> {
    /// The biased exponent of the first cell.
    lowest: usize,
    cells: Vec<Cell>,
    empty: Cell,
}

impl<Cell: Copy> ByExponent<Cell> {
    pub(super) fn new(empty: Cell) -> Self {
        Self { lowest: 0, cells: Vec::new(), empty }
    }

    /// Calls `add` with the cell and integer mantissa of a finite value. A zero may go to any cell, or to none.
    #[inline]
    pub(super) fn add(&mut self, value: f64, add: impl FnOnce(&mut Cell, i64)) {
        let biased = (value.to_bits() >> 52) as usize & 0x7FF;
        let magnitude = (value.to_bits() & ((1 << 52) - 1) | u64::from(biased > 0) << 52) as i64;
        // Subnormals have the scale of the lowest normal exponent. A branch on zero would often be mispredicted.
        let biased = std::hint::select_unpredictable(magnitude == 0, self.lowest, biased.max(1));
        if biased.wrapping_sub(self.lowest) >= self.cells.len() {
            if magnitude == 0 {
                return;
            }
            self.widen(biased);
        }
        add(&mut self.cells[biased - self.lowest], if value < 0.0 { -magnitude } else { magnitude });
    }

    pub(super) fn at(&mut self, biased: usize) -> &mut Cell {
        if biased.wrapping_sub(self.lowest) >= self.cells.len() {
            self.widen(biased);
        }
        &mut self.cells[biased - self.lowest]
    }

    #[cold]
    fn widen(&mut self, biased: usize) {
        if self.cells.is_empty() {
            self.lowest = biased;
        }
        let below = self.lowest.saturating_sub(biased);
        self.cells.splice(..0, std::iter::repeat_n(self.empty, below));
        self.lowest -= below;
        self.cells.resize(self.cells.len().max(biased - self.lowest + 1), self.empty);
    }

    /// Adds up one field of the cells, which holds sums of mantissas raised to `power`.
    pub(super) fn total<T>(&self, power: usize, field: impl Fn(&Cell) -> T) -> Exact
    where
        T: Into<BigInt> + Default + PartialEq,
    {
        let filled = self.cells.iter().map(field).enumerate().filter(|(_, sum)| *sum != T::default());
        let mantissa = filled.map(|(above, sum)| sum.into() << (above * power)).sum();
        Exact::new(mantissa, (self.lowest as i32 - 1075) * power as i32)
    }

    pub(super) fn clear(&mut self) {
        self.cells.fill(self.empty);
    }
}
