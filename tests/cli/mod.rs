//! The binary on its own, as a user runs it.

mod command_files;
mod commands;
mod csv_columns;
mod environment;
mod inspect;
mod run;
mod seeds;
mod table;
mod tolerance;
mod up;
mod wasm;
