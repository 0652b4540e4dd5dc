//! All that is known about one metric of one variant.

use super::{Margins, Scatter, TAIL, chance_unseen};
use crate::Intent;
use crate::intent::Variant;
use crate::random::SCORE_ERROR_MAX;
use crate::report::{Bucket, Find, MetricReport, Rows, VariantReport};
use crate::sampling::SCRAMBLES;

#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    intent: &'a Intent,
    variant: &'a Variant,
    position: usize,
    /// The iterations that the figures are of.
    report: &'a VariantReport,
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
        self.trials() - self.metric.valid
    }

    /// The iterations in which its condition did not hold.
    pub(crate) fn left_out(&self) -> u64 {
        self.report.left_out_of(self.position)
    }

    /// The others.
    pub(super) fn trials(&self) -> u64 {
        self.report.iterations - self.left_out()
    }

    pub(super) fn variant_count(&self) -> usize {
        self.intent.variants.len()
    }

    /// How far each bucket pulls the mean from where it is. None for an empty one.
    pub(super) fn pulls(&self) -> impl Iterator<Item = Option<f64>> {
        let MetricReport { valid, sum, .. } = self.metric;
        let squared = u128::from(*valid) * u128::from(*valid);
        let pull = move |bucket: Bucket| (&bucket.sum * *valid - sum * bucket.valid).over(squared);
        self.report.buckets_of(self.position).map(move |bucket| (bucket.valid > 0).then(|| pull(bucket)))
    }

    pub(super) fn is_scrambled(&self) -> bool {
        self.intent.study.is_scrambled()
    }

    /// None unless its iterations take even points, and are summed by scramble.
    pub(super) fn scatter_of_scrambles(&self) -> Option<Scatter> {
        let pulls = self.is_scrambled().then(|| Vec::from_iter(self.pulls().flatten()))?;
        (pulls.len() > 1).then(|| Scatter::of_scrambles(&pulls, self.intent.study.target_error.is_some()))
    }

    /// The same for its mean minus another job's.
    pub(super) fn scatter_against(&self, other: Evidence<'_>) -> Option<Scatter> {
        let apart = |(ours, theirs): (Option<f64>, Option<f64>)| Some(ours? - theirs?);
        let pulls: Vec<_> = self.pulls().zip(other.pulls()).map(apart).collect::<Option<_>>()?;
        let has_target = self.intent.study.target_error.or(other.intent.study.target_error).is_some();
        let are_scrambles = self.is_scrambled() && other.is_scrambled() && pulls.len() == SCRAMBLES;
        are_scrambles.then(|| Scatter::of_scrambles(&pulls, has_target))
    }

    /// Scrambles can all agree and be wrong: by one point's worth beside a jump, and by the tables' own error.
    /// These are the margins for that, at 95%.
    pub(super) fn least_margins(&self) -> Margins {
        let may_jump = self.is_scrambled() && self.variant.may_jump();
        let jump = if may_jump { self.metric.max.value - self.metric.min.value } else { 0.0 };
        let blur =
            if self.is_scrambled() { SCORE_ERROR_MAX * self.metric.std_dev().unwrap_or(0.0) } else { 0.0 };
        Margins::even(blur + jump * chance_unseen(self.metric.valid, TAIL))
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
        self.variant.is_formula() && !self.hides_randomness()
    }

    pub(super) fn has_unreached_edge(&self) -> bool {
        self.first_report().search.has_unreached_edge && !self.is_fixed()
    }

    /// Whether it is computed from constants alone.
    pub(super) fn is_fixed(&self) -> bool {
        self.metric.min.value == self.metric.max.value && self.variant.is_fixed(self.position)
    }

    pub(super) fn awaits_probes(&self) -> bool {
        let report = self.first_report();
        report.probes.leading() < self.intent.probes.beside(0..report.iterations).end
    }

    pub(super) fn probes(&self) -> Vec<Probed> {
        let rows = &self.first_report().probes;
        let chances = self.intent.probes.chances(rows.leading() as usize);
        let probed = |(&chance, number)| Probed {
            chance: self.given_condition(chance),
            value: rows.value(number, self.position),
        };
        chances.iter().zip(0..).map(probed).collect()
    }

    /// What the search found, and what the race saw far beyond these iterations' extremes.
    pub(super) fn finds(&self) -> Vec<Find> {
        let mut finds = self.first_report().search.finds.get(self.position).cloned().unwrap_or_default();
        finds.iter_mut().for_each(|find| find.chance = self.given_condition(find.chance));
        if let Some(raced) = self.earlier.and_then(|earlier| earlier.metric(self.position)) {
            let range = self.metric.max.value - self.metric.min.value;
            let near = self.metric.min.value - range..=self.metric.max.value + range;
            let far = [raced.min.value, raced.max.value].into_iter().filter(|value| !near.contains(value));
            let chance = 1.0 / (raced.valid + self.metric.valid) as f64;
            finds.extend(far.map(|value| Find { chance, deviation: value - self.metric.mean() }));
        }
        finds
    }

    pub(super) fn single_values(&self) -> Singles {
        let rows = self.singles();
        Singles {
            values: rows.values(self.position).collect(),
            are_counted: std::ptr::eq(rows, &self.report.first_values),
        }
    }

    /// The same with the gaps in them, so that those of two metrics or variants go together.
    pub(super) fn single_rows(&self) -> impl Iterator<Item = Option<f64>> {
        self.singles().column(self.position)
    }

    /// Its own or the race's, whichever are more.
    fn singles(&self) -> &'a Rows {
        let own = &self.report.first_values;
        let raced = self.earlier.map(|earlier| &earlier.first_values);
        raced.filter(|raced| raced.count() > own.count()).unwrap_or(own)
    }

    fn given_condition(&self, chance: f64) -> f64 {
        chance * (self.report.iterations as f64 / self.trials() as f64)
    }

    fn first_report(&self) -> &'a VariantReport {
        self.earlier.unwrap_or(self.report)
    }
}
