//! `inputs.price=4`: one key of a job file, given from outside it.

use std::fmt;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::error::Step;
use super::tree::{NESTING_MAX, number, too_deep};
use super::{InputError, json, toml};

#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    text: String,
    /// Never empty. In a list, a key is a position.
    pub(crate) path: Vec<String>,
    /// None takes the key out.
    pub(crate) value: Option<Value>,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut is_quoted = false;
        let ends_key = |character: char| {
            is_quoted ^= character == '"';
            character == '=' && !is_quoted
        };
        let example = "expected KEY=VALUE, like inputs.price=4";
        let (key, value) = text.split_once(ends_key).ok_or(example)?;
        let path = read_path(key).ok_or(example)?;
        if path.len() > NESTING_MAX {
            return Err(too_deep());
        }
        let value = Some(value.trim()).filter(|value| !value.is_empty()).map(read_value).transpose()?;
        Ok(Self { text: text.to_owned(), path, value })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Setting {
    /// The top-level key.
    pub(crate) fn section(&self) -> &str {
        &self.path[0]
    }

    /// Whether the error is about its key, or about something inside or around that.
    pub(super) fn is_blamed_by(&self, error: &InputError) -> bool {
        let is_same = |(step, key): (&Step, &String)| match step {
            Step::Key(name) => name == key,
            Step::Index(position) => key.parse() == Ok(*position),
        };
        !error.path.is_empty() && error.path.iter().zip(&self.path).all(is_same)
    }

    pub(crate) fn apply(&self, tree: &mut Value) -> Result<(), InputError> {
        let (last, parents) = self.path.split_last().expect("a path is never empty");
        let mut holder = tree;
        for key in parents {
            holder = self.place_in(holder, key)?;
        }
        let Some(value) = &self.value else {
            let removed = holder.as_object_mut().and_then(|table| table.remove(last));
            return removed.map(drop).ok_or_else(|| self.error("the job has no such key to take out"));
        };
        *self.place_in(holder, last)? = value.clone();
        Ok(())
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> InputError {
        InputError::new(message).under(&Vec::from_iter(self.path.iter().map(String::as_str)))
    }

    fn place_in<'a>(&self, holder: &'a mut Value, key: &str) -> Result<&'a mut Value, InputError> {
        if let Value::Array(items) = holder {
            let outside = format!("the list has {} items, which are counted from 0", items.len());
            let item = key.parse().ok().and_then(|position: usize| items.get_mut(position));
            return item.ok_or_else(|| self.error(outside));
        }
        if !holder.is_object() {
            *holder = Map::new().into();
        }
        Ok(&mut holder[key])
    }
}

/// `a.b`, `a."b c"`, and `a[0].b` as errors write it.
fn read_path(key: &str) -> Option<Vec<String>> {
    let mut path = Vec::new();
    for (position, part) in key.split('"').enumerate() {
        if position % 2 == 1 {
            path.push(part.to_owned());
        } else {
            let keys = part.split(['.', '[', ']']).map(str::trim).filter(|key| !key.is_empty());
            path.extend(keys.map(str::to_owned));
        }
    }
    Some(path).filter(|path| !path.is_empty())
}

/// As in TOML or JSON. A shell takes the quotes from a text, so whatever else there is counts as one.
fn read_value(text: &str) -> Result<Value, String> {
    let written = toml::parse(&format!("value = {text}"))
        .or_else(|error| json::parse(&format!(r#"{{"value": {text}}}"#)).map_err(|_| error));
    match written {
        Ok(mut tree) => Ok(tree["value"].take()),
        Err(error) if text.starts_with(['{', '[']) => Err(error.message),
        Err(_) => read_bare(text),
    }
}

fn read_bare(text: &str) -> Result<Value, String> {
    if let Some(float) = text.parse().ok().filter(|float: &f64| float.is_finite()) {
        return Ok(number(float));
    }
    let figures = text.trim_start_matches(['-', '+', '$', '€', '£']).trim_end_matches('€');
    let is_of_numbers = |character: char| character.is_ascii_digit() || ".,' ".contains(character);
    let is_version = figures == text && !text.contains([',', '\'', ' ']);
    if figures.contains(|it: char| it.is_ascii_digit()) && figures.chars().all(is_of_numbers) && !is_version {
        return Err(format!("write a number like 1234.5, a list like [4, 5], or a text like '\"{text}\"'"));
    }
    Ok(text.into())
}
