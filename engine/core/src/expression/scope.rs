//! What each name in an expression stands for.

use std::collections::BTreeMap;
use std::ops::Range;

use super::assembler::{Assembler, Moment, Origin, Term};
use super::functions::CONSTANTS;
use super::lookup::Lookups;
use super::{Mistake, Type};
use crate::document::suggestion;

pub(super) const STEP: &str = "step";

pub(super) struct Scope<'a> {
    pub(super) assembler: Assembler,
    pub(super) names: BTreeMap<&'a str, Meaning>,
    pub(super) lookups: &'a Lookups,
    /// By input: the only texts that it may be compared with, where those are known.
    pub(super) labels: BTreeMap<usize, &'a [String]>,
    /// By input, for those that are sums: their parameters.
    pub(super) sums: BTreeMap<usize, Vec<Term>>,
    pub(super) moment: Moment,
}

pub(super) enum Meaning {
    Term(Term),
    /// `after` is there once its `next` is compiled, which is before anything asks for it.
    Series {
        start: Term,
        before: Term,
        after: Option<Term>,
    },
    /// A metric with a condition.
    Conditional(Term),
}

impl<'a> Scope<'a> {
    pub(super) fn new(lookups: &'a Lookups, steps: u32) -> Self {
        let mut assembler = Assembler::default();
        assembler.program.steps = steps;
        let moment = Moment::default();
        Self {
            assembler,
            names: BTreeMap::new(),
            lookups,
            labels: BTreeMap::new(),
            sums: BTreeMap::new(),
            moment,
        }
    }

    pub(super) fn steps(&self) -> u32 {
        self.assembler.program.steps
    }

    pub(super) fn read(&mut self, name: &str, span: Range<usize>) -> Result<Term, Mistake> {
        let term = self.term_of(name).map_err(|message| Mistake::new(message, &span))?;
        Ok(Term { span, ..term })
    }

    fn term_of(&mut self, name: &str) -> Result<Term, String> {
        match self.names.get(name) {
            Some(Meaning::Term(term)) if term.kind == Type::List => Err(format!(
                "`{name}` is a list, which only a program can read; to look values up, use `[tables]`"
            )),
            Some(Meaning::Term(term)) if term.moment.is_some_and(|moment| moment != self.moment) => {
                Err(format!(
                    "`{name}` reads a series, which has changed between this use of it and another; to add up what \
                 `next` saw, make `{name}` a series without a `start`, or else write its expression out here"
                ))
            }
            Some(Meaning::Term(term)) => Ok(term.clone()),
            Some(Meaning::Series { start, before, after }) => {
                let term = match self.moment {
                    Moment::Start => start,
                    Moment::BeforeStep => before,
                    Moment::AfterStep => after.as_ref().unwrap_or(before),
                };
                Ok(Term { moment: Some(self.moment), origin: Origin::Series(start.column), ..term.clone() })
            }
            Some(Meaning::Conditional(_)) => Err(format!(
                "`{name}` has a `given`, so it has no value in some iterations and nothing can read it"
            )),
            None if name == STEP && self.steps() > 0 => Ok(self.assembler.step_number()),
            None => match CONSTANTS.iter().find(|(known, _)| *known == name) {
                Some(&(_, value)) => Ok(self.assembler.number(value)),
                None if self.lookups.contains_key(name) => {
                    Err(format!("`{name}` is a table; look a value up as `{name}(x)`"))
                }
                None => Err(format!("unknown name `{name}`{}", suggestion(name, self.names.keys().copied()))),
            },
        }
    }
}
