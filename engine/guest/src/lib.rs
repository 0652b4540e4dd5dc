//! Users' own models: programs that speak JSON lines, and WebAssembly modules.

mod command;
mod failures;
mod log;
mod wasm;

use std::time::Duration;

pub use command::{COMMAND, check_environment, guard_if_asked};
use muster_engine_core::{InputError, Table};
pub use wasm::WASM;

/// How long one iteration may take.
fn read_timeout(table: Table<'_>) -> Result<Duration, InputError> {
    let in_range = |secs| secs > 0.0 && secs <= 1e6;
    let secs =
        table.optional("timeout_secs", |field| field.number_that("above 0 and at most 1000000", in_range))?;
    Ok(Duration::from_secs_f64(secs.unwrap_or(300.0)))
}
