//! Warnings about a result's figures, kept short however many variants there are.

use std::collections::BTreeMap;

use crate::VariantResult;
use crate::report::MetricReport;
use crate::stats::Estimate;

/// How many variants are named for each kind of trouble.
const NAMED_MAX: usize = 5;
const MODEL_WARNINGS_MAX: usize = 300;

#[derive(Default)]
pub(super) struct Caveats<'a> {
    invalid: Vec<String>,
    /// By metric, the variants in which a few values dominate its variance.
    dominated: BTreeMap<&'a str, Vec<&'a str>>,
    /// What models warn of, in the order that it came up, with the variants.
    of_models: Vec<(String, Vec<&'a str>)>,
    are_more_of_models: bool,
}

impl<'a> Caveats<'a> {
    pub(super) fn note_invalid(&mut self, variant: &VariantResult) {
        let VariantResult { name, invalid, iterations, .. } = variant;
        self.invalid.extend(variant.invalid_iterations.first().map(|first| {
            format!(
                "variant `{name}`: {invalid} of {iterations} iterations are invalid and left out of its figures; \
                 the first is iteration {first}"
            )
        }));
    }

    pub(super) fn note_model(&mut self, variant: &'a str, warnings: Vec<String>) {
        for warning in warnings {
            match self.of_models.iter().position(|(known, _)| *known == warning) {
                Some(known) => self.of_models[known].1.push(variant),
                None if self.of_models.len() < MODEL_WARNINGS_MAX => {
                    self.of_models.push((warning, vec![variant]))
                }
                None => self.are_more_of_models = true,
            }
        }
    }

    /// Notes a metric if one value is over five deviations out and holds over a twentieth of the variance.
    pub(super) fn note_spread(
        &mut self,
        variant: &'a str,
        name: &'a str,
        metric: &MetricReport,
        estimate: Estimate,
        valid: u64,
    ) {
        let farthest = (metric.max.value - estimate.mean).max(estimate.mean - metric.min.value);
        let deviations = estimate.std_dev.map_or(0.0, |std_dev| farthest / std_dev);
        if !metric.is_proportion() && deviations > 5.0 && deviations * deviations > 0.05 * valid as f64 {
            self.dominated.entry(name).or_default().push(variant);
        }
    }

    pub(super) fn into_warnings(self, variant_count: usize) -> Vec<String> {
        let unnamed = |count: usize| count.checked_sub(NAMED_MAX).filter(|&more| more > 0);
        let more_invalid =
            unnamed(self.invalid.len()).map(|more| format!("{more} more variants have invalid iterations"));
        let listed = |variants: &[&str]| {
            let more = unnamed(variants.len()).map(|more| format!(" and {more} more")).unwrap_or_default();
            format!("`{}`{more}", variants[..variants.len().min(NAMED_MAX)].join("`, `"))
        };
        let dominated = self.dominated.into_iter().map(|(metric, variants)| {
            format!(
                "a few values dominate the variance of `{metric}` in {}, so its interval may be too narrow",
                listed(&variants)
            )
        });
        let of_models = self.of_models.into_iter().map(|(warning, variants)| {
            if variants.len() == variant_count {
                warning
            } else {
                format!("{warning} (in {})", listed(&variants))
            }
        });
        let more_of_models =
            self.are_more_of_models.then(|| "later variants have more such warnings".to_owned());
        let of_figures = self.invalid.into_iter().take(NAMED_MAX).chain(more_invalid).chain(dominated);
        of_models.chain(more_of_models).chain(of_figures).collect()
    }
}
