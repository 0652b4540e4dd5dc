//! The lowered form, and its interpreter. Every jump goes forward, so every program ends.

use super::tree::{Binary, Test, Unary};
use crate::state::{State, Word};

/// What a program returns if no line applies.
pub(crate) const NOTHING: u32 = u32::MAX;

/// One more than a byte can name, for the second operand of the last.
pub(crate) type Registers = [f64; 257];

/// Operands are in register `at` and the one after it, and a result goes to `at`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Fixed {
        at: u8,
        bits: u64,
    },
    Load {
        at: u8,
        word: Word,
    },
    Store {
        at: u8,
        word: Word,
    },
    Unary {
        at: u8,
        operator: Unary,
    },
    Binary {
        at: u8,
        operator: Binary,
    },
    /// Jumps if the register's truth is `wanted`.
    Branch {
        at: u8,
        wanted: bool,
        to: u32,
    },
    Compare {
        at: u8,
        test: Test,
        wanted: bool,
        to: u32,
    },
    Jump {
        to: u32,
    },
    Return {
        line: u32,
    },
    /// Only in a traced program: why the line is skipped, if the test that follows fails.
    Note {
        line: u32,
        skip: Skip,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Skip {
    Cooldown,
    Cost,
    Requirement,
    LineCooldown,
    Condition,
    /// It passed every test.
    None,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Program(pub(super) Vec<Op>);

impl Program {
    #[inline]
    pub(crate) fn run(
        &self,
        state: &mut State,
        registers: &mut Registers,
        mut note: impl FnMut(u32, Skip),
    ) -> u32 {
        let words = state.words_mut();
        let mut next = 0;
        while let Some(op) = self.0.get(next) {
            next += 1;
            let slot = usize::from;
            match *op {
                Op::Fixed { at, bits } => registers[slot(at)] = f64::from_bits(bits),
                Op::Load { at, word } => registers[slot(at)] = words[word.0 as usize],
                Op::Store { at, word } => words[word.0 as usize] = registers[slot(at)],
                Op::Unary { at, operator } => registers[slot(at)] = operator.of(registers[slot(at)]),
                Op::Binary { at, operator } => {
                    registers[slot(at)] = operator.of(registers[slot(at)], registers[slot(at) + 1])
                }
                Op::Branch { at, wanted, to } if (registers[slot(at)] != 0.0) == wanted => next = to as usize,
                Op::Compare { at, test, wanted, to }
                    if test.holds(registers[slot(at)], registers[slot(at) + 1]) == wanted =>
                {
                    next = to as usize;
                }
                Op::Branch { .. } | Op::Compare { .. } => {}
                Op::Jump { to } => next = to as usize,
                Op::Return { line } => return line,
                Op::Note { line, skip } => note(line, skip),
            }
        }
        NOTHING
    }

    /// For a program that was made from one term.
    #[inline(never)]
    pub(crate) fn value(&self, state: &mut State, registers: &mut Registers) -> f64 {
        self.run(state, registers, |_, _| {});
        registers[0]
    }
}
