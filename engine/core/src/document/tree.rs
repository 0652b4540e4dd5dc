//! What reading TOML and reading JSON have in common.

use std::ops::Range;

use serde_json::Value;

pub(super) const NESTING_MAX: usize = 32;

/// Where a key and its value stand in the text.
pub(super) struct Place {
    pub(super) key: Range<usize>,
    pub(super) value: Range<usize>,
}

/// Whole floats become integers, so that `1`, `1.0` and `1e0` are one value and one hash.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e18 { Value::from(value as i64) } else { Value::from(value) }
}

pub(super) fn too_deep() -> String {
    format!("tables and lists may nest {NESTING_MAX} deep at most")
}
