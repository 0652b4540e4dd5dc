//! The one encoding of a report. `docs/node-protocol.md` spells it out.
//!
//! Reports come from other machines, so no length is believed before the bytes are there, and
//! each value has exactly one accepted form: equal reports are equal bytes.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::histogram::Histogram;
use super::{
    BUCKETS, Bucket, Exact, Extreme, INVALID_NAMED_MAX, Layout, MetricReport, Report, ReportError, Telemetry,
    VariantReport,
};

const PLAIN: u64 = 1;
/// The format of a report in which any variant has telemetry.
const WITH_TELEMETRY: u64 = 2;
/// Beyond any sum of squares of floats, and small enough to make arithmetic on it cheap.
const EXPONENT_MAX: u64 = 2200;
const MANTISSA_BYTES_MAX: u64 = 2 * EXPONENT_MAX / 8;

impl Report {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Writer(Vec::new());
        let format = self.format();
        out.integer(format);
        out.integer(self.variants.len() as u64);
        for (&number, variant) in &self.variants {
            out.integer(number.into());
            out.variant(variant);
            if format == WITH_TELEMETRY {
                out.cells(&variant.telemetry.sums);
                out.cells(&variant.telemetry.peaks);
            }
        }
        out.0
    }

    fn format(&self) -> u64 {
        if self.variants.values().all(|variant| variant.telemetry.is_empty()) {
            PLAIN
        } else {
            WITH_TELEMETRY
        }
    }

    /// Reads totals that this program wrote. For a node's report, use [`Report::decode_for`].
    pub fn decode(bytes: &[u8]) -> Result<Self, ReportError> {
        Self::decode_at_most(
            bytes,
            u64::MAX,
            Layout {
                metrics: usize::MAX,
                bins_max: usize::MAX,
                paired_metric: None,
                telemetry_cells: u32::MAX,
            },
        )
    }

    /// Items take far more memory than bytes, so each list's length is checked first.
    pub(super) fn decode_at_most(
        bytes: &[u8],
        variants_max: u64,
        layout: Layout,
    ) -> Result<Self, ReportError> {
        let mut reader = Reader(bytes);
        let format = reader.integer()?;
        if ![PLAIN, WITH_TELEMETRY].contains(&format) {
            return Err(ReportError("the report has an unknown format"));
        }
        let variants = reader.integer()?;
        if variants > variants_max {
            return Err(ReportError("the report has more variants than its chunk"));
        }
        let mut report = Self::default();
        for _ in 0..variants {
            let number = u32::try_from(reader.integer()?).map_err(|_| NOT_CANONICAL)?;
            if report.variants.last_key_value().is_some_and(|(&last, _)| last >= number) {
                return Err(NOT_CANONICAL);
            }
            let mut variant = reader.variant(layout)?;
            if format == WITH_TELEMETRY {
                variant.telemetry = Telemetry { sums: reader.cells(layout)?, peaks: reader.cells(layout)? };
            }
            report.variants.insert(number, variant);
        }
        if reader.0.is_empty() && report.format() == format { Ok(report) } else { Err(NOT_CANONICAL) }
    }
}

const NOT_CANONICAL: ReportError = ReportError("the report is not in its canonical encoding");
const TRUNCATED: ReportError = ReportError("the report ends too early");

struct Writer(Vec<u8>);

impl Writer {
    fn variant(&mut self, variant: &VariantReport) {
        self.integer(variant.iterations);
        self.integer(variant.invalid);
        self.list(&variant.lowest_invalid, |out, &iteration| out.integer(iteration));
        self.list(&variant.metrics, Self::metric);
        let filled: Vec<_> = variant.buckets.iter().zip(0..).filter(|(bucket, _)| bucket.valid > 0).collect();
        self.list(&filled, |out, &(bucket, index)| {
            out.integer(index);
            out.integer(bucket.valid);
            out.exact(&bucket.sum);
        });
    }

    fn metric(&mut self, metric: &MetricReport) {
        self.exact(&metric.sum);
        self.exact(&metric.sum_of_squares);
        for extreme in [metric.min, metric.max] {
            self.0.extend(extreme.value.to_le_bytes());
            self.integer(extreme.iteration);
        }
        self.integer(metric.histogram.shift.into());
        let mut previous = 0;
        self.list(&metric.histogram.bins, |out, &(bin, count)| {
            out.integer(bin - std::mem::replace(&mut previous, bin));
            out.integer(count);
        });
    }

    fn cells(&mut self, cells: &BTreeMap<u32, u64>) {
        let mut next = 0;
        self.list(&Vec::from_iter(cells), |out, &(&cell, &value)| {
            out.integer((cell - std::mem::replace(&mut next, cell + 1)).into());
            out.integer(value);
        });
    }

    fn exact(&mut self, exact: &Exact) {
        self.integer(((exact.exponent << 1) ^ (exact.exponent >> 31)) as u64);
        self.list(&exact.mantissa.to_signed_bytes_le(), |out, &byte| out.0.push(byte));
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.integer(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }

    fn integer(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn variant(&mut self, layout: Layout) -> Result<VariantReport, ReportError> {
        let (iterations, invalid) = (self.integer()?, self.integer()?);
        let lowest_invalid =
            self.list(INVALID_NAMED_MAX, "the report names too many invalid iterations", Self::integer)?;
        let metrics =
            self.list(layout.metrics, "the report has other metrics", |reader| reader.metric(layout))?;
        let mut buckets = Vec::new();
        for _ in 0..self.integer()? {
            let (index, valid) = (self.integer()?, self.integer()?);
            if !(buckets.len() as u64..BUCKETS as u64).contains(&index) || valid == 0 {
                return Err(NOT_CANONICAL);
            }
            buckets.resize(index as usize, Bucket::default());
            buckets.push(Bucket { valid, sum: self.exact()? });
        }
        buckets.resize(if buckets.is_empty() { 0 } else { BUCKETS }, Bucket::default());
        Ok(VariantReport {
            iterations,
            invalid,
            lowest_invalid,
            metrics,
            buckets,
            telemetry: Telemetry::default(),
        })
    }

    fn metric(&mut self, layout: Layout) -> Result<MetricReport, ReportError> {
        let (sum, sum_of_squares) = (self.exact()?, self.exact()?);
        let (min, max) = (self.extreme()?, self.extreme()?);
        let shift = u32::try_from(self.integer()?).ok().filter(|&shift| shift < 64).ok_or(NOT_CANONICAL)?;
        let mut bin = 0u64;
        let bins = self.list(layout.bins_max, "the report's histogram has too many bins", |reader| {
            let (gap, count) = (reader.integer()?, reader.integer()?);
            bin = bin.checked_add(gap).filter(|_| count > 0).ok_or(NOT_CANONICAL)?;
            Ok((bin, count))
        })?;
        if !bins.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(NOT_CANONICAL);
        }
        Ok(MetricReport { sum, sum_of_squares, min, max, histogram: Histogram { shift, bins } })
    }

    fn cells(&mut self, layout: Layout) -> Result<BTreeMap<u32, u64>, ReportError> {
        const FOREIGN: &str = "the report has telemetry that its model has not";
        let mut next = 0u64;
        let cells = self.list(layout.telemetry_cells as usize, FOREIGN, |reader| {
            let (cell, value) = (next.saturating_add(reader.integer()?), reader.integer()?);
            if cell >= layout.telemetry_cells.into() {
                return Err(ReportError(FOREIGN));
            }
            next = cell + 1;
            if value > 0 { Ok((cell as u32, value)) } else { Err(NOT_CANONICAL) }
        })?;
        Ok(cells.into_iter().collect())
    }

    fn extreme(&mut self) -> Result<Extreme, ReportError> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(TRUNCATED)?;
        self.0 = rest;
        let value = f64::from_le_bytes(*bytes);
        if !value.is_finite() || value.to_bits() == (-0f64).to_bits() {
            return Err(NOT_CANONICAL);
        }
        Ok(Extreme { value, iteration: self.integer()? })
    }

    fn exact(&mut self) -> Result<Exact, ReportError> {
        let (zigzag, length) = (self.integer()?, self.integer()?);
        if zigzag > 2 * EXPONENT_MAX || length > MANTISSA_BYTES_MAX {
            return Err(ReportError("the report has a sum that no floats add up to"));
        }
        let exponent = (zigzag >> 1) as i32 ^ -((zigzag & 1) as i32);
        let bytes = self.bytes(length as usize)?;
        let exact = Exact::new(BigInt::from_signed_bytes_le(bytes), exponent);
        let is_canonical = exact.exponent == exponent && exact.mantissa.to_signed_bytes_le() == bytes;
        if is_canonical { Ok(exact) } else { Err(NOT_CANONICAL) }
    }

    fn list<T>(
        &mut self,
        length_max: usize,
        too_long: &'static str,
        mut read: impl FnMut(&mut Self) -> Result<T, ReportError>,
    ) -> Result<Vec<T>, ReportError> {
        let length = usize::try_from(self.integer()?).ok().filter(|&length| length <= length_max);
        (0..length.ok_or(ReportError(too_long))?).map(|_| read(self)).collect()
    }

    fn integer(&mut self) -> Result<u64, ReportError> {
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
