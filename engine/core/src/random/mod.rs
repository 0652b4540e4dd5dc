//! Random streams, and the distributions drawn from them.
//!
//! The samplers are our own because their bits are part of the engine version: `rand_distr` changes
//! its values between releases, and uses the platform's maths if any other crate enables `std`.

mod correlation;
mod distribution;
mod scores;
mod stream;
mod ziggurat;

pub(crate) use correlation::Correlations;
pub(crate) use distribution::{Distribution, Outcome};
pub(crate) use scores::{rank_of, score_of};
pub use stream::Stream;
pub(crate) use stream::StreamKey;
