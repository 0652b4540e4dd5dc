//! An iteration that crashed, hung or broke a limit.

use muster_engine_core::{Block, Failure};

/// Makes it an invalid iteration if the job allows that. Otherwise the failure says how it could.
pub(crate) fn tolerate(block: &mut Block<'_>, failure: Failure) -> Result<(), Failure> {
    // A failure that is given back shows its log itself.
    let is_tolerant = block.tolerates_failures();
    if let Some(trace) = block.trace.as_deref_mut().filter(|_| is_tolerant) {
        trace.lines.extend(failure.log.lines().map(str::to_owned));
    }
    block.tolerate(failure).map_err(|mut failure| {
        if !is_tolerant {
            failure.message += "; to count a few such iterations as invalid, \
                                put `tolerated_failures = \"0.1%\"` at the top of the job file";
        }
        failure
    })
}
