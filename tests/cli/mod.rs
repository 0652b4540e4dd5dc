//! The binary on its own, as a user runs it.

mod command_files;
mod commands;
mod environment;
mod inspect;
mod run;
mod seeds;
mod tolerance;
mod up;
mod wasm;
