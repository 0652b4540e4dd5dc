//! Catches a program that seeds itself once, and so repeats its draws at each start.
//!
//! Such a program answers one request in two ways, and two fresh copies of it agree. So a few requests are
//! asked again, which costs little and is the end of it for a program that uses the request's seed. Only if
//! an answer changes are twins started, to tell such a program from one that the system seeds.

mod ledger;
mod likeness;
mod twins;

use std::sync::OnceLock;

use muster_engine_core::{Failure, Halt, Watch};
use parking_lot::Mutex;

use self::ledger::Ledger;
use self::likeness::Likeness;
use super::lines::Answer;
use super::requests::Request;
use super::session::Session;

/// A change that is this small a part of the value is rounding.
const ROUNDING: f64 = 1e-12;

/// What one machine knows about one model.
#[derive(Debug, Default)]
pub(super) struct Audit {
    ledger: Mutex<Ledger>,
    /// Held by the slot that is running twins.
    trial: Mutex<()>,
    verdict: OnceLock<Failure>,
}

/// The slot that a review runs in.
pub(super) struct Slot<'a> {
    pub(super) session: &'a mut Session,
    /// How many it has had so far.
    pub(super) answers: u64,
    pub(super) watch: &'a Watch,
}

pub(super) struct Answered<'a> {
    request: &'a Request,
    values: Vec<f64>,
}

impl<'a> Answered<'a> {
    pub(super) fn new(request: &'a Request, answer: &Answer, outputs: usize) -> Self {
        Self { request, values: values_of(answer, outputs) }
    }

    /// The positions of the values that `again` has otherwise.
    fn changes(&self, again: &Answer) -> Vec<usize> {
        let again = values_of(again, self.values.len() - 1);
        let differs = |&at: &usize| (self.values[at] - again[at]).abs() > ROUNDING * again[at].abs();
        (0..again.len()).filter(differs).collect()
    }
}

/// The outputs, and then how many of them are invalid, since chance may decide only that.
fn values_of(answer: &Answer, outputs: usize) -> Vec<f64> {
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

impl Audit {
    /// Once the program is caught, no slot may go on with it.
    pub(super) fn verdict(&self) -> Result<(), Failure> {
        self.verdict.get().cloned().map_or(Ok(()), Err)
    }

    /// Looks over a block's answers before they count.
    pub(super) fn review(&self, slot: Slot<'_>, block: &[Answered<'_>]) -> Result<(), Halt> {
        let chosen = self.ledger.lock().choose(block);
        if chosen.is_empty() {
            return Ok(());
        }
        // A fresh program's first answer would be the same as another's.
        let passes = if slot.session.is_running() { 1 } else { 2 };
        let chosen = chosen.repeat(passes);
        let requests: Vec<_> = chosen.iter().map(|answered| answered.request.as_probe()).collect();
        let answers = slot.session.ask_once(&requests, slot.watch)?.answers;

        let changes = chosen.iter().zip(&answers).map(|(answered, again)| answered.changes(again));
        let changes: Vec<_> = changes.map(|changes| self.ledger.lock().suspect(changes)).collect();
        let Some(first) = changes.iter().position(|suspects| !suspects.is_empty()) else { return Ok(()) };
        // The job cannot end before the other slot's trial does.
        let Some(_trial) = self.trial.try_lock() else { return Ok(()) };
        self.verdict()?;

        let suspects = &changes[first];
        let rarity =
            slot.answers / changes.iter().filter(|others| others.contains(&suspects[0])).count() as u64;
        let findings = twins::compare(&slot, &requests[first], suspects, rarity)?;
        if let Some(position) = findings.iter().position(|&finding| finding == Likeness::Shared) {
            let output = slot.session.launch.model.outputs.get(position);
            return Err(self.verdict.get_or_init(|| seeds_itself(output)).clone().into());
        }
        self.ledger.lock().record(suspects, &findings);
        Ok(())
    }
}

fn seeds_itself(output: Option<&String>) -> Failure {
    let drawn = output.map_or("which iterations are invalid".to_owned(), |name| format!("`{name}`"));
    Failure::new(format!(
        "the program seeds itself: every start of it repeats the same draws for {drawn}, so iterations would \
         count many times over and the intervals would be too narrow. Seed its generator in each iteration, \
         with the request's `seed` or `seed32`"
    ))
}
