//! Chooses the columns that a result has figures of: the metrics, and the series at their steps.

use super::Type;
use super::assembler::{Term, When};
use super::program::{Band, Metric, Program, Stepped};
use super::scope::{Meaning, Scope};
use crate::document::InputError;

/// With the limit on histogram bins, this keeps one variant's report within a request.
const METRICS_MAX: usize = 256;

pub(super) struct Reported<'a> {
    pub(super) name: &'a str,
    pub(super) is_reported: bool,
}

struct Series<'a> {
    name: &'a str,
    start: Option<&'a Term>,
    value: &'a Term,
}

/// `order` has all names, each after those that it is computed from.
pub(super) fn finish(
    scope: Scope<'_>,
    mut names: Vec<&str>,
    order: &[&str],
    series: &[Reported<'_>],
    points_max: usize,
) -> Result<Program, InputError> {
    let limit = |message: String| InputError::new(message).under(&["metrics"]);
    names.sort_unstable();
    names.dedup();
    if names.is_empty() {
        return Err(limit("a job needs at least one metric, like `total = \"a + b\"`".to_owned()));
    }
    if names.len() > METRICS_MAX {
        return Err(limit(format!("a job may have {METRICS_MAX} metrics at most, model outputs included")));
    }
    let Scope { assembler, names: meanings, .. } = scope;
    let mut program = assembler.finish();
    program.metrics = names.iter().map(|&name| metric(name, meanings.get(name))).collect::<Result<_, _>>()?;
    program.named = names.len();
    program.order = order.iter().filter_map(|name| names.binary_search(name).ok()).collect();

    let mut banded = Vec::new();
    for &Reported { name, is_reported } in series {
        let series = match &meanings[name] {
            Meaning::Series { start, before, after } => {
                Series { name, start: Some(start), value: after.as_ref().unwrap_or(before) }
            }
            Meaning::Term(value) | Meaning::Conditional(value) => Series { name, start: None, value },
        };
        if series.value.kind != Type::Text {
            program.stepped.push(Stepped { name: name.to_owned(), column: series.value.column });
            banded.extend(is_reported.then_some(series));
        }
    }
    add_bands(&mut program, &banded, points_max);
    Ok(program)
}

fn metric(name: &str, meaning: Option<&Meaning>) -> Result<Metric, InputError> {
    let refuse = |message: &str| Err(InputError::new(message).under(&["metrics", name]));
    let (Some(Meaning::Term(term @ Term { when: When::Start | When::End, .. }))
    | Some(Meaning::Conditional(term @ Term { when: When::Start | When::End, .. }))) = meaning
    else {
        return refuse(
            "this has a value at each step; sum them up with `last`, `sum`, `mean`, `lowest`, `highest` or `first`",
        );
    };
    if matches!(term.kind, Type::Text | Type::List) {
        return refuse("a metric is a number, or true or false; compare a text, as in `x == 'dry'`");
    }
    Ok(Metric {
        name: name.to_owned(),
        column: term.column,
        source: term.column,
        is_flag: term.kind == Type::Flag,
        has_condition: matches!(meaning, Some(Meaning::Conditional(_))),
        why_invalid: format!("`{name}` is not a finite number"),
    })
}

/// Where there is no room for every step, the kept ones are evenly spread, and the last is among them.
fn add_bands(program: &mut Program, banded: &[Series<'_>], points_max: usize) {
    let room = (points_max / banded.len().max(1)).saturating_sub(1);
    if banded.is_empty() || room == 0 {
        return;
    }
    let steps = program.steps;
    let stride = (steps as usize).div_ceil(room) as u32;
    program.kept_steps = (1..=steps.div_ceil(stride)).map(|kept| steps.min(kept * stride)).collect();
    for &Series { name, start, value } in banded {
        let point = |column: usize, source: usize| Metric {
            name: name.to_owned(),
            column,
            source,
            is_flag: value.kind == Type::Flag,
            has_condition: false,
            why_invalid: format!("`{name}` is not a finite number at some step"),
        };
        let first = program.metrics.len();
        let columns = program.columns..program.columns + program.kept_steps.len();
        program.columns = columns.end;
        program.metrics.extend(start.map(|start| point(start.column, start.column)));
        program.metrics.extend(columns.map(|column| point(column, value.column)));
        program.bands.push(Band {
            name: name.to_owned(),
            has_start: start.is_some(),
            points: first..program.metrics.len(),
        });
    }
    // A series that goes wrong is the cause of what reads it.
    program.order.splice(..0, program.named..program.metrics.len());
}
