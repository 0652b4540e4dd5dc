//! Draws a block of inputs: as iterations have them, or as their normal scores say.

use std::collections::BTreeMap;

use super::extremes::Extreme;
use super::input::{Distribution, Varying};
use super::prepared::Prepared;
use super::sums::{self, Sum, Terms};
use crate::expression::Drawer;
use crate::host::Watch;
use crate::intent::Role;
use crate::random::{Flaw, Stream, StreamKey, fill_normal, fill_streams, ranks_to_scores};
use crate::sampling::{Coordinate, Sample};

/// Where the scores of the sources come from.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Iterations,
    /// A column for each source, of all the probes.
    Probes(&'a [Vec<f64>]),
    /// For each source, a column for each of its draws in an iteration.
    Scores(&'a [Vec<Vec<f64>>]),
}

/// Room to work in, which is worth keeping from block to block.
#[derive(Default)]
pub(crate) struct Scratch {
    streams: Vec<Stream>,
    /// By source. Only those that are needed are filled.
    scores: Vec<Vec<f64>>,
    /// For a crossing: the first sample's scores of the correlated inputs.
    held_scores: Vec<Vec<f64>>,
    /// For probes: by source that is drawn at each step, and by row.
    extremes: BTreeMap<usize, Vec<Extreme>>,
    terms: Terms,
}

pub(crate) struct Draws<'a> {
    prepared: &'a Prepared<'a>,
    origin: Origin<'a>,
    /// The number of the first row.
    first: u64,
    step: u32,
    scratch: &'a mut Scratch,
    watch: &'a Watch,
    /// Why a draw is invalid, by the number of its row.
    pub(crate) reasons: BTreeMap<u64, String>,
    /// How many draws went into sums.
    pub(crate) summed: u64,
}

impl<'a> Draws<'a> {
    pub(crate) fn new(
        prepared: &'a Prepared<'a>,
        origin: Origin<'a>,
        numbers: std::ops::Range<u64>,
        scratch: &'a mut Scratch,
        watch: &'a Watch,
    ) -> Self {
        scratch.streams.resize((numbers.end - numbers.start) as usize, Stream::default());
        scratch.scores.resize(prepared.randomness.seeds.sources(), Vec::new());
        scratch.extremes.clear();
        scratch.terms.forget();
        Self {
            prepared,
            origin,
            first: numbers.start,
            step: 0,
            scratch,
            watch,
            reasons: BTreeMap::new(),
            summed: 0,
        }
    }

    fn is_ordinary(&self) -> bool {
        matches!(self.origin, Origin::Iterations)
    }

    fn start_streams(&mut self, key: StreamKey) {
        fill_streams(key.at_step(self.step), self.first, &mut self.scratch.streams);
    }

    /// Gives the input's streams for this step. Returns the source whose score it follows, if any.
    fn start_input(&mut self, input: usize) -> Option<usize> {
        let resampled = self.prepared.resampled.get(&input);
        self.start_streams(resampled.map_or(self.prepared.randomness.key(input), |resampled| resampled.key));
        let source = resampled.map_or(input, |resampled| resampled.leader);
        self.follows_score(source).then_some(source)
    }

    /// If not, it is drawn in the quickest way that its family has.
    fn follows_score(&self, source: usize) -> bool {
        let sources = self.prepared.randomness.sources;
        !self.is_ordinary()
            || source >= sources.inputs.len()
            || sources.correlations.includes(source)
            || self.dimension(source, Sample::First).is_some()
    }

    fn dimension(&self, source: usize, sample: Sample) -> Option<usize> {
        let randomness = &self.prepared.randomness;
        let dimension = randomness.points.dimension(Coordinate { source, step: self.step, sample });
        dimension.filter(|_| randomness.sources.has_score(source))
    }

    /// Fills the scores of the sources that are due, and correlates them.
    fn fill_all_scores(&mut self, sample_of: impl Fn(usize) -> Sample) {
        let Prepared { randomness, factor, .. } = self.prepared;
        let sources = randomness.sources;
        let step = self.step;
        let is_due = |source: usize| sources.is_each_step(source) == (step > 0);
        for source in (0..randomness.seeds.sources()).filter(|&source| is_due(source)) {
            if sources.draws_of(source) > 0 && self.follows_score(source) {
                self.fill_scores(source, sample_of(source));
            }
        }
        factor.mix(&sources.correlations.members, is_due, &mut self.scratch.scores);
    }

    /// A crossing's correlated inputs come from the second sample, and are then held to the first where they must be.
    fn fill_crossed_scores(&mut self) {
        let Prepared { randomness, holds, .. } = self.prepared;
        let sources = randomness.sources;
        if !holds.is_empty() {
            self.fill_all_scores(|_| Sample::First);
            self.scratch.held_scores.clone_from(&self.scratch.scores);
        }
        self.fill_all_scores(|source| {
            if sources.correlations.includes(source) {
                Sample::Second
            } else {
                randomness.role.sample_of(source)
            }
        });
        for hold in holds.iter().filter(|hold| sources.is_each_step(hold.input) == (self.step > 0)) {
            hold.apply(&self.scratch.held_scores[hold.input], &mut self.scratch.scores);
        }
    }

    fn fill_scores(&mut self, source: usize, sample: Sample) {
        let randomness = &self.prepared.randomness;
        let key = randomness.seeds.key(source, sample);
        let dimension = self.dimension(source, sample);
        self.start_streams(key);
        let Scratch { streams, scores, extremes, .. } = &mut *self.scratch;
        let scores = &mut scores[source];
        scores.resize(streams.len(), 0.0);
        match self.origin {
            Origin::Iterations => match dimension {
                Some(dimension) => {
                    randomness.points.fill_ranks(dimension, key.at_step(self.step), self.first, scores);
                    ranks_to_scores(scores);
                }
                None => fill_normal(streams, scores, |score| score),
            },
            Origin::Scores(given) => {
                scores.copy_from_slice(&given[source][self.step.saturating_sub(1) as usize])
            }
            Origin::Probes(table) => {
                let probed = &table[source][self.first as usize..][..streams.len()];
                if self.step == 0 {
                    return scores.copy_from_slice(probed);
                }
                let extreme = |(&score, number)| {
                    Extreme::new(score, randomness.sources.steps.into(), &mut key.at(number))
                };
                let extremes = extremes
                    .entry(source)
                    .or_insert_with(|| probed.iter().zip(self.first..).map(extreme).collect());
                for ((score, extreme), stream) in scores.iter_mut().zip(extremes).zip(streams) {
                    // The stream itself may be needed for the draws of a sum.
                    *score = extreme.score_at((self.step - 1).into(), &mut stream.fork());
                }
            }
        }
    }

    fn draw_one(&mut self, input: usize, parameters: &[&[f64]], out: &mut [f64]) {
        let prepared = self.prepared;
        let distribution = &prepared.randomness.sources.inputs[input].distribution;
        let source = match *distribution {
            Distribution::Constant(value) => return out.fill(value),
            Distribution::List(_) => return out.fill(0.0),
            _ => self.start_input(input),
        };
        if let Some(source) = source {
            out.copy_from_slice(&self.scratch.scores[source]);
        }
        let mut map =
            |at_score: &dyn Fn(f64) -> f64| out.iter_mut().for_each(|value| *value = at_score(*value));
        match (distribution, source) {
            (Distribution::Varying(varying), _) => {
                self.draw_varying(input, varying, parameters, source.is_some(), out)
            }
            (Distribution::Fixed(fixed), None) => fixed.fill(&self.scratch.streams, out),
            (Distribution::Fixed(fixed), Some(_)) if self.is_ordinary() || fixed.is_normal() => {
                fixed.at_scores(out)
            }
            (Distribution::Fixed(fixed), Some(_)) => map(&|score| fixed.at_probed_score(score)),
            (_, None) => prepared.resampled[&input].fill(&self.scratch.streams, out),
            (_, Some(_)) => map(&|score| prepared.resampled[&input].at_score(score)),
        }
    }

    fn draw_varying(
        &mut self,
        input: usize,
        varying: &Varying,
        parameters: &[&[f64]],
        holds_scores: bool,
        out: &mut [f64],
    ) {
        if !holds_scores && varying.fill(parameters, &self.scratch.streams, out) {
            return;
        }
        let mut numbers = Vec::new();
        for (row, value) in out.iter_mut().enumerate().filter(|(_, value)| holds_scores || value.is_nan()) {
            *value = match varying.law(parameters, row, &mut numbers) {
                Ok(law) if holds_scores => law.at_score(*value),
                Ok(law) => law.draw(&mut self.scratch.streams[row]),
                Err(flaw) => {
                    self.blame(input, row, flaw);
                    f64::NAN
                }
            };
        }
    }

    /// Adds up `part` of each draw. That gets the draw's row too.
    fn add_up(
        &mut self,
        input: usize,
        parameters: &[&[f64]],
        part: impl Fn(usize, f64) -> f64,
        out: &mut [f64],
    ) {
        let source = self.start_input(input);
        let Scratch { streams, scores, terms, .. } = &mut *self.scratch;
        let sum = Sum {
            input: &self.prepared.randomness.sources.inputs[input],
            resampled: self.prepared.resampled.get(&input),
            parameters,
            streams,
            scores: source.map(|source| scores[source].as_slice()),
            watch: self.watch,
        };
        let sums::Outcome { draws, flaws } = terms.add_up([input, self.step as usize], &sum, part, out);
        self.summed += draws;
        flaws.into_iter().for_each(|(row, flaw)| self.blame(input, row, flaw));
    }

    fn blame(&mut self, input: usize, row: usize, Flaw { key, message }: Flaw) {
        let name = &self.prepared.randomness.names[input];
        self.reasons.entry(self.first + row as u64).or_insert_with(|| match key {
            Some(key) => format!("`{key}` of `{name}` {message}"),
            None => format!("`{name}` cannot be drawn: {message}"),
        });
    }
}

impl Drawer for Draws<'_> {
    fn begin(&mut self, step: u32) -> bool {
        self.step = step;
        let sources = self.prepared.randomness.sources;
        let correlations = sources.correlations;
        match self.prepared.randomness.role {
            Role::Crossing(_) => self.fill_crossed_scores(),
            _ => self.fill_all_scores(|_| Sample::First),
        }
        if let Some(copula) = &correlations.copula {
            let (scores, of_copula) = self.scratch.scores.split_at_mut(sources.inputs.len());
            let factors = &mut of_copula[usize::from(step > 0)];
            copula.to_factors(factors);
            let due =
                correlations.members.iter().filter(|&&member| sources.is_each_step(member) == (step > 0));
            due.for_each(|&member| copula.stretch(&mut scores[member], factors));
        }
        self.watch.advance(0).is_ok()
    }

    fn draw(&mut self, input: usize, parameters: &[&[f64]], out: &mut [f64]) {
        let randomness = &self.prepared.randomness;
        if randomness.sources.inputs[input].sum_of.is_some() {
            self.add_up(input, parameters, |_, term| term, out);
        } else {
            self.draw_one(input, parameters, out);
        }
        if let Some((_, step)) = randomness.shift.filter(|&(shifted, _)| shifted == input) {
            out.iter_mut().for_each(|value| *value += step);
        }
    }

    fn layer(&mut self, input: usize, parameters: &[&[f64]], from: &[f64], size: &[f64], out: &mut [f64]) {
        let within = |row: usize, term: f64| {
            let excess = term - from[row];
            let excess = if excess < 0.0 { 0.0 } else { excess };
            if excess > size[row] { size[row] } else { excess }
        };
        self.add_up(input, parameters, within, out);
        out.iter_mut()
            .zip(size)
            .filter(|(_, size)| size.is_nan() || **size < 0.0)
            .for_each(|(out, _)| *out = f64::NAN);
    }
}
