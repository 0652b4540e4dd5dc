//! Which of a program's failures become invalid iterations.

use muster_engine_core::{Block, Halt};

use super::Settings;
use super::mishap::{Cause, Mishap};
use crate::failures;

/// A program that fails this often and never answers is broken, whatever share the job tolerates.
const FAILURES_BEFORE_ANSWER_MAX: u64 = 32;

/// What one slot has had from its program.
pub(super) struct Tolerance {
    pub(super) answers: u64,
    failures: u64,
    is_repeatable: bool,
}

impl Tolerance {
    pub(super) fn new(model: &Settings) -> Self {
        Self { answers: 0, failures: 0, is_repeatable: model.is_repeatable }
    }

    /// A crash may come of an earlier iteration or a leak, and so of where chunks begin. A fresh program
    /// tells. If iterations do not repeat, though, a second try would hide the crashes that come by chance.
    pub(super) fn deserves_retry(&self, mishap: &Mishap, block: &Block<'_>) -> bool {
        let is_in_doubt = mishap.cause == Cause::Crash && !mishap.was_first;
        let goes_on = block.tolerates_failures() || block.is_probe;
        is_in_doubt && goes_on && self.is_repeatable
    }

    pub(super) fn tolerate(
        &mut self,
        block: &mut Block<'_>,
        iteration: u64,
        mishap: Mishap,
    ) -> Result<(), Halt> {
        self.failures += u64::from(!block.is_probe);
        let cause = mishap.cause;
        let mut failure = mishap.into_failure(Some(iteration));
        if cause == Cause::Start || cause == Cause::Malformed && !block.is_probe {
            return Err(failure.into());
        }
        if self.answers == 0 && self.failures >= FAILURES_BEFORE_ANSWER_MAX {
            failure.message += &format!("; it has failed {} times, and never answered", self.failures);
            return Err(failure.into());
        }
        failures::tolerate(block, failure)?;
        block.watch.advance(1)
    }
}
