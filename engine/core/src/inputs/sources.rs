//! Sources: whatever has normal scores of its own. They are the inputs, and then a t copula's draws for the start
//! and for each step.

use std::sync::Arc;

use super::correlations::Correlations;
use super::data::groups;
use super::input::Input;

/// Those of one variant.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub(crate) inputs: &'a [Arc<Input>],
    pub(crate) correlations: &'a Correlations,
    pub(crate) steps: u32,
}

pub(crate) fn source_names(input_names: &[String], has_copula: bool) -> Vec<String> {
    let of_copula = ["/copula", "/step-copula"].into_iter().filter(|_| has_copula).map(str::to_owned);
    input_names.iter().cloned().chain(of_copula).collect()
}

impl Sources<'_> {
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

    pub(crate) fn is_each_step(&self, source: usize) -> bool {
        self.inputs.get(source).map_or(source > self.inputs.len(), |input| input.is_each_step)
    }

    /// Whether its scores settle its values. A sum has more draws than scores.
    pub(crate) fn has_score(&self, source: usize) -> bool {
        self.draws_of(source) > 0 && self.inputs.get(source).is_none_or(|input| input.sum_of.is_none())
    }

    /// The sets of sources of which none can be drawn anew without the others.
    pub(crate) fn ties(&self, names: &[String]) -> Vec<Vec<usize>> {
        let rows = groups(self.inputs, names).into_iter();
        let mut ties =
            Vec::from_iter(rows.map(|row| row.members.iter().map(|member| member.input).collect()));
        if self.correlations.has_copula() {
            let of_copula = [self.inputs.len(), self.inputs.len() + 1];
            ties.push([&self.correlations.members[..], &of_copula].concat());
        }
        ties
    }
}
