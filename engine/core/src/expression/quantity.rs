use std::sync::Arc;

use super::compiler::Compiler;
use super::lexer::{TOKENS_MAX, blame};
use super::lexer::{Token, tokenize};
use super::{Program, Type};
use crate::{Field, InputError};

/// A number in a `[model]` table, or an expression over the job's inputs.
#[derive(Debug, Clone)]
pub struct Quantity(Source);

#[derive(Debug, Clone)]
enum Source {
    Fixed(f64),
    /// With the inputs that its first columns hold, and the column of its value.
    Computed(Arc<(Program, Vec<usize>, usize)>),
}

impl Quantity {
    pub(crate) fn read(field: Field<'_>, names: &[String], types: &[Type]) -> Result<Self, InputError> {
        let Ok(text) = field.text() else {
            return field
                .number()
                .map(Self::from)
                .map_err(|_| field.mismatch("a number, or an expression in quotes"));
        };
        let tokens = tokenize(text).map_err(|mistake| blame(field, mistake))?;
        if tokens.len() > TOKENS_MAX {
            return Err(field
                .error(format!("an expression may hold {TOKENS_MAX} names, numbers and operators at most")));
        }
        let compile = |inputs: &[usize]| {
            let mut compiler = Compiler::default();
            inputs.iter().for_each(|&input| compiler.declare(&names[input], types[input]));
            compiler.define("", tokens.clone()).map(|()| (compiler.names[""].0, compiler.program))
        };
        let all: Vec<_> = (0..names.len()).collect();
        let is_used = |&input: &usize| tokens.iter().any(|(token, _)| *token == Token::Name(&names[input]));
        let used: Vec<_> = all.iter().copied().filter(is_used).collect();
        // With every input declared, a mistake can suggest one.
        let (column, program) =
            compile(&used).or_else(|_| compile(&all)).map_err(|mistake| blame(field, mistake))?;
        let is_fixed = used.is_empty();
        let quantity = Self(Source::Computed(Arc::new((program, used, column))));
        Ok(if is_fixed { quantity.values(&[], 1)[0].into() } else { quantity })
    }

    /// None if it depends on an input.
    pub fn fixed(&self) -> Option<f64> {
        if let Source::Fixed(value) = self.0 { Some(value) } else { None }
    }

    /// One for each row of the `inputs`, which are columns.
    pub fn values(&self, inputs: &[Vec<f64>], rows: usize) -> Vec<f64> {
        let (program, used, column) = match &self.0 {
            Source::Fixed(value) => return vec![*value; rows],
            Source::Computed(computed) => &**computed,
        };
        let mut columns: Vec<_> = used.iter().map(|&input| inputs[input].clone()).collect();
        columns.resize(program.columns, vec![0.0; rows]);
        program.run(&mut columns);
        columns.swap_remove(*column)
    }
}

impl From<f64> for Quantity {
    fn from(value: f64) -> Self {
        Self(Source::Fixed(value))
    }
}
