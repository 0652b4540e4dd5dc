use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::InputError;
use super::error::Step;
use super::tree::{NESTING_MAX, Place, number, too_deep};

pub(super) fn parse(text: &str) -> Result<Value, InputError> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let tree = Tree { depth: 0 }.deserialize(&mut reader).and_then(|tree| reader.end().map(|()| tree));
    tree.map_err(|error| {
        let line_start: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let end = (line_start + error.column()).min(text.len());
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        InputError::at(Some(end.saturating_sub(1)..end), format!("not valid JSON: {cause}"))
    })
}

/// Follows `path` as far as the file has it. Raw values borrow from `text`, which gives their place.
pub(super) fn find(text: &str, path: &[Step]) -> Option<Place> {
    let mut value = text;
    let mut place = None;
    for step in path {
        let child: Option<&RawValue> = match step {
            Step::Key(key) => {
                serde_json::from_str::<BTreeMap<String, _>>(value).ok().and_then(|mut t| t.remove(key))
            }
            Step::Index(index) => {
                serde_json::from_str::<Vec<_>>(value).ok().and_then(|l| l.get(*index).copied())
            }
        };
        let Some(child) = child else { break };
        value = child.get();
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        let span = start..start + value.len();
        let key = match step {
            Step::Key(key) => text[..start].rfind(&format!("\"{key}\"")).map(|at| at..at + key.len() + 2),
            Step::Index(_) => None,
        };
        place = Some(Place { key: key.unwrap_or(span.clone()), value: span });
    }
    place
}

pub(super) fn keys(text: &str, name: &str) -> Option<Vec<String>> {
    let root: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    let table: IndexMap<String, de::IgnoredAny> = serde_json::from_str(root.get(name)?.get()).ok()?;
    Some(table.into_keys().collect())
}

/// Like `Value`'s own reader, but it refuses the repeated keys that would silently lose a value.
struct Tree {
    depth: usize,
}

impl<'de> DeserializeSeed<'de> for Tree {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        if self.depth > NESTING_MAX {
            return Err(de::Error::custom(too_deep()));
        }
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Tree {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Value, E> {
        Ok(integer.into())
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Value, E> {
        Ok(integer.into())
    }

    fn visit_f64<E>(self, float: f64) -> Result<Value, E> {
        Ok(number(float))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(Tree { depth: self.depth + 1 }).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut table = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if table.contains_key(&key) {
                return Err(de::Error::custom(format!("the key {key:?} appears twice")));
            }
            table.insert(key, entries.next_value_seed(Tree { depth: self.depth + 1 })?);
        }
        Ok(Value::Object(table))
    }
}
