//! The rare parts of an input: its unlikely outcomes, and its tails.

use std::sync::Arc;

use crate::intent::Variant;
use crate::random::Outcome;

/// Probes come in passes, so that a job which runs only the first has them spread over all inputs and depths.
/// Each pass probes a rare outcome once, since what it costs may depend on other draws.
pub(super) const PASSES: usize = 4;
/// A tail's bands hold 4⁻² of the draws, 4⁻³, and so on down to one in a billion.
const TAIL_DEPTHS: [&[i32]; PASSES] = [&[5, 12], &[3, 8], &[2, 7, 10, 15], &[4, 6, 9, 11, 13, 14]];
/// Pushed together with other inputs, a tail is only entered to 2 to the minus these.
const JOINT_DEPTHS: [i32; 3] = [4, 7, 10];
/// Ordinary iterations soon meet a likelier outcome, though not several such at once.
const RARE: f64 = 1.0 / 16.0;
const RARE_TOGETHER: f64 = 1.0 / 4.0;
const OUTCOMES_MAX: usize = 16;

/// The draws whose ranks lie between two shares.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Band {
    from: f64,
    to: f64,
}

impl Band {
    fn width(self) -> f64 {
        self.to - self.from
    }

    pub(super) fn rank_at(self, point: f64) -> f64 {
        (self.from + self.width() * point).clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON / 2.0)
    }

    /// How much likelier a draw from the band is to have this rank than an ordinary draw is.
    pub(super) fn density_at(self, rank: f64) -> f64 {
        if (self.from..=self.to).contains(&rank) { 1.0 / self.width() } else { 0.0 }
    }

    fn tails(halvings: i32) -> [Self; 2] {
        let width = libm::scalbn(1.0, -halvings);
        [Self { from: 0.0, to: width }, Self { from: 1.0 - width, to: 1.0 }]
    }
}

/// One source's, over all variants.
pub(super) struct Bands {
    outcomes: Vec<Band>,
    has_tails: bool,
}

impl Bands {
    pub(super) fn of(variants: &[Variant], source: usize) -> Self {
        let differs = |variant: &&Variant| !Arc::ptr_eq(&variant.inputs, &variants[0].inputs);
        let mut outcomes = Vec::new();
        let mut has_tails = false;
        for variant in variants.iter().take(1).chain(variants.iter().filter(differs)) {
            match variant.inputs.get(source).and_then(|input| input.outcomes()) {
                Some(listed) => outcomes.extend(listed),
                None => has_tails = true,
            }
        }
        let band_of = |outcome: &Outcome| Band { from: outcome.from, to: outcome.to };
        outcomes.retain(|outcome| outcome.to > outcome.from && band_of(outcome).width() <= RARE_TOGETHER);
        let by_value = |a: &&Outcome, b: &&Outcome| a.value.total_cmp(&b.value);
        let extremes = [outcomes.iter().min_by(by_value), outcomes.iter().max_by(by_value)];

        let mut bands: Vec<_> = outcomes.iter().map(band_of).collect();
        bands.sort_by(|a, b| a.width().total_cmp(&b.width()).then(a.from.total_cmp(&b.from)));
        bands.dedup();
        if bands.len() > OUTCOMES_MAX {
            bands.truncate(OUTCOMES_MAX);
            bands.extend(extremes.into_iter().flatten().map(band_of));
            has_tails = true;
        }
        Self { outcomes: bands, has_tails }
    }

    pub(super) fn rare_outcomes(&self) -> Vec<Band> {
        self.outcomes.iter().copied().filter(|band| band.width() <= RARE).collect()
    }

    pub(super) fn tails(&self, pass: usize) -> Vec<Band> {
        TAIL_DEPTHS[pass].iter().filter(|_| self.has_tails).flat_map(|depth| Band::tails(2 * depth)).collect()
    }

    pub(super) fn joint(&self) -> Vec<Band> {
        let tails = JOINT_DEPTHS.into_iter().filter(|_| self.has_tails).flat_map(Band::tails);
        self.outcomes.iter().copied().chain(tails).collect()
    }
}
