//! The shape of an intent's reports.

use super::reasons::{KINDS_MAX, WORDS_BYTES_MAX};
use crate::sampling::SCRAMBLES;

/// Two iterations in each bucket: the least that anyone is dropped on.
pub(crate) const RACE_START: u64 = 2 * BUCKETS as u64;

/// No chunk's report is larger than this.
pub(super) const REPORT_BYTES_MAX: usize = 12 << 20;

/// Metrics are also summed by iteration index modulo this, which pairs variants.
pub(crate) const BUCKETS: usize = 64;

/// Per metric.
pub(crate) const FINDS_MAX: usize = 16;

/// Per metric, per variant and per job.
const FIRST_ROWS_MAX: usize = 1 << 14;
const FIRST_VALUES_OF_VARIANT_MAX: usize = 1 << 16;
const FIRST_VALUES_WITH_SERIES_MAX: usize = 1 << 18;
const FIRST_VALUES_OF_JOB_MAX: usize = 1 << 21;

const BINS_MIN: usize = 128;
const BINS_OF_JOB: usize = 1 << 20;

/// How much a job reports.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) variants: usize,
    /// Metrics with a name.
    pub(crate) named: usize,
    /// Of series at their steps. They are metrics too, and come last.
    pub(crate) points: usize,
    /// Whether each named metric gets a difference from the baseline.
    pub(crate) is_compared: bool,
    /// Whether each is summed by scramble.
    pub(crate) is_scrambled: bool,
    /// One whose quantiles a decision rests on.
    pub(crate) fine_metric: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    pub(super) metrics: usize,
    pub(super) named: usize,
    pub(super) bins_max: usize,
    pub(super) point_bins_max: usize,
    pub(super) fine_metric: Option<usize>,
    pub(super) fine_bins_max: usize,
    /// Whether the named metrics' bins have the sums of their values.
    pub(crate) has_bin_sums: bool,
    /// The metric that is summed in `paired_buckets`.
    pub(crate) paired_metric: Option<usize>,
    pub(super) paired_buckets: usize,
    /// How many buckets the other named metrics are summed in.
    pub(super) other_buckets: usize,
    pub(crate) telemetry_cells: u32,
    /// Iterations below this have their values kept.
    pub(super) first_rows: u64,
    /// Iterations below this have so many values kept for a method.
    pub(crate) watched_rows: u64,
    pub(crate) watched_columns: usize,
    /// How many stretches of consecutive rows there may be.
    pub(super) runs_max: usize,
    /// Per variant.
    pub(crate) probes: usize,
}

impl Layout {
    pub(super) const UNLIMITED: Self = Self {
        metrics: usize::MAX,
        named: usize::MAX,
        bins_max: usize::MAX,
        point_bins_max: usize::MAX,
        fine_metric: None,
        fine_bins_max: usize::MAX,
        has_bin_sums: false,
        paired_metric: None,
        paired_buckets: BUCKETS,
        other_buckets: 0,
        telemetry_cells: u32::MAX,
        first_rows: 0,
        watched_rows: 0,
        watched_columns: 0,
        runs_max: usize::MAX,
        probes: 0,
    };

    /// Large studies get coarser histograms and fewer values, which keeps their totals to some megabytes.
    pub(crate) fn new(
        Shape { variants, named, points, is_compared, is_scrambled, fine_metric }: Shape,
    ) -> Self {
        let metrics = named + points;
        let of_variant = if points > 0 { FIRST_VALUES_WITH_SERIES_MAX } else { FIRST_VALUES_OF_VARIANT_MAX };
        let first_values = of_variant.min(FIRST_VALUES_OF_JOB_MAX / variants);
        Self {
            metrics,
            named,
            bins_max: (BINS_OF_JOB / (variants * named)).clamp(BINS_MIN, 2048),
            point_bins_max: (BINS_OF_JOB / (variants.max(4) * points.max(1))).clamp(BINS_MIN, 512),
            fine_metric,
            fine_bins_max: (BINS_OF_JOB / variants).clamp(BINS_MIN, 1 << 14),
            paired_buckets: if is_scrambled { SCRAMBLES } else { BUCKETS },
            other_buckets: match variants * named {
                _ if is_scrambled => SCRAMBLES,
                _ if !is_compared => 0,
                ..=4096 => BUCKETS,
                _ => 8,
            },
            telemetry_cells: 0,
            first_rows: FIRST_ROWS_MAX.min(first_values / metrics) as u64,
            runs_max: 1,
            ..Self::UNLIMITED
        }
    }

    /// For a variant that a method runs for itself.
    pub(crate) fn auxiliary(metrics: usize) -> Self {
        Self {
            metrics,
            named: metrics,
            bins_max: BINS_MIN,
            telemetry_cells: 0,
            runs_max: 1,
            ..Self::UNLIMITED
        }
    }

    pub(crate) fn watching(self, watched_rows: u64, watched_columns: usize) -> Self {
        Self { watched_rows, watched_columns, ..self }
    }

    /// Release 0.1 paired only the objective.
    pub(crate) fn of_first_format(self) -> Self {
        Self { other_buckets: 0, ..self }
    }

    pub(super) fn bins_of(self, metric: usize) -> usize {
        match metric {
            _ if Some(metric) == self.fine_metric => self.fine_bins_max,
            _ if metric < self.named => self.bins_max,
            _ => self.point_bins_max,
        }
    }

    pub(super) fn buckets_of(self, metric: usize) -> usize {
        match metric {
            _ if Some(metric) == self.paired_metric => self.paired_buckets,
            _ if metric < self.named => self.other_buckets,
            _ => 0,
        }
    }

    pub(super) fn sums_bins_of(self, metric: usize) -> bool {
        self.has_bin_sums && metric < self.named
    }

    pub(crate) fn variants_per_report(self) -> u32 {
        // At worst a sum spans every exponent, and each bin takes two long integers, or four with its sum.
        const SUM_BYTES: usize = 300;
        const BIN_BYTES: usize = 18;
        let rows = self.first_rows as usize + self.probes;
        let of_metric = |metric: usize| {
            let bins = self.bins_of(metric) * (1 + usize::from(self.sums_bins_of(metric)));
            (4 + self.buckets_of(metric)) * SUM_BYTES + bins * BIN_BYTES + 8 * (rows + 2 * FINDS_MAX)
        };
        let watched = 8 * self.watched_rows as usize * self.watched_columns;
        let of_variant = watched
            + KINDS_MAX * (WORDS_BYTES_MAX + BIN_BYTES)
            + 2 * self.telemetry_cells as usize * BIN_BYTES;
        (REPORT_BYTES_MAX / ((0..self.metrics).map(of_metric).sum::<usize>() + of_variant)).max(1) as u32
    }
}
