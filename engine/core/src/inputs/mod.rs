//! A variant's inputs: what each is, how they depend on each other, and how they are drawn.

mod correlations;
mod data;
mod drawn;
mod draws;
mod extremes;
mod factor;
mod input;
mod prepared;
mod read;
mod sources;
mod staircase;
mod sums;

pub(crate) use correlations::Correlations;
pub(crate) use data::check_shared_files;
pub use drawn::{Drawn, InputValue};
pub(crate) use draws::{Draws, Origin, Scratch};
pub(crate) use input::{Distribution, Input};
pub(crate) use prepared::{Prepared, Randomness};
pub(crate) use read::{BESIDE, Reader, read_decimal_mark};
pub(crate) use sources::{Sources, source_names};
