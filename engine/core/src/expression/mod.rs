//! A job's formulas: typed expressions, compiled once into operations on whole columns of iterations.
//!
//! True and false are stored as 1 and 0, and a text as its hash. A comparison with a non-finite operand gives
//! NaN, which spreads to the metric and makes it invalid in that iteration, unless it sits in a branch not taken.

mod arguments;
mod assembler;
mod calls;
mod definitions;
mod figures;
mod functions;
mod lexer;
mod lookup;
mod operation;
mod parser;
mod program;
mod quantity;
mod scope;
mod source;
mod time;
mod written;

use std::ops::Range;

pub(crate) use definitions::{Surroundings, compile};
pub(crate) use lexer::{check_name, name_for};
pub(crate) use lookup::{Lookups, read_lookups};
pub(crate) use operation::Drawer;
pub(crate) use program::{AfterStep, Band, Program, Run};
pub use quantity::Quantity;
pub(crate) use quantity::{Constants, Parameter, Vocabulary};
pub(crate) use written::Signature;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Flag,
    Text,
    /// Only a program can read it.
    List,
}

/// How a column holds a text: 52 bits of its hash.
pub(crate) fn text_code(text: &str) -> f64 {
    use sha2::Digest;
    let hash = sha2::Sha256::digest(text);
    (u64::from_le_bytes(hash.as_chunks::<8>().0[0]) >> 12) as f64
}

/// A mistake in one expression, and the bytes of it that are to blame.
#[derive(Debug)]
struct Mistake {
    message: String,
    span: Range<usize>,
}

impl Mistake {
    fn new(message: impl Into<String>, span: &Range<usize>) -> Self {
        Self { message: message.into(), span: span.clone() }
    }
}
