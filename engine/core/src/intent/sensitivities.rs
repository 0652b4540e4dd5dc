//! `[sensitivity]`: what to step, and the two variants that each step needs.

use serde_json::{Value, json};

use super::builder::Builder;
use super::overrides::SECTIONS;
use super::variant::Variant;
use crate::document::{position_of, suggestion};
use crate::expression::Type;
use crate::inputs::Distribution;
use crate::{Field, InputError, Table};

#[derive(Debug)]
pub(crate) struct Sensitivity {
    /// An input's, or the keys that lead to a number, joined by dots.
    pub(crate) name: String,
    /// To each side.
    pub(crate) step: f64,
}

/// One line of the table.
pub(super) struct Asked<'a> {
    name: String,
    field: Field<'a>,
}

/// `gap.std_dev` is the same with quotes around it and without.
pub(super) fn asked(root: Table<'_>) -> Result<Vec<Asked<'_>>, InputError> {
    let entries = root.entries_of("sensitivity")?.rev();
    let mut open = Vec::from_iter(entries.map(|(name, field)| Asked { name: name.to_owned(), field }));
    let mut all: Vec<Asked<'_>> = Vec::new();
    while let Some(Asked { name, field }) = open.pop() {
        match field.open_table() {
            Ok(table) => open.extend(
                table.entries().rev().map(|(key, field)| Asked { name: format!("{name}.{key}"), field }),
            ),
            Err(_) if all.iter().any(|earlier| earlier.name == name) => {
                return Err(field.key_error(format!("`{name}` is there twice")));
            }
            Err(_) => all.push(Asked { name, field }),
        }
    }
    Ok(all)
}

impl Asked<'_> {
    /// Adds the lower variant, and then the higher. `base` has the baseline's sections.
    pub(super) fn add_variants(
        self,
        builder: &mut Builder<'_, '_>,
        base: &Value,
        input_names: &[String],
        variants: &mut Vec<Variant>,
    ) -> Result<Sensitivity, InputError> {
        let Self { name, field } = self;
        let baseline = variants[0].clone();
        let target =
            Target::find(&name, base, input_names, &baseline).map_err(|reason| field.key_error(reason))?;
        let size = field.positive()?;
        for step in [-size, size] {
            let label = format!("{name}{step:+}");
            let variant = match &target {
                Target::Draws(input) => {
                    Ok(Variant { name: label, shift: Some((*input, step)), ..baseline.clone() })
                }
                Target::Written { keys, value } => {
                    let overrides = keys.iter().rfold(moved(value, step), |inner, key| json!({ key: inner }));
                    builder.variant(&baseline, label, &overrides)
                }
            };
            variants.push(
                variant.map_err(|error| field.error(format!("with `{name}` moved by {step}, {error}")))?,
            );
        }
        Ok(Sensitivity { name, step: size })
    }
}

enum Target<'a> {
    /// Each value of a random input.
    Draws(usize),
    /// A number or an expression in the job file. It is overridden, since other things may rest on it.
    Written { keys: Vec<String>, value: &'a Value },
}

impl<'a> Target<'a> {
    fn find(name: &str, base: &'a Value, input_names: &[String], baseline: &Variant) -> Result<Self, String> {
        let mut keys = Vec::from_iter(name.split('.').map(str::to_owned));
        if input_names.contains(&keys[0]) || keys.len() == 1 || !SECTIONS.contains(&keys[0].as_str()) {
            keys.insert(0, "inputs".to_owned());
        }
        if keys[0] == "inputs" {
            let position = position_of("input", &keys[1], input_names)?;
            let input = &baseline.inputs[position];
            match (&keys[2..], input.kind) {
                ([], Type::Flag) => return Err(format!("`{name}` is true or false, so it has no slope")),
                ([], Type::Text | Type::List) => {
                    return Err(format!("`{name}` is not a number, so it has no slope"));
                }
                ([], _) if !matches!(input.distribution, Distribution::Constant(_)) => {
                    return Ok(Self::Draws(position));
                }
                ([parameter], _) => {
                    let family = family_with(&base["inputs"][&keys[1]], parameter)?;
                    keys.splice(2..2, family);
                }
                _ => {}
            }
        }
        match keys.iter().fold(base, |table, key| &table[key]) {
            value @ (Value::Number(_) | Value::String(_)) => Ok(Self::Written { keys, value }),
            _ => Err(format!("the job has no number at `{}`", keys.join("."))),
        }
    }
}

/// The key of the distribution that has this parameter, or none if the parameter stands beside it.
fn family_with(input: &Value, parameter: &str) -> Result<Option<String>, String> {
    let entries = || input.as_object().into_iter().flatten();
    if let Some((family, _)) = entries().find(|(_, parameters)| parameters.get(parameter).is_some()) {
        return Ok(Some(family.clone()));
    }
    let known = entries().filter_map(|(_, parameters)| parameters.as_object()).flat_map(|table| table.keys());
    let hint = suggestion(parameter, known.map(String::as_str));
    input.get(parameter).map(|_| None).ok_or_else(|| format!("the input is not given by `{parameter}`{hint}"))
}

fn moved(value: &Value, step: f64) -> Value {
    match value.as_str() {
        Some(expression) => format!("({expression}) + ({step:e})").into(),
        None => crate::number(value.as_f64().unwrap_or(f64::NAN) + step),
    }
}
