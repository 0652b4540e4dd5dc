//! All that is known about one metric of one variant.

use crate::Intent;
use crate::intent::Variant;
use crate::report::{Find, MetricReport, VariantReport};

#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    intent: &'a Intent,
    variant: &'a Variant,
    position: usize,
    /// The iterations that the figures are of.
    pub(super) report: &'a VariantReport,
    pub(crate) metric: &'a MetricReport,
    /// Those of the race, for a finalist.
    earlier: Option<&'a VariantReport>,
}

/// What one probe gave.
#[derive(Debug, Clone, Copy)]
pub(super) struct Probed {
    /// The share of all draws that it stands for.
    pub(super) chance: f64,
    /// None if it is invalid.
    pub(super) value: Option<f64>,
}

pub(super) struct Singles {
    pub(super) values: Vec<f64>,
    /// Whether they are among the iterations that the figures are of.
    pub(super) are_counted: bool,
}

impl<'a> Evidence<'a> {
    /// None while the metric has no valid value.
    pub(crate) fn new(
        intent: &'a Intent,
        variant: u32,
        position: usize,
        report: &'a VariantReport,
        earlier: Option<&'a VariantReport>,
    ) -> Option<Self> {
        let variant = &intent.variants[variant as usize];
        Some(Self { intent, variant, position, report, metric: report.metric(position)?, earlier })
    }

    pub(crate) fn invalid(&self) -> u64 {
        self.report.iterations - self.metric.valid
    }

    pub(crate) fn is_probability(&self) -> bool {
        let was_given_so = self.report.flags.contains(&(self.position as u64));
        (self.variant.program.metrics[self.position].is_flag || was_given_so) && self.metric.is_zero_or_one()
    }

    pub(super) fn hides_randomness(&self) -> bool {
        self.intent.hides_randomness()
    }

    /// Whether the probes and the search have had all of the model before them.
    pub(super) fn is_searched(&self) -> bool {
        self.variant.model.outputs().is_empty() && !self.hides_randomness()
    }

    pub(super) fn has_unreached_edge(&self) -> bool {
        self.first_report().search.has_unreached_edge
    }

    /// Whether it is computed from constants alone.
    pub(super) fn is_fixed(&self) -> bool {
        let is_read = self.variant.program.columns_under(self.position);
        let (inputs, rest) = is_read.split_at(self.variant.inputs.len());
        let reads_draws =
            inputs.iter().zip(&*self.variant.inputs).any(|(&is_read, input)| is_read && input.is_random());
        !reads_draws && !rest[..self.variant.model.outputs().len()].contains(&true)
    }

    pub(super) fn awaits_probes(&self) -> bool {
        self.first_report().probes.count() < self.intent.probes.count() as u64
    }

    pub(super) fn probes(&self) -> impl Iterator<Item = Probed> {
        let rows = &self.first_report().probes;
        let chances = if rows.count() > 0 { self.intent.probes.chances() } else { &[] };
        chances
            .iter()
            .zip(0..)
            .map(|(&chance, number)| Probed { chance, value: rows.value(number, self.position) })
    }

    /// What the search found, and what the race saw far beyond these iterations' extremes.
    pub(super) fn finds(&self) -> Vec<Find> {
        let mut finds = self.first_report().search.finds.get(self.position).cloned().unwrap_or_default();
        if let Some(raced) = self.earlier.and_then(|earlier| earlier.metric(self.position)) {
            let range = self.metric.max.value - self.metric.min.value;
            let near = self.metric.min.value - range..=self.metric.max.value + range;
            let far = [raced.min.value, raced.max.value].into_iter().filter(|value| !near.contains(value));
            let chance = 1.0 / (raced.valid + self.metric.valid) as f64;
            finds.extend(far.map(|value| Find { chance, deviation: value - self.metric.mean() }));
        }
        finds
    }

    /// Its own or the race's, whichever are more.
    pub(super) fn single_values(&self) -> Singles {
        let own = &self.report.first_values;
        let raced =
            self.earlier.map(|earlier| &earlier.first_values).filter(|raced| raced.count() > own.count());
        Singles { values: raced.unwrap_or(own).values(self.position).collect(), are_counted: raced.is_none() }
    }

    fn first_report(&self) -> &'a VariantReport {
        self.earlier.unwrap_or(self.report)
    }
}
