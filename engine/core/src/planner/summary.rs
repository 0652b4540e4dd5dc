//! From a planner's totals to a result.

use sha2::{Digest, Sha256};

use super::caveats::Caveats;
use super::metrics::{metric_summary, series_summary};
use super::ranking::{self, NO_DIFFERENCE, Verdict};
use super::stage::Compliance;
use super::{BASELINE, METHOD, Planner, methods};
use crate::intent::{Constraint, Statistic};
use crate::report::{INVALID_NAMED_MAX, Reasons};
use crate::stats::{Paired, chance_unseen};
use crate::{
    Audit, ConstraintResult, Estimated, Intent, InvalidReason, JobResult, Report, Stopped, VariantResult,
};

impl Planner {
    /// The [`Self::result`] with no variants in it. They go to `take` one by one, so that a large result need never
    /// be in memory whole.
    pub fn result_by_variant(&self, mut take: impl FnMut(VariantResult)) -> JobResult {
        let intent = &self.intent;
        let study = &intent.study;
        let stopped = self.stopped();
        let mut variants =
            Vec::from_iter((0..intent.variants.len() as u32).map(|number| counts(self, number)));
        let iterations = self.totals().map(Report::iterations).sum();
        let is_compared = study.variant_count > 1;
        let is_final_comparison = is_compared && stopped.is_some();
        let ranked_by = study.objective.filter(|_| is_final_comparison);
        let verdict: Verdict = ranked_by
            .map(|objective| ranking::rank(self, objective, &mut variants[..study.variant_count]))
            .unwrap_or_default();
        let baseline = is_final_comparison.then(|| self.measuring().all_paired(BASELINE));

        let mut caveats = Caveats::default();
        for (number, mut variant) in variants.into_iter().enumerate() {
            add_figures(self, number as u32, &mut variant, &mut caveats);
            if number < study.variant_count {
                add_answers(self, number as u32, &mut variant, &mut caveats);
                baseline.iter().for_each(|baseline| add_deltas(self, number as u32, baseline, &mut variant));
                take(variant);
            }
        }
        let mut warnings = Vec::from_iter(verdict.why_no_winner.clone());
        warnings.extend(caveats.into_warnings(intent.variants.len()));
        warnings.extend(methods::warnings(self));
        if stopped == Some(Stopped::Iterations) && study.target_error.is_some() {
            warnings.push("the iterations ran out before `target_error` was shown to be met".to_owned());
        }
        if is_compared && study.objective.is_none() && !study.has_rare_event {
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
            objective: study.objective.map(|objective| objective.spelled(&intent.metric_names)),
            goal: study.goal,
            closest_to: study.closest_to,
            winner: verdict.winner,
            why_no_winner: verdict.why_no_winner,
            warnings,
            variants: Vec::new(),
            sensitivity: stopped.map(|_| methods::slopes(self)).unwrap_or_default(),
            drivers: methods::drivers(self),
            rare_event: methods::rare_event(self, BASELINE),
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
        let summary = metric_summary(planner.stage_of(number), number, position);
        if number < planner.intent.study.variant_count as u32 && result.dropped_after.is_none() {
            caveats.note_withheld(&variant.name, name, summary.withheld);
            for (level, tail_mean) in summary.tail_means.iter().filter(|_| !summary.is_probability) {
                caveats.note_withheld(
                    &variant.name,
                    &format!("tail_mean({name}, {level})"),
                    tail_mean.withheld,
                );
            }
        }
        result.metrics.insert(name.clone(), summary);
    }
    let telemetry = shown.map(|report| report.telemetry.clone()).unwrap_or_default();
    result.telemetry = variant.model.describe(&telemetry, &result.metrics);
    caveats.note_model(&variant.name, variant.model.warnings(&telemetry));
}

/// What only the user's own variants have: the series, and the figures that the study asks about.
fn add_answers<'a>(planner: &'a Planner, number: u32, result: &mut VariantResult, caveats: &mut Caveats<'a>) {
    let intent = &planner.intent;
    let variant = &intent.variants[number as usize];
    let stage = planner.stage_of(number);
    result.series = variant
        .program
        .bands
        .iter()
        .map(|band| (band.name.clone(), series_summary(stage, number, band)))
        .collect();
    if let Some(objective) =
        intent.study.objective.filter(|objective| !matches!(objective, Statistic::Mean(_)))
    {
        let figure = stage.estimate(number).map(Estimated::from).unwrap_or_default();
        let withheld = figure.withheld.filter(|_| result.dropped_after.is_none());
        caveats.note_withheld(&variant.name, &objective.spelled(&intent.metric_names), withheld);
        result.objective = Some(figure);
    }
    let constraint = |constraint: &Constraint| {
        let figure = stage.figure(number, constraint.statistic, stage.risks.of_constraint);
        let compliance = Some(stage.compliance_with(number, constraint))
            .filter(|_| matches!(planner.step, super::Step::Stopped(_)));
        ConstraintResult {
            constraint: constraint.text.clone(),
            figure: figure.map(|figure| figure.estimate().into()).unwrap_or_default(),
            holds: compliance
                .filter(|&compliance| compliance != Compliance::Unsure)
                .map(|compliance| compliance == Compliance::Meets),
        }
    };
    result.rare_event =
        (intent.study.variant_count > 1).then(|| methods::rare_event(planner, number)).flatten();
    result.constraints = intent.study.constraints.iter().map(constraint).collect();
}

/// `measured` is the baseline's.
fn add_deltas(planner: &Planner, number: u32, measured: &[Option<Paired>], result: &mut VariantResult) {
    let dropped_at = planner.race.as_ref().zip(result.dropped_after);
    let baseline = dropped_at.map_or(measured, |(race, end)| &race.remembered[&end].baseline);
    for (position, (summary, theirs)) in result.metrics.values_mut().zip(baseline).enumerate() {
        let of_other =
            |theirs: &Paired| Some(planner.stage_of(number).paired(number, position)?.delta_to(theirs));
        let delta = theirs
            .as_ref()
            .and_then(|theirs| if number == BASELINE { Some(NO_DIFFERENCE) } else { of_other(theirs) });
        summary.delta = Some(delta.unwrap_or_default());
    }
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
