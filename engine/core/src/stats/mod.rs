//! From reports to intervals.

mod critical;
mod estimate;
mod paired;

pub(crate) use estimate::Estimate;
pub(crate) use paired::{Difference, Paired};

/// The chance on each side of a 95% interval.
pub(crate) const TAIL: f64 = 0.025;
