//! Archives: a completed job's source, intent, reports and result, in one file that anyone can check. One from a
//! fleet has its nodes' signatures, and is called a receipt.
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
pub use format::{About, Artifact, Batch, ChunkEntry, Figures, Header, Line, RoundEntry, TotalsEntry};
pub use lines::is_archive;
pub use replay::Checked;
pub use verifier::{Signed, Signer, Stated, Verified, Verifier};
