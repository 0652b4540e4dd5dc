//! One job cannot hurt the rest. `benches/scenarios.rs` measures the sentinel's memory.

mod deleting;
mod killers;
mod long_chunks;
mod names;
mod readers;
mod slow_steps;
