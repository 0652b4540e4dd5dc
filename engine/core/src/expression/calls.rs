//! Calls of functions and of tables.

use std::sync::Arc;

use super::arguments::{Call, either, require};
use super::assembler::{Named, Origin, Term, When};
use super::functions::{FUNCTIONS, MAX, MIN};
use super::lookup::Lookup;
use super::operation::Action;
use super::scope::Scope;
use super::time::{OF_TIME, OfTime};
use super::{Mistake, Type};
use crate::document::suggestion;

const LAYER: &str = "layer";

pub(super) enum Function {
    Plain(Named),
    Table(Arc<Lookup>),
    OfTime(OfTime),
    Layer,
}

pub(super) fn find(scope: &Scope<'_>, name: &str) -> Result<Function, String> {
    let is_it = |known: &str| known.eq_ignore_ascii_case(name);
    if let Some(table) = scope.lookups.get(name) {
        return Ok(Function::Table(table.clone()));
    }
    if let Some(&plain) = FUNCTIONS.iter().find(|(known, _)| is_it(known)) {
        return Ok(Function::Plain(plain));
    }
    match OF_TIME.iter().find(|(known, _)| is_it(known)) {
        Some(_) if scope.steps() == 0 => {
            Err(format!("`{name}` goes over the steps, so the job needs `steps`"))
        }
        Some(&(_, of_time)) => Ok(Function::OfTime(of_time)),
        None if is_it(LAYER) => Ok(Function::Layer),
        None if name == "log" => Err("unknown function `log`; write `ln` or `log10`".to_owned()),
        None => {
            let built_in =
                FUNCTIONS.iter().map(|function| function.0).chain(OF_TIME.map(|function| function.0));
            let known = built_in.chain([LAYER]).chain(scope.lookups.keys().map(String::as_str));
            Err(format!("unknown function `{name}`{}", suggestion(name, known)))
        }
    }
}

impl Function {
    /// For one that takes any number of arguments.
    pub(super) fn pairwise(&self) -> Option<Named> {
        match *self {
            Self::Plain(named @ ("min" | "max" | "hypot", _)) => Some(named),
            _ => None,
        }
    }

    pub(super) fn emit(self, scope: &mut Scope<'_>, call: Call<'_>) -> Result<Term, Mistake> {
        match self {
            Self::Plain(named) => plain(scope, named, call),
            Self::OfTime(of_time) => of_time(scope, call),
            Self::Layer => layer(scope, call),
            Self::Table(table) => {
                call.takes(1..=1)?;
                require(if table.takes_text() { Type::Text } else { Type::Number }, &call.operands[0])?;
                scope.assembler.program.may_jump |= table.may_jump();
                scope.assembler.emit_action(
                    Action::Lookup(table),
                    None,
                    &call.operands,
                    Type::Number,
                    call.span,
                )
            }
        }
    }
}

fn plain(scope: &mut Scope<'_>, named @ (name, kernel): Named, call: Call<'_>) -> Result<Term, Mistake> {
    let assembler = &mut scope.assembler;
    let kind = match (name, call.operands.as_slice()) {
        ("if", [test, yes, no]) => require(Type::Flag, test).and(either(yes, no))?,
        ("min" | "max", [only]) if only.when == When::EachStep => {
            return Err(call.mistake("for the extreme over all steps, write `lowest` or `highest`"));
        }
        // Two operations, since it has two edges.
        ("clamp", operands) => {
            call.takes_numbers(3..=3)?;
            let raised = assembler.emit(("max", MAX), &operands[..2], Type::Number, call.span.clone())?;
            return assembler.emit(("min", MIN), &[raised, operands[2].clone()], Type::Number, call.span);
        }
        _ => {
            call.takes_numbers(kernel.operands()..=kernel.operands())?;
            if name == "invalid" { Type::Flag } else { Type::Number }
        }
    };
    assembler.program.calls_invalid |= name == "invalid";
    assembler.emit(named, &call.operands, kind, call.span)
}

fn layer(scope: &mut Scope<'_>, call: Call<'_>) -> Result<Term, Mistake> {
    call.takes_numbers(3..=3)?;
    let sum = &call.operands[0];
    let found = if let Origin::Input(input) = sum.origin { scope.sums.get_key_value(&input) } else { None };
    let Some((&input, parameters)) = found else {
        let message =
            "`layer` takes an input with `sum_of`; for one amount, write `clamp(x - from, 0, size)`";
        return Err(Mistake::new(message, &sum.span));
    };
    if let Some(late) = call.operands.iter().find(|bound| bound.when > sum.when) {
        return Err(Mistake::new("this is not known yet when the sum is drawn", &late.span));
    }
    let operands = [parameters, &call.operands[1..]].concat();
    let layer = scope.assembler.emit_at(sum.when, Action::Layer(input), None, &operands);
    Ok(Term { moment: call.operands.iter().find_map(|term| term.moment), span: call.span, ..layer })
}
