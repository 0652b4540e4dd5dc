//! Metrics: typed expressions, compiled once into operations on whole columns of iterations.
//!
//! True and false are stored as 1 and 0. A comparison with a non-finite operand gives NaN, which
//! spreads to the metric and makes it invalid in that iteration, unless it sits in a branch not taken.

mod compiler;
mod functions;
mod lexer;
mod order;
mod program;
mod quantity;

use std::ops::Range;

pub(crate) use lexer::check_name;
pub(crate) use order::compile_metrics;
pub(crate) use program::Program;
pub use quantity::Quantity;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Number,
    Flag,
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
