//! Compiles a `[metrics]` table in the order of its dependencies.

use std::collections::BTreeMap;

use super::compiler::Compiler;
use super::lexer::{TOKENS_MAX, blame};
use super::lexer::{Token, Tokens, tokenize};
use super::program::Metric;
use super::{Mistake, Program, Type, check_name};
use crate::{Field, InputError, Model};

/// With the limit on histogram bins, this keeps one variant's report within a request.
const METRICS_MAX: usize = 256;

struct Written<'a> {
    field: Field<'a>,
    tokens: Tokens<'a>,
}

/// The columns of `inputs` come first, then those of the model's outputs.
pub(crate) fn compile_metrics<'a>(
    entries: impl ExactSizeIterator<Item = (&'a str, Field<'a>)>,
    inputs: impl Iterator<Item = (&'a str, Type)>,
    model: &'a dyn Model,
) -> Result<Program, InputError> {
    let outputs = model.outputs();
    let mut names: Vec<&str> =
        outputs.iter().filter(|_| model.are_outputs_metrics()).map(String::as_str).collect();
    let limit = |message: String| InputError::new(message).under(&["metrics"]);
    if entries.len() + names.len() > METRICS_MAX {
        return Err(limit(format!("a job may have {METRICS_MAX} metrics at most, model outputs included")));
    }
    let mut compiler = Compiler::default();
    inputs.for_each(|(name, kind)| compiler.declare(name, kind));
    outputs.iter().for_each(|name| compiler.declare(name, Type::Number));

    let mut waiting = BTreeMap::new();
    for (name, field) in entries {
        check_name(name).map_err(|reason| field.key_error(reason))?;
        let tokens = match field.value().as_f64() {
            Some(number) => vec![(Token::Number(number), 0..0)],
            None => tokenize(field.text()?).map_err(|mistake| blame(field, mistake))?,
        };
        names.push(name);
        if !compiler.names.contains_key(name) {
            waiting.insert(name, Written { field, tokens });
        } else if !matches!(tokens.as_slice(), [(Token::Name(only), _), _] if *only == name) {
            // `x = "x"` is allowed: it asks for an input's own statistics.
            return Err(
                field.key_error(format!("`{name}` is already the name of an input or a model output"))
            );
        }
    }
    if waiting.values().map(|metric| metric.tokens.len()).sum::<usize>() > TOKENS_MAX {
        return Err(limit(format!("the metrics may hold {TOKENS_MAX} names, numbers and operators at most")));
    }
    while let Some(&name) = waiting.keys().next() {
        define(name, &mut waiting, &mut Vec::new(), &mut compiler)?;
    }
    if names.is_empty() {
        return Err(limit("a job needs at least one metric, like `total = \"a + b\"`".to_owned()));
    }
    names.sort_unstable();
    names.dedup();
    let metric = |&name: &&str| {
        let (column, kind) = compiler.names[name];
        let why_invalid = format!("`{name}` is not a finite number");
        Metric { name: name.to_owned(), column, is_flag: kind == Type::Flag, why_invalid }
    };
    let metrics = names.iter().map(metric).collect();
    let order = compiler.order.iter().filter_map(|name| names.binary_search(name).ok()).collect();
    Ok(Program { metrics, order, ..compiler.program })
}

/// Defines `name` after all it refers to. `trail` holds the metrics that wait for it.
fn define<'a>(
    name: &'a str,
    waiting: &mut BTreeMap<&'a str, Written<'a>>,
    trail: &mut Vec<&'a str>,
    compiler: &mut Compiler<'a>,
) -> Result<(), InputError> {
    let Some(Written { field, tokens }) = waiting.remove(name) else { return Ok(()) };
    trail.push(name);
    for pair in tokens.windows(2) {
        let [(Token::Name(used), span), (next, _)] = pair else { continue };
        if *next == Token::Symbol("(") {
            continue;
        }
        if let Some(start) = trail.iter().position(|waiter| waiter == used) {
            let cycle = trail[start..].join(" → ");
            return Err(blame(field, Mistake::new(format!("metrics form a cycle: {cycle} → {used}"), span)));
        }
        define(used, waiting, trail, compiler)?;
    }
    trail.pop();
    compiler.define(name, tokens).map_err(|mistake| blame(field, mistake))
}
