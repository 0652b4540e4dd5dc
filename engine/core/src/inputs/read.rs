//! Reads an input that has a distribution.

use super::input::{Data, Distribution, Input, Varying, law_of};
use crate::dataset::Selected;
use crate::document::{Field, InputError, Table, suggestion};
use crate::expression::{Constants, Parameter, Type, text_code};
use crate::random::{Bounds, Dice, FAMILIES, Family, Fixed, Flaw, Form, Percentile, Values};
use crate::sheet::DecimalMark;

/// The keys that stand beside a distribution.
pub(crate) const BESIDE: [&str; 4] = ["min", "max", "sum_of", "each_step"];
const OTHERS: [&str; 4] = ["metalog", "choice", "dice", "data"];
const CUT: [&str; 2] = ["min", "max"];
pub(super) const TERMS_MAX: f64 = 1e7;

pub(crate) struct Reader<'a> {
    pub(crate) name: &'a str,
    pub(crate) constants: &'a Constants<'a>,
    pub(crate) steps: u32,
    /// Makes the file that a field names a part of the intent, and gives its hash.
    pub(crate) attach: &'a mut dyn FnMut(Field<'_>) -> Result<String, InputError>,
}

/// A distribution's form, and its numbers without those that cut it.
struct Shape {
    form: Form,
    parameters: Vec<Parameter>,
    labels: Vec<String>,
}

impl Reader<'_> {
    /// Errors have paths from the root of `field`, which must be a job file's.
    pub(crate) fn read(&mut self, field: Field<'_>) -> Result<Input, InputError> {
        if let Some(given) = Input::given(field.value()) {
            return Ok(given);
        }
        let (kind, inner) = named_distribution(field)?;
        let outer = field.open_table()?;
        let mut input = Input {
            is_each_step: outer.optional("each_step", Field::flag)?.unwrap_or(false),
            sum_of: outer.optional("sum_of", |count| self.count(count))?,
            has_expression: has_text(field.value()),
            ..Input::constant(0.0, Type::Number)
        };
        if input.is_each_step && self.steps == 0 {
            return Err(outer.require("each_step")?.key_error("needs `steps` at the top of the job file"));
        }
        if kind == "data" {
            return Ok(Input { distribution: Distribution::Data(self.data(outer, inner)?), ..input });
        }
        let Shape { form, mut parameters, labels } = self.shape(kind, inner)?;
        let is_own = |key: &str| form.slots().iter().any(|slot| slot.key == key);
        parameters.extend(self.cut(outer, kind, inner, is_own)?);
        let is_flag = form.family().is_some_and(|family| family.values == Values::Flags);
        input.kind = if is_flag && input.sum_of.is_none() { Type::Flag } else { Type::Number };
        if !labels.is_empty() {
            let is_cut =
                parameters.last_chunk() != Some(&[Bounds::NONE.min, Bounds::NONE.max].map(Parameter::Number));
            if is_cut || input.sum_of.is_some() {
                return Err(field.error("texts cannot be cut or added up"));
            }
            input.kind = Type::Text;
        }
        let blame = |flaw: Flaw| {
            let place = flaw.key.and_then(|key| inner.open_table().ok()?.get(key));
            place.unwrap_or(inner).error(flaw.message)
        };
        let numbers = Vec::from_iter(parameters.iter().map(|parameter| fixed(parameter).unwrap_or(f64::NAN)));
        let distribution = if numbers.iter().any(|number| number.is_nan()) {
            form.check_known(&numbers).map_err(blame)?;
            Distribution::Varying(Varying { form, parameters })
        } else {
            Distribution::Fixed(Fixed::new(law_of(&form, &numbers).map_err(blame)?))
        };
        Ok(Input { distribution, labels, ..input })
    }

    fn shape(&self, kind: &str, inner: Field<'_>) -> Result<Shape, InputError> {
        match kind {
            "choice" => return self.choice(inner),
            "dice" => {
                let dice = Dice::parse(inner.text()?).map_err(|reason| inner.error(reason))?;
                let parameters = dice.chances.iter().copied().map(Parameter::Number).collect();
                return Ok(Shape { form: Form::Choice(dice.totals()), parameters, labels: Vec::new() });
            }
            _ => {}
        }
        let table = inner.open_table()?;
        let family = FAMILIES.iter().copied().find(|family| family.name == kind);
        let own = family.map(keys_of).unwrap_or_default();
        let mut keys = Vec::new();
        for (key, field) in table.entries() {
            if own.contains(&key) || Percentile::of_key(key).is_some() {
                keys.push(key);
            } else if BESIDE.contains(&key) && !CUT.contains(&key) {
                return Err(field.key_error(format!("`{key}` goes beside `{kind}`, and not inside it")));
            } else if !CUT.contains(&key) {
                return Err(
                    field.key_error(format!("unknown key `{key}`{}", suggestion(key, own.iter().copied())))
                );
            }
        }
        let form = family.map_or_else(|| Form::of_metalog(&keys), |family| Form::of_family(family, &keys));
        let form = form.map_err(|reason| inner.error(reason))?;
        let mut parameters = Vec::new();
        for slot in form.slots() {
            parameters.push(match slot.default.filter(|_| table.get(slot.key).is_none()) {
                Some(default) => Parameter::Number(default),
                None => self.parameter(table.require(slot.key)?, &[kind, slot.key])?,
            });
        }
        Ok(Shape { form, parameters, labels: Vec::new() })
    }

    fn choice(&self, field: Field<'_>) -> Result<Shape, InputError> {
        let table = field.table(&["values", "weights", "min", "max"])?;
        let listed = table.require("values")?;
        let items = listed.list()?;
        let Some(first) = items.first() else {
            return Err(listed.error("a choice needs at least one value"));
        };
        let mut labels = Vec::new();
        let mut values = Vec::new();
        for item in &items {
            if first.value().is_string() {
                labels.push(item.text()?.to_owned());
                values.push(text_code(item.text()?));
            } else {
                values.push(item.number()?);
            }
        }
        let weights = table.optional("weights", |field| {
            let weights = field.list()?;
            if weights.len() != values.len() {
                return Err(field.error(format!(
                    "there are {} values, but {} weights",
                    values.len(),
                    weights.len()
                )));
            }
            weights.into_iter().map(|weight| self.parameter(weight, &["choice", "weights"])).collect()
        })?;
        let parameters = weights.unwrap_or_else(|| vec![Parameter::Number(1.0); values.len()]);
        Ok(Shape { form: Form::Choice(values), parameters, labels })
    }

    fn data(&mut self, outer: Table<'_>, inner: Field<'_>) -> Result<Data, InputError> {
        let table = inner.table(&["file", "column", "decimal", "independent", "min", "max"])?;
        let [Some(min), Some(max)] = self.cut(outer, "data", inner, |_| false)?.each_ref().map(fixed) else {
            return Err(inner.error("the `min` and `max` of data cannot vary"));
        };
        let file = table.require("file")?;
        Ok(Data {
            hash: (self.attach)(file)?,
            path: file.text()?.trim_start_matches("./").to_owned(),
            column: Selected {
                heading: table.optional("column", Field::text)?.map(str::to_owned),
                mark: table.optional("decimal", read_decimal_mark)?,
                bounds: Bounds { min, max },
            },
            is_independent: table.optional("independent", Field::flag)?.unwrap_or(false),
        })
    }

    /// Each bound stands beside the distribution, or inside it unless that is a parameter of its own.
    fn cut(
        &self,
        outer: Table<'_>,
        kind: &str,
        inner: Field<'_>,
        is_own: impl Fn(&str) -> bool,
    ) -> Result<[Parameter; 2], InputError> {
        let bound = |key: &str, none: f64| {
            let inside = inner.open_table().ok().and_then(|table| table.get(key)).filter(|_| !is_own(key));
            match (outer.get(key), inside) {
                (Some(beside), Some(_)) => Err(beside.key_error(format!("`{key}` is inside `{kind}` too"))),
                (Some(beside), None) => self.parameter(beside, &[key]),
                (None, Some(inside)) => self.parameter(inside, &[kind, key]),
                (None, None) => Ok(Parameter::Number(none)),
            }
        };
        Ok([bound("min", Bounds::NONE.min)?, bound("max", Bounds::NONE.max)?])
    }

    fn count(&self, field: Field<'_>) -> Result<Parameter, InputError> {
        let count = self.parameter(field, &["sum_of"])?;
        fixed(&count).map_or(Ok(()), check_count).map(|()| count).map_err(|flaw| field.error(flaw.message))
    }

    fn parameter(&self, field: Field<'_>, keys: &[&str]) -> Result<Parameter, InputError> {
        self.constants.parameter(field, &[&["inputs", self.name], keys].concat())
    }
}

#[inline]
pub(super) fn check_count(count: f64) -> Result<(), Flaw> {
    if (0.0..=TERMS_MAX).contains(&count) && count == count as u32 as f64 {
        return Ok(());
    }
    Err(Flaw {
        key: Some("sum_of"),
        message: format!("must be a whole number from 0 to 10^7, but is {count}"),
    })
}

pub(crate) fn read_decimal_mark(field: Field<'_>) -> Result<DecimalMark, InputError> {
    field.word(&[(".", DecimalMark::Point), (",", DecimalMark::Comma)])
}

fn named_distribution(field: Field<'_>) -> Result<(&str, Field<'_>), InputError> {
    const EXAMPLE: &str = "a number or a distribution, like { normal = { mean = 0, std_dev = 1 } }";
    let table = field.open_table().map_err(|_| field.mismatch(EXAMPLE))?;
    if let Some((key, percentile)) = table.entries().find(|(key, _)| Percentile::of_key(key).is_some()) {
        return Err(percentile.key_error(format!(
            "percentiles go inside a family, like {{ lognormal = {{ {key} = …, … }} }}"
        )));
    }
    field.table(&Vec::from_iter(FAMILIES.iter().map(|family| family.name).chain(OTHERS).chain(BESIDE)))?;
    match Vec::from_iter(table.entries().filter(|(key, _)| !BESIDE.contains(key)))[..] {
        [only] => Ok(only),
        [] => Err(field.mismatch(EXAMPLE)),
        _ => Err(field.error("an input has exactly one distribution")),
    }
}

fn keys_of(family: &Family) -> Vec<&'static str> {
    let converted = family.conversions.iter().flat_map(|conversion| conversion.parameters);
    let keys = indexmap::IndexSet::<_>::from_iter(
        family.parameters.iter().chain(converted).map(|parameter| parameter.key),
    );
    keys.into_iter().collect()
}

fn fixed(parameter: &Parameter) -> Option<f64> {
    if let Parameter::Number(number) = *parameter { Some(number) } else { None }
}

/// Other texts than expressions count too, but for those of dice and data, which are slow to read.
fn has_text(value: &serde_json::Value) -> bool {
    match value {
        serde_json::Value::Object(table) => table.iter().any(|(key, value)| {
            !["dice", "file", "column", "values"].contains(&key.as_str()) && has_text(value)
        }),
        serde_json::Value::Array(items) => items.iter().any(has_text),
        other => other.is_string(),
    }
}
