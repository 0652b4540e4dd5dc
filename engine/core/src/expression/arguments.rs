//! What a function is called with, and the checks on that.

use std::ops::{Range, RangeInclusive};

use super::assembler::Term;
use super::{Mistake, Type};

pub(super) struct Call<'a> {
    pub(super) name: &'a str,
    pub(super) operands: Vec<Term>,
    pub(super) span: Range<usize>,
}

impl Call<'_> {
    pub(super) fn takes(&self, wanted: RangeInclusive<usize>) -> Result<(), Mistake> {
        let given = self.operands.len();
        if wanted.contains(&given) {
            return Ok(());
        }
        let counts = Vec::from_iter(wanted.map(|count| count.to_string())).join(" or ");
        Err(self.mistake(format!("`{}` takes {counts} argument(s), but has {given}", self.name)))
    }

    pub(super) fn takes_numbers(&self, wanted: RangeInclusive<usize>) -> Result<(), Mistake> {
        self.takes(wanted)?;
        self.operands.iter().try_for_each(|term| require(Type::Number, term))
    }

    pub(super) fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::new(message, &self.span)
    }
}

/// A flag counts as a number, but a number is never taken for a flag.
pub(super) fn require(kind: Type, term: &Term) -> Result<(), Mistake> {
    let message = match (kind, term.kind) {
        (Type::Number, Type::Flag) => return Ok(()),
        _ if kind == term.kind => return Ok(()),
        (Type::Flag, Type::Number) => "expected true or false, found a number; compare it, as in `x > 0`",
        (Type::Text, _) => "expected text, found a number",
        _ => {
            "this is text, which can only be compared, as in `x == 'dry'`; a number has no quotes, dice are \
             written { dice = \"3d6\" }, and an expression belongs in `[values]`"
        }
    };
    Err(Mistake::new(message, &term.span))
}

/// The kind of something that is either of two.
pub(super) fn either(one: &Term, other: &Term) -> Result<Type, Mistake> {
    if one.kind == other.kind {
        return Ok(one.kind);
    }
    require(Type::Number, one).and(require(Type::Number, other)).map(|()| Type::Number)
}
