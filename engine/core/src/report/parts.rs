//! The parts of a variant's report as bytes.

use std::collections::BTreeMap;

use super::histogram::Histogram;
use super::packed::{Bins, Buckets};
use super::reasons::{KINDS_MAX, Reason, Reasons, WORDS_BYTES_MAX};
use super::rows::{INVALID_BITS, Rows, Run};
use super::wire::{NOT_CANONICAL, Reader, Writer, is_canonical};
use super::{
    BUCKETS, Bucket, Extreme, FINDS_MAX, Find, INVALID_NAMED_MAX, Layout, MetricReport, ReportError, Search,
    Telemetry, VariantReport,
};

pub(super) const OTHER_METRICS: &str = "the report has other metrics";

impl Writer {
    pub(super) fn counts(&mut self, variant: &VariantReport) {
        self.integer(variant.iterations);
        self.integer(variant.invalid);
        self.list(&variant.lowest_invalid, |out, &iteration| out.integer(iteration));
    }

    pub(super) fn buckets(&mut self, buckets: &Buckets) {
        let filled: Vec<_> = buckets.iter().zip(0..).filter(|(bucket, _)| bucket.valid > 0).collect();
        self.list(&filled, |out, (bucket, index)| {
            out.integer(*index);
            out.integer(bucket.valid);
            out.exact(&bucket.sum);
        });
    }

    pub(super) fn by_metric<T>(&mut self, items: &BTreeMap<u64, T>, write: impl Fn(&mut Self, &T)) {
        self.list(&Vec::from_iter(items), |out, &(&metric, item)| {
            out.integer(metric);
            write(out, item);
        });
    }

    /// Each as its excess over the least that it could be.
    pub(super) fn bin_sums(&mut self, metric: &MetricReport) {
        let histogram = &metric.histogram;
        for ((bin, count), sum) in histogram.bins.iter().zip(&metric.bin_sums) {
            let excess = sum - u128::from(bin << histogram.shift) * u128::from(count);
            self.integer((excess >> 64) as u64);
            self.integer(excess as u64);
        }
    }

    pub(super) fn telemetry(&mut self, telemetry: &Telemetry) {
        self.cells(&telemetry.sums);
        self.cells(&telemetry.peaks);
    }

    pub(super) fn reasons(&mut self, reasons: &Reasons) {
        self.list(&Vec::from_iter(reasons.iter()), |out, reason| {
            out.counted_bytes(reason.words.as_bytes());
            out.integer(reason.first_iteration);
            out.integer(reason.count);
        });
    }

    pub(super) fn rows(&mut self, rows: &Rows) {
        self.list(&rows.runs, |out, run| {
            out.integer(run.numbers.start);
            out.integer(run.numbers.end);
            out.list(&run.bits, |out, &bits| out.bits(bits));
        });
    }

    pub(super) fn search(&mut self, search: &Search) {
        self.integer(search.has_unreached_edge.into());
        self.list(&search.finds, |out, finds| out.finds(finds));
    }

    fn finds(&mut self, finds: &[Find]) {
        self.list(finds, |out, find| {
            out.bits(find.chance.to_bits());
            out.bits(find.deviation.to_bits());
        });
    }

    pub(super) fn metric(&mut self, metric: &MetricReport) {
        self.exact(&metric.sum);
        self.exact(&metric.sum_of_squares);
        for extreme in [metric.min, metric.max] {
            self.bits(extreme.value.to_bits());
            self.integer(extreme.iteration);
        }
        self.integer(metric.histogram.shift.into());
        let mut previous = 0;
        self.list(&Vec::from_iter(metric.histogram.bins.iter()), |out, &(bin, count)| {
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
}

impl Reader<'_> {
    pub(super) fn counts(&mut self, variant: &mut VariantReport) -> Result<(), ReportError> {
        variant.iterations = self.integer()?;
        variant.invalid = self.integer()?;
        variant.lowest_invalid =
            self.list(INVALID_NAMED_MAX, "the report names too many invalid iterations", Self::integer)?;
        Ok(())
    }

    pub(super) fn buckets(&mut self) -> Result<Buckets, ReportError> {
        let mut buckets = Vec::new();
        for _ in 0..self.integer()? {
            let index = self.integer()?;
            let valid = self.integer()?;
            if !(buckets.len() as u64..BUCKETS as u64).contains(&index) || valid == 0 {
                return Err(NOT_CANONICAL);
            }
            buckets.resize(index as usize, Bucket::default());
            buckets.push(Bucket { valid, sum: self.exact()? });
        }
        Ok(Buckets::pack(&buckets))
    }

    pub(super) fn by_metric<T>(
        &mut self,
        layout: Layout,
        read: impl Fn(&mut Self) -> Result<Option<T>, ReportError>,
    ) -> Result<BTreeMap<u64, T>, ReportError> {
        let items = self.list(layout.named, OTHER_METRICS, |reader| {
            Ok((reader.integer()?, read(reader)?.ok_or(NOT_CANONICAL)?))
        })?;
        if items.is_sorted_by(|a, b| a.0 < b.0) {
            Ok(items.into_iter().collect())
        } else {
            Err(NOT_CANONICAL)
        }
    }

    pub(super) fn bin_sums(&mut self, metric: &mut MetricReport) -> Result<(), ReportError> {
        let shift = metric.histogram.shift;
        let sum = |(bin, count): (u64, u64)| {
            let excess = u128::from(self.integer()?) << 64 | u128::from(self.integer()?);
            let count = u128::from(count);
            let sum = (u128::from(bin << shift) * count).checked_add(excess);
            sum.filter(|_| excess <= ((1 << shift) - 1) * count)
                .ok_or(ReportError("the report has a bin whose sum lies outside it"))
        };
        metric.bin_sums = metric.histogram.bins.iter().map(sum).collect::<Result<_, _>>()?;
        Ok(())
    }

    pub(super) fn telemetry(&mut self, layout: Layout) -> Result<Telemetry, ReportError> {
        Ok(Telemetry { sums: self.cells(layout)?, peaks: self.cells(layout)? })
    }

    pub(super) fn reasons(&mut self) -> Result<Reasons, ReportError> {
        let listed = self.list(KINDS_MAX, "the report has too many reasons", |reader| {
            let words = str::from_utf8(reader.counted_bytes()?).ok();
            let words = words.filter(|words| words.len() <= WORDS_BYTES_MAX).ok_or(NOT_CANONICAL)?;
            Ok(Reason {
                words: words.to_owned(),
                first_iteration: reader.integer()?,
                count: reader.integer()?,
            })
        })?;
        let mut reasons = Reasons::default();
        listed.iter().for_each(|reason| reasons.insert(reason.clone()));
        if reasons.iter().eq(&listed) { Ok(reasons) } else { Err(NOT_CANONICAL) }
    }

    pub(super) fn rows(&mut self, layout: Layout) -> Result<Rows, ReportError> {
        const TOO_MANY: &str = "the report has too many single values";
        let runs = self.list(layout.runs_max, TOO_MANY, |reader| {
            let numbers = reader.integer()?..reader.integer()?;
            let bits = reader.list(usize::MAX, TOO_MANY, Self::bits)?;
            let is_whole = !numbers.is_empty()
                && !bits.is_empty()
                && (bits.len() as u64).is_multiple_of(numbers.end - numbers.start);
            let are_values =
                bits.iter().all(|&bits| bits == INVALID_BITS || is_canonical(f64::from_bits(bits)));
            if is_whole && are_values { Ok(Run { numbers, bits }) } else { Err(NOT_CANONICAL) }
        })?;
        let are_apart = runs.is_sorted_by(|a, b| a.numbers.end < b.numbers.start);
        if are_apart { Ok(Rows { runs }) } else { Err(NOT_CANONICAL) }
    }

    pub(super) fn search(&mut self, layout: Layout) -> Result<Search, ReportError> {
        let flag = self.integer()?;
        let finds = self.list(layout.metrics, OTHER_METRICS, Self::finds)?;
        let is_canonical = flag <= 1 && (finds.is_empty() || finds.iter().any(|finds| !finds.is_empty()));
        if is_canonical { Ok(Search { finds, has_unreached_edge: flag == 1 }) } else { Err(NOT_CANONICAL) }
    }

    fn finds(&mut self) -> Result<Vec<Find>, ReportError> {
        self.list(FINDS_MAX, "the report has too many finds", |reader| {
            Ok(Find { chance: reader.float()?, deviation: reader.float()? })
        })
    }

    pub(super) fn metric(&mut self, valid: u64, bins_max: usize) -> Result<MetricReport, ReportError> {
        let sum = self.exact()?;
        let sum_of_squares = self.exact()?;
        let min = self.extreme()?;
        let max = self.extreme()?;
        let shift = u32::try_from(self.integer()?).ok().filter(|&shift| shift < 64).ok_or(NOT_CANONICAL)?;
        let mut bin = 0u64;
        let bins = self.list(bins_max, "the report's histogram has too many bins", |reader| {
            let gap = reader.integer()?;
            let count = reader.integer()?;
            bin = bin.checked_add(gap).filter(|_| count > 0).ok_or(NOT_CANONICAL)?;
            Ok((bin, count))
        })?;
        if !bins.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(NOT_CANONICAL);
        }
        Ok(MetricReport {
            valid,
            sum,
            sum_of_squares,
            min,
            max,
            histogram: Histogram { shift, bins: Bins::pack(&bins) },
            bin_sums: Box::default(),
        })
    }

    fn cells(&mut self, layout: Layout) -> Result<BTreeMap<u32, u64>, ReportError> {
        const FOREIGN: &str = "the report has telemetry that its model has not";
        let mut next = 0u64;
        let cells = self.list(layout.telemetry_cells as usize, FOREIGN, |reader| {
            let cell = next.saturating_add(reader.integer()?);
            let value = reader.integer()?;
            if cell >= layout.telemetry_cells.into() {
                return Err(ReportError(FOREIGN));
            }
            next = cell + 1;
            if value > 0 { Ok((cell as u32, value)) } else { Err(NOT_CANONICAL) }
        })?;
        Ok(cells.into_iter().collect())
    }

    fn extreme(&mut self) -> Result<Extreme, ReportError> {
        Ok(Extreme { value: self.float()?, iteration: self.integer()? })
    }
}
