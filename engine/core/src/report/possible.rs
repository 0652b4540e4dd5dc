//! Whether a report could have come from its chunk. Whether it did, only recomputing can say.

#[cfg(test)]
mod tests;

use super::histogram::key_of;
use super::parts::OTHER_METRICS;
use super::{
    Bucket, Exact, INVALID_NAMED_MAX, Layout, MetricReport, REPORT_BYTES_MAX, Report, ReportError, Search,
    VariantReport,
};
use crate::intent::Role;
use crate::{Chunk, Intent};

/// Every float is a multiple of two to this power.
const FINEST_EXPONENT: i32 = -1074;

type LayoutOf<'a> = &'a dyn Fn(u32) -> Layout;
type Decoder = fn(&[u8], u64, LayoutOf<'_>) -> Result<Report, ReportError>;

impl Report {
    /// Reads a node's report. What passes is safe to merge and to summarise.
    pub fn decode_for(bytes: &[u8], intent: &Intent, chunk: &Chunk) -> Result<Self, ReportError> {
        let report = Self::decode_checked(
            Self::decode_at_most,
            bytes,
            intent,
            &|number| intent.layout_of(number),
            chunk,
        )?;
        report
            .variants
            .iter()
            .try_for_each(|(&number, variant)| check_sections(number, variant, intent, chunk))?;
        Ok(report)
    }

    /// As [`Self::decode_for`], for a report that a node of release 0.1 signed.
    pub(crate) fn decode_first_format_for(
        bytes: &[u8],
        intent: &Intent,
        chunk: &Chunk,
    ) -> Result<Self, ReportError> {
        Self::decode_checked(
            Self::decode_first_format,
            bytes,
            intent,
            &|_| intent.layout().of_first_format(),
            chunk,
        )
    }

    fn decode_checked(
        decode: Decoder,
        bytes: &[u8],
        intent: &Intent,
        layout_of: LayoutOf<'_>,
        chunk: &Chunk,
    ) -> Result<Self, ReportError> {
        require(bytes.len() <= REPORT_BYTES_MAX, "the report is too large")?;
        let report = decode(bytes, chunk.variants.len() as u64, layout_of)?;
        require(
            chunk.start < chunk.end
                && chunk.end <= intent.iterations()
                && chunk.variants.iter().all(|&variant| intent.variant(variant).is_some()),
            "the report's chunk is no part of its intent",
        )?;
        require(report.variants.keys().eq(&chunk.variants), "the report has other variants than its chunk")?;
        report
            .variants
            .iter()
            .try_for_each(|(&number, variant)| check_variant(variant, layout_of(number), chunk))?;
        Ok(report)
    }
}

/// The sections beyond counts, metrics, buckets and telemetry.
fn check_sections(
    number: u32,
    variant: &VariantReport,
    intent: &Intent,
    chunk: &Chunk,
) -> Result<(), ReportError> {
    let layout = intent.layout_of(number);
    let planned = intent.variant(number).ok_or(ReportError("the report's chunk is no part of its intent"))?;
    let is_ordinary = matches!(planned.role, Role::Ordinary);
    let range = chunk.start..chunk.end;
    let counted = total(variant.reasons.iter().map(|reason| reason.count));
    require(
        counted.is_some_and(|counted| counted <= variant.invalid)
            && variant
                .reasons
                .iter()
                .all(|reason| reason.count > 0 && range.contains(&reason.first_iteration)),
        "the report's reasons do not fit its invalid iterations",
    )?;
    let metrics = &planned.program.metrics;
    let has_condition = |&metric: &u64| {
        is_ordinary && metric < metrics.len() as u64 && metrics[metric as usize].has_condition
    };
    require(
        variant.left_out.keys().all(has_condition),
        "the report leaves out iterations of a metric that has no condition",
    )?;
    let failures_max = if intent.tolerated_failures(planned) > 0.0 { variant.iterations } else { 0 };
    require(variant.failures <= failures_max, "the report has more failures than can be")?;
    require(variant.flags.iter().all(|&metric| metric < layout.metrics as u64), OTHER_METRICS)?;
    require(
        variant.first_values.fills(chunk.start..chunk.end.min(layout.first_rows), layout.metrics),
        "the report has other single values than its chunk",
    )?;
    for position in 0..layout.metrics {
        let extremes = variant.metric(position).map(|metric| metric.min.value..=metric.max.value);
        let is_between = |value| extremes.as_ref().is_some_and(|extremes| extremes.contains(&value));
        require(
            variant.first_values.values(position).all(is_between),
            "the report has a value beyond its extremes",
        )?;
    }
    require(
        variant.watched.fills(chunk.start..chunk.end.min(layout.watched_rows), layout.watched_columns),
        "the report has other watched values than its chunk",
    )?;
    require(
        variant.probes.fills(if is_ordinary { intent.probes.beside(range) } else { 0..0 }, layout.metrics),
        "the report has other probes than its chunk",
    )?;
    let finds = &variant.search.finds;
    let are_chances = finds.iter().flatten().all(|find| find.chance > 0.0 && find.chance <= 1.0);
    let is_search =
        is_ordinary && chunk.start == 0 && [0, layout.metrics].contains(&finds.len()) && are_chances;
    require(
        is_search || variant.search == Search::default(),
        "the report has finds that its chunk cannot have made",
    )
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
    let whole = variant.iterations - variant.invalid;
    require([0, layout.metrics].contains(&variant.metrics.len()), OTHER_METRICS)?;
    require(variant.buckets.keys().all(|&metric| metric < layout.metrics as u64), OTHER_METRICS)?;
    for position in 0..layout.metrics {
        let metric = variant.metric(position);
        let valid = metric.map_or(0, |metric| metric.valid);
        require(
            valid
                .checked_add(variant.left_out_of(position))
                .is_some_and(|count| (whole..=variant.iterations).contains(&count)),
            "the report's valid values do not fit its count",
        )?;
        let buckets = layout.buckets_of(position) as u64;
        require(
            total(variant.buckets_of(position).map(|bucket| bucket.valid))
                == Some(if buckets > 0 { valid } else { 0 }),
            "the report's buckets do not add up to its count",
        )?;
        let Some(metric) = metric else { continue };
        let min = metric.min;
        let max = metric.max;
        require(
            range.contains(&min.iteration) && range.contains(&max.iteration),
            "the report has an extreme from outside its chunk",
        )?;
        require(
            min.value <= max.value && (min.value == max.value) == (min.iteration == max.iteration),
            "the report's extremes contradict each other",
        )?;
        check_histogram(metric, layout.bins_of(position))?;
        require(
            metric.bin_sums.is_empty() != layout.sums_bins_of(position),
            "the report has other sums of bins than its job",
        )?;
        check_sums(metric)?;
        if buckets > 0 {
            check_buckets(variant.buckets_of(position), buckets, metric, chunk)?;
        }
    }
    Ok(())
}

fn check_histogram(metric: &MetricReport, bins_max: usize) -> Result<(), ReportError> {
    let shift = metric.histogram.shift;
    let bins = Vec::from_iter(metric.histogram.bins.iter());
    let bin_of = |value| Some(key_of(value) >> shift);
    require(
        total(bins.iter().map(|bin| bin.1)) == Some(metric.valid)
            && bins.first().map(|bin| bin.0) == bin_of(metric.min.value)
            && bins.last().map(|bin| bin.0) == bin_of(metric.max.value),
        "the report's histogram does not fit its count and extremes",
    )?;
    // A merge is as coarse as its coarsest part, and dropping one bit halves the bins at most.
    require(shift == 0 || 2 * bins.len() > bins_max, "the report's histogram is coarser than it need be")
}

/// These bounds also keep any total of reports within what the encoding can hold.
fn check_sums(metric: &MetricReport) -> Result<(), ReportError> {
    let valid = metric.valid;
    let min = Exact::of(metric.min.value);
    let max = Exact::of(metric.max.value);
    require(
        metric.sum.exponent >= FINEST_EXPONENT && metric.sum_of_squares.exponent >= 2 * FINEST_EXPONENT,
        "the report has a sum that no floats add up to",
    )?;
    // Σ(x − min) and Σ(max − x) each hold the whole range at least once.
    let above = metric.sum.clone() - &min * valid;
    let below = &max * valid - metric.sum.clone();
    let range = max - min;
    require(
        range.is_at_most(&above) && range.is_at_most(&below),
        "the report's mean is outside its extremes",
    )?;
    let scatter = metric.scatter();
    require(!scatter.is_negative(), "the report's variance is negative")?;
    // The Bhatia–Davis inequality.
    require(scatter.is_at_most(&(&above * &below)), "the report's variance is too large for its extremes")
}

fn check_buckets(
    buckets: impl Iterator<Item = Bucket>,
    count: u64,
    metric: &MetricReport,
    chunk: &Chunk,
) -> Result<(), ReportError> {
    let min = Exact::of(metric.min.value);
    let max = Exact::of(metric.max.value);
    let mut sum = Exact::default();
    for (bucket, index) in buckets.zip(0..) {
        let before =
            |iteration: u64| if index < count { iteration.saturating_sub(index).div_ceil(count) } else { 0 };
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
    require(sum == metric.sum, "the report's buckets do not add up to its sum")
}

fn total(mut counts: impl Iterator<Item = u64>) -> Option<u64> {
    counts.try_fold(0, u64::checked_add)
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), ReportError> {
    if holds { Ok(()) } else { Err(ReportError(otherwise)) }
}
