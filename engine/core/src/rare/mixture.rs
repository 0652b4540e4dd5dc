//! What steered iterations draw their scores from.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Space, Steering};
use crate::Failure;
use crate::lanes::dot;
use crate::random::Stream;

/// Widens some of an iteration's draws.
#[derive(Clone, Copy)]
struct Explorer {
    scale: f64,
    /// About how many it widens, if not all.
    few: Option<f64>,
}

/// The first widens nothing, and its share bounds every weight.
const EXPLORERS: [Explorer; 4] = [
    Explorer { scale: 1.0, few: None },
    Explorer { scale: 1.75, few: None },
    Explorer { scale: 3.0, few: Some(2.0) },
    Explorer { scale: 3.0, few: None },
];
pub(super) const ORDINARY: usize = 0;
pub(super) const WIDEST: usize = 3;
pub(super) const WIDEST_SCALE: f64 = EXPLORERS[WIDEST].scale;
/// The parts of a mixture are the explorers, and then its regions.
pub(super) const FIRST_REGION: usize = EXPLORERS.len();

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mixture {
    /// By part, in thousandths or so.
    pub(super) shares: Vec<u16>,
    pub(super) regions: Vec<Region>,
}

/// Normal scores around another centre.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Region {
    pub(super) shift: Vec<f64>,
    pub(super) spread: f64,
}

impl Mixture {
    pub(super) fn ordinary() -> Self {
        Self { shares: vec![1, 0, 0, 0], regions: Vec::new() }
    }

    pub(super) fn exploring() -> Self {
        Self { shares: vec![2, 1, 1, 1], regions: Vec::new() }
    }

    /// `steering` came over a network, so it may be anything.
    pub(crate) fn read(steering: &str, variant: u32, space: &Space) -> Result<Self, Failure> {
        let mixture =
            serde_json::from_str::<Steering>(steering).ok().and_then(|mut all| all.remove(&variant));
        let fits = |region: &Region| region.shift.len() == space.dimensions() && region.spread > 0.0;
        let is_whole = |mixture: &Self| {
            mixture.shares.len() == FIRST_REGION + mixture.regions.len()
                && mixture.shares[ORDINARY] > 0
                && mixture.regions.iter().all(fits)
        };
        mixture.filter(is_whole).ok_or_else(|| Failure::new("the chunk's steering is not one of this job"))
    }

    pub(crate) fn is_ordinary(&self) -> bool {
        self.ordinary_share() == 1.0
    }

    /// Of the iterations, those that are not steered at all.
    pub(crate) fn ordinary_share(&self) -> f64 {
        f64::from(self.shares[ORDINARY]) / self.total()
    }

    /// The part that draws an iteration.
    pub(super) fn part_at(&self, space: &Space, iteration: u64) -> usize {
        self.pick(&mut space.key.at(iteration))
    }

    pub(crate) fn scores_at(&self, space: &Space, iteration: u64) -> Vec<f64> {
        let stream = &mut space.key.at(iteration);
        let part = self.pick(stream);
        match EXPLORERS.get(part) {
            Some(explorer) => explorer.draw(space.dimensions(), stream),
            None => {
                let Region { shift, spread } = &self.regions[part - FIRST_REGION];
                shift.iter().map(|shift| shift + spread * stream.normal()).collect()
            }
        }
    }

    /// For each source, a column for each of its draws.
    pub(crate) fn columns_at(&self, space: &Space, iterations: Range<u64>) -> Vec<Vec<Vec<f64>>> {
        let rows = Vec::from_iter(iterations.map(|iteration| self.scores_at(space, iteration)));
        let column = |dimension: usize| rows.iter().map(|scores| scores[dimension]).collect();
        space.sources.iter().map(|dimensions| dimensions.clone().map(column).collect()).collect()
    }

    /// The logarithm of what an iteration with these scores counts for, against an ordinary one.
    pub(crate) fn ln_weight(&self, scores: &[f64]) -> f64 {
        if self.is_ordinary() {
            return 0.0;
        }
        let shares = self.shares.iter().map(|&share| f64::from(share) / self.total());
        -ln_mixed(&ln_ratios(&self.regions, scores), &Vec::from_iter(shares))
    }

    fn total(&self) -> f64 {
        self.shares.iter().copied().map(f64::from).sum()
    }

    fn pick(&self, stream: &mut Stream) -> usize {
        let mut rest = stream.uniform() * self.total();
        let is_reached = |&share: &u16| {
            rest -= f64::from(share);
            rest < 0.0
        };
        self.shares.iter().position(is_reached).unwrap_or(ORDINARY)
    }
}

impl Explorer {
    fn draw(&self, dimensions: usize, stream: &mut Stream) -> Vec<f64> {
        let chance = self.chance(dimensions);
        (0..dimensions)
            .map(|_| stream.normal() * if stream.uniform() < chance { self.scale } else { 1.0 })
            .collect()
    }

    /// That it widens any one draw.
    fn chance(&self, dimensions: usize) -> f64 {
        self.few.map_or(1.0, |few| (few / dimensions as f64).min(0.5))
    }

    fn ln_ratio(&self, scores: &[f64]) -> f64 {
        let growth = (1.0 - 1.0 / (self.scale * self.scale)) / 2.0;
        if self.few.is_none() {
            return growth * dot(scores, scores) - scores.len() as f64 * libm::log(self.scale);
        }
        let chance = self.chance(scores.len());
        let ratio = |score: &f64| 1.0 - chance + chance * libm::exp(growth * score * score) / self.scale;
        scores.chunks(8).map(|few| libm::log(few.iter().map(ratio).product::<f64>().min(f64::MAX))).sum()
    }
}

impl Region {
    /// The logarithm of its density over the ordinary one.
    pub(super) fn ln_ratio(&self, scores: &[f64]) -> f64 {
        let narrowing = 1.0 / (self.spread * self.spread);
        let gain =
            |(score, shift): (&f64, &f64)| score * score - narrowing * (score - shift) * (score - shift);
        scores.iter().zip(&self.shift).map(gain).sum::<f64>() / 2.0
            - scores.len() as f64 * libm::log(self.spread)
    }
}

/// [`Region::ln_ratio`] for each part of a mixture with these regions.
pub(super) fn ln_ratios(regions: &[Region], scores: &[f64]) -> Vec<f64> {
    let of_explorers = EXPLORERS.iter().map(|explorer| explorer.ln_ratio(scores));
    of_explorers.chain(regions.iter().map(|region| region.ln_ratio(scores))).collect()
}

/// The logarithm of the ratios' weighted sum.
pub(super) fn ln_mixed(ln_ratios: &[f64], shares: &[f64]) -> f64 {
    let parts = || ln_ratios.iter().zip(shares).filter(|&(_, &share)| share > 0.0);
    let largest = parts().map(|(&ln_ratio, _)| ln_ratio).fold(f64::MIN, f64::max);
    largest + libm::log(parts().map(|(ln_ratio, share)| share * libm::exp(ln_ratio - largest)).sum())
}
