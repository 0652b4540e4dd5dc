//! How a variant's tables go over the baseline's.

use serde_json::Value;

use crate::inputs::BESIDE;

pub(super) const VARIANTS_MAX: usize = 20_000;

/// The tables that a variant may override.
pub(super) const SECTIONS: [&str; 9] = [
    "inputs",
    "correlations",
    "rank_correlations",
    "copula",
    "model",
    "tables",
    "values",
    "series",
    "metrics",
];

/// Tables merge key by key; any other value is replaced.
pub(super) fn merge(base: &mut Value, overrides: &Value) {
    match (base, overrides) {
        (Value::Object(base), Value::Object(overrides)) => {
            overrides.iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (base, overrides) => *base = overrides.clone(),
    }
}

/// What an overridden input could be, the likelier first.
///
/// The same distribution keeps the parameters that are not named, unless it is now given in other terms.
/// Another replaces it, and keeps what stands beside it.
pub(super) fn overridden_input(base: &Value, overrides: &Value) -> Vec<Value> {
    let (Value::Object(old), Value::Object(new)) = (base, overrides) else { return vec![overrides.clone()] };
    let is_beside = |key: &String| BESIDE.contains(&key.as_str());
    let replaced = old.iter().filter(|(key, _)| is_beside(key)).chain(new);
    let replaced = Value::from_iter(replaced.map(|(key, value)| (key, value.clone())));
    if new.keys().any(|key| !is_beside(key) && !old.contains_key(key)) {
        return vec![replaced];
    }
    let mut merged = base.clone();
    merge(&mut merged, overrides);
    let has_new_terms = new.iter().any(|(kind, terms)| {
        terms.as_object().is_some_and(|terms| terms.keys().any(|key| base[kind].get(key).is_none()))
    });
    [merged].into_iter().chain(has_new_terms.then_some(replaced)).collect()
}
