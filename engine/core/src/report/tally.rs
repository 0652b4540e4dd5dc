//! Turns blocks of values into one variant's report.

use multiversion::multiversion;

use super::bin_sums::BinSumTally;
use super::exact::ByExponent;
use super::histogram::{HistogramTally, key_of, value_of};
use super::moments::Moments;
use super::{BUCKETS, Bucket, Buckets, Extreme, INVALID_NAMED_MAX, Layout, MetricReport, VariantReport};

pub(crate) struct Tally {
    report: VariantReport,
    metrics: Vec<MetricTally>,
    first_rows: u64,
    /// The current block's iterations in which one metric is valid, and its values in them.
    valid_iterations: Vec<u64>,
    valid_values: Vec<f64>,
}

impl Tally {
    pub(crate) fn new(layout: Layout) -> Self {
        Self {
            report: VariantReport::default(),
            metrics: (0..layout.metrics).map(|position| MetricTally::new(layout, position)).collect(),
            first_rows: layout.first_rows,
            valid_iterations: Vec::new(),
            valid_values: Vec::new(),
        }
    }

    /// Says that the metric is infinite where its condition leaves an iteration out.
    pub(crate) fn expect_condition(&mut self, position: usize) {
        self.metrics[position].has_condition = true;
    }

    /// Takes one column per metric, for the iterations from `first` on. Blocks must come in order.
    ///
    /// `why_invalid` is asked about each iteration, if any value is not finite.
    pub(crate) fn add<'a>(
        &mut self,
        first: u64,
        columns: &[&[f64]],
        why_invalid: impl Fn(u64) -> Option<&'a str>,
    ) {
        let block = first..first + columns[0].len() as u64;
        self.report.iterations += block.end - first;
        self.report.first_values.add(first..block.end.min(self.first_rows), columns);
        let mut are_all_valid = true;
        for (position, (metric, column)) in self.metrics.iter_mut().zip(columns).enumerate() {
            let bounds = bounds_of(column);
            if bounds.are_plain() {
                metric.add(block.clone(), column, bounds);
                continue;
            }
            self.valid_iterations.clear();
            self.valid_values.clear();
            let mut left_out = 0;
            for (iteration, value) in block.clone().zip(*column) {
                if value.is_finite() {
                    self.valid_iterations.push(iteration);
                    // Adding zero turns -0 into 0, so that equal values have equal bits.
                    self.valid_values.push(value + 0.0);
                } else if metric.has_condition && value.is_infinite() {
                    left_out += 1;
                } else {
                    are_all_valid = false;
                }
            }
            metric.add(
                self.valid_iterations.iter().copied(),
                &self.valid_values,
                bounds_of(&self.valid_values),
            );
            if left_out > 0 {
                *self.report.left_out.entry(position as u64).or_default() += left_out;
            }
        }
        if !are_all_valid {
            let invalid = block.filter_map(|iteration| Some((iteration, why_invalid(iteration)?)));
            invalid.for_each(|(iteration, reason)| self.add_invalid(iteration, reason));
        }
    }

    fn add_invalid(&mut self, iteration: u64, reason: &str) {
        self.report.invalid += 1;
        self.report.reasons.add(iteration, reason);
        if self.report.lowest_invalid.len() < INVALID_NAMED_MAX {
            self.report.lowest_invalid.push(iteration);
        }
    }

    pub(crate) fn finish(mut self) -> VariantReport {
        for (metric, position) in self.metrics.iter_mut().zip(0..).filter(|(metric, _)| metric.valid > 0) {
            self.report
                .buckets
                .extend(metric.buckets.take().map(|tally| (position, Buckets::pack(&tally.finish()))));
        }
        if self.metrics.iter().any(|metric| metric.valid > 0) {
            self.report.metrics = self.metrics.into_iter().map(MetricTally::finish).collect();
        }
        self.report
    }
}

/// Of a block's values, in an order that puts NaN beyond the infinities.
#[derive(Clone, Copy)]
struct Bounds {
    least: f64,
    most: f64,
    has_negative_zero: bool,
}

impl Bounds {
    fn are_plain(self) -> bool {
        self.least.is_finite() && self.most.is_finite() && !self.has_negative_zero
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn bounds_of(values: &[f64]) -> Bounds {
    let mut least = key_of(f64::MAX);
    let mut most = key_of(f64::MIN);
    let mut negative_zeros = 0u64;
    for &value in values {
        least = least.min(key_of(value));
        most = most.max(key_of(value));
        negative_zeros += u64::from(value.to_bits() == (-0f64).to_bits());
    }
    Bounds { least: value_of(least), most: value_of(most), has_negative_zero: negative_zeros > 0 }
}

struct MetricTally {
    has_condition: bool,
    valid: u64,
    moments: Moments,
    min: Extreme,
    max: Extreme,
    histogram: HistogramTally,
    bin_sums: Option<BinSumTally>,
    buckets: Option<BucketTally>,
}

impl MetricTally {
    fn new(layout: Layout, position: usize) -> Self {
        let bins_max = layout.bins_of(position);
        let buckets = layout.buckets_of(position);
        Self {
            has_condition: false,
            valid: 0,
            moments: Moments::new(),
            min: Extreme { value: f64::INFINITY, iteration: 0 },
            max: Extreme { value: f64::NEG_INFINITY, iteration: 0 },
            histogram: HistogramTally::new(bins_max),
            bin_sums: layout.sums_bins_of(position).then(|| BinSumTally::new(bins_max)),
            buckets: (buckets > 0).then(|| BucketTally::new(buckets)),
        }
    }

    fn add(&mut self, iterations: impl Iterator<Item = u64> + Clone, values: &[f64], bounds: Bounds) {
        // Late in a chunk, few blocks hold a new extreme.
        if bounds.least < self.min.value || bounds.most > self.max.value {
            self.note_extremes(iterations.clone(), values);
        }
        self.moments.add(values, bounds.most.max(-bounds.least));
        self.histogram.add(values);
        if let Some(bin_sums) = &mut self.bin_sums {
            bin_sums.add(values, self.histogram.shift);
        }
        if let Some(buckets) = &mut self.buckets {
            buckets.add(iterations, values);
        }
        self.valid += values.len() as u64;
    }

    fn note_extremes(&mut self, iterations: impl Iterator<Item = u64>, values: &[f64]) {
        for (iteration, &value) in iterations.zip(values) {
            if value < self.min.value {
                self.min = Extreme { value, iteration };
            }
            if value > self.max.value {
                self.max = Extreme { value, iteration };
            }
        }
    }

    fn finish(mut self) -> Option<MetricReport> {
        self.moments.carry();
        let Self { valid, moments: Moments { sum, sum_of_squares, .. }, min, max, .. } = self;
        let histogram = self.histogram.take();
        let bin_sums = self.bin_sums.map(|tally| tally.finish(&histogram)).unwrap_or_default();
        (valid > 0).then_some(MetricReport { valid, sum, sum_of_squares, min, max, histogram, bin_sums })
    }
}

/// Needs no carrying: 128 bits hold the mantissas of more iterations than a job can have.
struct BucketTally {
    /// One less than the number of buckets, which is a power of two.
    mask: u64,
    valid: [u64; BUCKETS],
    sums: ByExponent<[i128; BUCKETS]>,
}

impl BucketTally {
    fn new(buckets: usize) -> Self {
        Self { mask: buckets as u64 - 1, valid: [0; BUCKETS], sums: ByExponent::new([0; BUCKETS]) }
    }

    fn add(&mut self, iterations: impl Iterator<Item = u64>, values: &[f64]) {
        for (iteration, &value) in iterations.zip(values) {
            let bucket = (iteration & self.mask) as usize % BUCKETS;
            self.valid[bucket] += 1;
            self.sums.add(value, |sums, mantissa| sums[bucket] += i128::from(mantissa));
        }
    }

    fn finish(self) -> Vec<Bucket> {
        let sum = |index: usize| self.sums.total(1, |sums: &[i128; BUCKETS]| sums[index]);
        (0..=self.mask as usize).map(|index| Bucket { valid: self.valid[index], sum: sum(index) }).collect()
    }
}
