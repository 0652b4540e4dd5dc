//! Whether a report could have come from its chunk. Whether it did, only recomputing can say.

#[cfg(test)]
mod tests;

use super::histogram::key_of;
use super::{
    BUCKETS, Exact, INVALID_NAMED_MAX, Layout, MetricReport, REPORT_BYTES_MAX, Report, ReportError,
    VariantReport,
};
use crate::{Chunk, Intent};

/// Every float is a multiple of two to this power.
const FINEST_EXPONENT: i32 = -1074;

impl Report {
    /// Reads a node's report. What passes is safe to merge and to summarise.
    pub fn decode_for(bytes: &[u8], intent: &Intent, chunk: &Chunk) -> Result<Self, ReportError> {
        require(bytes.len() <= REPORT_BYTES_MAX, "the report is too large")?;
        let report = Self::decode_at_most(
            bytes,
            (chunk.variants.len() as u64).min(intent.chunk_variants_max().into()),
            intent.layout(),
        )?;
        require(
            chunk.start < chunk.end
                && chunk.end <= intent.iterations()
                && chunk.variants.iter().all(|&variant| (variant as usize) < intent.variants.len()),
            "the report's chunk is no part of its intent",
        )?;
        require(report.variants.keys().eq(&chunk.variants), "the report has other variants than its chunk")?;
        report.variants.values().try_for_each(|variant| check_variant(variant, intent.layout(), chunk))?;
        Ok(report)
    }
}

fn check_variant(variant: &VariantReport, layout: Layout, chunk: &Chunk) -> Result<(), ReportError> {
    let range = chunk.start..chunk.end;
    require(
        chunk.end.checked_sub(chunk.start) == Some(variant.iterations)
            && variant.invalid <= variant.iterations,
        "the report counts other iterations than its chunk has",
    )?;
    let named = &variant.lowest_invalid;
    require(
        named.len() as u64 == variant.invalid.min(INVALID_NAMED_MAX as u64)
            && named.is_sorted_by(|a, b| a < b)
            && named.iter().all(|iteration| range.contains(iteration)),
        "the report names invalid iterations that do not fit its count or its chunk",
    )?;
    let valid = variant.valid();
    require(
        variant.metrics.len() == if valid > 0 { layout.metrics } else { 0 },
        "the report has other metrics",
    )?;
    let paired = layout.paired_metric.filter(|_| valid > 0);
    require(
        total(variant.buckets.iter().map(|bucket| bucket.valid)) == Some(paired.map_or(0, |_| valid)),
        "the report's buckets do not add up to its count",
    )?;
    for metric in &variant.metrics {
        let (min, max) = (metric.min, metric.max);
        let is_valid = |iteration| range.contains(&iteration) && !named.contains(&iteration);
        require(
            is_valid(min.iteration) && is_valid(max.iteration),
            "the report has an extreme from outside its chunk",
        )?;
        require(
            min.value <= max.value && (min.value == max.value) == (min.iteration == max.iteration),
            "the report's extremes contradict each other",
        )?;
        check_histogram(metric, valid, layout)?;
        check_sums(metric, valid)?;
    }
    paired.map_or(Ok(()), |objective| check_buckets(variant, &variant.metrics[objective], chunk))
}

fn check_histogram(metric: &MetricReport, valid: u64, layout: Layout) -> Result<(), ReportError> {
    let (shift, bins) = (metric.histogram.shift, &metric.histogram.bins);
    let bin_of = |value| Some(key_of(value) >> shift);
    require(
        total(bins.iter().map(|bin| bin.1)) == Some(valid)
            && bins.first().map(|bin| bin.0) == bin_of(metric.min.value)
            && bins.last().map(|bin| bin.0) == bin_of(metric.max.value),
        "the report's histogram does not fit its count and extremes",
    )?;
    // A merge is as coarse as its coarsest part, and dropping one bit halves the bins at most.
    require(
        shift == 0 || 2 * bins.len() > layout.bins_max,
        "the report's histogram is coarser than it need be",
    )
}

/// These bounds also keep any total of reports within what the encoding can hold.
fn check_sums(metric: &MetricReport, valid: u64) -> Result<(), ReportError> {
    let (min, max) = (Exact::of(metric.min.value), Exact::of(metric.max.value));
    require(
        metric.sum.exponent >= FINEST_EXPONENT && metric.sum_of_squares.exponent >= 2 * FINEST_EXPONENT,
        "the report has a sum that no floats add up to",
    )?;
    // Σ(x − min) and Σ(max − x) each hold the whole range at least once.
    let (above, below) = (metric.sum.clone() - &min * valid, &max * valid - metric.sum.clone());
    let range = max - min;
    require(
        range.is_at_most(&above) && range.is_at_most(&below),
        "the report's mean is outside its extremes",
    )?;
    let scatter = metric.scatter(valid);
    require(!scatter.is_negative(), "the report's variance is negative")?;
    // The Bhatia–Davis inequality.
    require(scatter.is_at_most(&(&above * &below)), "the report's variance is too large for its extremes")
}

fn check_buckets(
    variant: &VariantReport,
    objective: &MetricReport,
    chunk: &Chunk,
) -> Result<(), ReportError> {
    let (min, max) = (Exact::of(objective.min.value), Exact::of(objective.max.value));
    let mut sum = Exact::default();
    for (bucket, index) in variant.buckets.iter().zip(0..) {
        let before = |iteration: u64| iteration.saturating_sub(index).div_ceil(BUCKETS as u64);
        require(
            bucket.valid <= before(chunk.end) - before(chunk.start),
            "the report has a bucket with more iterations than fall into it",
        )?;
        if bucket.valid > 0 {
            require(
                bucket.sum.exponent >= FINEST_EXPONENT
                    && (&min * bucket.valid).is_at_most(&bucket.sum)
                    && bucket.sum.is_at_most(&(&max * bucket.valid)),
                "the report has a bucket whose sum does not fit its extremes",
            )?;
            sum += &bucket.sum;
        }
    }
    require(sum == objective.sum, "the report's buckets do not add up to its sum")
}

fn total(mut counts: impl Iterator<Item = u64>) -> Option<u64> {
    counts.try_fold(0, u64::checked_add)
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), ReportError> {
    if holds { Ok(()) } else { Err(ReportError(otherwise)) }
}
