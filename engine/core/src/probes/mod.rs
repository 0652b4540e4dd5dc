//! Probes: runs whose inputs are pushed into their rare parts, each with the chance that it stands for.
//!
//! They count towards no mean. They show what the iterations have yet to meet, and so whether an interval
//! can be trusted. All variants get the same ones, so that their differences are probed too, and they run
//! beside a job's first iterations, so that they need no round of their own.

mod bands;
mod search;

use std::ops::Range;
use std::sync::OnceLock;

use bands::{Band, Bands};
pub(crate) use search::search;

use crate::intent::{Study, Variant};
use crate::random::{StreamKey, rank_of, score_of};
use crate::report::RACE_START;

/// Per variant, of those that push several inputs at once. A formula's cost next to nothing.
const JOINT_MAX: usize = 448;
const JOINT_MAX_OF_FORMULA: usize = 768;
/// The variants of a large study share this many.
const JOINT_OF_JOB: usize = 1 << 16;
/// How many inputs such a probe pushes on average, and the most often that it pushes each.
const PUSHED_TOGETHER: f64 = 3.0;
const PUSHED_SHARE_MAX: f64 = 0.7;
/// These bound a variant's report, a job's totals, and the table of scores.
const VALUES_OF_VARIANT_MAX: usize = 1 << 18;
const VALUES_OF_JOB_MAX: usize = 1 << 22;
const SCORES_MAX: usize = 1 << 20;

#[derive(Debug, Default)]
pub(crate) struct Probes {
    inputs: Vec<Input>,
    /// The first probes push one input each, into one of its bands.
    singles: Vec<Single>,
    /// How many more push several.
    joint: usize,
    pushed_share: f64,
    /// They are spread evenly over this many iterations, which come before any decision.
    span: u64,
    table: OnceLock<Table>,
}

#[derive(Debug)]
struct Input {
    key: StreamKey,
    /// Those of `singles` that push it.
    single_bands: Vec<Band>,
    joint_bands: Vec<Band>,
}

#[derive(Debug, Clone, Copy)]
struct Single {
    input: usize,
    band: Band,
}

#[derive(Debug)]
struct Table {
    /// A column for each input.
    scores: Vec<Vec<f64>>,
    chances: Vec<f64>,
}

impl Probes {
    pub(crate) fn plan(seed: u64, study: &Study, input_names: &[String], variants: &[Variant]) -> Self {
        let is_formula = variants[0].model.outputs().is_empty();
        let metrics = variants[0].program.metrics.len();
        let mut room = (VALUES_OF_VARIANT_MAX / metrics)
            .min(VALUES_OF_JOB_MAX / (variants.len() * metrics))
            .min(SCORES_MAX / input_names.len().max(1));
        if !is_formula {
            room = (room as u64).min(study.iterations / 2) as usize;
        }

        let bands: Vec<_> = (0..input_names.len()).map(|input| Bands::of(variants, input)).collect();
        let pushable = bands.iter().filter(|bands| !bands.joint().is_empty()).count();
        let singles = singles(&bands, room);
        let joint_max = if is_formula { JOINT_MAX_OF_FORMULA } else { JOINT_MAX };
        let joint = joint_max.min(JOINT_OF_JOB / variants.len()).min(room - singles.len());

        let input = |(name, bands): (&String, &Bands)| Input {
            key: StreamKey::new(seed, &format!("probe/{name}")),
            single_bands: Vec::new(),
            joint_bands: bands.joint(),
        };
        let mut inputs: Vec<_> = input_names.iter().zip(&bands).map(input).collect();
        singles.iter().for_each(|single| inputs[single.input].single_bands.push(single.band));
        Self {
            inputs,
            singles,
            joint: if pushable > 1 { joint } else { 0 },
            pushed_share: (PUSHED_TOGETHER / pushable as f64).min(PUSHED_SHARE_MAX),
            span: RACE_START.min(study.iterations.div_ceil(4)),
            table: OnceLock::new(),
        }
    }

    /// Per variant.
    pub(crate) fn count(&self) -> usize {
        self.singles.len() + self.joint
    }

    /// The numbers of the probes that run beside these iterations.
    pub(crate) fn beside(&self, iterations: Range<u64>) -> Range<u64> {
        let before = |iteration: u64| iteration.min(self.span) * self.count() as u64 / self.span.max(1);
        before(iterations.start)..before(iterations.end)
    }

    /// An input's normal score in each probe.
    pub(crate) fn scores(&self, input: usize) -> &[f64] {
        &self.table().scores[input]
    }

    /// For each probe, the share of all possible draws that it stands for.
    pub(crate) fn chances(&self) -> &[f64] {
        &self.table().chances
    }

    fn table(&self) -> &Table {
        self.table.get_or_init(|| {
            let column = |input| (0..self.count()).map(|number| self.draw(input, number)).collect();
            let scores: Vec<Vec<f64>> = (0..self.inputs.len()).map(column).collect();
            let chance = |number: usize| self.chance(scores.iter().map(|column| column[number]));
            let chances = (0..self.count()).map(chance).collect();
            Table { scores, chances }
        })
    }

    fn draw(&self, input: usize, number: usize) -> f64 {
        let Input { key, joint_bands, .. } = &self.inputs[input];
        let mut stream = key.at(number as u64);
        let band = match self.singles.get(number) {
            Some(single) => (single.input == input).then_some(single.band),
            None if stream.uniform() < self.pushed_share => {
                joint_bands.get((stream.uniform() * joint_bands.len() as f64) as usize).copied()
            }
            None => None,
        };
        match band {
            Some(band) => score_of(band.rank_at(stream.uniform())),
            None => stream.normal(),
        }
    }

    /// One over how densely all the probes together fall on this point, against ordinary draws.
    fn chance(&self, scores: impl Iterator<Item = f64>) -> f64 {
        let mut of_singles = 0.0;
        let mut of_joint = self.joint as f64;
        for (input, score) in self.inputs.iter().zip(scores) {
            let rank = rank_of(score);
            let density = |bands: &[Band]| bands.iter().map(|band| band.density_at(rank)).sum::<f64>();
            of_singles += density(&input.single_bands);
            if !input.joint_bands.is_empty() {
                let pushed = density(&input.joint_bands) / input.joint_bands.len() as f64;
                of_joint *= 1.0 - self.pushed_share + self.pushed_share * pushed;
            }
        }
        let density = of_singles + of_joint;
        // Rounding can put a point just outside its own band.
        if density > 0.0 { 1.0 / density } else { 0.0 }
    }
}

/// As fine a set as there is room for. If even the coarsest is too large, discrete outcomes come first.
fn singles(bands: &[Bands], room: usize) -> Vec<Single> {
    let mut singles = Vec::new();
    for stride in [1, 2, 4, 7] {
        let outcomes = bands.iter().map(|bands| bands.outcomes(stride)).enumerate();
        let tails = bands.iter().map(|bands| bands.tails(stride)).enumerate();
        let of_input =
            |(input, bands): (usize, Vec<Band>)| bands.into_iter().map(move |band| Single { input, band });
        singles = outcomes.chain(tails).flat_map(of_input).collect();
        if singles.len() <= room {
            break;
        }
    }
    singles.truncate(room);
    singles
}
