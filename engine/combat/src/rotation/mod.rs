//! Rotations. SimC text and JSON give one `tree`, which is bound to a character (`bind`, `fields`) and
//! `lower`ed to `bytecode`. The `native` back end translates that same bytecode.

mod bind;
mod bytecode;
mod channel;
mod expression;
mod fields;
mod json;
mod lower;
#[cfg(feature = "jit")]
mod native;
mod reading;
mod scope;
mod term;
mod text;
mod tree;

pub(crate) use bind::{Bound, Operation};
pub(crate) use bytecode::{NOTHING, Program, Registers, Skip};
pub(crate) use channel::Channelling;
pub(crate) use lower::Mode;
pub(crate) use reading::Reading;
pub(crate) use scope::Scope;
pub(crate) use term::Term;
pub(crate) use tree::Rotation;

use crate::state::State;

/// A lowered rotation on one of the two back ends.
pub(crate) enum Decider {
    Bytecode(Program),
    #[cfg(feature = "jit")]
    Native(std::sync::Arc<native::Code>),
}

impl Decider {
    /// A machine that Cranelift cannot serve gets bytecode, and the same results.
    pub(crate) fn new(program: Program, wants_native: bool) -> Self {
        #[cfg(feature = "jit")]
        if wants_native && let Some(code) = native::Code::shared(&program) {
            return Self::Native(code);
        }
        #[cfg(not(feature = "jit"))]
        let _ = wants_native;
        Self::Bytecode(program)
    }

    pub(crate) fn is_native(&self) -> bool {
        !matches!(self, Self::Bytecode(_))
    }

    /// The number of the chosen line, or [`NOTHING`].
    #[inline]
    pub(crate) fn decide(&self, state: &mut State, registers: &mut Registers) -> u32 {
        match self {
            Self::Bytecode(program) => program.run(state, registers, |_, _| {}),
            #[cfg(feature = "jit")]
            Self::Native(code) => code.run(state),
        }
    }
}
