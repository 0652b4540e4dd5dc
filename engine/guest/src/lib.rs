//! Users' own models: programs that speak JSON lines or binary blocks, and WebAssembly modules.

mod command;
mod failures;
mod log;
mod wasm;

use std::process::ExitCode;
use std::time::Duration;

pub use command::{BlockRequest, COMMAND, Frame, block_request, check_environment};
use muster_engine_core::{InputError, ModelKind, Table};
pub use wasm::WASM;

/// Call it first in `main`. If this process was started to guard a command or to compile a module, it does
/// that work and gives the exit code.
pub fn guard_if_asked() -> Option<ExitCode> {
    command::guard_if_asked().or_else(wasm::compile_if_asked)
}

/// Whether its models run only where there is a [`muster_engine_core::Host::guard_program`].
pub fn needs_guard(kind: &ModelKind) -> bool {
    [COMMAND.name, WASM.name].contains(&kind.name)
}

/// How long one iteration may take.
fn read_timeout(table: Table<'_>) -> Result<Duration, InputError> {
    let in_range = |secs| secs > 0.0 && secs <= 1e6;
    let secs =
        table.optional("timeout_secs", |field| field.number_that("above 0 and at most 1000000", in_range))?;
    Ok(Duration::from_secs_f64(secs.unwrap_or(300.0)))
}
