//! The functions that go over the steps. Each that sums them up is a series of its own, without a name.

use super::arguments::{Call, either, require};
use super::assembler::{Moment, Origin, Term, When};
use super::functions::{ADD, DIVIDE, EQUAL, FIRST, FOUND_OR, IF, Kernel, MAX, MIN};
use super::operation::Action;
use super::scope::Scope;
use super::{Mistake, Type};

pub(super) type OfTime = fn(&mut Scope<'_>, Call<'_>) -> Result<Term, Mistake>;

pub(super) const OF_TIME: [(&str, OfTime); 8] = [
    ("last", last),
    ("sum", |scope, call| fold_one(scope, call, ADD, 0.0)),
    ("mean", mean),
    ("lowest", |scope, call| extreme(scope, call, MIN, f64::INFINITY)),
    ("highest", |scope, call| extreme(scope, call, MAX, f64::NEG_INFINITY)),
    ("first", first),
    ("at_step", at_step),
    ("earlier", earlier),
];

fn last(scope: &mut Scope<'_>, mut call: Call<'_>) -> Result<Term, Mistake> {
    call.takes(1..=1)?;
    check_summary(scope, &call)?;
    let value = scope.assembler.at_each_step(call.operands.remove(0));
    Ok(Term { when: When::End, span: call.span, ..value })
}

fn mean(scope: &mut Scope<'_>, call: Call<'_>) -> Result<Term, Mistake> {
    let sum = fold_one(scope, call, ADD, 0.0)?;
    let steps = scope.steps();
    let steps = scope.assembler.number(steps.into());
    let span = sum.span.clone();
    scope.assembler.emit(("", DIVIDE), &[sum, steps], Type::Number, span)
}

/// Of true and false, these say whether something always or ever held.
fn extreme(scope: &mut Scope<'_>, call: Call<'_>, kernel: Kernel, start: f64) -> Result<Term, Mistake> {
    let kind = call.operands[0].kind;
    Ok(Term { kind, ..fold_one(scope, call, kernel, start)? })
}

fn first(scope: &mut Scope<'_>, call: Call<'_>) -> Result<Term, Mistake> {
    call.takes_numbers(1..=2)?;
    check_summary(scope, &call)?;
    require(Type::Flag, &call.operands[0])?;
    let step = scope.assembler.step_number();
    let zero = scope.assembler.number(0.0);
    let found = fold(scope, &zero, FIRST, |so_far| vec![so_far, call.operands[0].clone(), step]);
    let otherwise = call.operands.get(1).cloned().unwrap_or_else(|| scope.assembler.number(f64::NAN));
    scope.assembler.emit(("", FOUND_OR), &[found, otherwise], Type::Number, call.span)
}

fn at_step(scope: &mut Scope<'_>, call: Call<'_>) -> Result<Term, Mistake> {
    call.takes_numbers(2..=2)?;
    check_summary(scope, &call)?;
    let value = call.operands[0].clone();
    let wanted = &call.operands[1];
    let steps = f64::from(scope.steps());
    let is_no_step =
        matches!(wanted.origin, Origin::Number(step) if step < 1.0 || step > steps || step.fract() != 0.0);
    if is_no_step || wanted.when != When::Start {
        return Err(Mistake::new(format!("this must be one step, from 1 to {steps}"), &wanted.span));
    }
    let step = scope.assembler.step_number();
    let is_now = scope.assembler.emit(("", EQUAL), &[step, wanted.clone()], Type::Flag, call.span.clone())?;
    let kind = value.kind;
    let unknown = scope.assembler.number(f64::NAN);
    Ok(Term { kind, span: call.span, ..fold(scope, &unknown, IF, |so_far| vec![is_now, value, so_far]) })
}

fn earlier(scope: &mut Scope<'_>, call: Call<'_>) -> Result<Term, Mistake> {
    call.takes(2..=3)?;
    let value = call.operands[0].clone();
    let back = call.operands[1].clone();
    require(Type::Number, &back)?;
    let otherwise = match (call.operands.get(2), &value.origin) {
        (Some(otherwise), _) => otherwise.clone(),
        (None, &Origin::Series(start)) => Term::kept(start, value.kind, When::Start),
        (None, _) => {
            return Err(call.mistake("say what holds before the first step, as in `earlier(x, 1, 0)`"));
        }
    };
    if let Some(late) = call.operands.iter().find(|term| term.when == When::End) {
        return Err(Mistake::new("this is known only after the last step", &late.span));
    }
    let steps = scope.steps() as usize;
    let kept = match back.origin {
        Origin::Number(back) if back.fract() != 0.0 => {
            return Err(call.mistake("the steps back must be a whole number"));
        }
        Origin::Number(back) => (back as usize).min(steps) + 1,
        _ => steps,
    };
    let kind = either(&value, &otherwise)?;
    let action = Action::Earlier { first_kept: scope.assembler.new_columns(kept), kept };
    let term = scope.assembler.emit_at(When::EachStep, action, None, &[value, back, otherwise]);
    Ok(Term { kind, span: call.span, ..term })
}

fn check_summary(scope: &Scope<'_>, call: &Call<'_>) -> Result<(), Mistake> {
    if scope.moment != Moment::AfterStep {
        let message =
            "needs all the steps, so no series or input can read it; keep a running one in a series";
        return Err(call.mistake(format!("`{}` {message}", call.name)));
    }
    if call.operands[0].when == When::End {
        return Err(Mistake::new("this has one value, and none for each step", &call.operands[0].span));
    }
    Ok(())
}

fn fold_one(scope: &mut Scope<'_>, call: Call<'_>, kernel: Kernel, start: f64) -> Result<Term, Mistake> {
    call.takes_numbers(1..=1)?;
    check_summary(scope, &call)?;
    let start = scope.assembler.number(start);
    Ok(Term {
        span: call.span,
        ..fold(scope, &start, kernel, |so_far| vec![so_far, call.operands[0].clone()])
    })
}

fn fold(
    scope: &mut Scope<'_>,
    start: &Term,
    kernel: Kernel,
    operands: impl FnOnce(Term) -> Vec<Term>,
) -> Term {
    let state = scope.assembler.state(start);
    let next =
        scope.assembler.emit_at(When::EachStep, Action::Kernel(kernel), None, &operands(state.clone()));
    scope.assembler.carry(&state, next);
    Term::kept(state.column, Type::Number, When::End)
}
