//! Errors as people see them, and the exit code of each.

use std::io::ErrorKind;
use std::process::ExitCode;

use muster_protocol::Problem;

/// The user's own mistake, worded for them.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct BadInput(pub(crate) String);

pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    // The reader has what it wanted, as with `| head`.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let mut message = String::new();
    for cause in error.chain().map(ToString::to_string) {
        // Some libraries repeat their cause in their own message.
        if !message.contains(&cause) {
            message += if message.is_empty() { "" } else { ": " };
            message += &cause;
        }
    }
    eprintln!("{} {message}", console::style("error:").for_stderr().red().bold());
    let is_refused_input =
        error.downcast_ref::<Problem>().is_some_and(|problem| matches!(problem.status, 400 | 413 | 422));
    let is_bad_usage = error.is::<BadInput>() || error.is::<muster_node::PlainHttp>();
    ExitCode::from(if is_bad_usage || is_refused_input { 2 } else { 1 })
}
