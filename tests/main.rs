//! The one integration-test binary. `scripts/test` installs the servers that it starts.

mod accounts;
mod audits;
mod cli;
mod combat;
mod compatibility;
mod containment;
mod docs;
mod engine;
mod hosted;
mod network;
mod operations;
mod physics;
mod platforms;
mod receipts;
mod rules;
mod scenarios;
mod simulation;
mod support;
mod teamwork;
mod worlds;
