//! The options of a line that channels: when to cut the channel short, and when to cast it again at once.

use super::bytecode::Program;
use super::term::Term;
use super::tree::ChannelOptions;
use super::tree::Expression;

/// Bound to a character.
pub(crate) struct Channelling {
    pub(crate) cancel_if: Option<Program>,
    pub(crate) interrupt_if: Option<Program>,
    pub(crate) early_chain_if: Option<Program>,
    pub(crate) chains: bool,
    pub(crate) interrupts_at_once: bool,
    /// Whether the line could be chosen again.
    pub(crate) is_ready: Program,
    /// Chooses among the lines that come before it. It is filled in once every list is bound.
    pub(crate) rivals: Program,
    pub(super) looks_everywhere: bool,
}

impl ChannelOptions {
    pub(super) fn conditions(&self) -> impl Iterator<Item = &Expression> {
        [&self.cancel_if, &self.interrupt_if, &self.early_chain_if].into_iter().flatten()
    }

    /// None if the channel just runs its course.
    pub(super) fn bind(
        &self,
        is_ready: Term,
        term: impl Fn(&Expression) -> Result<Term, String>,
    ) -> Result<Option<Channelling>, String> {
        if !self.chains && self.conditions().next().is_none() {
            return Ok(None);
        }
        let lower =
            |condition: &Option<Expression>| condition.as_ref().map(|it| term(it)?.lower()).transpose();
        Ok(Some(Channelling {
            cancel_if: lower(&self.cancel_if)?,
            interrupt_if: lower(&self.interrupt_if)?,
            early_chain_if: lower(&self.early_chain_if)?,
            chains: self.chains,
            interrupts_at_once: self.interrupts_at_once,
            is_ready: is_ready.lower()?,
            rivals: Program(Vec::new()),
            looks_everywhere: self.looks_everywhere,
        }))
    }
}
