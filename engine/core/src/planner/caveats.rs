//! Warnings about a result's figures, kept short however many variants there are.

use std::collections::BTreeMap;

use crate::{Doubt, VariantResult, Withheld};

/// How many variants are named for each kind of trouble.
const NAMED_MAX: usize = 5;
const MODEL_WARNINGS_MAX: usize = 300;

#[derive(Default)]
pub(super) struct Caveats<'a> {
    invalid: Vec<String>,
    /// By figure and cause.
    withheld: BTreeMap<(String, Doubt), Doubted<'a>>,
    /// What models warn of, in the order that it came up, with the variants.
    of_models: Vec<(String, Vec<&'a str>)>,
    are_more_of_models: bool,
}

#[derive(Default)]
struct Doubted<'a> {
    variants: Vec<&'a str>,
    /// The most that any of them needs.
    iterations_needed: Option<u64>,
}

impl<'a> Caveats<'a> {
    pub(super) fn note_invalid(&mut self, variant: &VariantResult) {
        let VariantResult { name, invalid, iterations, .. } = variant;
        self.invalid.extend(variant.invalid_iterations.first().map(|first| {
            format!(
                "variant `{name}`: {invalid} of {iterations} iterations are invalid in some metric; \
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

    pub(super) fn note_withheld(&mut self, variant: &'a str, figure: &str, withheld: Option<Withheld>) {
        let Some(withheld) = withheld else { return };
        let doubted = self.withheld.entry((figure.to_owned(), withheld.cause)).or_default();
        if doubted.variants.last() != Some(&variant) {
            doubted.variants.push(variant);
        }
        doubted.iterations_needed = doubted.iterations_needed.max(withheld.iterations_needed);
    }

    pub(super) fn into_warnings(self, variant_count: usize) -> Vec<String> {
        let more_invalid =
            unnamed(self.invalid.len()).map(|more| format!("{more} more variants have invalid iterations"));
        let located = |warning: String, variants: Vec<&str>| {
            if variants.len() == variant_count {
                warning
            } else {
                format!("{warning} (in {})", listed(variants.into_iter()))
            }
        };
        let withheld = self.withheld.into_iter().map(|((figure, cause), doubted)| {
            located(why_withheld(&figure, cause, doubted.iterations_needed), doubted.variants)
        });
        let of_models = self.of_models.into_iter().map(|(warning, variants)| located(warning, variants));
        let more_of_models =
            self.are_more_of_models.then(|| "later variants have more such warnings".to_owned());
        let of_figures = self.invalid.into_iter().take(NAMED_MAX).chain(more_invalid).chain(withheld);
        of_models.chain(more_of_models).chain(of_figures).collect()
    }
}

fn why_withheld(figure: &str, cause: Doubt, iterations_needed: Option<u64>) -> String {
    let why = match cause {
        Doubt::RareDraws if figure.ends_with(')') => "it rests on draws that have come up too seldom",
        Doubt::UnsureDivisor => "its divisor is not known well enough to be far from 0",
        Doubt::RareDraws => "much of its mean lies in draws that have come up too seldom",
        Doubt::HeavyTail => "a few far values carry its mean, which may not exist; go by its quantiles",
        Doubt::NotProbed => "the probes for rare draws have not all run",
        Doubt::NeverVaried | Doubt::Unknown => "it never varied, and a rare other value cannot be ruled out",
    };
    let remedy = iterations_needed.map(|needed| format!("; about {needed} iterations would do"));
    format!("`{figure}` has no interval: {why}{}", remedy.unwrap_or_default())
}

/// The first few names, and how many more there are.
pub(super) fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = unnamed(names.len()).map(|more| format!(" and {more} more")).unwrap_or_default();
    format!("`{}`{more}", Vec::from_iter(names.take(NAMED_MAX)).join("`, `"))
}

fn unnamed(count: usize) -> Option<usize> {
    count.checked_sub(NAMED_MAX).filter(|&more| more > 0)
}
