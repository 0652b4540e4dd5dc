//! The binary on its own, as a user runs it.

mod commands;
mod inspect;
mod run;
mod up;
mod wasm;
