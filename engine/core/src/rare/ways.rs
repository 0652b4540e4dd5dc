//! The ways to fail: regions that lie in different directions, each with its likeliest failure.

use super::mixture::Region;
use super::scouting::Weighed;
use crate::lanes::dot;
use crate::stats::{Estimate, Margins, TAIL, student_t};

/// Regions are one way if the cosine of the angle between them is above this.
const ALIKE: f64 = 0.6;
const SHARE_MIN: f64 = 0.005;
const WAYS_MAX: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct Way {
    /// Of the probability.
    pub(crate) share: Estimate,
    pub(crate) iteration: u64,
    /// That iteration's.
    pub(crate) scores: Vec<f64>,
}

/// The likeliest first.
pub(super) fn ways(regions: &[Region], failures: &Weighed) -> Vec<Way> {
    let way_of_region = merge(regions);
    let way_of = |scores: &Vec<f64>| {
        let ratios = regions.iter().map(|region| region.ln_ratio(scores)).zip(&way_of_region);
        ratios.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, &way)| way)
    };
    let members = Vec::from_iter(failures.scores.iter().map(way_of));
    let ln_total = failures.ln_total();
    let weights = Vec::from_iter(failures.ln_weights.iter().map(|ln| libm::exp(ln - ln_total)));
    let way = |way: usize| {
        let own = || (0..members.len()).filter(|&failure| members[failure] == way);
        let distance = |&failure: &usize| dot(&failures.scores[failure], &failures.scores[failure]);
        let likeliest = own().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let share = own().map(|failure| weights[failure]).sum::<f64>().min(1.0);
        let pull = |(weight, &member): (&f64, &usize)| weight * (f64::from(member == way) - share);
        let pulls = Vec::from_iter(weights.iter().zip(&members).map(pull));
        // One more failure, of the usual weight, could have fallen either way.
        let margin =
            student_t(pulls.len() as u64, TAIL) * dot(&pulls, &pulls).sqrt() + dot(&weights, &weights);
        let margins = Margins { below: margin.min(share), above: margin.min(1.0 - share) };
        (share >= SHARE_MIN).then(|| Way {
            share: Estimate::new(share, Some(margins), None),
            iteration: failures.iterations[likeliest],
            scores: failures.scores[likeliest].clone(),
        })
    };
    let mut ways = Vec::from_iter((0..regions.len().max(1)).filter_map(way));
    ways.sort_by(|a, b| b.share.mean.total_cmp(&a.share.mean));
    ways.truncate(WAYS_MAX);
    ways
}

/// For each region, the first of those that are one way with it.
fn merge(regions: &[Region]) -> Vec<usize> {
    let mut ways = Vec::from_iter(0..regions.len());
    for (later, Region { shift, .. }) in regions.iter().enumerate() {
        for (earlier, other) in regions[..later].iter().map(|region| &region.shift).enumerate() {
            if dot(shift, other) > ALIKE * (dot(shift, shift) * dot(other, other)).sqrt() {
                let kept = ways[earlier].min(ways[later]);
                let joined = ways[earlier].max(ways[later]);
                ways.iter_mut().filter(|way| **way == joined).for_each(|way| *way = kept);
            }
        }
    }
    ways
}
