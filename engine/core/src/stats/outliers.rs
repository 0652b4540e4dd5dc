//! Tells from the iterations alone whether a few far values carry their mean.

use super::round_up;
use super::unseen::WELL_SEEN;
use crate::report::MetricReport;
use crate::{Doubt, Withheld};

/// Nothing is doubted unless one value holds this share of the variance,
const DOMINANT_SHARE: f64 = 0.1;
/// and lies this many interquartile ranges out.
const FAR: f64 = 20.0;
/// Values that are this many times as far out as the next are events of their own, and no tail.
const APART: f64 = 5.0;

pub(super) fn doubt(metric: &MetricReport) -> Option<Withheld> {
    let std_dev = metric.std_dev()?;
    let count = metric.valid as f64;
    let mean = metric.mean();
    let farthest = (metric.max.value - mean).max(mean - metric.min.value);
    if metric.valid < 16 || farthest <= std_dev * (DOMINANT_SHARE * count).sqrt() {
        return None;
    }
    let bin_at = |share: f64| {
        let mut passed = 0;
        let found = metric.spans().find(|span| {
            passed += span.count;
            passed as f64 >= share * count
        });
        found.map_or(mean, |span| span.low)
    };
    if farthest <= FAR * (bin_at(0.75) - bin_at(0.25)) {
        return None;
    }

    let wanted = count.sqrt().clamp(32.0, 4096.0).min(count / 4.0) as usize;
    let distances = farthest_from(bin_at(0.5), metric, wanted + 1);
    match distances.windows(2).rposition(|pair| pair[0] > APART * pair[1]) {
        Some(last) => {
            let events = (last + 1) as f64;
            let iterations_needed = Some(round_up(2.0 * WELL_SEEN * count / events));
            (events < WELL_SEEN).then_some(Withheld { cause: Doubt::RareDraws, iterations_needed })
        }
        None => may_have_no_mean(&distances)
            .then_some(Withheld { cause: Doubt::HeavyTail, iterations_needed: None }),
    }
}

/// The largest distances of values from `center`, descending.
fn farthest_from(center: f64, metric: &MetricReport, wanted: usize) -> Vec<f64> {
    let distance = |low: f64, high: f64| (center.clamp(low, high) - center).abs();
    let mut bins: Vec<_> = metric.spans().map(|span| (distance(span.low, span.high), span.count)).collect();
    bins.sort_by(|a, b| b.0.total_cmp(&a.0));
    let repeated =
        |(distance, count): (f64, u64)| std::iter::repeat_n(distance, count.min(wanted as u64) as usize);
    bins.into_iter().flat_map(repeated).take(wanted).collect()
}

/// By Hill's estimate of the tail's weight, which is 1 where the mean ceases to exist.
fn may_have_no_mean(distances: &[f64]) -> bool {
    let Some((threshold, beyond)) = distances.split_last() else { return false };
    let count = beyond.len() as f64;
    let weight = beyond.iter().map(|distance| libm::log(distance / threshold)).sum::<f64>() / count;
    weight > (1.0 - 2.0 / count.sqrt()).max(0.6)
}
