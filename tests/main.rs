//! The one integration-test binary. `scripts/test` installs the servers that it starts.

mod cli;
mod engine;
mod hosted;
mod scenarios;
mod simulation;
mod support;
