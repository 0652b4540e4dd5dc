//! What goes into a variant's report from each block of its iterations, which depends on its role.

use crate::drivers::watched_inputs;
use crate::intent::{Role, Variant};
use crate::rare::Mixture;
use crate::report::{Layout, Rows, Tally, VariantReport};
use crate::{Intent, Samples};

pub(crate) struct Recorder<'a> {
    intent: &'a Intent,
    variant: &'a Variant,
    layout: Layout,
    /// Set if it is steered.
    mixture: Option<&'a Mixture>,
    tally: Tally,
    watched: Rows,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(
        intent: &'a Intent,
        variant: &'a Variant,
        layout: Layout,
        mixture: Option<&'a Mixture>,
    ) -> Self {
        let mut tally = Tally::new(layout);
        if matches!(variant.role, Role::Ordinary) {
            let conditional = variant.program.metrics.iter().enumerate().filter(|(_, it)| it.has_condition);
            conditional.for_each(|(position, _)| tally.expect_condition(position));
        }
        Self { intent, variant, layout, mixture, tally, watched: Rows::default() }
    }

    pub(crate) fn add(&mut self, samples: &Samples<'_>) {
        let first = samples.iterations.start;
        let studied = self.intent.studied_metric().map_or(&[][..], |metric| samples.all[metric]);
        let watched = first..samples.iterations.end.min(self.layout.watched_rows);
        if !watched.is_empty() {
            let inputs = watched_inputs(self.variant).take(self.layout.watched_columns - 1);
            let columns = std::iter::once(studied).chain(inputs.map(|input| samples.summary_of(input)));
            self.watched.add(watched, &Vec::from_iter(columns));
        }
        let why_studied_is_invalid = |iteration: u64| {
            samples.why_invalid(iteration).filter(|_| !studied[(iteration - first) as usize].is_finite())
        };
        match self.variant.role {
            Role::Ordinary => self.tally.add(first, samples.all, |iteration| samples.why_invalid(iteration)),
            Role::Crossing(_) | Role::Scouting(_) => {
                self.tally.add(first, &[studied], why_studied_is_invalid)
            }
            Role::Weighing(of) => {
                let at_worst = self.weights(of, first, studied);
                let if_valid =
                    |(weight, margin): (&f64, &f64)| if margin.is_finite() { *weight } else { 0.0 };
                let of_failures = Vec::from_iter(at_worst.iter().zip(studied).map(if_valid));
                self.tally.add(first, &[studied, &of_failures, &at_worst], why_studied_is_invalid);
            }
        }
    }

    pub(crate) fn finish(self) -> VariantReport {
        VariantReport { watched: self.watched, ..self.tally.finish() }
    }

    /// Zero for each iteration that is known not to fail.
    fn weights(&self, variant: u32, first: u64, margins: &[f64]) -> Vec<f64> {
        let (study, mixture) = self.intent.rare.as_ref().zip(self.mixture).expect("what weighs is steered");
        let weight = |(&margin, iteration): (&f64, u64)| match margin {
            0.0..=f64::MAX => 0.0,
            _ => libm::exp(mixture.ln_weight(&mixture.scores_at(study.space(variant), iteration))),
        };
        margins.iter().zip(first..).map(weight).collect()
    }
}
