//! Users' own models: programs that speak JSON lines or binary blocks, and WebAssembly modules.

#[cfg(not(target_family = "wasm"))]
mod command;
mod failures;
mod log;
mod wasm;

use std::time::Duration;

#[cfg(not(target_family = "wasm"))]
pub use command::{BlockRequest, COMMAND, Frame, block_request, check_environment};
use muster_engine_core::{InputError, Table};
pub use wasm::WASM;

/// Call it first in `main`. If this process was started to guard a command or to compile a module, it does
/// that work and gives the exit code.
#[cfg(not(target_family = "wasm"))]
pub fn guard_if_asked() -> Option<std::process::ExitCode> {
    muster_system::guard_if_asked().or_else(wasm::compile_if_asked)
}

/// Whether its models run only where there is a [`muster_engine_core::Host::guard_program`].
#[cfg(not(target_family = "wasm"))]
pub fn needs_guard(kind: &muster_engine_core::ModelKind) -> bool {
    [COMMAND.name, WASM.name].contains(&kind.name)
}

/// How long one iteration may take.
fn read_timeout(table: Table<'_>) -> Result<Duration, InputError> {
    let in_range = |secs| secs > 0.0 && secs <= 1e6;
    let secs =
        table.optional("timeout_secs", |field| field.number_that("above 0 and at most 1000000", in_range))?;
    Ok(Duration::from_secs_f64(secs.unwrap_or(300.0)))
}
