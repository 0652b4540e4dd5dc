use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use crate::Model;
use crate::expression::Program;
use crate::inputs::{Correlations, Input};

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
}

impl Variant {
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
