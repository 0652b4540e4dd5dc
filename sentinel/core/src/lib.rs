//! The scheduling rules, as plain functions of state and `now`.
//!
//! The sentinel locks a job, loads what a rule needs, applies it and writes back what changed. The
//! fault simulation calls the same rules on state in memory. They know reports and rounds, no model.

mod abilities;
mod age;
mod audit;
mod bench;
pub mod burst;
mod dispatch;
mod lease;
mod retry;
mod settle;
mod sizing;
mod standing;
mod state;

pub use abilities::Abilities;
pub use age::{Age, Version, retired_engine_versions};
pub use audit::{Withdrawal, choose_audits};
pub use bench::Record;
pub use dispatch::{Backlog, Dispatch, Fleet, NodeState, dispatch};
pub use lease::{Renewal, Timing, is_outage, lapse, renew};
pub use settle::{Delivery, Ledger, Settlement, settle};
pub use sizing::Pace;
pub use standing::{PROBATION_AUDITS, Role, Standing};
pub use state::{Audited, ClaimState, ClaimStatus, JobState, JobTerms, Time};
