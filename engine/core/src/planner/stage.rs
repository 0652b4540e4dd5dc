use super::schedule::Risks;
use crate::intent::{Constraint, Statistic};
use crate::stats::{Contender, Estimate, Evidence, Figure, Paired};
use crate::{Intent, Report};

/// The race, or the measuring: iterations that give figures together.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub(super) intent: &'a Intent,
    pub(super) totals: &'a Report,
    /// The race's totals, for the measuring of its finalists.
    pub(super) earlier: Option<&'a Report>,
    pub(super) risks: Risks,
}

/// With `subject_to`. The later is the better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Compliance {
    Fails,
    Unsure,
    Meets,
}

impl<'a> Stage<'a> {
    pub(super) fn new(intent: &'a Intent, totals: &'a Report, earlier: Option<&'a Report>) -> Self {
        Self { intent, totals, earlier, risks: Risks::of(intent) }
    }

    /// None while the metric has no valid value.
    pub(super) fn evidence(self, variant: u32, metric: usize) -> Option<Evidence<'a>> {
        let earlier = self.earlier.and_then(|earlier| earlier.variants.get(&variant));
        Evidence::new(self.intent, variant, metric, self.totals.variants.get(&variant)?, earlier)
    }

    pub(super) fn figure(self, variant: u32, statistic: Statistic, risk: f64) -> Option<Figure> {
        Figure::of(statistic, risk, |metric| self.evidence(variant, metric))
    }

    /// Of the objective.
    pub(super) fn estimate(self, variant: u32) -> Option<Estimate> {
        match self.intent.study.objective? {
            Statistic::Mean(metric) => self.evidence(variant, metric).map(Estimate::of),
            other => Some(self.figure(variant, other, self.risks.of_comparison)?.estimate()),
        }
    }

    pub(super) fn objective(self, variant: u32) -> Option<Contender> {
        match self.intent.paired_metric() {
            Some(metric) => self.paired(variant, metric).map(Contender::Mean),
            None => self
                .figure(variant, self.intent.study.objective?, self.risks.of_comparison)
                .map(Contender::Other),
        }
    }

    /// What variants are ranked by: the objective, or its distance from the goal.
    pub(super) fn contender(self, variant: u32) -> Option<Contender> {
        let study = &self.intent.study;
        let Some(wanted) = study.closest_to else { return self.objective(variant) };
        Some(Contender::Other(
            self.figure(variant, study.objective?, self.risks.of_comparison)?.distance_to(wanted),
        ))
    }

    pub(super) fn paired(self, variant: u32, metric: usize) -> Option<Paired> {
        self.evidence(variant, metric).map(Paired::of)
    }

    /// For each named metric.
    pub(super) fn all_paired(self, variant: u32) -> Vec<Option<Paired>> {
        (0..self.intent.metric_names.len()).map(|metric| self.paired(variant, metric)).collect()
    }

    pub(super) fn compliance(self, variant: u32) -> Compliance {
        let with_each =
            self.intent.study.constraints.iter().map(|constraint| self.compliance_with(variant, constraint));
        with_each.min().unwrap_or(Compliance::Meets)
    }

    /// What the race has shown stands.
    pub(super) fn compliance_with(self, variant: u32, constraint: &Constraint) -> Compliance {
        let raced = self
            .earlier
            .map(|totals| Self { totals, earlier: None, ..self }.compliance_with(variant, constraint));
        if let Some(shown) = raced.filter(|&raced| raced != Compliance::Unsure) {
            return shown;
        }
        let figure = self.figure(variant, constraint.statistic, self.risks.of_constraint);
        let ends =
            figure.filter(|figure| figure.can_be_judged).and_then(|Figure { value, deciding, .. }| {
                deciding.map(|margins| [value - margins.below, value + margins.above])
            });
        match ends.map(|ends| ends.map(|end| constraint.allows(end))) {
            Some([true, true]) => Compliance::Meets,
            Some([false, false]) => Compliance::Fails,
            _ => Compliance::Unsure,
        }
    }
}
