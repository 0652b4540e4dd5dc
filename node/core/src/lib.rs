//! A node's lifecycle, claims and outbox, as a state machine without I/O.
//!
//! A driver (the native node, a browser tab, a simulation) feeds it [`Event`]s with the time, and
//! carries out the [`Action`]s that it asks for. Time is any monotonic clock: a node never reads the
//! date, so a wrong or jumping one cannot hurt it.

mod backoff;
mod claims;
mod machine;
#[cfg(test)]
mod tests;
mod wire;

pub use backoff::Backoff;
pub use machine::{Action, Event, Exit, Lifecycle, Machine, Settings, slack};
pub use wire::{Call, CallError, Lane, Reply, Request, Signer};
