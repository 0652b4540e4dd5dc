//! The scheduling rules, as plain functions of state and `now`.
//!
//! The sentinel locks a job, loads what a rule needs, applies it and writes back what changed.
//! The rules know reports and rounds, and no model.

mod abilities;
mod age;
mod audit;
pub mod burst;
mod credit;
mod dispatch;
mod lease;
mod retry;
mod settle;
mod sizing;
mod state;
mod strikes;
mod trust;

pub use abilities::Abilities;
pub use age::{Age, Version, retired_engine_versions};
pub use audit::{Withdrawal, choose_audits};
pub use credit::{Credits, credits};
pub use dispatch::{Backlog, Dispatch, Fleet, NodeState, Offer, dispatch};
pub use lease::{Timing, is_outage, renew, request_gap};
pub use settle::{
    AcceptedReport, BatchSignature, Delivery, Evidence, FinishedAudit, LockedRows, Settlement, settle,
};
pub use sizing::Pace;
pub use state::{Audited, Cancellation, ClaimState, ClaimStatus, JobState, JobTerms, Time};
pub use strikes::Strikes;
pub use trust::{PROBATION_AUDITS, Role, Trust};
