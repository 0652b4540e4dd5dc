use crate::stats::{Estimate, Evidence, Paired};
use crate::{Intent, Report};

/// The race, or the measuring: iterations that give figures together.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub(super) intent: &'a Intent,
    pub(super) totals: &'a Report,
    /// The race's totals, for the measuring of its finalists.
    pub(super) earlier: Option<&'a Report>,
}

impl<'a> Stage<'a> {
    /// None while the metric has no valid value.
    pub(super) fn evidence(self, variant: u32, metric: usize) -> Option<Evidence<'a>> {
        let earlier = self.earlier.and_then(|earlier| earlier.variants.get(&variant));
        Evidence::new(self.intent, variant, metric, self.totals.variants.get(&variant)?, earlier)
    }

    pub(super) fn objective(self, variant: u32) -> Option<Evidence<'a>> {
        self.evidence(variant, self.intent.study.objective?)
    }

    pub(super) fn estimate(self, variant: u32) -> Option<Estimate> {
        self.objective(variant).map(Estimate::of)
    }

    pub(super) fn paired(self, variant: u32) -> Option<Paired> {
        self.objective(variant).map(Paired::of)
    }
}
