//! A table of a scene in which any number may be an expression, so that it is read afresh for each iteration.

use std::borrow::Cow;

use muster_engine_core::{Field, InputError, ModelSetup, Quantity, number};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::Flaw;

/// The keys whose text is a name.
const WORDS: [&str; 4] = ["kind", "body", "to", "file"];

pub(super) trait Part: DeserializeOwned + Clone {
    fn flaws(&self) -> Vec<Flaw>;
}

#[derive(Debug)]
pub(super) struct Varying<T> {
    /// With a stand-in for each hole.
    pub(super) sample: T,
    tree: Value,
    /// A JSON pointer into `tree`, and the number of the quantity that goes there.
    holes: Vec<(String, usize)>,
}

/// Gathers a scene's expressions.
pub(super) struct Reader<'a, 'b, 'c> {
    pub(super) setup: &'a mut ModelSetup<'b, 'c>,
    pub(super) quantities: Vec<Quantity>,
}

impl Reader<'_, '_, '_> {
    /// Reads those `keys` that the `layers` have. A later layer's key takes the place of an earlier one's.
    pub(super) fn read<T: Part>(
        &mut self,
        layers: &[Field<'_>],
        keys: &[&str],
    ) -> Result<Varying<T>, InputError> {
        let holder = |key: &str| {
            layers
                .iter()
                .rev()
                .find(|layer| layer.value().get(key).is_some())
                .unwrap_or(&layers[layers.len() - 1])
        };
        let mut tree = Map::new();
        let mut holes = Vec::new();
        for &key in keys {
            if let Some(field) = holder(key).open_table()?.get(key) {
                tree.insert(key.to_owned(), self.walk(field, format!("/{key}"), &mut holes)?);
            }
        }
        let tree = Value::Object(tree);
        let sample: T = layers[layers.len() - 1].parse_in_place(&tree)?;
        let is_drawn = |flaw: &Flaw| {
            let pointer = format!("/{}/", flaw.field.replace('.', "/"));
            holes.iter().any(|(hole, _)| format!("{hole}/").starts_with(&pointer))
        };
        if let Some(flaw) = sample.flaws().into_iter().find(|flaw| !is_drawn(flaw)) {
            let keys: Vec<_> = flaw.field.split('.').collect();
            return Err(holder(keys[0]).error(flaw.reason).deeper(&keys));
        }
        Ok(Varying { sample, tree, holes })
    }

    fn walk(
        &mut self,
        field: Field<'_>,
        pointer: String,
        holes: &mut Vec<(String, usize)>,
    ) -> Result<Value, InputError> {
        match field.value() {
            word if pointer.rsplit('/').next().is_some_and(|key| WORDS.contains(&key)) => Ok(word.clone()),
            Value::Array(_) => {
                let items = field.list()?.into_iter().enumerate();
                items.map(|(index, item)| self.walk(item, format!("{pointer}/{index}"), holes)).collect()
            }
            Value::Object(_) => {
                let entries = field.open_table()?.entries();
                entries
                    .map(|(key, entry)| Ok((key, self.walk(entry, format!("{pointer}/{key}"), holes)?)))
                    .collect()
            }
            Value::String(_) => {
                let quantity = self.setup.quantity(field)?;
                let Some(value) = quantity.fixed() else {
                    holes.push((pointer, self.quantities.len()));
                    self.quantities.push(quantity);
                    // No whole number, so that a count which would vary is refused.
                    return Ok(0.5.into());
                };
                if value.is_finite() {
                    Ok(number(value))
                } else {
                    Err(field.error(format!("this comes to {value}")))
                }
            }
            plain => Ok(plain.clone()),
        }
    }
}

impl<T: Part> Varying<T> {
    pub(super) fn is_drawn(&self, key: &str) -> bool {
        self.holes.iter().any(|(pointer, _)| pointer[1..] == *key)
    }

    /// With one iteration's `values` of the quantities. The error names the field.
    pub(super) fn with(&self, values: &[f64]) -> Result<Cow<'_, T>, String> {
        if self.holes.is_empty() {
            return Ok(Cow::Borrowed(&self.sample));
        }
        let mut tree = self.tree.clone();
        for (pointer, quantity) in &self.holes {
            let value = values[*quantity];
            let hole = tree.pointer_mut(pointer).filter(|_| value.is_finite());
            *hole.ok_or_else(|| format!("{}: this comes to {value}", pointer[1..].replace('/', ".")))? =
                value.into();
        }
        let part: T = serde_json::from_value(tree).map_err(|error| error.to_string())?;
        part.flaws().first().map_or(Ok(()), |flaw| Err(flaw.to_string())).map(|()| Cow::Owned(part))
    }
}
