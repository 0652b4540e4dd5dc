//! Fits regions to weighted points, by expectation maximisation. One is added at a time, for as long as that pays.

use super::Space;
use super::denoise::denoise;
use super::mixture::{Region, ln_mixed};
use crate::lanes::dot;

const STEPS: usize = 6;
/// The search ends when so many points in a row have started no region.
const FRUITLESS_MAX: usize = 2;
/// A further region must raise the mean logarithm of the density by this.
const GAIN_MIN: f64 = 0.02;
/// Below the square root of a half, the weights would have no variance.
const SPREAD_MIN: f64 = 0.8;
const SPREAD_MAX: f64 = 2.0;
/// Ordinary scores keep this share, and take the points that belong to no region.
const BACKGROUND: f64 = 0.01;
/// A new region starts at about this squared distance, unless its point has single scores that stand out.
const START_SQUARED: f64 = 12.0;

#[derive(Clone)]
pub(super) struct Point {
    pub(super) scores: Vec<f64>,
    /// Those of a fit add up to 1.
    pub(super) weight: f64,
}

#[derive(Clone, Default)]
struct Fit {
    regions: Vec<Region>,
    /// One for each region.
    shares: Vec<f64>,
    /// For each point, the logarithm of the density over the ordinary one.
    ln_densities: Vec<f64>,
    /// Their weighted mean, less what fitting to noise adds to it.
    merit: f64,
}

pub(super) fn fit(points: &[Point], space: &Space, most: usize) -> Vec<Region> {
    let mut best = Fit { ln_densities: vec![0.0; points.len()], ..Fit::default() };
    let mut untried = Vec::from_iter(0..points.len());
    let mut fruitless = 0;
    while best.regions.len() < most && fruitless < FRUITLESS_MAX {
        // The point that would have the largest weight in the next round.
        let neglect = |&point: &usize| libm::log(points[point].weight) - best.ln_densities[point];
        let neglects = untried.iter().map(neglect).enumerate();
        let Some((place, _)) = neglects.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let mut trial = best.with_region_at(&points[untried.swap_remove(place)]);
        (0..STEPS).for_each(|_| trial.step(points, space));
        fruitless += 1;
        if trial.merit > best.merit + GAIN_MIN {
            best = trial;
            fruitless = 0;
        }
    }
    best.regions
}

/// Makes the weights add up to `total`.
pub(super) fn scale_to(total: f64, points: &mut [Point]) {
    let sum: f64 = points.iter().map(|point| point.weight).sum();
    points.iter_mut().for_each(|point| point.weight *= total / sum);
}

/// Each part's share of a point, from its density's [`ln_mixed`].
pub(super) fn responsibilities(ln_ratios: &[f64], shares: &[f64], ln_density: f64) -> Vec<f64> {
    ln_ratios.iter().zip(shares).map(|(ln_ratio, share)| share * libm::exp(ln_ratio - ln_density)).collect()
}

impl Fit {
    fn with_region_at(&self, point: &Point) -> Self {
        let standing_out = (2.0 * libm::log(point.scores.len() as f64 + 1.0)).sqrt();
        let faint = (START_SQUARED / dot(&point.scores, &point.scores)).min(1.0);
        let shift =
            point.scores.iter().map(|&score| if score.abs() > standing_out { score } else { faint * score });
        let share = 1.0 / (self.regions.len() + 1) as f64;
        let mut fit = self.clone();
        fit.regions.push(Region { shift: shift.collect(), spread: 1.0 });
        fit.shares.iter_mut().for_each(|earlier| *earlier *= 1.0 - share);
        fit.shares.push(share);
        fit
    }

    fn step(&mut self, points: &[Point], space: &Space) {
        let shares = [&self.shares[..], &[BACKGROUND]].concat();
        let mut weights = vec![Vec::new(); self.regions.len()];
        for (point, ln_density) in points.iter().zip(&mut self.ln_densities) {
            let of_regions = self.regions.iter().map(|region| region.ln_ratio(&point.scores));
            let ln_ratios = Vec::from_iter(of_regions.chain([0.0]));
            *ln_density = ln_mixed(&ln_ratios, &shares);
            for (weights, part) in weights.iter_mut().zip(responsibilities(&ln_ratios, &shares, *ln_density))
            {
                weights.push(part * point.weight);
            }
        }
        self.merit = points.iter().zip(&self.ln_densities).map(|(point, ln)| point.weight * ln).sum();
        weights.retain(|weights| dot(weights, weights) > 1e-12);
        self.regions.clear();
        self.shares.clear();
        for weights in weights {
            let share: f64 = weights.iter().sum();
            let Centred { region, numbers } = Centred::on(points, &weights, space);
            // Akaike's penalty, for as many points as the weights are worth.
            self.merit -= (numbers + 2.0) * dot(&weights, &weights) / share;
            self.regions.push(region);
            self.shares.push(share);
        }
    }
}

struct Centred {
    region: Region,
    /// How many it took from the points.
    numbers: f64,
}

impl Centred {
    fn on(points: &[Point], weights: &[f64], space: &Space) -> Self {
        let total: f64 = weights.iter().sum();
        let mut shift = vec![0.0; space.dimensions()];
        let mut squares = 0.0;
        for (point, weight) in points.iter().zip(weights).filter(|&(_, &weight)| weight > 1e-9 * total) {
            shift.iter_mut().zip(&point.scores).for_each(|(shift, score)| *shift += weight / total * score);
            squares += weight / total * dot(&point.scores, &point.scores);
        }
        let lumpiness = dot(weights, weights) / (total * total);
        let dimensions = shift.len() as f64;
        // Failures are thin along one direction, which is no reason to be narrow along the others.
        let scatter = squares - dot(&shift, &shift) + lumpiness * dimensions + 1.0;
        let spread = (scatter / dimensions).sqrt().clamp(SPREAD_MIN, SPREAD_MAX);
        let numbers = denoise(&mut shift, spread * lumpiness.sqrt(), space);
        Self { region: Region { shift, spread }, numbers }
    }
}
