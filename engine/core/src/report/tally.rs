//! Turns blocks of values into one variant's report.

use multiversion::multiversion;

use super::bin_sums::BinSumTally;
use super::exact::ByExponent;
use super::histogram::HistogramTally;
use super::{
    BUCKETS, Bucket, Buckets, Exact, Extreme, INVALID_NAMED_MAX, Layout, MetricReport, VariantReport,
};

/// A squared mantissa has 106 bits, so 128 hold the sum of 2^22 of them; half leaves room for a block.
const VALUES_PER_CARRY: usize = 1 << 21;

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
            if are_plain(column) {
                metric.add(block.clone(), column);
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
            metric.add(self.valid_iterations.iter().copied(), &self.valid_values);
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

/// Neither invalid nor a negative zero.
#[multiversion(targets("x86_64+avx2"))]
fn are_plain(values: &[f64]) -> bool {
    let is_odd = |value: &f64| !value.is_finite() | (value.to_bits() == (-0f64).to_bits());
    values.iter().map(|value| u64::from(is_odd(value))).sum::<u64>() == 0
}

#[multiversion(targets("x86_64+avx2"))]
fn are_within(values: &[f64], min: f64, max: f64) -> bool {
    values.iter().map(|&value| u64::from((value < min) | (value > max))).sum::<u64>() == 0
}

struct MetricTally {
    has_condition: bool,
    valid: u64,
    /// Sums of mantissas and of their squares, not yet carried into the two exact sums.
    moments: ByExponent<(i128, u128)>,
    uncarried: usize,
    sum: Exact,
    sum_of_squares: Exact,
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
            moments: ByExponent::new((0, 0)),
            uncarried: 0,
            sum: Exact::default(),
            sum_of_squares: Exact::default(),
            min: Extreme { value: f64::INFINITY, iteration: 0 },
            max: Extreme { value: f64::NEG_INFINITY, iteration: 0 },
            histogram: HistogramTally::new(bins_max),
            bin_sums: layout.sums_bins_of(position).then(|| BinSumTally::new(bins_max)),
            buckets: (buckets > 0).then(|| BucketTally::new(buckets)),
        }
    }

    fn add(&mut self, iterations: impl Iterator<Item = u64> + Clone, values: &[f64]) {
        // Late in a chunk, few blocks hold a new extreme.
        if !are_within(values, self.min.value, self.max.value) {
            self.note_extremes(iterations.clone(), values);
        }
        for &value in values {
            self.moments.add(value, |(sum, squares), mantissa| {
                let mantissa = i128::from(mantissa);
                *sum += mantissa;
                *squares += (mantissa * mantissa) as u128;
            });
        }
        self.histogram.add(values);
        if let Some(bin_sums) = &mut self.bin_sums {
            bin_sums.add(values, self.histogram.shift);
        }
        if let Some(buckets) = &mut self.buckets {
            buckets.add(iterations, values);
        }
        self.valid += values.len() as u64;
        self.uncarried += values.len();
        if self.uncarried >= VALUES_PER_CARRY {
            self.carry();
        }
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

    fn carry(&mut self) {
        self.sum += &self.moments.total(1, |&(sum, _)| sum);
        self.sum_of_squares += &self.moments.total(2, |&(_, squares)| squares);
        self.moments.clear();
        self.uncarried = 0;
    }

    fn finish(mut self) -> Option<MetricReport> {
        self.carry();
        let Self { valid, sum, sum_of_squares, min, max, .. } = self;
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
