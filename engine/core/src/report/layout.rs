//! The shape of an intent's reports.

use super::reasons::{KINDS_MAX, WORDS_BYTES_MAX};

/// Two iterations in each bucket: the least that anyone is dropped on.
pub(crate) const RACE_START: u64 = 2 * BUCKETS as u64;

/// No chunk's report is larger than this.
pub(super) const REPORT_BYTES_MAX: usize = 12 << 20;

/// The objective is also summed by iteration index modulo this, which pairs variants.
pub(crate) const BUCKETS: usize = 64;

/// Per metric.
pub(crate) const FINDS_MAX: usize = 16;

/// Per metric, per variant and per job.
const FIRST_ROWS_MAX: usize = 1 << 14;
const FIRST_VALUES_OF_VARIANT_MAX: usize = 1 << 16;
const FIRST_VALUES_OF_JOB_MAX: usize = 1 << 21;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    pub(super) metrics: usize,
    pub(super) bins_max: usize,
    /// The metric that is summed in buckets.
    pub(crate) paired_metric: Option<usize>,
    pub(crate) telemetry_cells: u32,
    /// Iterations below this have their values kept.
    pub(super) first_rows: u64,
    /// How many stretches of consecutive rows there may be.
    pub(super) runs_max: usize,
    /// Per variant.
    pub(crate) probes: usize,
}

impl Layout {
    pub(super) const UNLIMITED: Self = Self {
        metrics: usize::MAX,
        bins_max: usize::MAX,
        paired_metric: None,
        telemetry_cells: u32::MAX,
        first_rows: 0,
        runs_max: usize::MAX,
        probes: 0,
    };

    /// Large studies get coarser histograms and fewer values, which keeps their totals to some megabytes.
    pub(crate) fn new(variants: usize, metrics: usize, iterations: u64) -> Self {
        let bins_max = ((1 << 20) / (variants * metrics)).clamp(128, 2048);
        let first_values = FIRST_VALUES_OF_VARIANT_MAX.min(FIRST_VALUES_OF_JOB_MAX / variants);
        let has_exact_bins = iterations <= bins_max as u64;
        let first_rows = if has_exact_bins { 0 } else { FIRST_ROWS_MAX.min(first_values / metrics) as u64 };
        Self {
            metrics,
            bins_max,
            paired_metric: None,
            telemetry_cells: 0,
            first_rows,
            runs_max: 1,
            probes: 0,
        }
    }

    pub(crate) fn variants_per_report(self) -> u32 {
        // At worst a sum spans every exponent, and each bin takes two long integers.
        const SUM_BYTES: usize = 300;
        const BIN_BYTES: usize = 18;
        let rows = self.first_rows as usize + self.probes;
        let of_metric = 4 * SUM_BYTES + self.bins_max * BIN_BYTES + 8 * (rows + 2 * FINDS_MAX);
        let of_variant = (BUCKETS + 1) * SUM_BYTES
            + KINDS_MAX * (WORDS_BYTES_MAX + BIN_BYTES)
            + 2 * self.telemetry_cells as usize * BIN_BYTES;
        (REPORT_BYTES_MAX / (self.metrics * of_metric + of_variant)).max(1) as u32
    }
}
