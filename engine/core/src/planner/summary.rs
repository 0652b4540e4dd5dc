//! From a planner's totals to a result.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::caveats::Caveats;
use super::{Planner, ranking};
use crate::report::{INVALID_NAMED_MAX, MetricReport, VariantReport};
use crate::stats::Estimate;
use crate::{Audit, HistogramSummary, JobResult, MetricSummary, Slope, Stopped, VariantResult};

const QUANTILES: [f64; 9] = [0.01, 0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975, 0.99];
const DRAWN_BINS: usize = 24;
/// The share of values that a drawn histogram may leave out at each end.
const DRAWN_TAIL: f64 = 0.001;

/// Provisional unless the job has `stopped`.
pub(super) fn summarize(planner: &Planner, stopped: Option<Stopped>) -> JobResult {
    let (intent, study) = (&planner.intent, &planner.intent.study);
    let mut caveats = Caveats::default();
    let mut variants: Vec<_> = (0..intent.variants.len() as u32)
        .map(|number| variant_result(planner, number, &mut caveats))
        .collect();
    let iterations = variants.iter().map(|variant| variant.iterations).sum();
    variants.truncate(study.variant_count);

    let mut warnings = caveats.into_warnings(intent.variants.len());
    if stopped == Some(Stopped::Iterations) && study.target_error.is_some() {
        warnings.push("the iterations ran out before `target_error` was shown to be met".to_owned());
    }
    let is_compared = variants.len() > 1;
    if is_compared && study.objective.is_none() {
        warnings.push("the variants are not ranked, because no `objective` is set".to_owned());
    }
    let is_ranked = is_compared && study.objective.is_some() && stopped.is_some();
    JobResult {
        digest: stopped.map(|_| digest(planner)),
        intent_hash: intent.hash().to_owned(),
        engine_version: intent.kind().engine_version.to_owned(),
        method: super::METHOD,
        probes: 0,
        why_no_winner: None,
        stopped,
        provisional: stopped.is_none(),
        iterations,
        objective: study.objective.map(|objective| intent.metric_names[objective].clone()),
        goal: study.goal,
        winner: is_ranked.then(|| ranking::rank(planner, &mut variants)).flatten(),
        warnings,
        variants,
        sensitivity: stopped.map(|_| slopes(planner)).unwrap_or_default(),
        audit: Audit::default(),
    }
}

/// Hashes the exact totals and their names, from which every figure follows.
fn digest(planner: &Planner) -> String {
    let intent = &planner.intent;
    let names = intent.variants.iter().map(|variant| &variant.name).chain(&intent.metric_names);
    let totals = planner.race.iter().map(|race| &race.totals).chain([&planner.measured]);
    let mut hash = Sha256::new().chain_update(b"muster/digest/1");
    for part in names.map(|name| name.clone().into_bytes()).chain(totals.map(|report| report.encode())) {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(hash.finalize())
}

fn variant_result<'a>(planner: &'a Planner, number: u32, caveats: &mut Caveats<'a>) -> VariantResult {
    let name = &planner.intent.variants[number as usize].name;
    let raced = planner.race.as_ref().and_then(|race| race.totals.variants.get(&number));
    let measured = planner.measured.variants.get(&number);
    let parts = || raced.into_iter().chain(measured);
    let nothing = VariantReport::default();
    let report = measured.or(raced).unwrap_or(&nothing);

    let mut result = VariantResult {
        name: name.clone(),
        iterations: parts().map(|part| part.iterations).sum(),
        invalid: parts().map(|part| part.invalid).sum(),
        invalid_iterations: parts()
            .flat_map(|part| &part.lowest_invalid)
            .copied()
            .take(INVALID_NAMED_MAX)
            .collect(),
        fresh_iterations: raced.and(measured).map(|measured| measured.iterations),
        ..VariantResult::default()
    };
    caveats.note_invalid(&result);
    for (position, metric_name) in planner.intent.metric_names.iter().enumerate() {
        let estimate = Estimate::of(report, position).zip(report.metrics.get(position));
        if let Some((estimate, metric)) = estimate {
            caveats.note_spread(name, metric_name, metric, estimate, report.valid());
        }
        result.metrics.insert(metric_name.clone(), metric_summary(estimate, report.valid()));
    }
    let model = &planner.intent.variants[number as usize].model;
    result.telemetry = model.describe(&report.telemetry, &result.metrics);
    caveats.note_model(name, model.warnings(&report.telemetry));
    result
}

fn metric_summary(estimate: Option<(Estimate, &MetricReport)>, valid: u64) -> MetricSummary {
    let quantile = |share: f64| {
        estimate.map(|(_, metric)| {
            metric.histogram.value_at(share * valid as f64, metric.min.value, metric.max.value)
        })
    };
    let quantiles = QUANTILES.iter().map(|&share| (share.to_string(), quantile(share))).collect();
    let Some((estimate, metric)) = estimate else {
        return MetricSummary { quantiles, ..MetricSummary::default() };
    };
    let drawn = quantile(DRAWN_TAIL).zip(quantile(1.0 - DRAWN_TAIL));
    MetricSummary {
        mean: Some(estimate.mean),
        error: finite(estimate.error),
        low: finite(estimate.bounds.map(|bounds| bounds.0)),
        high: finite(estimate.bounds.map(|bounds| bounds.1)),
        std_dev: finite(estimate.std_dev),
        min: Some(metric.min.value),
        max: Some(metric.max.value),
        min_iteration: Some(metric.min.iteration),
        max_iteration: Some(metric.max.iteration),
        quantiles,
        histogram: drawn.and_then(|(low, high)| drawn_histogram(metric, low, high)),
        ..MetricSummary::default()
    }
}

/// Spreads each log-linear bin evenly over the equal bins that it overlaps.
fn drawn_histogram(metric: &MetricReport, low: f64, high: f64) -> Option<HistogramSummary> {
    let width = finite(Some((high - low) / DRAWN_BINS as f64)).filter(|&width| width > 0.0)?;
    let bin_of = |value: f64| (((value - low) / width) as usize).min(DRAWN_BINS - 1);
    let mut counts = [0.0; DRAWN_BINS];
    for (from, to, count) in metric.histogram.spans(metric.min.value, metric.max.value) {
        if to < low || from > high {
            continue;
        }
        if bin_of(from) == bin_of(to) && from >= low && to <= high {
            counts[bin_of(from)] += count as f64;
            continue;
        }
        for (bin, total) in counts.iter_mut().enumerate().take(bin_of(to) + 1).skip(bin_of(from)) {
            let overlap = to.min(low + (bin + 1) as f64 * width) - from.max(low + bin as f64 * width);
            *total += count as f64 * (overlap / (to - from));
        }
    }
    Some(HistogramSummary {
        low,
        high,
        counts: counts.map(|count| (count + 0.5) as u64).to_vec(),
        whole_numbers: false,
    })
}

fn slopes(planner: &Planner) -> BTreeMap<String, Slope> {
    let study = &planner.intent.study;
    let lower_probes = (study.variant_count as u32..).step_by(2);
    let slope = |(&(input, step), lower): (&(usize, f64), u32)| {
        let rise = ranking::difference(study, &planner.measured, lower + 1, lower);
        let (slope, error) = (rise.mean.map(|x| x / (2.0 * step)), rise.error.map(|x| x / (2.0 * step)));
        let end = |side: f64| finite(slope.zip(error).map(|(slope, error)| slope + side * error));
        let slope = Slope {
            slope: finite(slope),
            error: finite(error),
            low: end(-1.0),
            high: end(1.0),
            withheld: None,
            step,
        };
        (planner.intent.input_names[input].clone(), slope)
    };
    study.sensitivities.iter().zip(lower_probes).map(slope).collect()
}

fn finite(value: Option<f64>) -> Option<f64> {
    value.filter(|value| value.is_finite())
}
