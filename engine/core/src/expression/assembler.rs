//! Gives out columns, and puts each operation where it has to run: before the steps, in each, or after them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::functions::{COPY, JUMPING, Kernel, edge_of};
use super::operation::{Action, Operation};
use super::program::Program;
use super::{Mistake, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum When {
    Start,
    EachStep,
    End,
}

/// Which of a series' values its name stands for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Moment {
    Start,
    BeforeStep,
    #[default]
    AfterStep,
}

/// A column that holds a part of an expression.
#[derive(Debug, Clone)]
pub(super) struct Term {
    pub(super) column: usize,
    pub(super) kind: Type,
    pub(super) when: When,
    /// Set if it reads a series.
    pub(super) moment: Option<Moment>,
    pub(super) origin: Origin,
    pub(super) span: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Origin {
    /// Nothing else reads the column, so it can be reused.
    Scratch,
    Kept,
    Number(f64),
    Text(String),
    Input(usize),
    /// With the column of its start.
    Series(usize),
}

/// A line of the tables of operators and functions.
pub(super) type Named = (&'static str, Kernel);

#[derive(Default)]
pub(super) struct Assembler {
    pub(super) program: Program,
    /// By [`When`].
    operations: [Vec<Operation>; 3],
    free_columns: [Vec<usize>; 3],
    /// They end each step, so that no series sees another's new value too soon.
    carries: Vec<Operation>,
    constants: BTreeMap<u64, usize>,
    step_number: Option<Term>,
}

impl Term {
    pub(super) fn kept(column: usize, kind: Type, when: When) -> Self {
        Self { column, kind, when, moment: None, origin: Origin::Kept, span: 0..0 }
    }

    /// For a term that is read more than once.
    pub(super) fn keep(self) -> Self {
        if self.origin == Origin::Scratch { Self { origin: Origin::Kept, ..self } } else { self }
    }
}

impl Assembler {
    pub(super) fn emit(
        &mut self,
        (name, kernel): Named,
        terms: &[Term],
        kind: Type,
        span: Range<usize>,
    ) -> Result<Term, Mistake> {
        self.program.may_jump |= JUMPING.contains(&name);
        self.emit_action(Action::Kernel(kernel), edge_of(name), terms, kind, span)
    }

    pub(super) fn emit_action(
        &mut self,
        action: Action,
        edge: Option<Kernel>,
        terms: &[Term],
        kind: Type,
        span: Range<usize>,
    ) -> Result<Term, Mistake> {
        let when = terms.iter().map(|term| term.when).max().unwrap_or(When::Start);
        if let Some(stepped) = terms.iter().find(|term| when == When::End && term.when == When::EachStep) {
            let message =
                "this has a value at each step, and is used with one that is known only after the last";
            return Err(Mistake::new(message, &stepped.span));
        }
        Ok(Term { kind, span, ..self.emit_at(when, action, edge, terms) })
    }

    /// The terms must be known by then.
    pub(super) fn emit_at(
        &mut self,
        when: When,
        action: Action,
        edge: Option<Kernel>,
        terms: &[Term],
    ) -> Term {
        // The target is taken before the operands are freed, so it is never one of them.
        let target = self.free_columns[when as usize].pop().unwrap_or_else(|| self.new_columns(1));
        let freed = terms.iter().filter(|term| term.origin == Origin::Scratch && term.when == when);
        self.free_columns[when as usize].extend(freed.map(|term| term.column));
        self.emit_into(target, when, action, edge, terms);
        let moment = terms.iter().find_map(|term| term.moment);
        Term { origin: Origin::Scratch, moment, ..Term::kept(target, Type::Number, when) }
    }

    pub(super) fn emit_into(
        &mut self,
        target: usize,
        when: When,
        action: Action,
        edge: Option<Kernel>,
        terms: &[Term],
    ) {
        let operands = terms.iter().map(|term| term.column).collect();
        self.operations[when as usize].push(Operation { action, edge, operands, target });
    }

    /// A column that starts as `start`, and that [`Self::carry`] renews after each step.
    pub(super) fn state(&mut self, start: &Term) -> Term {
        let column = self.new_columns(1);
        self.emit_into(column, When::Start, Action::Kernel(COPY), None, std::slice::from_ref(start));
        Term::kept(column, start.kind, When::EachStep)
    }

    /// Gives `next` in a column that keeps it until the step is over.
    pub(super) fn carry(&mut self, state: &Term, next: Term) -> Term {
        let next = self.at_each_step(next);
        let operands = vec![next.column];
        self.carries.push(Operation {
            action: Action::Kernel(COPY),
            edge: None,
            operands,
            target: state.column,
        });
        next
    }

    /// In a column of its own, which is written in each step.
    pub(super) fn at_each_step(&mut self, term: Term) -> Term {
        let kind = term.kind;
        let is_own = term.origin == Origin::Scratch && term.when == When::EachStep;
        let own =
            if is_own { term } else { self.emit_at(When::EachStep, Action::Kernel(COPY), None, &[term]) };
        Term::kept(own.column, kind, When::EachStep)
    }

    pub(super) fn step_number(&mut self) -> Term {
        let known = self.step_number.clone();
        let term =
            known.unwrap_or_else(|| self.emit_at(When::EachStep, Action::StepNumber, None, &[]).keep());
        self.step_number.insert(term).clone()
    }

    pub(super) fn number(&mut self, value: f64) -> Term {
        let column = self.constants.get(&value.to_bits()).copied().unwrap_or_else(|| {
            let column = self.new_columns(1);
            self.constants.insert(value.to_bits(), column);
            self.program.constants.push((column, value));
            column
        });
        Term { origin: Origin::Number(value), ..Term::kept(column, Type::Number, When::Start) }
    }

    /// Gives the first of them.
    pub(super) fn new_columns(&mut self, count: usize) -> usize {
        self.program.columns += count;
        self.program.columns - count
    }

    pub(super) fn finish(self) -> Program {
        let [start, step, end] = self.operations;
        let of_step = start.len()..start.len() + step.len() + self.carries.len();
        let operations = [start, step, self.carries, end].into_iter().flatten().collect();
        Program { operations, of_step, ..self.program }
    }
}
