//! How a variant's tables go over the baseline's.

use serde_json::Value;

pub(super) const VARIANTS_MAX: usize = 20_000;

/// The tables that a variant may override.
pub(super) const SECTIONS: [&str; 4] = ["inputs", "correlations", "model", "metrics"];

/// Tables merge key by key; any other value is replaced.
pub(super) fn merge(base: &mut Value, overrides: &Value) {
    match (base, overrides) {
        (Value::Object(base), Value::Object(overrides)) => {
            overrides.iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (base, overrides) => *base = overrides.clone(),
    }
}
