//! Inputs as a user's program, or a person, gets to see them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::input::{Distribution, Input};
use crate::Column;
use crate::expression::{Quantity, text_code};

/// The inputs of a block of iterations.
#[derive(Clone, Copy)]
pub struct Drawn<'a> {
    pub(crate) inputs: &'a [Arc<Input>],
    pub(crate) columns: &'a [Column],
    /// For the inputs that are drawn at each step, where someone needs them: a column for each step.
    pub(crate) paths: &'a BTreeMap<usize, Vec<Column>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum InputValue<'a> {
    /// True and false are 1 and 0.
    Number(f64),
    /// With its position among the values of its choice.
    Text {
        text: &'a str,
        position: usize,
    },
    List(&'a Value),
    /// One for each step.
    Steps(Vec<InputValue<'a>>),
}

impl<'a> Drawn<'a> {
    /// One for each row.
    pub fn values(&self, quantity: &Quantity, rows: usize) -> Vec<f64> {
        quantity.values(self.columns, rows)
    }

    /// All of one iteration's, in the order of [`crate::Intent::input_names`].
    pub fn row(&self, row: usize) -> impl Iterator<Item = InputValue<'a>> {
        (0..self.inputs.len()).map(move |input| self.get(input, row))
    }

    pub fn get(&self, position: usize, row: usize) -> InputValue<'a> {
        let input = &self.inputs[position];
        if !input.is_each_step {
            return InputValue::of(input, self.columns[position][row]);
        }
        let steps = self.paths.get(&position).into_iter().flatten();
        InputValue::Steps(steps.map(|column| InputValue::of(input, column[row])).collect())
    }
}

impl<'a> InputValue<'a> {
    fn of(input: &'a Input, number: f64) -> Self {
        if let Distribution::List(list) = &input.distribution {
            return Self::List(list);
        }
        match input.labels.iter().position(|label| text_code(label) == number) {
            Some(position) => Self::Text { text: &input.labels[position], position },
            None => Self::Number(number),
        }
    }

    /// False if it could not be drawn, which makes its iteration invalid.
    pub fn is_finite(&self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::Steps(steps) => steps.iter().all(Self::is_finite),
            Self::Text { .. } | Self::List(_) => true,
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Number(number) => (*number).into(),
            Self::Text { text, .. } => (*text).into(),
            Self::List(list) => (*list).clone(),
            Self::Steps(steps) => steps.iter().map(Self::to_json).collect(),
        }
    }
}
