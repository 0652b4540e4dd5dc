//! What an intent asks of nodes, and what their reports hold.

use std::collections::BTreeSet;

use super::{Intent, Statistic, Variant};
use crate::features;
use crate::report::{Layout, Shape};

impl Intent {
    /// What a node must have to run it, sorted.
    pub fn features(&self) -> Vec<&'static str> {
        let calls_invalid = self.variants.iter().any(|variant| variant.program.calls_invalid);
        let mut needed = BTreeSet::from([features::SECTIONS]);
        needed.extend(self.variants.iter().flat_map(|variant| variant.model.features()));
        needed.extend(self.is_probed().then_some(features::PROBES));
        needed.extend(calls_invalid.then_some(features::INVALID));
        needed.extend((self.study.tolerated_failures > 0.0).then_some(features::TOLERATED_FAILURES));
        needed.into_iter().collect()
    }

    /// It must not depend on `iterations` or `target_error`, or an extended job could not keep its reports.
    pub(crate) fn layout(&self) -> Layout {
        let has_levels = |statistic: &Statistic| {
            matches!(statistic, Statistic::Quantile { .. } | Statistic::TailMean { .. })
        };
        let shape = Shape {
            variants: self.variants.len(),
            named: self.metric_names.len(),
            points: self.variants[0].program.metrics.len() - self.metric_names.len(),
            is_compared: self.study.variant_count > 1,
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
