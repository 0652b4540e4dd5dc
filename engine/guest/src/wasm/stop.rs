//! Why an iteration did not reach its end. A tolerated stop's words go into the report, so all sandboxes share them.

use std::fmt::Display;

pub(super) const TABLE_ELEMENTS_MAX: usize = 1 << 20;
pub(super) const TABLES_MAX: usize = 4;

pub(super) struct Stop {
    pub(super) message: String,
    /// Every node would stop there, and say the same. If not, another might give a value.
    pub(super) is_certain: bool,
}

pub(super) fn stopped(cause: impl Display) -> String {
    format!("the module stopped: {cause}")
}

pub(super) fn out_of_fuel(fuel: u64) -> String {
    format!("the module used up its `fuel` ({fuel})")
}

pub(super) fn too_much_memory(memory_mb: usize) -> String {
    format!("it needs more than `memory_mb` ({memory_mb})")
}

pub(super) fn too_large_a_table() -> String {
    format!("a table may have {TABLE_ELEMENTS_MAX} elements at most")
}
