//! Iterations that gave no value, and how many of them a job puts up with.

use std::collections::BTreeMap;

use crate::Failure;

/// A chunk may have this many failures before their share of it is looked at.
const FAILURES_UNQUESTIONED: f64 = 20.0;
/// No honest chunk has this many times the tolerated share, so it need not be run to its end.
const RUNAWAY: f64 = 10.0;

/// What a model has said about the iterations of one variant in one chunk.
#[derive(Debug, Default)]
pub(crate) struct Mishaps {
    /// For the current block, by iteration.
    pub(crate) reasons: BTreeMap<u64, String>,
    /// Iterations that crashed or hung.
    pub(crate) failures: u64,
    first_iteration: u64,
    pub(crate) tolerated_share: f64,
    /// Of the most iterations that the variant can take.
    tolerated_count: f64,
}

impl Mishaps {
    pub(crate) fn new(first_iteration: u64, tolerated_share: f64, job_iterations: u64) -> Self {
        let tolerated_count = tolerated_share * job_iterations as f64;
        Self { first_iteration, tolerated_share, tolerated_count, ..Self::default() }
    }

    /// Gives the failure back if the job cannot put up with it.
    pub(crate) fn tolerate(&mut self, failure: Failure) -> Result<(), Failure> {
        let Some(iteration) = failure.iteration.filter(|_| self.tolerated_share > 0.0) else {
            return Err(failure);
        };
        self.failures += 1;
        let tried = (iteration - self.first_iteration + 1) as f64;
        let runaway = FAILURES_UNQUESTIONED + RUNAWAY * self.tolerated_share * tried;
        if self.failures as f64 > self.tolerated_count.min(runaway) {
            let message = format!("more iterations failed than `tolerated_failures` allows: {failure}");
            return Err(Failure { message, ..failure });
        }
        self.reasons.insert(iteration, failure.message);
        Ok(())
    }
}
