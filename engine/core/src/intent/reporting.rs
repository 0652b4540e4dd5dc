//! What an intent asks of nodes, and what their reports hold.

use std::collections::BTreeSet;

use super::{Intent, Role, Statistic, Variant};
use crate::drivers::watched_inputs;
use crate::features;
use crate::report::{Layout, Shape};
use crate::stats::Weights;

/// Of the baseline's iterations whose inputs show what drives it, and of their values together.
pub(crate) const WATCHED_ROWS_MAX: usize = 1 << 13;
const WATCHED_VALUES_MAX: usize = 1 << 17;

impl Intent {
    /// What a node must have to run it, sorted.
    pub fn features(&self) -> Vec<&'static str> {
        let calls_invalid = self.variants.iter().any(|variant| variant.program.calls_invalid);
        let mut needed = BTreeSet::from([features::SECTIONS]);
        needed.extend(self.variants.iter().flat_map(|variant| variant.model.features()));
        needed.extend(self.is_probed().then_some(features::PROBES));
        needed.extend(calls_invalid.then_some(features::INVALID));
        needed.extend((self.study.tolerated_failures > 0.0).then_some(features::TOLERATED_FAILURES));
        needed
            .extend((self.layout_of(0).watched_rows > 0 || self.rare.is_some()).then_some(features::WATCHED));
        needed.extend(self.study.is_scrambled().then_some(features::SAMPLING));
        needed.extend(self.design.is_some().then_some(features::DRIVERS));
        needed.extend(self.rare.is_some().then_some(features::RARE_EVENT));
        needed.into_iter().collect()
    }

    /// It must not depend on `iterations` or `target_error`, or an extended job could not keep its reports.
    pub(crate) fn layout_of(&self, number: u32) -> Layout {
        let designed = self.design.as_ref().map(|design| design.iterations);
        let inputs = || watched_inputs(&self.variants[0]).count();
        match self.variant(number).map(|variant| &variant.role) {
            Some(Role::Crossing(_)) => Layout::auxiliary(1).watching(designed.unwrap_or(0), 1),
            Some(Role::Scouting(_)) => {
                Layout::auxiliary(1).watching(self.rare.as_ref().map_or(0, |it| it.scouting_end), 1)
            }
            Some(Role::Weighing(_)) => Layout::auxiliary(Weights::COLUMNS),
            _ if number > 0 || self.studied_metric().is_none() => self.layout(),
            _ => match designed {
                Some(rows) => self.layout().watching(rows, 1),
                None if inputs() == 0 => self.layout(),
                None => {
                    let rows = WATCHED_ROWS_MAX.min(WATCHED_VALUES_MAX / (1 + inputs()));
                    self.layout().watching(rows as u64, 1 + inputs())
                }
            },
        }
    }

    /// The one whose drivers or rare event the job looks for. A ratio has two, and so none.
    pub(crate) fn studied_metric(&self) -> Option<usize> {
        let of_objective = self.study.objective.map(Statistic::metrics).filter(|[top, bottom]| top == bottom);
        self.rare.as_ref().map(|rare| rare.metric).or(of_objective.map(|[metric, _]| metric))
    }

    /// What the ordinary variants have in common.
    pub(crate) fn layout(&self) -> Layout {
        let has_levels = |statistic: &Statistic| {
            matches!(statistic, Statistic::Quantile { .. } | Statistic::TailMean { .. })
        };
        let shape = Shape {
            variants: self.variants.len(),
            named: self.metric_names.len(),
            points: self.variants[0].program.metrics.len() - self.metric_names.len(),
            is_compared: self.study.variant_count > 1,
            is_scrambled: self.study.is_scrambled(),
            fine_metric: self.study.statistics().find(has_levels).map(|statistic| statistic.metrics()[0]),
        };
        let mut layout = Layout::new(shape);
        layout.paired_metric = self.paired_metric();
        layout.has_bin_sums = self.study.has_tails();
        layout.telemetry_cells = self.telemetry_cells;
        layout.probes = self.probes.count();
        layout
    }

    /// Those whose intervals rest on probes. A probability's own bounds hold however rare its event is.
    pub(crate) fn probed_metrics(&self, variant: &Variant) -> impl Iterator<Item = usize> {
        let metrics = variant.program.metrics.iter().enumerate().filter(|_| self.study.wants_probes);
        let rests_on_probes =
            metrics.filter(|(position, metric)| !metric.is_flag || Some(*position) == self.paired_metric());
        rests_on_probes.map(|(position, _)| position)
    }

    /// Steered inputs lie far out, so a model may fail on any of them. Those then count as possible failures.
    pub(crate) fn tolerated_failures(&self, variant: &Variant) -> f64 {
        if variant.role.steered_for().is_some() { 1.0 } else { self.study.tolerated_failures }
    }

    /// Whether something random may happen in it that no probe can bring about.
    pub(crate) fn hides_randomness(&self) -> bool {
        self.variants[0].model.hides_randomness() || !self.study.wants_probes
    }

    pub(super) fn is_probed(&self) -> bool {
        self.variants.iter().any(|variant| self.probed_metrics(variant).next().is_some())
    }

    /// The objective, if that is a mean and there is something to compare it with.
    pub(crate) fn paired_metric(&self) -> Option<usize> {
        match self.study.objective {
            Some(Statistic::Mean(metric)) if self.variants.len() > 1 => Some(metric),
            _ => None,
        }
    }
}
