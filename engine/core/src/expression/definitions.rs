//! Compiles all that a job file defines, each after what it reads.

use std::collections::BTreeMap;

use super::arguments::require;
use super::assembler::{Moment, Origin, Term, When};
use super::figures::{self, Reported};
use super::functions::GIVEN;
use super::lexer::{TOKENS_MAX, names_in};
use super::lookup::Lookups;
use super::operation::Action;
use super::parser::parse;
use super::program::Program;
use super::scope::{Meaning, STEP, Scope};
use super::source::Source;
use super::written::{Definition, Signature, Written};
use super::{Mistake, Type};
use crate::document::{InputError, Table};

/// Keeps the recursion small enough for any thread's stack.
const CHAIN_MAX: usize = 300;
/// What one iteration holds at a time.
const COLUMNS_MAX: usize = 250_000;

/// What a job's formulas can read beside each other.
pub(crate) struct Surroundings<'a> {
    pub(crate) input_names: &'a [String],
    pub(crate) signatures: &'a [Signature],
    /// By input: the only texts that it may be compared with.
    pub(crate) labels: BTreeMap<usize, &'a [String]>,
    pub(crate) lookups: &'a Lookups,
    pub(crate) outputs: &'a [String],
    pub(crate) are_outputs_metrics: bool,
    /// The model's outputs that have a value for each step.
    pub(crate) output_series: &'a [String],
    pub(crate) steps: u32,
    /// Over all series.
    pub(crate) points_max: usize,
}

struct Compiler<'a> {
    scope: Scope<'a>,
    signatures: &'a [Signature],
    definitions: &'a BTreeMap<&'a str, Definition>,
    /// Those that wait for the one that is being compiled.
    trail: Vec<&'a str>,
    /// The names, in the order that they got their values.
    order: Vec<&'a str>,
    tokens: usize,
}

/// The columns of the inputs come first, then those of the model's outputs, and then those of its series.
pub(crate) fn compile(root: Table<'_>, around: Surroundings<'_>) -> Result<Program, InputError> {
    let of_model = || around.outputs.iter().chain(around.output_series);
    let is_step = |name: &str| around.steps > 0 && name == STEP;
    let written =
        Written::read(root, around.input_names, |name| is_step(name) || of_model().any(|own| own == name))?;
    if around.input_names.iter().any(|name| is_step(name)) {
        return Err(
            InputError::new("`step` is the number of the step; choose another name").under(&["inputs", STEP])
        );
    }
    let scope = Scope { labels: around.labels.clone(), ..Scope::new(around.lookups, around.steps) };
    let definitions = &written.definitions;
    let mut compiler = Compiler {
        scope,
        signatures: around.signatures,
        definitions,
        trail: Vec::new(),
        order: Vec::new(),
        tokens: 0,
    };
    compiler.declare_model(&around);
    let model_columns = around.input_names.len()..compiler.scope.assembler.program.columns;
    compiler.declare_model_series(&around);
    compiler.define_all()?;

    let mut series =
        Vec::from_iter(around.output_series.iter().map(|name| Reported { name, is_reported: true }));
    series.extend(definitions.iter().filter_map(|(&name, definition)| match *definition {
        Definition::Series { is_reported, .. } => Some(Reported { name, is_reported }),
        _ => None,
    }));
    let outputs = around.outputs.iter().filter(|_| around.are_outputs_metrics).map(String::as_str);
    let metrics = outputs.chain(written.metrics.iter().copied()).collect();
    let program = figures::finish(compiler.scope, metrics, &compiler.order, &series, around.points_max)?;
    if program.columns > COLUMNS_MAX {
        let message =
            format!("an iteration may hold {COLUMNS_MAX} values at a time, in lists and for `earlier`");
        return Err(InputError::new(message).under(&["steps"]));
    }
    let reads_model =
        |&input: &usize| program.sources([input]).is_read[model_columns.clone()].contains(&true);
    let mut varying =
        (0..around.signatures.len()).filter(|&input| !around.signatures[input].parameters.is_empty());
    match varying.find(|input| !model_columns.is_empty() && reads_model(input)) {
        Some(input) => Err(InputError::new(
            "the model gets this input, so the input cannot depend on the model's outputs",
        )
        .under(&["inputs", &around.input_names[input]])),
        None => Ok(program),
    }
}

impl<'a> Compiler<'a> {
    fn declare_model(&mut self, around: &Surroundings<'a>) {
        self.scope.assembler.new_columns(around.input_names.len());
        for name in around.outputs {
            let column = self.scope.assembler.new_columns(1);
            self.name(name, Meaning::Term(Term::kept(column, Type::Number, When::Start)));
        }
        self.scope.assembler.new_columns(around.output_series.len() * around.steps as usize);
    }

    fn declare_model_series(&mut self, around: &Surroundings<'a>) {
        let firsts =
            (around.input_names.len() + around.outputs.len()..).step_by(around.steps.max(1) as usize);
        for (name, first) in around.output_series.iter().zip(firsts) {
            let list = Term::kept(first, Type::Number, When::Start);
            let value = self.scope.assembler.emit_at(When::EachStep, Action::ReadStep, None, &[list]);
            self.name(name, Meaning::Term(value.keep()));
        }
    }

    /// What a series reads comes before all that reads its new value.
    fn define_all(&mut self) -> Result<(), InputError> {
        let definitions = self.definitions;
        let names_of = |is_such: fn(&Definition) -> bool| {
            definitions.iter().filter(move |it| is_such(it.1)).map(|it| *it.0)
        };
        for name in names_of(|it| matches!(it, Definition::Input(_) | Definition::Series { .. })) {
            self.define(name, Moment::BeforeStep)?;
        }
        for (&name, definition) in definitions {
            if let Definition::Series { start: Some(_), next, .. } = definition {
                self.define_next(name, next)?;
            }
        }
        names_of(|_| true).try_for_each(|name| self.define(name, Moment::AfterStep))
    }

    fn define(&mut self, name: &'a str, moment: Moment) -> Result<(), InputError> {
        let Some(definition) = self.definitions.get(name).filter(|_| !self.scope.names.contains_key(name))
        else {
            return Ok(());
        };
        self.trail.push(name);
        let meaning = match definition {
            Definition::Input(input) => Meaning::Term(self.input(*input)?),
            Definition::Value(value) | Definition::Metric { value, given: None } => {
                Meaning::Term(self.term(value, moment)?.keep())
            }
            Definition::Metric { value, given: Some(given) } => {
                Meaning::Conditional(self.conditional(value, given, moment)?)
            }
            Definition::Series { next, .. } if self.scope.steps() == 0 => {
                return Err(next.error("a series needs `steps` at the top of the job file"));
            }
            Definition::Series { start: None, next, .. } => {
                let next = self.term(next, Moment::BeforeStep)?;
                Meaning::Term(self.scope.assembler.at_each_step(next))
            }
            Definition::Series { start: Some(source), .. } => {
                let start = self.term(source, Moment::Start)?.keep();
                if start.when != When::Start {
                    return Err(source.error(
                        "a series starts before the first step, so this cannot read what each step has",
                    ));
                }
                Meaning::Series { before: self.scope.assembler.state(&start), start, after: None }
            }
        };
        self.trail.pop();
        self.name(name, meaning);
        Ok(())
    }

    fn define_next(&mut self, name: &str, source: &'a Source) -> Result<(), InputError> {
        let next = self.term(source, Moment::BeforeStep)?;
        if let Some(Meaning::Series { before, after, .. }) = self.scope.names.get_mut(name) {
            require(before.kind, &next).map_err(|mistake| source.blame(mistake))?;
            *after = Some(Term { kind: before.kind, ..self.scope.assembler.carry(before, next) });
        }
        Ok(())
    }

    fn input(&mut self, input: usize) -> Result<Term, InputError> {
        let signature = &self.signatures[input];
        let when = if signature.is_each_step { When::EachStep } else { When::Start };
        let mut parameters = Vec::new();
        for source in &signature.parameters {
            let term = self.term(source, Moment::BeforeStep)?.keep();
            require(Type::Number, &term).map_err(|mistake| source.blame(mistake))?;
            if term.when > when {
                return Err(
                    source.error("this changes with each step, so its input needs `each_step = true`")
                );
            }
            parameters.push(term);
        }
        self.scope.assembler.emit_into(input, when, Action::Draw(input), None, &parameters);
        self.scope.sums.extend(signature.is_sum.then_some((input, parameters)));
        Ok(Term { origin: Origin::Input(input), ..Term::kept(input, signature.kind, when) })
    }

    fn conditional(
        &mut self,
        value: &'a Source,
        given: &'a Source,
        moment: Moment,
    ) -> Result<Term, InputError> {
        let term = self.term(value, moment)?.keep();
        let holds = self.term(given, moment)?;
        require(Type::Flag, &holds).map_err(|mistake| given.blame(mistake))?;
        let kind = term.kind;
        let emitted = self.scope.assembler.emit(("", GIVEN), &[term, holds], kind, 0..0);
        emitted.map(Term::keep).map_err(|mistake| value.error(mistake.message))
    }

    fn term(&mut self, source: &'a Source, moment: Moment) -> Result<Term, InputError> {
        let tokens = source.tokens()?;
        self.tokens += tokens.len();
        if self.tokens > TOKENS_MAX {
            return Err(source.error(format!(
                "a job's expressions may hold {TOKENS_MAX} names, numbers and operators at most"
            )));
        }
        for (used, span) in names_in(&tokens) {
            if let Some(start) = self.trail.iter().position(|&waiter| waiter == used) {
                let cycle = self.trail[start..].join(" → ");
                return Err(source.blame(Mistake::new(format!("these form a cycle: {cycle} → {used}"), span)));
            }
            if self.trail.len() > CHAIN_MAX {
                return Err(
                    source.error(format!("definitions may rest on each other {CHAIN_MAX} deep at most"))
                );
            }
            self.define(used, moment)?;
        }
        self.scope.moment = moment;
        parse(&mut self.scope, tokens).map_err(|mistake| source.blame(mistake))
    }

    fn name(&mut self, name: &'a str, meaning: Meaning) {
        self.scope.names.insert(name, meaning);
        self.order.push(name);
    }
}
