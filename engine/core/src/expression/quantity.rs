//! Expressions that stand by themselves: in a `[model]` table, or as a distribution's parameter.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Type;
use super::arguments::require;
use super::assembler::{Term, When};
use super::functions::CONSTANTS;
use super::lexer::{TOKENS_MAX, names_in};
use super::lookup::Lookups;
use super::operation::Drawer;
use super::parser::parse;
use super::program::{Program, Run};
use super::scope::{Meaning, Scope};
use super::source::Source;
use crate::Column;
use crate::document::{Field, InputError};

/// A number in a `[model]` table, or an expression over the job's inputs.
#[derive(Debug, Clone)]
pub struct Quantity(Amount);

#[derive(Debug, Clone)]
enum Amount {
    Fixed(f64),
    Computed(Arc<Computed>),
}

#[derive(Debug)]
struct Computed {
    program: Program,
    /// The inputs that its first columns hold.
    inputs: Vec<usize>,
    column: usize,
}

/// What a [`Quantity`] can read.
#[derive(Clone, Copy)]
pub(crate) struct Vocabulary<'a> {
    pub(crate) names: &'a [String],
    pub(crate) types: &'a [Type],
    pub(crate) lookups: &'a Lookups,
}

/// What is known of a variant before anything is drawn.
pub(crate) struct Constants<'a> {
    /// The types count only for the inputs that have a value here.
    pub(crate) vocabulary: Vocabulary<'a>,
    pub(crate) values: BTreeMap<&'a str, f64>,
    /// Every name that the job defines.
    pub(crate) defined: &'a BTreeSet<&'a str>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Parameter {
    Number(f64),
    Varying(Source),
}

impl Quantity {
    pub(crate) fn read(field: Field<'_>, vocabulary: Vocabulary<'_>) -> Result<Self, InputError> {
        if !field.value().is_string() {
            return field
                .number()
                .map(Self::from)
                .map_err(|_| field.mismatch("a number, or an expression in quotes"));
        }
        let computed =
            Computed::new(&Source::read(field, &[])?, vocabulary).map_err(|error| field.adopt(error))?;
        let is_fixed = computed.inputs.is_empty();
        Ok(if is_fixed {
            computed.values(Vec::new(), 1)[0].into()
        } else {
            Self(Amount::Computed(Arc::new(computed)))
        })
    }

    /// None if it depends on an input.
    pub fn fixed(&self) -> Option<f64> {
        if let Amount::Fixed(value) = self.0 { Some(value) } else { None }
    }

    /// One for each row of the `inputs`, which are columns.
    pub(crate) fn values(&self, inputs: &[Column], rows: usize) -> Vec<f64> {
        match &self.0 {
            Amount::Fixed(value) => vec![*value; rows],
            Amount::Computed(computed) => {
                computed.values(computed.inputs.iter().map(|&input| inputs[input].clone()).collect(), rows)
            }
        }
    }
}

impl From<f64> for Quantity {
    fn from(value: f64) -> Self {
        Self(Amount::Fixed(value))
    }
}

impl Constants<'_> {
    /// An expression that reads only constant inputs becomes its number. `keys` lead to `field`.
    pub(crate) fn parameter(&self, field: Field<'_>, keys: &[&str]) -> Result<Parameter, InputError> {
        if let Some(number) = field.value().as_f64() {
            return Ok(Parameter::Number(number));
        }
        let source = Source::read(field, keys)?;
        let tokens = source.tokens()?;
        let is_built_in =
            |name: &str| CONSTANTS.iter().any(|known| known.0 == name) && !self.defined.contains(name);
        if !names_in(&tokens).all(|(name, _)| self.values.contains_key(name) || is_built_in(name)) {
            return Ok(Parameter::Varying(source));
        }
        let computed = Computed::new(&source, self.vocabulary)?;
        let column = |&input: &usize| Column::filled(self.values[self.vocabulary.names[input].as_str()], 1);
        let number = computed.values(computed.inputs.iter().map(column).collect(), 1)[0];
        if number.is_finite() {
            Ok(Parameter::Number(number))
        } else {
            Err(source.error("this is not a finite number"))
        }
    }
}

impl Computed {
    fn new(
        source: &Source,
        Vocabulary { names, types, lookups }: Vocabulary<'_>,
    ) -> Result<Self, InputError> {
        let tokens = source.tokens()?;
        if tokens.len() > TOKENS_MAX {
            return Err(source
                .error(format!("an expression may hold {TOKENS_MAX} names, numbers and operators at most")));
        }
        let compile = |inputs: Vec<usize>| {
            let mut scope = Scope::new(lookups, 0);
            for &input in &inputs {
                let term = Term::kept(scope.assembler.new_columns(1), types[input], When::Start);
                scope.names.insert(&names[input], Meaning::Term(term));
            }
            let term = parse(&mut scope, tokens.clone())?;
            require(Type::Number, &term).map(|()| Self {
                program: scope.assembler.finish(),
                inputs,
                column: term.column,
            })
        };
        let used = BTreeSet::from_iter(names_in(&tokens).map(|(name, _)| name));
        let all = 0..names.len();
        // With every input declared, a mistake can suggest one.
        compile(all.clone().filter(|&input| used.contains(names[input].as_str())).collect())
            .or_else(|_| compile(all.collect()))
            .map_err(|mistake| source.blame(mistake))
    }

    fn values(&self, mut columns: Vec<Column>, rows: usize) -> Vec<f64> {
        columns.resize(self.program.columns, Column::filled(0.0, rows));
        self.program.run(&mut columns, Run { drawer: &mut Given, edge: None, after_step: &mut |_, _| () });
        columns[self.column].to_vec()
    }
}

/// For a program whose inputs are in their columns already.
struct Given;

impl Drawer for Given {
    fn begin(&mut self, _step: u32) -> bool {
        true
    }

    fn draw(&mut self, _input: usize, _parameters: &[&[f64]], _out: &mut [f64]) {}

    fn layer(
        &mut self,
        _input: usize,
        _parameters: &[&[f64]],
        _from: &[f64],
        _size: &[f64],
        _out: &mut [f64],
    ) {
    }
}
