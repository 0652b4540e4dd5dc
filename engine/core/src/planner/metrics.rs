//! The figures of a metric, and those of a series at its steps.

use std::collections::BTreeMap;

use super::Stage;
use crate::expression::Band;
use crate::stats::{Estimate, Evidence, Measure, Ranks, TAIL, drawn_histogram, outcomes};
use crate::{BandBounds, Estimated, Intent, MetricSummary, QuantileBounds, SeriesSummary};

/// In a table of outcomes, and in all of a result's together.
const OUTCOMES_MAX: usize = 1000;
const OUTCOMES_OF_JOB_MAX: usize = 1 << 17;

pub(super) fn metric_summary(stage: Stage<'_>, variant: u32, position: usize) -> MetricSummary {
    let intent = stage.intent;
    if let Some(evidence) = stage.evidence(variant, position) {
        return of_values(intent, evidence);
    }
    let report = stage.totals.variants.get(&variant);
    let left_out = report.map_or(0, |report| report.left_out_of(position));
    MetricSummary {
        invalid: report.map_or(0, |report| report.iterations) - left_out,
        left_out,
        is_probability: intent.variants[variant as usize].program.metrics[position].is_flag,
        quantiles: by_level(&intent.study.quantiles, |_| None),
        quantile_bounds: by_level(&intent.study.quantiles, |_| QuantileBounds::default()),
        tail_means: by_level(&intent.study.tails, |_| Estimated::default()),
        ..MetricSummary::default()
    }
}

fn of_values(intent: &Intent, evidence: Evidence<'_>) -> MetricSummary {
    let study = &intent.study;
    let metric = evidence.metric;
    let Estimated { mean, error, low, high, withheld } = Estimate::of(evidence).into();
    let ranks = Ranks::of(evidence);
    let outcomes_max =
        OUTCOMES_MAX.min(OUTCOMES_OF_JOB_MAX / (intent.variants.len() * intent.metric_names.len()));
    MetricSummary {
        mean,
        error,
        low,
        high,
        withheld,
        invalid: evidence.invalid(),
        left_out: evidence.left_out(),
        is_probability: evidence.is_probability(),
        std_dev: metric.std_dev().filter(|std_dev| std_dev.is_finite()),
        min: Some(metric.min.value),
        max: Some(metric.max.value),
        min_iteration: Some(metric.min.iteration),
        max_iteration: Some(metric.max.iteration),
        quantiles: by_level(&study.quantiles, |level| Some(ranks.quantile(level))),
        quantile_bounds: by_level(&study.quantiles, |level| ranks.bounds(level, TAIL)),
        tail_means: by_level(&study.tails, |level| {
            Measure::tail_mean(evidence, &ranks, level).estimate().into()
        }),
        histogram: drawn_histogram(metric, &ranks),
        outcomes: outcomes(evidence, outcomes_max),
        delta: None,
    }
}

pub(super) fn series_summary(stage: Stage<'_>, variant: u32, band: &Band) -> SeriesSummary {
    let levels = &stage.intent.study.quantiles;
    let kept_steps = &stage.intent.variants[variant as usize].program.kept_steps;
    let steps = band.has_start.then_some(0).into_iter().chain(kept_steps.iter().copied()).collect();
    let mut series = SeriesSummary { steps, ..SeriesSummary::default() };
    for position in band.points.clone() {
        let evidence = stage.evidence(variant, position);
        let mean = evidence.map(Estimate::of).map(Estimated::from).unwrap_or_default();
        series.mean.push(mean.mean);
        series.low.push(mean.low);
        series.high.push(mean.high);
        let ranks = evidence.map(Ranks::of);
        for &level in levels {
            let bounds = ranks.as_ref().map(|ranks| ranks.bounds(level, TAIL)).unwrap_or_default();
            series
                .quantiles
                .entry(level.to_string())
                .or_default()
                .push(ranks.as_ref().map(|ranks| ranks.quantile(level)));
            let BandBounds { low, high } = series.quantile_bounds.entry(level.to_string()).or_default();
            low.push(bounds.low);
            high.push(bounds.high);
        }
    }
    series
}

fn by_level<T>(levels: &[f64], figure: impl Fn(f64) -> T) -> BTreeMap<String, T> {
    levels.iter().map(|&level| (level.to_string(), figure(level))).collect()
}
