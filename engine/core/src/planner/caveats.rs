//! Warnings about a result's figures, kept short however many variants there are.

use std::collections::BTreeMap;

use crate::VariantResult;
use crate::report::MetricReport;
use crate::stats::Estimate;

/// How many variants are named for each kind of trouble.
const NAMED_MAX: usize = 5;

#[derive(Default)]
pub(super) struct Caveats<'a> {
    invalid: Vec<String>,
    /// By metric, the variants in which a few values dominate its variance.
    dominated: BTreeMap<&'a str, Vec<&'a str>>,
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

    pub(super) fn into_warnings(self) -> Vec<String> {
        let unnamed = |count: usize| count.checked_sub(NAMED_MAX).filter(|&more| more > 0);
        let more_invalid =
            unnamed(self.invalid.len()).map(|more| format!("{more} more variants have invalid iterations"));
        let dominated = self.dominated.into_iter().map(|(metric, variants)| {
            let named = variants[..variants.len().min(NAMED_MAX)].join("`, `");
            let more = unnamed(variants.len()).map(|more| format!(" and {more} more")).unwrap_or_default();
            format!("a few values dominate the variance of `{metric}` in `{named}`{more}, so its interval may be too narrow")
        });
        self.invalid.into_iter().take(NAMED_MAX).chain(more_invalid).chain(dominated).collect()
    }
}
