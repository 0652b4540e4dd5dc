//! A term that is worked out in the middle of a fight. Most are one field, or a field and a number, and
//! those are spared the interpreter.

use super::bytecode::{Program, Registers};
use super::term::Term;
use super::tree::{Binary, Test};
use crate::state::{State, Word};

#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Reading {
    Fixed(f64),
    Field(Word),
    Scaled(Word, f64),
    Compared(Word, Test, f64),
    Computed(Program),
}

impl Reading {
    pub(crate) fn new(term: &Term) -> Result<Self, String> {
        let simple = match term {
            Term::Fixed(value) => Some(Self::Fixed(*value)),
            Term::Load(word) => Some(Self::Field(*word)),
            Term::Binary(operator, operands) => match (*operator, &**operands) {
                (Binary::Compare(test), &[Term::Load(word), Term::Fixed(value)]) => {
                    Some(Self::Compared(word, test, value))
                }
                (
                    Binary::Multiply,
                    &[Term::Load(word), Term::Fixed(factor)] | &[Term::Fixed(factor), Term::Load(word)],
                ) => Some(Self::Scaled(word, factor)),
                _ => None,
            },
            _ => None,
        };
        simple.map_or_else(|| term.lower().map(Self::Computed), Ok)
    }

    #[inline(always)]
    pub(crate) fn value(&self, state: &mut State, registers: &mut Registers) -> f64 {
        // Asked first, since that is quicker than a jump by kind.
        if let Self::Fixed(value) = self { *value } else { self.varying_value(state, registers) }
    }

    #[inline(never)]
    fn varying_value(&self, state: &mut State, registers: &mut Registers) -> f64 {
        let field = |word: &Word| state.words()[word.0 as usize];
        match self {
            Self::Fixed(value) => *value,
            Self::Field(word) => field(word),
            Self::Scaled(word, factor) => field(word) * factor,
            Self::Compared(word, test, value) => test.holds(field(word), *value).into(),
            Self::Computed(program) => program.value(state, registers),
        }
    }
}
