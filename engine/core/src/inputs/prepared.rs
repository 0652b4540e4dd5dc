//! A variant's inputs with their data files read, ready to be drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::correlations::{Correlations, Marginals};
use super::data::{Group, groups};
use super::factor::Factor;
use super::input::Input;
use crate::dataset::{Dataset, Selection};
use crate::document::InputError;
use crate::host::Host;
use crate::random::{Stream, StreamKey, fill_uniform, rank_of};

/// What a variant's draws depend on.
#[derive(Clone, Copy)]
pub(crate) struct Randomness<'a> {
    pub(crate) seed: u64,
    pub(crate) names: &'a [String],
    /// One for each of [`source_names`].
    pub(crate) keys: &'a [StreamKey],
    pub(crate) inputs: &'a [Arc<Input>],
    pub(crate) correlations: &'a Correlations,
    pub(crate) steps: u32,
    /// For a sensitivity: a random input, and what to add to each of its values.
    pub(crate) shift: Option<(usize, f64)>,
}

pub(crate) struct Prepared<'a> {
    pub(crate) randomness: Randomness<'a>,
    pub(super) factor: &'a Factor,
    /// By input.
    pub(super) resampled: BTreeMap<usize, Resampled>,
}

pub(super) struct Resampled {
    dataset: Arc<Dataset>,
    column: usize,
    pub(super) key: StreamKey,
    /// The input whose score picks the row.
    pub(super) leader: usize,
}

/// Each source has a normal score of its own: the inputs, and a t copula's draws for the start and for each step.
pub(crate) fn source_names(input_names: &[String], has_copula: bool) -> Vec<String> {
    let of_copula = ["/copula", "/step-copula"].into_iter().filter(|_| has_copula).map(str::to_owned);
    input_names.iter().cloned().chain(of_copula).collect()
}

impl Randomness<'_> {
    /// How many scores the source has in one iteration.
    pub(crate) fn draws_of(&self, source: usize) -> usize {
        let is_random =
            self.inputs.get(source).map_or(self.correlations.has_copula(), |input| input.is_random());
        match self.is_each_step(source) {
            _ if !is_random => 0,
            true => self.steps as usize,
            false => 1,
        }
    }

    pub(super) fn is_each_step(&self, source: usize) -> bool {
        self.inputs.get(source).map_or(source > self.inputs.len(), |input| input.is_each_step)
    }
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(randomness: Randomness<'a>, host: &Host) -> Result<Self, InputError> {
        let Randomness { seed, names, inputs, correlations, .. } = randomness;
        let mut resampled = BTreeMap::new();
        for Group { stream, members } in groups(inputs, names) {
            let leading = members.iter().position(|member| correlations.includes(member.input));
            let first = &members[0];
            let columns = members.iter().map(|member| member.data.column.clone()).collect();
            let selection = Selection { hash: first.data.hash.clone(), columns, leading };
            let bytes = host.artifact(&selection.hash).map_err(|failure| failure.message);
            let dataset = bytes.and_then(|bytes| host.datasets.get(&selection, bytes)).map_err(|reason| {
                InputError::new(format!("{}: {reason}", first.data.path)).under(&[
                    "inputs",
                    &names[first.input],
                    "data",
                ])
            })?;
            let key = StreamKey::new(seed, &stream);
            let leader = members[leading.unwrap_or(0)].input;
            for (column, member) in members.iter().enumerate() {
                resampled.insert(member.input, Resampled { dataset: dataset.clone(), column, key, leader });
            }
        }
        let factor =
            correlations.factor(Marginals { names, inputs, data: &|input| resampled[&input].by_score() })?;
        Ok(Self { randomness, factor, resampled })
    }
}

impl Resampled {
    pub(super) fn fill(&self, streams: &[Stream], out: &mut [f64]) {
        let values = &self.dataset.columns[self.column];
        fill_uniform(streams, out, |point| values[self.row_at(point)]);
    }

    pub(super) fn at_score(&self, score: f64) -> f64 {
        self.dataset.columns[self.column][self.dataset.by_score[self.row_at(rank_of(score))] as usize]
    }

    fn row_at(&self, rank: f64) -> usize {
        // No file has more rows, and this converts quicker than a `usize`.
        let rows = self.dataset.by_score.len() as i32;
        ((rank * f64::from(rows)) as i32).min(rows - 1) as usize
    }

    fn by_score(&self) -> Vec<f64> {
        self.dataset.by_score.iter().map(|&row| self.dataset.columns[self.column][row as usize]).collect()
    }
}
