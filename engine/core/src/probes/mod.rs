//! Probes: runs whose inputs are pushed into their rare parts, each with the chance that it stands for.
//!
//! They count towards no mean. They show what the iterations have yet to meet, and so whether an interval
//! can be trusted. All variants get the same ones, so that their differences are probed too, and they run
//! beside a job's first iterations, so that they need no round of their own.

mod bands;
mod search;

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bands::{Band, Bands, PASSES};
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
/// Another model than a formula runs one probe for so many iterations, unless it is in a race.
const ITERATIONS_PER_PROBE: u64 = 2;
/// These bound a variant's report, a job's totals, and the table of scores.
const VALUES_OF_VARIANT_MAX: usize = 1 << 19;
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
    /// They are spread evenly over this many iterations. A job with fewer runs only the first of them.
    span: u64,
    /// A column for each source.
    scores: OnceLock<Vec<Vec<f64>>>,
    /// Those that were last asked for.
    chances: Mutex<Arc<[f64]>>,
}

#[derive(Debug)]
struct Input {
    key: StreamKey,
    joint_bands: Vec<Band>,
}

#[derive(Debug, Clone, Copy)]
struct Single {
    input: usize,
    band: Band,
}

impl Probes {
    /// It must not depend on `iterations` or `target_error`, or an extended job could not keep its reports.
    /// Each variant gets `most` at most.
    pub(crate) fn plan(
        seed: u64,
        study: &Study,
        input_names: &[String],
        variants: &[Variant],
        most: usize,
    ) -> Self {
        let is_formula = variants[0].is_formula();
        let metrics = variants[0].program.metrics.len();
        let room = most
            .min(VALUES_OF_VARIANT_MAX / metrics)
            .min(VALUES_OF_JOB_MAX / (variants.len() * metrics))
            .min(SCORES_MAX / input_names.len().max(1));

        let bands: Vec<_> = (0..input_names.len()).map(|input| Bands::of(variants, input)).collect();
        let pushable = bands.iter().filter(|bands| !bands.joint().is_empty()).count();
        let singles = singles(&bands, room);
        let joint_max = if is_formula { JOINT_MAX_OF_FORMULA } else { JOINT_MAX };
        let joint = joint_max.min(JOINT_OF_JOB / variants.len()).min(room - singles.len());
        let joint = if pushable > 1 { joint } else { 0 };
        let span = match (is_formula, study.is_tournament) {
            (true, _) => 1,
            (false, true) => RACE_START,
            (false, false) => ITERATIONS_PER_PROBE * (singles.len() + joint) as u64,
        };
        let input = |(name, bands): (&String, &Bands)| Input {
            key: StreamKey::new(seed, &format!("probe/{name}")),
            joint_bands: bands.joint(),
        };
        Self {
            inputs: input_names.iter().zip(&bands).map(input).collect(),
            singles,
            joint,
            pushed_share: (PUSHED_TOGETHER / pushable as f64).min(PUSHED_SHARE_MAX),
            span,
            ..Self::default()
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

    /// For each source, its normal score in each probe.
    pub(crate) fn scores(&self) -> &[Vec<f64>] {
        self.scores.get_or_init(|| {
            let column = |input| (0..self.count()).map(|number| self.draw(input, number)).collect();
            (0..self.inputs.len()).map(column).collect()
        })
    }

    /// For each of the first `count` probes, the share of all possible draws that it stands for among them.
    pub(crate) fn chances(&self, count: usize) -> Arc<[f64]> {
        let count = count.min(self.count());
        let mut known = self.chances.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() != count {
            *known = (0..count).map(|number| self.chance(number, count)).collect();
        }
        known.clone()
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

    /// One over how densely the first `count` probes together fall on this one's point, against ordinary draws.
    fn chance(&self, number: usize, count: usize) -> f64 {
        let ranks = Vec::from_iter(self.scores().iter().map(|column| rank_of(column[number])));
        let singles = self.singles.iter().take(count);
        let of_singles: f64 = singles.map(|single| single.band.density_at(ranks[single.input])).sum();
        let mut of_joint = count.saturating_sub(self.singles.len()) as f64;
        for (Input { joint_bands, .. }, &rank) in self.inputs.iter().zip(&ranks) {
            if !joint_bands.is_empty() {
                let pushed = joint_bands.iter().map(|band| band.density_at(rank)).sum::<f64>()
                    / joint_bands.len() as f64;
                of_joint *= 1.0 - self.pushed_share + self.pushed_share * pushed;
            }
        }
        let density = of_singles + of_joint;
        // Rounding can put a point just outside its own band.
        if density > 0.0 { 1.0 / density } else { 0.0 }
    }
}

/// As many as there is room for. In each pass, discrete outcomes come first.
fn singles(bands: &[Bands], room: usize) -> Vec<Single> {
    let of_pass = |pass: usize| {
        let outcomes = bands.iter().map(Bands::rare_outcomes).enumerate();
        outcomes.chain(bands.iter().map(move |bands| bands.tails(pass)).enumerate())
    };
    let of_input =
        |(input, bands): (usize, Vec<Band>)| bands.into_iter().map(move |band| Single { input, band });
    (0..PASSES).flat_map(of_pass).flat_map(of_input).take(room).collect()
}
