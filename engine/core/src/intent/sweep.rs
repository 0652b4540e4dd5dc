//! `[sweep]`: lists and grids of values, whose every combination is a variant.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::overrides::{SECTIONS, VARIANTS_MAX, merge};
use crate::document::number;
use crate::{Field, InputError};

/// A result repeats a swept value for each variant, so it leaves out a longer one.
const SHOWN_BYTES_MAX: usize = 200;

/// One swept field and its values.
struct Axis<'a> {
    path: Vec<&'a str>,
    values: Vec<Value>,
}

pub(super) struct Sweep<'a> {
    axes: Vec<Axis<'a>>,
    count: usize,
}

impl<'a> Sweep<'a> {
    pub(super) fn read(field: Field<'a>, room: usize) -> Result<Self, InputError> {
        let mut axes = Vec::new();
        let mut count = 1;
        for (section, field) in field.table(&SECTIONS)?.entries() {
            for (key, field) in field.open_table()?.entries() {
                collect_axes(field, vec![section, key], &mut axes, &mut count, room)?;
            }
        }
        Ok(Self { count: if axes.is_empty() { 0 } else { count }, axes })
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// Each one's name and overrides. The last axis, by name, changes fastest.
    pub(super) fn combinations(&self) -> impl Iterator<Item = (String, Value)> {
        (0..self.count).map(|mut combination| {
            let mut labels = Vec::new();
            let mut overrides = json!({});
            for axis in self.axes.iter().rev() {
                let position = combination % axis.values.len();
                combination /= axis.values.len();
                labels.insert(0, axis.label(position));
                let value = axis.values[position].clone();
                merge(
                    &mut overrides,
                    &axis.path.iter().rev().fold(value, |value, &key| json!({ key: value })),
                );
            }
            (labels.join(","), overrides)
        })
    }

    /// What `tree` holds at each swept key.
    pub(super) fn values_in(&self, tree: &Value) -> BTreeMap<String, Value> {
        let entry = |axis: &Axis<'_>| {
            let value = axis.path.iter().try_fold(tree, |tree, key| tree.get(key))?;
            (value.to_string().len() <= SHOWN_BYTES_MAX).then(|| (axis.path.join("."), value.clone()))
        };
        self.axes.iter().filter_map(entry).collect()
    }
}

fn collect_axes<'a>(
    field: Field<'a>,
    path: Vec<&'a str>,
    axes: &mut Vec<Axis<'a>>,
    count: &mut usize,
    room: usize,
) -> Result<(), InputError> {
    let values = match field.value() {
        Value::Array(values) if !values.is_empty() => values.clone(),
        Value::Object(table) if ["from", "to", "steps"].iter().any(|key| table.contains_key(*key)) => {
            grid(field)?
        }
        Value::Object(_) => {
            return field.open_table()?.entries().try_for_each(|(key, field)| {
                collect_axes(field, [path.as_slice(), &[key]].concat(), axes, count, room)
            });
        }
        _ => return Err(field.mismatch("a list of values, or a grid like { from = 0, to = 1, steps = 11 }")),
    };
    *count = count.saturating_mul(values.len());
    if *count > room {
        return Err(field.error(format!(
            "this makes {count} or more combinations; a job may have {VARIANTS_MAX} variants"
        )));
    }
    axes.push(Axis { path, values });
    Ok(())
}

fn grid(field: Field<'_>) -> Result<Vec<Value>, InputError> {
    let table = field.table(&["from", "to", "steps"])?;
    let from = table.require("from")?.number()?;
    let to = table.require("to")?.number()?;
    let last = table.require("steps")?.integer(2..=VARIANTS_MAX as u32)? - 1;
    let point = |step: u32| {
        let value = (from * f64::from(last - step) + to * f64::from(step)) / f64::from(last);
        // Fifteen digits give the 0.3 that the user meant, not 0.30000000000000004.
        let is_zero = value.abs() < 1e-15 * (to - from).abs();
        number(if is_zero { 0.0 } else { format!("{value:.14e}").parse().unwrap_or(value) })
    };
    Ok((0..=last).map(point).collect())
}

impl Axis<'_> {
    /// Short values name themselves; others go by their place in the list.
    fn label(&self, position: usize) -> String {
        let value = match &self.values[position] {
            Value::String(text) if text.len() <= 40 && !text.contains(char::is_control) => text.clone(),
            value @ (Value::Number(_) | Value::Bool(_)) => value.to_string(),
            _ => format!("#{}", position + 1),
        };
        format!("{}={value}", self.path[1..].join("."))
    }
}
