//! Equal bins for drawing a metric.

use super::Ranks;
use crate::HistogramSummary;
use crate::report::MetricReport;

const BINS: usize = 24;
/// Up to this many whole numbers get a bin each.
const WHOLE_BINS_MAX: f64 = 128.0;
/// The share of values that may be left out at each end.
const LEFT_OUT: f64 = 0.001;
/// Nor is a value drawn that is this many times farther out than the middle 90% are wide.
const FENCE: f64 = 3.0;

/// None if there is only one value to draw.
pub(crate) fn drawn_histogram(metric: &MetricReport, ranks: &Ranks) -> Option<HistogramSummary> {
    let mut low = metric.min.value;
    let mut high = metric.max.value;
    if !ranks.are_whole || high - low >= WHOLE_BINS_MAX {
        let inner_low = ranks.quantile(0.05);
        let inner_high = ranks.quantile(0.95);
        let fence = if inner_high > inner_low { FENCE * (inner_high - inner_low) } else { f64::INFINITY };
        low = ranks.quantile(LEFT_OUT).max(inner_low - fence);
        high = ranks.quantile(1.0 - LEFT_OUT).min(inner_high + fence);
    }
    if high <= low || !(high - low).is_finite() {
        return None;
    }

    let mut bins = BINS;
    let mut width = (high - low) / BINS as f64;
    let mut end = high.next_up();
    if ranks.are_whole {
        let numbers = high - low + 1.0;
        width = if numbers <= WHOLE_BINS_MAX { 1.0 } else { libm::ceil(numbers / BINS as f64) };
        bins = libm::ceil(numbers / width) as usize;
        high = low + width * bins as f64;
        end = high;
    }
    let edges = (0..bins).map(|bin| low + width * bin as f64).chain([end]);
    let below: Vec<_> = edges.map(|edge| libm::round(ranks.below(edge)) as u64).collect();
    let counts = below.windows(2).map(|pair| pair[1].saturating_sub(pair[0])).collect();
    Some(HistogramSummary { low, high, counts, whole_numbers: ranks.are_whole })
}
