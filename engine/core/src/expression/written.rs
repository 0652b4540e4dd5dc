//! What a job file defines by name: inputs, values, series and metrics.

use std::collections::BTreeMap;

use super::source::Source;
use super::{Type, check_name};
use crate::document::{Field, InputError, Table};

const VALUES_MAX: usize = 2000;
const SERIES_MAX: usize = 256;

/// All that a program has to know of an input. Variants that agree on it can share one.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Signature {
    pub(crate) kind: Type,
    pub(crate) is_each_step: bool,
    pub(crate) is_sum: bool,
    /// Those of its parameters that vary.
    pub(crate) parameters: Vec<Source>,
}

pub(super) enum Definition {
    Input(usize),
    Value(Source),
    Series { start: Option<Source>, next: Source, is_reported: bool },
    Metric { value: Source, given: Option<Source> },
}

pub(super) struct Written<'a> {
    pub(super) definitions: BTreeMap<&'a str, Definition>,
    /// Those of `[metrics]`, some of which only name something else.
    pub(super) metrics: Vec<&'a str>,
}

impl<'a> Written<'a> {
    /// `is_taken` says which names the model or the job itself has.
    pub(super) fn read(
        root: Table<'a>,
        inputs: &'a [String],
        is_taken: impl Fn(&str) -> bool,
    ) -> Result<Self, InputError> {
        let inputs =
            inputs.iter().enumerate().map(|(position, name)| (name.as_str(), Definition::Input(position)));
        let mut written = Self { definitions: inputs.collect(), metrics: Vec::new() };
        type Read = fn(Field<'_>, &str) -> Result<Definition, InputError>;
        let sections: [(&str, usize, Read); 3] = [
            ("values", VALUES_MAX, read_value),
            ("series", SERIES_MAX, read_series),
            ("metrics", usize::MAX, read_metric),
        ];
        for (section, most, read) in sections {
            let entries = root.entries_of(section)?;
            if entries.len() > most {
                return Err(root.require(section)?.error(format!("a job may have {most} {section} at most")));
            }
            for (name, field) in entries {
                check_name(name).map_err(|reason| field.key_error(reason))?;
                let definition = read(field, name)?;
                written.metrics.extend((section == "metrics").then_some(name));
                if !is_taken(name) && !written.definitions.contains_key(name) {
                    written.definitions.insert(name, definition);
                } else if !matches!(&definition, Definition::Metric { value, given: None } if value.is_just(name))
                {
                    // `x = "x"` is allowed: it asks for the statistics of something that has none otherwise.
                    let message =
                        "is already the name of an input, a value, a series, a model output or the step";
                    return Err(field.key_error(format!("`{name}` {message}")));
                }
            }
        }
        Ok(written)
    }
}

fn read_value(field: Field<'_>, name: &str) -> Result<Definition, InputError> {
    Source::read(field, &["values", name]).map(Definition::Value)
}

fn read_series(field: Field<'_>, name: &str) -> Result<Definition, InputError> {
    let table = field.table(&["start", "next", "report"])?;
    Ok(Definition::Series {
        start: table.optional("start", |start| Source::read(start, &["series", name, "start"]))?,
        next: Source::read(table.require("next")?, &["series", name, "next"])?,
        is_reported: table.optional("report", Field::flag)?.unwrap_or(true),
    })
}

fn read_metric(field: Field<'_>, name: &str) -> Result<Definition, InputError> {
    if !field.value().is_object() {
        return Ok(Definition::Metric { value: Source::read(field, &["metrics", name])?, given: None });
    }
    let table = field.table(&["value", "given"])?;
    Ok(Definition::Metric {
        value: Source::read(table.require("value")?, &["metrics", name, "value"])?,
        given: table.optional("given", |given| Source::read(given, &["metrics", name, "given"]))?,
    })
}
