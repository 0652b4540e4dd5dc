//! A job's input, as the numbers that a module can read.

use muster_engine_core::InputValue;
use serde_json::Value;

pub(super) struct Input {
    /// A text is its position among the values of its choice. None for a list.
    pub(super) value: Option<f64>,
    /// The value at each step, the items of a list, or the bytes of a text.
    pub(super) items: Option<Vec<f64>>,
}

impl Input {
    pub(super) fn of(input: &InputValue<'_>) -> Self {
        let number = |item: &Value| item.as_f64().or(item.as_bool().map(f64::from));
        let items = match input {
            InputValue::Number(_) => None,
            InputValue::Text { text, .. } => Some(text.bytes().map(f64::from).collect()),
            InputValue::List(list) => list.as_array().and_then(|items| items.iter().map(number).collect()),
            InputValue::Steps(steps) => steps.iter().map(value_of).collect(),
        };
        Self { value: value_of(input), items }
    }
}

fn value_of(input: &InputValue<'_>) -> Option<f64> {
    match *input {
        InputValue::Number(number) => Some(number),
        InputValue::Text { position, .. } => Some(position as f64),
        InputValue::List(_) | InputValue::Steps(_) => None,
    }
}
