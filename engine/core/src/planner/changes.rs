//! Each figure of one job, against the same figure of another.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;

use super::{BASELINE, Planner};
use crate::intent::Statistic;
use crate::stats::{Change, Evidence, Figure, TAIL};
use crate::{Estimated, FigureChange, JobResult, VariantResult};

/// With more variants times metrics than this, a metric has only its mean compared.
const DETAILED_SUMMARIES_MAX: usize = 64;

/// A job that has completed.
#[derive(Clone, Copy)]
pub struct Compared<'a> {
    pub result: &'a JobResult,
    pub seed: u64,
    /// The one that gave the result, if its reports are still there. Pairing takes both jobs'.
    pub planner: Option<&'a Planner>,
}

/// One of its variants.
#[derive(Clone, Copy)]
struct Side<'a> {
    job: Compared<'a>,
    number: u32,
    variant: &'a VariantResult,
}

/// Of the variants and figures that both jobs have, in the order of `after`.
pub fn figure_changes(before: Compared<'_>, after: Compared<'_>) -> Vec<FigureChange> {
    let summaries: usize = after.result.variants.iter().map(|variant| variant.metrics.len()).sum();
    let is_detailed = summaries <= DETAILED_SUMMARIES_MAX;
    let by_name = BTreeMap::from_iter(before.sides().map(|side| (&side.variant.name, side)));
    let mut changes = Vec::new();
    for after in after.sides() {
        let Some(&before) = by_name.get(&after.variant.name) else { continue };
        let earlier = before.stated(is_detailed);
        for (name, is) in after.stated(is_detailed) {
            let Some(&was) = earlier.get(&name) else { continue };
            let Change { estimate, pairing } = measured(&name, before, after)
                .unwrap_or_else(|| Change::of_stated(was, is, before.job.seed == after.job.seed));
            let variant = after.variant.name.clone();
            changes.push(FigureChange {
                variant,
                figure: name,
                before: was,
                after: is,
                change: estimate,
                pairing,
            });
        }
    }
    changes
}

/// None unless both jobs' reports have the figure.
fn measured(name: &str, before: Side<'_>, after: Side<'_>) -> Option<Change> {
    let shared = if before.job.seed == after.job.seed {
        shared_part(before.iterations()?, after.iterations()?)
    } else {
        0.0
    };
    let scrambled = before.mean_evidence(name).zip(after.mean_evidence(name));
    let of_scrambles = scrambled.filter(|_| shared > 0.0).and_then(|(was, is)| Change::of_scrambles(was, is));
    of_scrambles.or_else(|| Some(Change::of_figures(&before.figure(name)?, &after.figure(name)?, shared)))
}

/// How closely two means move together if their single values do so fully.
fn shared_part(ours: Range<u64>, theirs: Range<u64>) -> f64 {
    let shared = ours.end.min(theirs.end).saturating_sub(ours.start.max(theirs.start));
    shared as f64 / ((ours.end - ours.start) as f64 * (theirs.end - theirs.start) as f64).sqrt()
}

impl<'a> Compared<'a> {
    fn sides(self) -> impl Iterator<Item = Side<'a>> {
        self.result.variants.iter().zip(0..).map(move |(variant, number)| Side { job: self, number, variant })
    }
}

impl<'a> Side<'a> {
    /// As its result gives them, by name.
    fn stated(self, is_detailed: bool) -> IndexMap<String, Estimated> {
        let result = self.job.result;
        let mut figures = IndexMap::new();
        figures.extend(result.objective.clone().zip(self.variant.objective));
        let of_baseline = result.rare_event.as_ref().filter(|_| self.number == BASELINE);
        if let Some(event) = self.variant.rare_event.as_ref().or(of_baseline) {
            figures.insert(
                format!("chance({} < 0)", event.metric),
                bounded(event.probability, event.low, event.high),
            );
        }
        for (name, metric) in &self.variant.metrics {
            figures.insert(name.clone(), metric.estimated());
            if !is_detailed || metric.is_probability {
                continue;
            }
            let std_dev = format!("std_dev({name})");
            let measured = self.figure(&std_dev).map(|figure| figure.estimate().into());
            figures.entry(std_dev).or_insert(measured.unwrap_or(bounded(metric.std_dev, None, None)));
            for (level, &value) in &metric.quantiles {
                let bounds = metric.quantile_bounds.get(level).copied().unwrap_or_default();
                figures.entry(format!("quantile({name}, {level})")).or_insert(bounded(
                    value,
                    bounds.low,
                    bounds.high,
                ));
            }
            figures.extend(
                metric.tail_means.iter().map(|(level, &it)| (format!("tail_mean({name}, {level})"), it)),
            );
        }
        if self.number == BASELINE {
            let slopes = result.sensitivity.iter();
            figures.extend(
                slopes.map(|(input, it)| (format!("slope({input})"), bounded(it.slope, it.low, it.high))),
            );
            let designed = result.drivers.iter().filter(|(_, driver)| driver.total.is_some());
            figures.extend(designed.map(|(input, driver)| (format!("driver({input})"), driver.first)));
        }
        figures
    }

    fn statistic(self, name: &str) -> Option<Statistic> {
        Statistic::parse(name, &self.job.planner?.intent.metric_names).ok()
    }

    fn figure(self, name: &str) -> Option<Figure> {
        self.job.planner?.stage_of(self.number).figure(self.number, self.statistic(name)?, TAIL)
    }

    fn mean_evidence(self, name: &str) -> Option<Evidence<'a>> {
        let Statistic::Mean(metric) = self.statistic(name)? else { return None };
        self.job.planner?.stage_of(self.number).evidence(self.number, metric)
    }

    /// Those that its figures are of. A finalist's come after the race.
    fn iterations(self) -> Option<Range<u64>> {
        let stage = self.job.planner?.stage_of(self.number);
        let count = stage.totals.variants.get(&self.number)?.iterations;
        let raced = stage.earlier.and_then(|race| race.variants.get(&self.number));
        let start = raced.map_or(0, |report| report.iterations);
        Some(start..start + count)
    }
}

fn bounded(mean: Option<f64>, low: Option<f64>, high: Option<f64>) -> Estimated {
    let error = low.zip(high).map(|(low, high)| (high - low) / 2.0);
    Estimated { mean, error, low, high, withheld: None }
}
