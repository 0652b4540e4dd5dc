//! A program's answers, as the checks compare them.

use muster_engine_core::Watch;

use crate::command::lines::Answer;
use crate::command::requests::Request;
use crate::command::session::Session;

/// A change that is this small a part of the value is rounding.
const ROUNDING: f64 = 1e-12;

/// The slot that a review runs in.
pub(crate) struct Slot<'a> {
    pub(in crate::command) session: &'a mut Session,
    /// How many it has had so far.
    pub(crate) answers: u64,
    pub(crate) watch: &'a Watch,
}

pub(crate) struct Answered<'a> {
    pub(super) request: &'a Request,
    pub(super) values: Vec<f64>,
}

impl<'a> Answered<'a> {
    pub(in crate::command) fn new(request: &'a Request, answer: &Answer, outputs: usize) -> Self {
        Self { request, values: values_of(answer, outputs) }
    }

    /// The positions of the values that `again` has otherwise.
    pub(super) fn changes(&self, again: &Answer) -> Vec<usize> {
        let again = values_of(again, self.values.len() - 1);
        (0..again.len()).filter(|&at| differ(self.values[at], again[at])).collect()
    }
}

pub(crate) fn differ(first: f64, again: f64) -> bool {
    (first - again).abs() > ROUNDING * again.abs()
}

/// The outputs, and then how many of them are invalid, since chance may decide only that.
pub(super) fn values_of(answer: &Answer, outputs: usize) -> Vec<f64> {
    let mut values = Vec::with_capacity(outputs + 1);
    if let Answer::Outputs(outputs) = answer {
        values.extend(
            outputs
                .iter()
                .map(|output| output.value())
                .map(|value| if value.is_finite() { value } else { f64::NAN }),
        );
    }
    values.resize(outputs, f64::NAN);
    values.push(values.iter().filter(|value| value.is_nan()).count() as f64);
    values
}
