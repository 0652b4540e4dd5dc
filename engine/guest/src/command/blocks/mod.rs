//! `protocol = "blocks"`: a program that takes many iterations at once, as binary columns.

mod answer;
mod audit;
mod frame;
mod request;
mod runner;
mod session;

pub(super) use audit::Audit;
pub use frame::Frame;
use muster_engine_core::{Blocks, InputError, Table};
pub use request::{BlockRequest, block_request};
pub(super) use runner::BlockRunner;

const BLOCK_ITERATIONS_MAX: u64 = 1 << 20;

/// Reads `protocol` and `block_iterations`. None stands for JSON lines.
pub(super) fn read(model: Table<'_>) -> Result<Option<Blocks>, InputError> {
    let is_binary = model.optional("protocol", |field| field.word(&[("lines", false), ("blocks", true)]))?;
    let is_binary = is_binary.unwrap_or(false);
    let Some(field) = model.get("block_iterations") else { return Ok(is_binary.then_some(Blocks::Long)) };
    if !is_binary {
        return Err(field.key_error("needs `protocol = \"blocks\"`"));
    }
    let length = field.integer(1..=BLOCK_ITERATIONS_MAX)?;
    if !length.is_power_of_two() {
        return Err(field.error(format!("must be a power of two, such as {}", length.next_power_of_two())));
    }
    Ok(Some(Blocks::Fixed(length)))
}
