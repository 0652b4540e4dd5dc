//! Keelin's metalog: the smooth curve that passes through any number of given percentiles.

use super::bounds::Bounds;
use super::family::Flaw;
use super::rank::Rank;
use super::roots::{root_near, solve_linear};

/// It has to rise at every logit up to this, which is beyond any draw.
const CHECKED_LOGIT: i32 = 40;
const CHECKS_PER_LOGIT: i32 = 16;

#[derive(Debug, Clone)]
pub(crate) struct Metalog {
    coefficients: Vec<f64>,
    bounds: Bounds,
}

impl Metalog {
    pub(super) fn through(levels: &[f64], values: &[f64], bounds: Bounds) -> Result<Self, Flaw> {
        if values.iter().any(|&value| value <= bounds.min || value >= bounds.max) {
            return Err(Flaw::new("its percentiles must lie between `min` and `max`, and on neither"));
        }
        let row = |(&level, &value): (&f64, &f64)| {
            terms(Rank::of_share(level)).take(levels.len()).chain([unbounded(bounds, value)]).collect()
        };
        let coefficients = solve_linear(levels.iter().zip(values).map(row).collect());
        let metalog = coefficients.map(|coefficients| Self { coefficients, bounds });
        metalog.filter(Self::rises).ok_or_else(|| {
            Flaw::new("no metalog passes through these percentiles; give fewer, even out their gaps, or add `min` or `max`")
        })
    }

    pub(super) fn at(&self, rank: Rank) -> f64 {
        let Bounds { min, max } = self.bounds;
        let value = self.unbounded_at(rank);
        match (min.is_finite(), max.is_finite()) {
            (false, false) => value,
            (true, false) => min + libm::exp(value),
            (false, true) => max - libm::exp(-value),
            (true, true) => min + (max - min) * Rank::of_logit(value).below(),
        }
    }

    pub(super) fn rank_of(&self, value: f64) -> Rank {
        match value {
            _ if value <= self.bounds.min => Rank::LOWEST,
            _ if value >= self.bounds.max => Rank::HIGHEST,
            _ => {
                let wanted = unbounded(self.bounds, value);
                let unit = self.unbounded_at(Rank::of_logit(1.0)) - self.unbounded_at(Rank::of_logit(0.0));
                Rank::of_logit(root_near(0.0, 1.0, |logit| {
                    (self.unbounded_at(Rank::of_logit(logit)) - wanted) / unit
                }))
            }
        }
    }

    fn unbounded_at(&self, rank: Rank) -> f64 {
        self.coefficients.iter().zip(terms(rank)).map(|(coefficient, term)| coefficient * term).sum()
    }

    fn rises(&self) -> bool {
        let checks = CHECKED_LOGIT * CHECKS_PER_LOGIT;
        let logits = (-checks..=checks).map(|check| f64::from(check) / f64::from(CHECKS_PER_LOGIT));
        logits.map(|logit| self.unbounded_at(Rank::of_logit(logit))).is_sorted()
    }
}

fn terms(rank: Rank) -> impl Iterator<Item = f64> {
    let logit = rank.logit();
    let centred = rank.below() - 0.5;
    let powers = std::iter::successors(Some(centred * centred), move |power| Some(power * centred));
    [1.0, logit, centred * logit, centred]
        .into_iter()
        .chain(powers.flat_map(move |power| [power, power * logit]))
}

fn unbounded(Bounds { min, max }: Bounds, value: f64) -> f64 {
    match (min.is_finite(), max.is_finite()) {
        (false, false) => value,
        (true, false) => libm::log(value - min),
        (false, true) => -libm::log(max - value),
        (true, true) => libm::log((value - min) / (max - value)),
    }
}
