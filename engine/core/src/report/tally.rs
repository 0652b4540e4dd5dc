//! Turns blocks of values into one variant's report.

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
    paired: Option<BucketTally>,
    first_rows: u64,
    /// The current block's iterations in which one metric is valid, and its values in them.
    valid_iterations: Vec<u64>,
    valid_values: Vec<f64>,
}

impl Tally {
    pub(crate) fn new(layout: Layout) -> Self {
        Self {
            report: VariantReport::default(),
            metrics: (0..layout.metrics).map(|_| MetricTally::new(layout.bins_max)).collect(),
            paired: layout.paired_metric.map(|metric| BucketTally {
                metric,
                valid: [0; BUCKETS],
                sums: ByExponent::new([0; BUCKETS]),
            }),
            first_rows: layout.first_rows,
            valid_iterations: Vec::new(),
            valid_values: Vec::new(),
        }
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
            self.valid_iterations.clear();
            self.valid_values.clear();
            // Adding zero turns -0 into 0, so that equal values have equal bits.
            let values = column.iter().map(|value| value + 0.0);
            if column.iter().fold(true, |all, value| all & value.is_finite()) {
                self.valid_iterations.extend(block.clone());
                self.valid_values.extend(values);
            } else {
                are_all_valid = false;
                for (iteration, value) in block.clone().zip(values).filter(|(_, value)| value.is_finite()) {
                    self.valid_iterations.push(iteration);
                    self.valid_values.push(value);
                }
            }
            metric.add(&self.valid_iterations, &self.valid_values);
            if let Some(paired) = self.paired.as_mut().filter(|paired| paired.metric == position) {
                paired.add(&self.valid_iterations, &self.valid_values);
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
        if self.metrics.iter().any(|metric| metric.valid > 0) {
            self.report.metrics = self.metrics.into_iter().map(MetricTally::finish).collect();
        }
        if let Some(paired) = self.paired.filter(|paired| self.report.metric(paired.metric).is_some()) {
            self.report.buckets = Buckets::pack(&paired.finish());
        }
        self.report
    }
}

struct MetricTally {
    valid: u64,
    /// Sums of mantissas and of their squares, not yet carried into the two exact sums.
    moments: ByExponent<(i128, u128)>,
    uncarried: usize,
    sum: Exact,
    sum_of_squares: Exact,
    min: Extreme,
    max: Extreme,
    histogram: HistogramTally,
}

impl MetricTally {
    fn new(bins_max: usize) -> Self {
        Self {
            valid: 0,
            moments: ByExponent::new((0, 0)),
            uncarried: 0,
            sum: Exact::default(),
            sum_of_squares: Exact::default(),
            min: Extreme { value: f64::INFINITY, iteration: 0 },
            max: Extreme { value: f64::NEG_INFINITY, iteration: 0 },
            histogram: HistogramTally::new(bins_max),
        }
    }

    fn add(&mut self, iterations: &[u64], values: &[f64]) {
        // Late in a chunk, few blocks hold a new extreme.
        let known = self.min.value..=self.max.value;
        if !values.iter().fold(true, |all, value| all & (known.start() <= value) & (value <= known.end())) {
            self.note_extremes(iterations, values);
        }
        for &value in values {
            self.moments.add(value, |(sum, squares), mantissa| {
                let mantissa = i128::from(mantissa);
                *sum += mantissa;
                *squares += (mantissa * mantissa) as u128;
            });
        }
        self.histogram.add(values);
        self.valid += values.len() as u64;
        self.uncarried += values.len();
        if self.uncarried >= VALUES_PER_CARRY {
            self.carry();
        }
    }

    fn note_extremes(&mut self, iterations: &[u64], values: &[f64]) {
        for (&iteration, &value) in iterations.iter().zip(values) {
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
        let Self { valid, sum, sum_of_squares, min, max, mut histogram, .. } = self;
        (valid > 0).then(|| MetricReport {
            valid,
            sum,
            sum_of_squares,
            min,
            max,
            histogram: histogram.take(),
        })
    }
}

/// Needs no carrying: 128 bits hold the mantissas of more iterations than a job can have.
struct BucketTally {
    metric: usize,
    valid: [u64; BUCKETS],
    sums: ByExponent<[i128; BUCKETS]>,
}

impl BucketTally {
    fn add(&mut self, iterations: &[u64], values: &[f64]) {
        for (&iteration, &value) in iterations.iter().zip(values) {
            let bucket = (iteration % BUCKETS as u64) as usize;
            self.valid[bucket] += 1;
            self.sums.add(value, |sums, mantissa| sums[bucket] += i128::from(mantissa));
        }
    }

    fn finish(self) -> Vec<Bucket> {
        let bucket =
            |(index, &valid)| Bucket { valid, sum: self.sums.total(1, |sums: &[i128; BUCKETS]| sums[index]) };
        self.valid.iter().enumerate().map::<Bucket, _>(bucket).collect()
    }
}
