//! Receipts: a completed job's intent, signed reports and result, in one file that anyone can check.
//! `docs/users/reference/receipts.md` has the format.

mod error;
mod figures;
mod format;
mod lines;
mod replay;
mod tiling;
mod totals;
mod verifier;

pub use error::{Error, Flaw};
pub use format::{Artifact, Batch, ChunkEntry, Figures, Header, Line, RoundEntry};
pub use replay::Checked;
pub use verifier::{Signed, Signer, Verified, Verifier};
