//! Whether a report could have come from its chunk. Whether it did, only recomputing can say.

use super::histogram::key_of;
use super::{INVALID_NAMED_MAX, Layout, MetricReport, REPORT_BYTES_MAX, Report, ReportError, VariantReport};
use crate::{Chunk, Intent};

impl Report {
    /// Reads a node's report. What passes is safe to merge and to summarise.
    pub fn decode_for(bytes: &[u8], intent: &Intent, chunk: &Chunk) -> Result<Self, ReportError> {
        require(bytes.len() <= REPORT_BYTES_MAX, "the report is too large")?;
        let report = Self::decode_at_most(
            bytes,
            (chunk.variants.len() as u64).min(intent.chunk_variants_max().into()),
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
    if let Some(objective) = paired {
        let mut sum = super::Exact::default();
        variant.buckets.iter().for_each(|bucket| sum += &bucket.sum);
        require(sum == variant.metrics[objective].sum, "the report's buckets do not add up to its sum")?;
    }
    variant.metrics.iter().try_for_each(|metric| {
        let extremes_fit = range.contains(&metric.min.iteration) && range.contains(&metric.max.iteration);
        require(extremes_fit, "the report has an extreme from outside its chunk")?;
        check_metric(metric, valid, layout)
    })
}

fn check_metric(metric: &MetricReport, valid: u64, layout: Layout) -> Result<(), ReportError> {
    let (min, max, bins) = (metric.min.value, metric.max.value, &metric.histogram.bins);
    let bin_of = |value| Some(key_of(value) >> metric.histogram.shift);
    require(
        bins.len() <= layout.bins_max
            && total(bins.iter().map(|bin| bin.1)) == Some(valid)
            && bins.first().map(|bin| bin.0) == bin_of(min)
            && bins.last().map(|bin| bin.0) == bin_of(max),
        "the report's histogram does not fit its count and extremes",
    )?;
    require(
        (min..=max).contains(&metric.sum.over(valid.into())),
        "the report's mean is outside its extremes",
    )?;
    require(!metric.scatter(valid).is_negative(), "the report's variance is negative")
}

fn total(mut counts: impl Iterator<Item = u64>) -> Option<u64> {
    counts.try_fold(0, u64::checked_add)
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), ReportError> {
    if holds { Ok(()) } else { Err(ReportError(otherwise)) }
}
