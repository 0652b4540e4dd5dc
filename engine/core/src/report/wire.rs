//! Integers, floats, sums and lists as bytes.
//!
//! Reports come from other machines, so no length is believed before the bytes are there, and
//! each value has exactly one accepted form: equal reports are equal bytes.

use num_bigint::BigInt;

use super::{Exact, ReportError};

pub(super) const NOT_CANONICAL: ReportError = ReportError("the report is not in its canonical encoding");
const TRUNCATED: ReportError = ReportError("the report ends too early");
/// Beyond any sum of squares of floats, and small enough to make arithmetic on it cheap.
const EXPONENT_MAX: u64 = 2200;
const MANTISSA_BYTES_MAX: u64 = 2 * EXPONENT_MAX / 8;
/// How many items of a list get their room before they are read.
const RESERVED_MAX: usize = 4096;

#[derive(Default)]
pub(super) struct Writer(pub(super) Vec<u8>);

impl Writer {
    pub(super) fn bits(&mut self, bits: u64) {
        self.0.extend(bits.to_le_bytes());
    }

    pub(super) fn counted_bytes(&mut self, bytes: &[u8]) {
        self.integer(bytes.len() as u64);
        self.0.extend(bytes);
    }

    pub(super) fn exact(&mut self, exact: &Exact) {
        self.integer(((exact.exponent << 1) ^ (exact.exponent >> 31)) as u64);
        self.counted_bytes(&exact.mantissa.to_signed_bytes_le());
    }

    pub(super) fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.integer(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }

    pub(super) fn integer(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }
}

pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn bits(&mut self) -> Result<u64, ReportError> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(TRUNCATED)?;
        self.0 = rest;
        Ok(u64::from_le_bytes(*bytes))
    }

    pub(super) fn float(&mut self) -> Result<f64, ReportError> {
        let value = f64::from_bits(self.bits()?);
        if is_canonical(value) { Ok(value) } else { Err(NOT_CANONICAL) }
    }

    pub(super) fn counted_bytes(&mut self) -> Result<&'a [u8], ReportError> {
        let length = usize::try_from(self.integer()?).map_err(|_| TRUNCATED)?;
        self.bytes(length)
    }

    pub(super) fn exact(&mut self) -> Result<Exact, ReportError> {
        let zigzag = self.integer()?;
        let length = self.integer()?;
        if zigzag > 2 * EXPONENT_MAX || length > MANTISSA_BYTES_MAX {
            return Err(ReportError("the report has a sum that no floats add up to"));
        }
        let exponent = signed(zigzag);
        let bytes = self.bytes(length as usize)?;
        let exact = Exact::new(BigInt::from_signed_bytes_le(bytes), exponent);
        let is_canonical = exact.exponent == exponent && exact.mantissa.to_signed_bytes_le() == bytes;
        if is_canonical { Ok(exact) } else { Err(NOT_CANONICAL) }
    }

    pub(super) fn list<T>(
        &mut self,
        length_max: usize,
        too_long: &'static str,
        mut read: impl FnMut(&mut Self) -> Result<T, ReportError>,
    ) -> Result<Vec<T>, ReportError> {
        let length = usize::try_from(self.integer()?).ok().filter(|&length| length <= length_max);
        let length = length.ok_or(ReportError(too_long))?;
        let mut items = Vec::with_capacity(length.min(RESERVED_MAX));
        for _ in 0..length {
            items.push(read(self)?);
        }
        Ok(items)
    }

    pub(super) fn integer(&mut self) -> Result<u64, ReportError> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.bytes(1)?[0];
            let part = u64::from(byte & 0x7F);
            if (byte == 0 && shift > 0) || (part << shift) >> shift != part {
                break;
            }
            value |= part << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(NOT_CANONICAL)
    }

    fn bytes(&mut self, length: usize) -> Result<&'a [u8], ReportError> {
        self.0.split_off(..length).ok_or(TRUNCATED)
    }
}

pub(super) fn signed(zigzag: u64) -> i32 {
    (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32)
}

pub(super) fn is_canonical(value: f64) -> bool {
    value.is_finite() && value.to_bits() != (-0f64).to_bits()
}
