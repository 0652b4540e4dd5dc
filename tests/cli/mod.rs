//! The binary on its own, as a user runs it.

mod run;
mod up;
