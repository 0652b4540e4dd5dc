//! What some jobs have beside their metrics' table: limits, tail means, outcomes and series.

use muster_engine::{
    ConstraintResult, Estimated, JobResult, OutcomeSummary, QuantileBounds, SeriesSummary, VariantResult,
    percent,
};

use super::digits::significant;
use super::figures::{NOTHING, bounded, estimated, level_heading, unvaried, with_bounds};
use super::metrics::{evenly, shown_levels};
use super::printable;
use super::table::table;

const OUTCOMES_MAX: usize = 40;
const STEPS_MAX: usize = 11;

pub(super) fn details(result: &JobResult, variant: &VariantResult) -> Vec<String> {
    let mut sections = Vec::from_iter(asked_figures(result, variant));
    let is_listed = |outcomes: &[OutcomeSummary]| (2..=OUTCOMES_MAX).contains(&outcomes.len());
    let whole = variant.metrics.iter().filter(|(_, metric)| is_listed(&metric.outcomes));
    sections.extend(whole.map(|(name, metric)| outcomes(name, &metric.outcomes)));
    sections.extend(variant.series.iter().map(|(name, series)| steps(name, series, &shown_levels(variant))));
    sections
}

fn asked_figures(result: &JobResult, variant: &VariantResult) -> Option<String> {
    let mut rows = Vec::new();
    for (name, metric) in variant.metrics.iter().filter(|(_, metric)| !metric.is_probability) {
        rows.extend(metric.tail_means.iter().map(|(level, &mean)| {
            let side = if level.as_str() < "0.5" { "below" } else { "beyond" };
            vec![
                format!("{}, mean {side} {}%", printable(name), percent(level)),
                estimated(mean),
                String::new(),
            ]
        }));
    }
    let objective = result.objective.as_deref().zip(variant.objective);
    rows.extend(objective.map(|(name, figure)| vec![printable(name), estimated(figure), String::new()]));
    rows.extend(variant.constraints.iter().map(|ConstraintResult { constraint, figure, holds }| {
        let verdict = holds.map_or("cannot tell yet", |holds| if holds { "holds" } else { "fails" });
        vec![printable(constraint), estimated(*figure), verdict.to_owned()]
    }));
    (!rows.is_empty()).then(|| table(&["figure", "value (95%)", ""], rows))
}

fn outcomes(name: &str, outcomes: &[OutcomeSummary]) -> String {
    let chance = |mean, low, high| with_bounds(between(Some(mean), Some(low), Some(high)), true);
    let rows = outcomes.iter().map(|outcome| {
        let cumulative = chance(outcome.cumulative, outcome.cumulative_low, outcome.cumulative_high);
        vec![outcome.value.to_string(), chance(outcome.chance, outcome.low, outcome.high), cumulative]
    });
    table(&[&format!(">{}", printable(name)), "chance (95%)", "this or less"], rows)
}

fn steps(name: &str, series: &SeriesSummary, levels: &[&str]) -> String {
    let at = |values: &[Option<f64>], point: usize| values.get(point).copied().flatten();
    let quantile = |level: &str, point: usize| {
        let value = at(series.quantiles.get(level)?, point)?;
        let bounds = series.quantile_bounds.get(level)?;
        let bounds = QuantileBounds { low: at(&bounds.low, point), high: at(&bounds.high, point) };
        bounded(value, bounds).or_else(|| Some(format!("~{}", significant(value, 2))))
    };
    let rows = evenly(series.steps.len(), STEPS_MAX).map(|point| {
        let mean = between(at(&series.mean, point), at(&series.low, point), at(&series.high, point));
        let quantiles = levels.iter().map(|level| quantile(level, point).unwrap_or(NOTHING.to_owned()));
        let never_varied = series.quantiles.values().all(|values| at(values, point) == mean.mean);
        let only = mean.mean.filter(|_| never_varied && mean.low.is_none());
        let mean = only.map_or_else(|| with_bounds(mean, false), unvaried);
        [series.steps[point].to_string(), mean].into_iter().chain(quantiles).collect()
    });
    let own = [">step".to_owned(), format!("{}, mean (95%)", printable(name))];
    let headings = Vec::from_iter(own.into_iter().chain(levels.iter().map(|level| level_heading(level))));
    table(&Vec::from_iter(headings.iter().map(String::as_str)), rows)
}

fn between(mean: Option<f64>, low: Option<f64>, high: Option<f64>) -> Estimated {
    Estimated { mean, low, high, error: low.zip(high).map(|(low, high)| (high - low) / 2.0), withheld: None }
}
