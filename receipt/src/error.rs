use std::fmt;

use muster_protocol::ClaimId;
use serde::Serialize;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// No receipt at all, or one that only a later release can judge.
    #[error("{0}")]
    Unreadable(Flaw),
    /// A receipt that does not hold.
    #[error(transparent)]
    Flawed(#[from] Flaw),
}

/// What is wrong, and where. Its words may quote the file, so they are not yet safe for a terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
pub struct Flaw {
    /// Counted from 1.
    pub line: u64,
    /// Names the chunk, if the line has one.
    pub claim: Option<ClaimId>,
    /// The path from the top of the line, such as `chunk.end`.
    pub field: Option<String>,
    pub reason: String,
}

impl Flaw {
    pub(crate) fn on(line: u64, reason: impl Into<String>) -> Self {
        Self { line, claim: None, field: None, reason: reason.into() }
    }

    pub(crate) fn at(line: u64, field: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..Self::on(line, reason) }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}", self.line)?;
        if let Some(claim) = self.claim {
            write!(formatter, ", the chunk of claim {claim}")?;
        }
        if let Some(field) = &self.field {
            write!(formatter, ", `{field}`")?;
        }
        write!(formatter, ": {}", self.reason)
    }
}
