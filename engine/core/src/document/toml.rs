use ::toml::Spanned;
use ::toml::de::{DeTable, DeValue};
use serde_json::Value;

use super::InputError;
use super::error::Step;
use super::tree::{NESTING_MAX, Place, number, too_deep};

pub(super) fn parse(text: &str) -> Result<Value, InputError> {
    convert(&root(text)?, 0)
}

/// Follows `path` as far as the file has it.
pub(super) fn find(text: &str, path: &[Step]) -> Option<Place> {
    let root = root(text).ok()?;
    let mut value = &root;
    let mut place = None;
    for step in path {
        let child = match (value.get_ref(), step) {
            (DeValue::Table(table), Step::Key(wanted)) => {
                table.iter().find(|(key, _)| key.get_ref() == wanted).map(|(key, child)| (key.span(), child))
            }
            (DeValue::Array(items), &Step::Index(index)) => items.get(index).map(|item| (item.span(), item)),
            _ => None,
        };
        let Some((key, child)) = child else { break };
        value = child;
        place = Some(Place { key, value: child.span() });
    }
    place
}

pub(super) fn keys(text: &str, name: &str) -> Option<Vec<String>> {
    let root = DeTable::parse(text).ok()?;
    let (_, table) = root.get_ref().iter().find(|(key, _)| key.get_ref() == name)?;
    let mut keys = Vec::from_iter(table.get_ref().as_table()?.keys());
    keys.sort_by_key(|key| key.span().start);
    Some(keys.into_iter().map(|key| key.get_ref().to_string()).collect())
}

fn root(text: &str) -> Result<Spanned<DeValue<'_>>, InputError> {
    let table = DeTable::parse(text)
        .map_err(|error| InputError::at(error.span(), format!("not valid TOML: {}", error.message())))?;
    Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
}

fn convert(value: &Spanned<DeValue<'_>>, depth: usize) -> Result<Value, InputError> {
    let error = |message: &str| InputError::at(Some(value.span()), message);
    if depth > NESTING_MAX {
        return Err(error(&too_deep()));
    }
    match value.get_ref() {
        DeValue::String(text) => Ok(Value::from(text.as_ref())),
        DeValue::Boolean(flag) => Ok(Value::from(*flag)),
        DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
            .ok()
            .and_then(serde_json::Number::from_i128)
            .map(Value::Number)
            .ok_or_else(|| error("this integer does not fit in 64 bits; write it as a float, like 1e20")),
        DeValue::Float(float) => match float.as_str().parse::<f64>() {
            Ok(float) if float.is_finite() => Ok(number(float)),
            _ => Err(error("numbers must be finite")),
        },
        DeValue::Datetime(_) => Err(error("job files have no dates; put it in quotes if it is text")),
        DeValue::Array(items) => items.iter().map(|item| convert(item, depth + 1)).collect(),
        DeValue::Table(table) => table
            .iter()
            .map(|(key, child)| {
                let key = key.get_ref().as_ref();
                Ok((key.to_owned(), convert(child, depth + 1).map_err(|error| error.under(&[key]))?))
            })
            .collect::<Result<_, InputError>>()
            .map(Value::Object),
    }
}
