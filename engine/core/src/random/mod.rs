//! Random streams, and the distributions drawn from them.
//!
//! The distributions are our own because their bits are part of the engine version. `statrs` calls the
//! platform's maths. So does `rand_distr` if any other crate enables `std`, and its values change between releases.

mod bounds;
mod columns;
mod curve;
mod dice;
mod families;
mod family;
mod fixed;
mod form;
mod law;
mod listed;
mod metalog;
mod percentiles;
mod rank;
mod roots;
mod samplers;
mod scores;
mod special;
mod stream;
mod varying;
mod ziggurat;

pub(crate) use bounds::Bounds;
pub(crate) use columns::{fill_normal, fill_uniform};
pub(crate) use curve::Curve;
pub(crate) use dice::Dice;
pub(crate) use families::{CHI_SQUARED, FAMILIES};
pub(crate) use family::{Family, Flaw, Numbers, Rule, Sketch, Values};
pub(crate) use fixed::Fixed;
pub(crate) use form::{Form, Percentile};
pub(crate) use law::Law;
pub(crate) use listed::Outcome;
pub(crate) use rank::Rank;
pub(crate) use roots::root_between;
pub(crate) use scores::{SCORE_ERROR_MAX, density_at, rank_of, ranks_to_scores, score_of};
pub(crate) use special::{student_t_at, student_t_rank};
pub use stream::Stream;
pub(crate) use stream::{StreamKey, fill_streams, unit_interval};
