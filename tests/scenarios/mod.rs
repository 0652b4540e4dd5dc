//! Faults that users of other schedulers have met. `benches/scenarios.rs` has their timing clauses.

mod chaos;
mod database;
mod fairness;
mod large_fleet;
mod leases;
#[cfg(target_os = "linux")]
mod machines;
mod releases;
mod troubled_nodes;
