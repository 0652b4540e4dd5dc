//! What moves bodies besides Rapier's own step, which suits a game: it damps springs, looks for contacts only
//! between steps, and treats a fall as a staircase.
//!
//! A *step* is cut into *legs* where bodies meet. Each leg is one step of Rapier's, in *substeps*.

mod course;
mod impact;
mod lookout;
mod pair;
mod springs;

pub(crate) use self::course::{Acceleration, Course};
pub(crate) use self::lookout::{Lookout, Watched};
pub(crate) use self::springs::Springs;
