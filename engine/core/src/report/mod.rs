//! Reports: a chunk's statistics, which merge exactly, in any order and any grouping.

mod encoding;
mod exact;
mod histogram;
mod possible;
mod tally;
mod telemetry;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

pub(crate) use exact::Exact;
use histogram::Histogram;
pub(crate) use tally::Tally;
pub use telemetry::Telemetry;

use crate::Intent;

/// No chunk's report is larger than this.
const REPORT_BYTES_MAX: usize = 12 << 20;
/// The objective is also summed by iteration index modulo this, which pairs variants.
pub(crate) const BUCKETS: usize = 64;
/// How many of the lowest invalid indices are kept.
pub(crate) const INVALID_NAMED_MAX: usize = 8;

/// Bytes that are no report, or not one that the chunk could have given.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReportError(&'static str);

/// The shape of an intent's reports.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    metrics: usize,
    bins_max: usize,
    /// The metric that is summed in buckets.
    paired_metric: Option<usize>,
    telemetry_cells: u32,
}

impl Layout {
    /// Large studies get coarser histograms, which keeps their totals to some megabytes.
    pub(crate) fn new(variants: usize, metrics: usize, paired_metric: Option<usize>) -> Self {
        Self {
            metrics,
            bins_max: ((1 << 20) / (variants * metrics)).clamp(128, 2048),
            paired_metric,
            telemetry_cells: 0,
        }
    }

    pub(crate) fn with_telemetry(self, telemetry_cells: u32) -> Self {
        Self { telemetry_cells, ..self }
    }

    pub(crate) fn variants_per_report(self) -> u32 {
        // At worst a sum spans every exponent, and each bin takes two long integers.
        let (sum_bytes, bin_bytes) = (300, 18);
        let worst = self.metrics * (4 * sum_bytes + self.bins_max * bin_bytes) + (BUCKETS + 1) * sum_bytes;
        let worst = worst + 2 * self.telemetry_cells as usize * bin_bytes;
        (REPORT_BYTES_MAX / worst).max(1) as u32
    }
}

/// The statistics of some iterations of some variants.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    pub(crate) variants: BTreeMap<u32, VariantReport>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct VariantReport {
    /// Invalid ones included.
    pub(crate) iterations: u64,
    pub(crate) invalid: u64,
    pub(crate) lowest_invalid: Vec<u64>,
    /// Empty while no iteration is valid.
    pub(crate) metrics: Vec<MetricReport>,
    /// Empty too where nothing is compared.
    pub(crate) buckets: Vec<Bucket>,
    pub(crate) telemetry: Telemetry,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MetricReport {
    pub(crate) sum: Exact,
    pub(crate) sum_of_squares: Exact,
    pub(crate) min: Extreme,
    pub(crate) max: Extreme,
    pub(crate) histogram: Histogram,
}

/// A value, and the first iteration that gave it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Extreme {
    pub(crate) value: f64,
    pub(crate) iteration: u64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Bucket {
    pub(crate) valid: u64,
    pub(crate) sum: Exact,
}

impl Report {
    /// Adds the statistics of other iterations of the same intent.
    pub fn merge(&mut self, other: Report, intent: &Intent) {
        self.merge_as(other, intent.layout());
    }

    fn merge_as(&mut self, other: Report, layout: Layout) {
        for (number, variant) in other.variants {
            match self.variants.entry(number) {
                Entry::Occupied(mut ours) => ours.get_mut().merge(variant, layout),
                Entry::Vacant(none) => drop(none.insert(variant)),
            }
        }
    }

    /// Over all variants, invalid ones included.
    pub fn iterations(&self) -> u64 {
        self.variants.values().map(|variant| variant.iterations).sum()
    }
}

impl VariantReport {
    pub(crate) fn valid(&self) -> u64 {
        self.iterations - self.invalid
    }

    fn merge(&mut self, other: Self, layout: Layout) {
        self.iterations += other.iterations;
        self.invalid += other.invalid;
        self.telemetry.merge(&other.telemetry);
        self.lowest_invalid.extend(other.lowest_invalid);
        self.lowest_invalid.sort_unstable();
        self.lowest_invalid.truncate(INVALID_NAMED_MAX);
        if self.metrics.is_empty() {
            (self.metrics, self.buckets) = (other.metrics, other.buckets);
            return;
        }
        for (ours, theirs) in self.metrics.iter_mut().zip(&other.metrics) {
            ours.sum += &theirs.sum;
            ours.sum_of_squares += &theirs.sum_of_squares;
            if (theirs.min.value, theirs.min.iteration) < (ours.min.value, ours.min.iteration) {
                ours.min = theirs.min;
            }
            if (-theirs.max.value, theirs.max.iteration) < (-ours.max.value, ours.max.iteration) {
                ours.max = theirs.max;
            }
            ours.histogram.merge(&theirs.histogram, layout.bins_max);
        }
        for (ours, theirs) in
            self.buckets.iter_mut().zip(&other.buckets).filter(|(_, theirs)| theirs.valid > 0)
        {
            ours.valid += theirs.valid;
            ours.sum += &theirs.sum;
        }
    }
}
