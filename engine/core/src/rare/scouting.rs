//! Learns one variant's mixture from the margins of its scouting rounds.

use super::fit::{Point, fit, responsibilities, scale_to};
use super::mixture::{FIRST_REGION, ORDINARY, Region, WIDEST, WIDEST_SCALE, ln_mixed, ln_ratios};
use super::ways::{Way, ways};
use super::{Mixture, Space};
use crate::lanes::dot;

/// Until it reaches the failures, a round is fitted to this share of its runs that came nearest.
const NEAREST: f64 = 0.15;
/// A fit's weights are evened out until they are worth this many points, or a quarter of them.
const WORTH_MIN: f64 = 100.0;
/// Of a fit's points together.
const SCORES_MAX: usize = 1 << 20;
/// Invalid iterations may be failures, so they draw up to this share of the attention.
const INVALID_SHARE_MAX: f64 = 0.25;
/// The least share of each explorer, and what the leads have together.
const EXPLORING: [f64; FIRST_REGION] = [0.08, 0.06, 0.08, 0.06];
const LEADS_SHARE: f64 = 0.2;
const LEADS_MAX: usize = 4;
/// Leads are followed in this many rounds after the failures were reached.
const LEAD_ROUNDS: u32 = 4;
/// So many rounds in a row must have their weights in order.
const SOUND_ROUNDS: u32 = 2;

#[derive(Debug, Clone)]
pub(crate) struct Scouting {
    pub(crate) mixture: Mixture,
    /// As the last round saw them.
    pub(crate) ways: Vec<Way>,
    /// The scores of the widest explorer's failures, over its scale.
    far_failures: Vec<Vec<f64>>,
    arrived_rounds: u32,
    sound_rounds: u32,
}

/// One iteration of a scouting round.
#[derive(Clone, Copy)]
struct Run {
    iteration: u64,
    part: usize,
    /// None if it is invalid.
    margin: Option<f64>,
}

impl Run {
    fn fails(&self) -> bool {
        self.margin.is_some_and(|margin| margin < 0.0)
    }
}

impl Scouting {
    pub(crate) fn new(space: &Space) -> Self {
        Self {
            mixture: if space.dimensions() == 0 { Mixture::ordinary() } else { Mixture::exploring() },
            ways: Vec::new(),
            far_failures: Vec::new(),
            arrived_rounds: 0,
            sound_rounds: 0,
        }
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.sound_rounds >= SOUND_ROUNDS
    }

    /// Takes the margins of a round that drew from its mixture, from the iteration `first` on.
    pub(crate) fn learn(&mut self, space: &Space, first: u64, margins: impl Iterator<Item = Option<f64>>) {
        let run =
            |(margin, iteration)| Run { iteration, part: self.mixture.part_at(space, iteration), margin };
        let runs = Vec::from_iter(margins.zip(first..).map(run));
        let ordinary = Vec::from_iter(runs.iter().filter(|run| run.part == ORDINARY));
        let ordinary_failures = ordinary.iter().filter(|run| run.fails()).count();
        let is_common = ordinary_failures as f64 > NEAREST * ordinary.len() as f64;
        let level = level(&runs);

        let is_near = |run: &Run| run.fails() || run.margin.is_some_and(|margin| margin < level);
        let near = Weighed::new(&self.mixture, space, &runs, is_near);
        let invalid = Weighed::new(&self.mixture, space, &runs, |run| run.margin.is_none());
        let invalid_share = INVALID_SHARE_MAX.min(libm::exp(invalid.ln_total() - near.ln_total()));
        let Tempered { mut points, is_whole } = near.tempered(1.0 - invalid_share);
        points.extend(invalid.tempered(invalid_share).points);
        points.retain(|point| point.weight > 1e-9);
        let regions = fit(&points, space, space.regions_max);

        let failures = Weighed::new(&self.mixture, space, &runs, Run::fails);
        self.ways = ways(&regions, &failures);
        if is_common || space.dimensions() == 0 {
            self.mixture = Mixture::ordinary();
            self.sound_rounds = SOUND_ROUNDS;
            return;
        }
        let has_arrived = level == 0.0 && !failures.iterations.is_empty();
        self.arrived_rounds += u32::from(has_arrived);
        self.note_far_failures(space, &runs);
        let leads = if self.arrived_rounds > LEAD_ROUNDS { Vec::new() } else { self.leads(space, &regions) };
        self.sound_rounds =
            if has_arrived && is_whole && leads.is_empty() { self.sound_rounds + 1 } else { 0 };
        self.mixture = mixture(regions, leads, &points);
    }

    fn note_far_failures(&mut self, space: &Space, runs: &[Run]) {
        let far = runs.iter().filter(|run| run.part == WIDEST && run.fails());
        let scaled = far.map(|run| {
            Vec::from_iter(
                self.mixture.scores_at(space, run.iteration).iter().map(|score| score / WIDEST_SCALE),
            )
        });
        let room = (SCORES_MAX / space.dimensions()).saturating_sub(self.far_failures.len());
        self.far_failures.extend(Vec::from_iter(scaled.take(room)));
    }

    /// Where far failures gather that no region accounts for. In many dimensions they weigh nothing, whatever lies there.
    fn leads(&self, space: &Space, regions: &[Region]) -> Vec<Region> {
        let is_beyond = |scores: &[f64], Region { shift, .. }: &Region| {
            2.0 * WIDEST_SCALE * dot(scores, shift) > dot(shift, shift).max(1.0)
        };
        let strays =
            self.far_failures.iter().filter(|scores| !regions.iter().any(|it| is_beyond(scores, it)));
        let mut points = Vec::from_iter(strays.map(|scores| Point { scores: scores.clone(), weight: 1.0 }));
        scale_to(1.0, &mut points);
        let widened = |lead: Region| Region {
            shift: lead.shift.iter().map(|shift| shift * WIDEST_SCALE).collect(),
            spread: 1.0,
        };
        fit(&points, space, LEADS_MAX.min(space.regions_max - regions.len()))
            .into_iter()
            .map(widened)
            .collect()
    }
}

/// The margin below which the nearest runs lie, or 0 once enough of them fail. Explorers would make it jump too far.
fn level(runs: &[Run]) -> f64 {
    let narrow = runs.iter().filter(|run| run.part == ORDINARY || run.part >= FIRST_REGION);
    let mut margins = Vec::from_iter(narrow.filter_map(|run| run.margin));
    margins.sort_by(f64::total_cmp);
    let Some(&nearest) = margins.get((NEAREST * margins.len() as f64) as usize) else { return 0.0 };
    // A margin that moves in jumps may have many runs at its lowest value.
    let next = margins.iter().copied().find(|&margin| margin > margins[0]);
    let failures = margins.partition_point(|&margin| margin < 0.0) as f64;
    if nearest < 0.0 || failures >= WORTH_MIN { 0.0 } else { next.map_or(nearest, |next| next.max(nearest)) }
}

/// Some runs of a round.
pub(super) struct Weighed {
    pub(super) iterations: Vec<u64>,
    pub(super) scores: Vec<Vec<f64>>,
    pub(super) ln_weights: Vec<f64>,
}

struct Tempered {
    points: Vec<Point>,
    /// The weights needed no evening out.
    is_whole: bool,
}

impl Weighed {
    fn new(mixture: &Mixture, space: &Space, runs: &[Run], picks: impl Fn(&Run) -> bool) -> Self {
        let picked = || runs.iter().filter(|run| picks(run)).map(|run| run.iteration);
        let thinning = (picked().count() * space.dimensions()).div_ceil(SCORES_MAX).max(1);
        let iterations = Vec::from_iter(picked().step_by(thinning));
        let scores = Vec::from_iter(iterations.iter().map(|&iteration| mixture.scores_at(space, iteration)));
        let ln_weights = scores.iter().map(|scores| mixture.ln_weight(scores) + libm::log(thinning as f64));
        Self { ln_weights: ln_weights.collect(), iterations, scores }
    }

    pub(super) fn ln_total(&self) -> f64 {
        ln_mixed(&self.ln_weights, &vec![1.0; self.ln_weights.len()])
    }

    /// The weights are raised to the highest power that leaves them worth enough, and add up to `total`.
    fn tempered(&self, total: f64) -> Tempered {
        let heaviest = self.ln_weights.iter().copied().fold(f64::MIN, f64::max);
        let raised =
            |power: f64| Vec::from_iter(self.ln_weights.iter().map(|ln| libm::exp(power * (ln - heaviest))));
        let is_worth_enough = |&power: &f64| {
            let weights = raised(power);
            let sum: f64 = weights.iter().sum();
            sum * sum >= dot(&weights, &weights) * WORTH_MIN.min(weights.len() as f64 / 4.0)
        };
        let powers = std::iter::successors(Some(1.0), |power| Some(0.8 * power)).take(30);
        let power = powers.into_iter().find(is_worth_enough).unwrap_or(0.0);
        let point = |(scores, weight): (&Vec<f64>, f64)| Point { scores: scores.clone(), weight };
        let mut points = Vec::from_iter(self.scores.iter().zip(raised(power)).map(point));
        scale_to(total, &mut points);
        Tempered { points, is_whole: power == 1.0 }
    }
}

/// Each part gets what it accounts for among the points, above a floor.
fn mixture(mut regions: Vec<Region>, leads: Vec<Region>, points: &[Point]) -> Mixture {
    if points.is_empty() && leads.is_empty() {
        return Mixture::exploring();
    }
    let ratios = Vec::from_iter(points.iter().map(|point| ln_ratios(&regions, &point.scores)));
    let parts = FIRST_REGION + regions.len();
    let mut earned = vec![1.0 / parts as f64; parts];
    for _ in 0..8 {
        let before = std::mem::replace(&mut earned, vec![0.0; parts]);
        for (point, ratios) in points.iter().zip(&ratios) {
            let owed = responsibilities(ratios, &before, ln_mixed(ratios, &before));
            earned.iter_mut().zip(owed).for_each(|(earned, owed)| *earned += point.weight * owed);
        }
    }
    let floors = EXPLORING.into_iter().chain(std::iter::repeat(0.12 / regions.len() as f64));
    let shares = earned.iter().zip(floors).map(|(earned, floor)| 0.6 * earned + floor);
    let shares = shares.chain(leads.iter().map(|_| LEADS_SHARE / leads.len() as f64));
    let shares = shares.map(|share| (1000.0 * share) as u16).collect();
    regions.extend(leads);
    // Three decimals keep a steering short.
    let numbers = regions.iter_mut().flat_map(|region| region.shift.iter_mut().chain([&mut region.spread]));
    numbers.for_each(|number| *number = libm::round(1000.0 * *number) / 1000.0 + 0.0);
    Mixture { shares, regions }
}
