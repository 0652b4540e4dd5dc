use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use crate::Model;
use crate::drivers::Crossing;
use crate::expression::Program;
use crate::inputs::{Correlations, Input, Sources};
use crate::sampling::Sample;

/// It shares with the baseline every part that it does not override.
#[derive(Debug, Clone)]
pub(crate) struct Variant {
    pub(crate) name: String,
    pub(crate) inputs: Arc<[Arc<Input>]>,
    pub(crate) correlations: Arc<Correlations>,
    pub(crate) model: Arc<dyn Model>,
    pub(crate) program: Arc<Program>,
    /// For a sensitivity: a random input, and what to add to each of its values.
    pub(crate) shift: Option<(usize, f64)>,
    /// Its value for each key of `[sweep]`.
    pub(crate) swept: BTreeMap<String, Value>,
    pub(crate) role: Role,
}

/// What a variant is run for. Only an ordinary one has figures of its own.
#[derive(Debug, Clone)]
pub(crate) enum Role {
    Ordinary,
    Crossing(Arc<Crossing>),
    /// For the rare event of the user's variant of that number.
    Scouting(u32),
    Weighing(u32),
}

impl Role {
    pub(crate) fn sample_of(&self, source: usize) -> Sample {
        if let Self::Crossing(crossing) = self { crossing.sample_of(source) } else { Sample::First }
    }

    pub(crate) fn sample_of_model(&self) -> Sample {
        if let Self::Crossing(crossing) = self { crossing.sample_of_model() } else { Sample::First }
    }

    /// The user's variant whose mixture it draws from, if it is steered.
    pub(crate) fn steered_for(&self) -> Option<u32> {
        if let Self::Scouting(variant) | Self::Weighing(variant) = *self { Some(variant) } else { None }
    }
}

impl Variant {
    pub(crate) fn sources(&self) -> Sources<'_> {
        Sources { inputs: &self.inputs, correlations: &self.correlations, steps: self.program.steps }
    }

    /// Whether a metric of it could jump as a draw moves.
    pub(crate) fn may_jump(&self) -> bool {
        !self.is_formula() || self.program.may_jump || self.inputs.iter().any(|input| input.may_jump())
    }

    /// Those of its program that the model fills.
    pub(crate) fn model_columns(&self) -> Range<usize> {
        let count = self.model.outputs().len() + self.model.series().len() * self.program.steps as usize;
        self.inputs.len()..self.inputs.len() + count
    }

    pub(crate) fn is_formula(&self) -> bool {
        self.model_columns().is_empty()
    }

    /// Whether the metric is computed from constants alone.
    pub(crate) fn is_fixed(&self, metric: usize) -> bool {
        let sources = self.program.sources_of(metric);
        let reads_draws = self.program.inputs_in(&sources).any(|input| self.inputs[input].is_random());
        !reads_draws && !sources.is_read[self.model_columns()].contains(&true)
    }
}
