//! Reports: a chunk's statistics, which merge exactly, in any order and any grouping.

mod bin_sums;
mod encoding;
mod exact;
mod first_format;
mod histogram;
mod layout;
mod moments;
mod packed;
mod parts;
mod possible;
mod reasons;
mod rows;
mod tally;
mod telemetry;
#[cfg(test)]
mod tests;
mod window;
mod wire;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use exact::Exact;
use histogram::Histogram;
pub(crate) use histogram::Span;
pub(crate) use layout::{Layout, Shape};
use packed::Buckets;
pub(crate) use reasons::Reasons;
pub(crate) use rows::Rows;
pub(crate) use tally::Tally;
pub use telemetry::Telemetry;

use crate::Intent;
pub(crate) use layout::RACE_START;
use layout::REPORT_BYTES_MAX;
pub(crate) use layout::{BUCKETS, FINDS_MAX};

/// How many of the lowest invalid indices are kept.
pub(crate) const INVALID_NAMED_MAX: usize = 8;

/// Bytes that are no report, or not one that the chunk could have given.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReportError(&'static str);

/// The statistics of some iterations of some variants.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Report {
    pub(crate) variants: BTreeMap<u32, VariantReport>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct VariantReport {
    /// Invalid ones included.
    pub(crate) iterations: u64,
    /// Iterations in which any metric is invalid.
    pub(crate) invalid: u64,
    pub(crate) lowest_invalid: Vec<u64>,
    /// None for a metric without a valid value, and empty while none has one.
    pub(crate) metrics: Vec<Option<MetricReport>>,
    /// By metric, for those with a condition: how many iterations it left out.
    pub(crate) left_out: BTreeMap<u64, u64>,
    /// By metric. Empty where nothing is compared.
    pub(crate) buckets: BTreeMap<u64, Buckets>,
    pub(crate) telemetry: Telemetry,
    pub(crate) reasons: Reasons,
    /// Iterations that crashed or hung.
    pub(crate) failures: u64,
    /// The metrics that the model gave as true or false.
    pub(crate) flags: BTreeSet<u64>,
    /// Of a job's first iterations. They show what lies inside a histogram's bins.
    pub(crate) first_values: Rows,
    pub(crate) probes: Rows,
    /// What a method needs of single iterations. The first column is the metric that it studies.
    pub(crate) watched: Rows,
    /// It comes with iteration 0.
    pub(crate) search: Search,
}

/// What lies at the edges in a variant's formulas.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Search {
    /// By metric, or empty if there are none.
    pub(crate) finds: Vec<Vec<Find>>,
    /// The draws move towards it, but it lies too far out to get there.
    pub(crate) has_unreached_edge: bool,
}

/// A way for a metric to stray from its ordinary values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Find {
    pub(crate) chance: f64,
    pub(crate) deviation: f64,
}

impl Find {
    /// How much of the mean it holds.
    pub(crate) fn weight(&self) -> f64 {
        self.chance * self.deviation.abs()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MetricReport {
    pub(crate) valid: u64,
    pub(crate) sum: Exact,
    pub(crate) sum_of_squares: Exact,
    pub(crate) min: Extreme,
    pub(crate) max: Extreme,
    pub(crate) histogram: Histogram,
    /// One for each bin, in a job with tail means.
    bin_sums: Box<[u128]>,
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
        self.merge_as(other, |number| intent.layout_of(number));
    }

    fn merge_as(&mut self, other: Report, layout_of: impl Fn(u32) -> Layout) {
        for (number, variant) in other.variants {
            match self.variants.entry(number) {
                Entry::Occupied(mut ours) => ours.get_mut().merge(variant, layout_of(number)),
                Entry::Vacant(none) => drop(none.insert(variant)),
            }
        }
    }

    /// Takes these variants out of it.
    pub fn split_off(&mut self, variants: &[u32]) -> Self {
        Self { variants: variants.iter().filter_map(|number| self.variants.remove_entry(number)).collect() }
    }

    /// Over all variants, invalid ones included.
    pub fn iterations(&self) -> u64 {
        self.variants.values().map(|variant| variant.iterations).sum()
    }
}

impl VariantReport {
    /// None while it has no valid value.
    pub(crate) fn metric(&self, position: usize) -> Option<&MetricReport> {
        self.metrics.get(position)?.as_ref()
    }

    pub(crate) fn left_out_of(&self, position: usize) -> u64 {
        self.left_out.get(&(position as u64)).copied().unwrap_or(0)
    }

    pub(crate) fn buckets_of(&self, position: usize) -> impl Iterator<Item = Bucket> {
        self.buckets.get(&(position as u64)).into_iter().flat_map(Buckets::iter)
    }

    fn merge(&mut self, other: Self, layout: Layout) {
        self.iterations += other.iterations;
        self.invalid += other.invalid;
        self.failures += other.failures;
        self.telemetry.merge(&other.telemetry);
        self.reasons.merge(other.reasons);
        self.flags.extend(other.flags);
        self.first_values.merge(other.first_values);
        self.probes.merge(other.probes);
        self.watched.merge(other.watched);
        self.search.finds.extend(other.search.finds);
        self.search.has_unreached_edge |= other.search.has_unreached_edge;
        self.lowest_invalid.extend(other.lowest_invalid);
        self.lowest_invalid.sort_unstable();
        self.lowest_invalid.truncate(INVALID_NAMED_MAX);

        self.metrics.resize(self.metrics.len().max(other.metrics.len()), None);
        for (position, (ours, theirs)) in self.metrics.iter_mut().zip(other.metrics).enumerate() {
            match (ours, theirs) {
                (Some(ours), Some(theirs)) => ours.merge(&theirs, layout.bins_of(position)),
                (ours @ None, theirs) => *ours = theirs,
                (Some(_), None) => {}
            }
        }
        other
            .left_out
            .into_iter()
            .for_each(|(metric, count)| *self.left_out.entry(metric).or_default() += count);
        other
            .buckets
            .into_iter()
            .for_each(|(metric, buckets)| self.buckets.entry(metric).or_default().merge(buckets));
    }
}

impl MetricReport {
    /// Its histogram's occupied bins, ascending.
    pub(crate) fn spans(&self) -> impl Iterator<Item = Span> {
        self.histogram.spans(self.min.value, self.max.value)
    }

    /// The mean of each of its [`Self::spans`], where that is known.
    pub(crate) fn bin_means(&self) -> impl Iterator<Item = Option<f64>> {
        const MANTISSA_BITS: u32 = 52;
        let sums = self.bin_sums.iter().filter(|_| self.histogram.shift <= MANTISSA_BITS);
        let means =
            sums.zip(self.histogram.bins.iter()).map(|(sum, (_, count))| (sum / u128::from(count)) as u64);
        means.map(|key| Some(histogram::value_of(key))).chain(std::iter::repeat(None))
    }

    fn merge(&mut self, other: &Self, bins_max: usize) {
        self.valid += other.valid;
        self.sum += &other.sum;
        self.sum_of_squares += &other.sum_of_squares;
        if (other.min.value, other.min.iteration) < (self.min.value, self.min.iteration) {
            self.min = other.min;
        }
        if (-other.max.value, other.max.iteration) < (-self.max.value, self.max.iteration) {
            self.max = other.max;
        }
        let merged = self.histogram.merged(&other.histogram, bins_max);
        self.bin_sums = bin_sums::merge(
            [(&self.histogram, &self.bin_sums), (&other.histogram, &other.bin_sums)],
            &merged,
        );
        self.histogram = merged;
    }
}
