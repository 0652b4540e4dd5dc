//! From a planner's totals to a result.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::caveats::Caveats;
use super::ranking::{self, Verdict};
use super::{BASELINE, METHOD, Planner};
use crate::report::{INVALID_NAMED_MAX, Reasons};
use crate::stats::{Estimate, Evidence, Ranks, chance_unseen, drawn_histogram};
use crate::{
    Audit, Intent, InvalidReason, JobResult, MetricSummary, QuantileBounds, Slope, Stopped, VariantResult,
};

const QUANTILES: [f64; 9] = [0.01, 0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975, 0.99];

impl Planner {
    /// The [`Self::result`] with no variants in it. They go to `take` one by one, so that a large result need never
    /// be in memory whole.
    pub fn result_by_variant(&self, mut take: impl FnMut(VariantResult)) -> JobResult {
        let intent = &self.intent;
        let study = &intent.study;
        let stopped = self.stopped();
        let mut variants =
            Vec::from_iter((0..intent.variants.len() as u32).map(|number| counts(self, number)));
        let iterations = variants.iter().map(|variant| variant.iterations).sum();
        let is_compared = study.variant_count > 1;
        let is_ranked = is_compared && study.objective.is_some() && stopped.is_some();
        let verdict = if is_ranked {
            ranking::rank(self, &mut variants[..study.variant_count])
        } else {
            Verdict::default()
        };

        let mut caveats = Caveats::default();
        for (number, mut variant) in variants.into_iter().enumerate() {
            add_figures(self, number as u32, &mut variant, &mut caveats);
            if number < study.variant_count {
                take(variant);
            }
        }
        let mut warnings = Vec::from_iter(verdict.why_no_winner.clone());
        warnings.extend(caveats.into_warnings(intent.variants.len()));
        if stopped == Some(Stopped::Iterations) && study.target_error.is_some() {
            warnings.push("the iterations ran out before `target_error` was shown to be met".to_owned());
        }
        if is_compared && study.objective.is_none() {
            warnings.push("the variants are not ranked, because no `objective` is set".to_owned());
        }
        let reports = self.totals().flat_map(|totals| totals.variants.values());
        JobResult {
            digest: stopped.map(|_| digest(intent, METHOD, self.totals().map(|totals| totals.encode()))),
            intent_hash: intent.hash().to_owned(),
            engine_version: intent.kind().engine_version.to_owned(),
            method: METHOD,
            stopped: if verdict.is_undecidable && study.is_tournament {
                Some(Stopped::Undecidable)
            } else {
                stopped
            },
            provisional: stopped.is_none(),
            iterations,
            probes: reports.map(|report| report.probes.count()).sum(),
            objective: study.objective.map(|objective| intent.metric_names[objective].clone()),
            goal: study.goal,
            winner: verdict.winner,
            why_no_winner: verdict.why_no_winner,
            warnings,
            variants: Vec::new(),
            sensitivity: stopped.map(|_| slopes(self)).unwrap_or_default(),
            audit: Audit::default(),
        }
    }
}

/// Hashes the encoded totals and their names, from which every figure follows.
pub(crate) fn digest(intent: &Intent, method: u32, totals: impl Iterator<Item = Vec<u8>>) -> String {
    let names = intent.variants.iter().map(|variant| &variant.name).chain(&intent.metric_names);
    let mut hash = Sha256::new().chain_update(format!("muster/digest/{method}"));
    for part in names.map(|name| name.clone().into_bytes()).chain(totals) {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(hash.finalize())
}

/// A variant's result without its metrics and telemetry.
fn counts(planner: &Planner, number: u32) -> VariantResult {
    let variant = &planner.intent.variants[number as usize];
    let parts: Vec<_> = planner.totals().filter_map(|totals| totals.variants.get(&number)).collect();
    let mut reasons = Reasons::default();
    parts.iter().for_each(|part| reasons.merge(part.reasons.clone()));
    let lowest_invalid = parts.iter().flat_map(|part| &part.lowest_invalid).copied();
    let shown = parts.last();
    let shown_iterations = shown.map_or(0, |report| report.iterations);
    let dropped_after = planner.race.as_ref().and_then(|race| race.dropped.get(&number)).copied();

    VariantResult {
        name: variant.name.clone(),
        iterations: parts.iter().map(|part| part.iterations).sum(),
        invalid: parts.iter().map(|part| part.invalid).sum(),
        invalid_iterations: lowest_invalid.take(INVALID_NAMED_MAX).collect(),
        invalid_reasons: commonest_first(&reasons),
        swept: variant.swept.clone(),
        unseen_chance: (planner.intent.hides_randomness() && shown.is_some())
            .then(|| chance_unseen(shown_iterations, 0.05)),
        dropped_after: dropped_after.filter(|_| number != BASELINE),
        fresh_iterations: (parts.len() > 1).then_some(shown_iterations),
        ..VariantResult::default()
    }
}

fn add_figures<'a>(planner: &'a Planner, number: u32, result: &mut VariantResult, caveats: &mut Caveats<'a>) {
    let variant = &planner.intent.variants[number as usize];
    let shown = planner.totals().filter_map(|totals| totals.variants.get(&number)).last();
    caveats.note_invalid(result);
    for (position, name) in planner.intent.metric_names.iter().enumerate() {
        let summary = match planner.stage_of(number).evidence(number, position) {
            Some(evidence) => metric_summary(evidence),
            None => MetricSummary {
                invalid: shown.map_or(0, |report| report.iterations),
                is_probability: variant.program.metrics[position].is_flag,
                quantiles: by_quantile(|_| None),
                quantile_bounds: by_quantile(|_| QuantileBounds::default()),
                ..MetricSummary::default()
            },
        };
        if let Some(withheld) =
            summary.withheld.filter(|_| variant.shift.is_none() && result.dropped_after.is_none())
        {
            caveats.note_withheld(&variant.name, name, withheld);
        }
        result.metrics.insert(name.clone(), summary);
    }
    let telemetry = shown.map(|report| report.telemetry.clone()).unwrap_or_default();
    result.telemetry = variant.model.describe(&telemetry, &result.metrics);
    caveats.note_model(&variant.name, variant.model.warnings(&telemetry));
}

fn commonest_first(reasons: &Reasons) -> Vec<InvalidReason> {
    let listed = reasons.iter().map(|reason| InvalidReason {
        reason: reason.words.clone(),
        count: reason.count,
        first_iteration: reason.first_iteration,
    });
    let mut listed: Vec<_> = listed.collect();
    listed.sort_by_key(|reason| std::cmp::Reverse(reason.count));
    listed
}

fn metric_summary(evidence: Evidence<'_>) -> MetricSummary {
    let metric = evidence.metric;
    let estimate = Estimate::of(evidence);
    let ranks = Ranks::of(evidence);
    MetricSummary {
        mean: Some(estimate.mean),
        error: finite(estimate.interval.map(|interval| interval.error)),
        low: finite(estimate.interval.map(|interval| interval.low)),
        high: finite(estimate.interval.map(|interval| interval.high)),
        withheld: estimate.withheld,
        invalid: evidence.invalid(),
        is_probability: evidence.is_probability(),
        std_dev: finite(estimate.std_dev),
        min: Some(metric.min.value),
        max: Some(metric.max.value),
        min_iteration: Some(metric.min.iteration),
        max_iteration: Some(metric.max.iteration),
        quantiles: by_quantile(|share| Some(ranks.quantile(share))),
        quantile_bounds: by_quantile(|share| ranks.bounds(share)),
        histogram: drawn_histogram(metric, &ranks),
    }
}

fn by_quantile<T>(figure: impl Fn(f64) -> T) -> BTreeMap<String, T> {
    QUANTILES.iter().map(|&share| (share.to_string(), figure(share))).collect()
}

fn slopes(planner: &Planner) -> BTreeMap<String, Slope> {
    let study = &planner.intent.study;
    let stage = planner.measuring();
    let lowered = (study.variant_count as u32..).step_by(2);
    let slope = |(&(input, step), lower): (&(usize, f64), u32)| {
        let rise = ranking::difference(stage.paired(lower + 1).as_ref(), stage.paired(lower).as_ref());
        let slope = finite(rise.mean.map(|rise| rise / (2.0 * step)));
        let error = finite(rise.error.map(|error| error / (2.0 * step)));
        let end = |side: f64| finite(slope.zip(error).map(|(slope, error)| slope + side * error));
        let slope = Slope { slope, error, low: end(-1.0), high: end(1.0), withheld: rise.withheld, step };
        (planner.intent.input_names[input].clone(), slope)
    };
    study.sensitivities.iter().zip(lowered).map(slope).collect()
}

fn finite(value: Option<f64>) -> Option<f64> {
    value.filter(|value| value.is_finite())
}
