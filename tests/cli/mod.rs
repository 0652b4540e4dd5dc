//! The binary on its own, as a user runs it.

mod command_files;
mod commands;
mod csv_columns;
mod environment;
mod fit;
mod inspect;
mod lists;
mod run;
mod seeds;
mod sheets;
mod table;
mod tolerance;
mod up;
mod wasm;
