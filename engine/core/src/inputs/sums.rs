//! `sum_of`: an input that adds up many draws. The draws of many rows are made together, as one column.

use super::extremes::Extreme;
use super::input::{Distribution, Input};
use super::prepared::Resampled;
use super::read::check_count;
use crate::expression::Parameter;
use crate::host::Watch;
use crate::random::{Flaw, Law, Stream};

/// Enough for a block of small sums, and still in the processor's cache.
const BATCH_MAX: usize = 1 << 15;

pub(super) struct Sum<'a> {
    pub(super) input: &'a Input,
    pub(super) resampled: Option<&'a Resampled>,
    /// Those that vary. The count is the last, if it does.
    pub(super) parameters: &'a [&'a [f64]],
    /// By row.
    pub(super) streams: &'a [Stream],
    pub(super) scores: Option<&'a [f64]>,
    pub(super) watch: &'a Watch,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) draws: u64,
    /// By row.
    pub(super) flaws: Vec<(usize, Flaw)>,
}

/// A batch of draws.
#[derive(Default)]
pub(super) struct Terms {
    streams: Vec<Stream>,
    values: Vec<f64>,
    parts: Vec<Part>,
    /// The input and step whose every draw it holds. A layer of that sum need not draw them again.
    holds: Option<[usize; 2]>,
}

/// A row's draws in a batch.
struct Part {
    row: usize,
    end: usize,
}

impl Terms {
    pub(super) fn forget(&mut self) {
        self.holds = None;
    }

    pub(super) fn add_up(
        &mut self,
        name: [usize; 2],
        sum: &Sum<'_>,
        part: impl Fn(usize, f64) -> f64,
        out: &mut [f64],
    ) -> Outcome {
        let mut outcome = Outcome::default();
        out.fill(0.0);
        if self.holds == Some(name) {
            self.add_to(out, &part);
            return outcome;
        }
        self.clear();
        let mut numbers = Vec::new();
        for row in 0..out.len() {
            let mut draws = match RowDraws::new(sum, row, &mut numbers) {
                Ok(draws) => draws,
                Err(flaw) => {
                    out[row] = f64::NAN;
                    outcome.flaws.push((row, flaw));
                    continue;
                }
            };
            outcome.draws += draws.count;
            while draws.made < draws.count {
                if self.streams.len() == BATCH_MAX {
                    self.finish(sum);
                    self.add_to(out, &part);
                    self.clear();
                    if sum.watch.advance(0).is_err() {
                        return outcome;
                    }
                }
                self.take(row, &mut draws, sum);
            }
        }
        self.finish(sum);
        self.add_to(out, &part);
        self.holds = (outcome.flaws.is_empty() && outcome.draws == self.streams.len() as u64).then_some(name);
        outcome
    }

    fn clear(&mut self) {
        self.streams.clear();
        self.values.clear();
        self.parts.clear();
        self.holds = None;
    }

    /// As many of a row's draws as there is room for. Those that cannot wait for the batch get their values now.
    #[inline(always)]
    fn take(&mut self, row: usize, draws: &mut RowDraws, sum: &Sum<'_>) {
        let start = self.streams.len();
        let count = (draws.count - draws.made).min((BATCH_MAX - start) as u64);
        draws.stream.add_forks(count as usize, &mut self.streams);
        if draws.extreme.is_some() || draws.law.is_some() {
            let streams = self.streams[start..].iter_mut();
            self.values.extend(
                streams.zip(draws.made..).map(|(stream, position)| draws.value(position, stream, sum)),
            );
        }
        draws.made += count;
        self.parts.push(Part { row, end: self.streams.len() });
    }

    fn finish(&mut self, sum: &Sum<'_>) {
        if self.values.is_empty() {
            self.values.resize(self.streams.len(), 0.0);
            match (&sum.input.distribution, sum.resampled) {
                (Distribution::Fixed(fixed), _) => fixed.fill_by_table(&self.streams, &mut self.values),
                (_, Some(resampled)) => resampled.fill(&self.streams, &mut self.values),
                _ => {}
            }
        }
    }

    /// One after another, so that a sum does not depend on where batches end.
    fn add_to(&self, out: &mut [f64], part: &impl Fn(usize, f64) -> f64) {
        let mut start = 0;
        for &Part { row, end } in &self.parts {
            out[row] = self.values[start..end].iter().fold(out[row], |total, &term| total + part(row, term));
            start = end;
        }
    }
}

struct RowDraws {
    count: u64,
    made: u64,
    stream: Stream,
    /// Set if the parameters vary.
    law: Option<Law>,
    /// Set if a score steers the sum.
    extreme: Option<Extreme>,
}

impl RowDraws {
    #[inline(always)]
    fn new(sum: &Sum<'_>, row: usize, numbers: &mut Vec<f64>) -> Result<Self, Flaw> {
        let count = match sum.input.sum_of {
            Some(Parameter::Number(count)) => count,
            _ => sum.parameters[sum.parameters.len() - 1][row],
        };
        check_count(count)?;
        let law = match &sum.input.distribution {
            Distribution::Varying(varying) if count > 0.0 => {
                Some(varying.law(sum.parameters, row, numbers)?)
            }
            _ => None,
        };
        let mut stream = sum.streams[row].clone();
        let extreme = sum.scores.map(|scores| {
            // The first fork may have given this step's score.
            stream.fork();
            Extreme::new(scores[row], count as u64, &mut stream.fork())
        });
        Ok(Self { count: count as u64, made: 0, stream, law, extreme })
    }

    fn value(&self, position: u64, stream: &mut Stream, sum: &Sum<'_>) -> f64 {
        let score = self.extreme.map(|extreme| extreme.score_at(position, stream));
        match (&self.law, &sum.input.distribution, score) {
            (Some(law), _, None) => law.draw(stream),
            (Some(law), _, Some(score)) => law.at_score(score),
            (None, Distribution::Fixed(fixed), Some(score)) => fixed.at_score(score),
            _ => sum.resampled.zip(score).map_or(f64::NAN, |(resampled, score)| resampled.at_score(score)),
        }
    }
}
