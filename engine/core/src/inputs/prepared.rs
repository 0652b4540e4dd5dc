//! A variant's inputs with their data files read, ready to be drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::correlations::Marginals;
use super::data::{Group, groups};
use super::factor::{Factor, Hold};
use super::sources::Sources;
use crate::dataset::{Dataset, Selection};
use crate::document::InputError;
use crate::host::Host;
use crate::intent::{Role, Seeds};
use crate::random::{Stream, StreamKey, fill_uniform, rank_of};
use crate::sampling::{Points, Sample};

/// What a variant's draws depend on.
#[derive(Clone, Copy)]
pub(crate) struct Randomness<'a> {
    pub(crate) seeds: &'a Seeds,
    pub(crate) points: &'a Points,
    pub(crate) names: &'a [String],
    pub(crate) sources: Sources<'a>,
    pub(crate) role: &'a Role,
    /// For a sensitivity: a random input, and what to add to each of its values.
    pub(crate) shift: Option<(usize, f64)>,
}

pub(crate) struct Prepared<'a> {
    pub(crate) randomness: Randomness<'a>,
    pub(super) factor: &'a Factor,
    /// For a crossing: the correlated inputs that it takes from the first sample.
    pub(super) holds: Vec<Hold>,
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

impl Randomness<'_> {
    pub(super) fn key(&self, source: usize) -> StreamKey {
        self.seeds.key(source, self.role.sample_of(source))
    }
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(randomness: Randomness<'a>, host: &Host) -> Result<Self, InputError> {
        let Randomness { seeds, names, role, sources: Sources { inputs, correlations, .. }, .. } = randomness;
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
            let key = StreamKey::new(seeds.of(role.sample_of(first.input)), &stream);
            let leader = members[leading.unwrap_or(0)].input;
            for (column, member) in members.iter().enumerate() {
                resampled.insert(member.input, Resampled { dataset: dataset.clone(), column, key, leader });
            }
        }
        let factor =
            correlations.factor(Marginals { names, inputs, data: &|input| resampled[&input].by_score() })?;
        let is_held =
            |member: usize| matches!(role, Role::Crossing(_)) && role.sample_of(member) == Sample::First;
        Ok(Self { randomness, factor, holds: factor.holds(&correlations.members, is_held), resampled })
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
