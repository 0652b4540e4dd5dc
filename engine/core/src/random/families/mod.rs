//! Every family of distributions. A new one is a constant in one of these files, and a line in [`FAMILIES`].

mod bounded;
mod centred;
mod counts;
mod extremes;
mod positive;

pub(crate) use positive::CHI_SQUARED;

use super::family::{Family, Parameter, Rule, needs};

pub(crate) const FAMILIES: &[&Family] = &[
    &centred::NORMAL,
    &centred::STUDENT_T,
    &centred::LOGISTIC,
    &centred::LAPLACE,
    &centred::CAUCHY,
    &centred::JOHNSON_SU,
    &bounded::UNIFORM,
    &bounded::LOGUNIFORM,
    &bounded::TRIANGULAR,
    &bounded::TRAPEZOIDAL,
    &bounded::PERT,
    &bounded::BETA,
    &bounded::KUMARASWAMY,
    &positive::LOGNORMAL,
    &positive::EXPONENTIAL,
    &positive::GAMMA,
    &positive::CHI_SQUARED,
    &positive::INVERSE_GAMMA,
    &positive::INVERSE_GAUSSIAN,
    &positive::F,
    &positive::LOGLOGISTIC,
    &positive::BURR,
    &extremes::WEIBULL,
    &extremes::RAYLEIGH,
    &extremes::GUMBEL,
    &extremes::FRECHET,
    &extremes::GEV,
    &extremes::PARETO,
    &extremes::GENERALIZED_PARETO,
    &counts::BERNOULLI,
    &counts::INTEGER,
    &counts::POISSON,
    &counts::BINOMIAL,
    &counts::NEGATIVE_BINOMIAL,
    &counts::GEOMETRIC,
    &counts::HYPERGEOMETRIC,
];

const LOCATION_AND_SCALE: &[Parameter] = &[needs("location", Rule::Place), needs("scale", Rule::Positive)];
const SHAPE_AND_SCALE: &[Parameter] = &[needs("shape", Rule::Positive), needs("scale", Rule::Positive)];
const MOMENTS: &[Parameter] = &[needs("mean", Rule::Place), needs("std_dev", Rule::Positive)];
const POSITIVE_MOMENTS: &[Parameter] = &[needs("mean", Rule::Positive), needs("std_dev", Rule::Positive)];

/// A [`super::family::Sampler`] from one expression, which shapes a normal draw or a uniform one, or reads a stream.
macro_rules! sampler {
    (normal, |$numbers:pat_param, $draw:ident| $value:expr) => {
        sampler!(fill_normal, |$numbers, $draw| $value, Stream::normal)
    };
    (uniform, |$numbers:pat_param, $draw:ident| $value:expr) => {
        sampler!(fill_uniform, |$numbers, $draw| $value, Stream::uniform)
    };
    (stream, |$numbers:pat_param, $draw:ident| $value:expr) => {
        sampler!(fill_each, |$numbers, $draw| $value, std::convert::identity)
    };
    ($fill:ident, |$numbers:pat_param, $draw:ident| $value:expr, $take:path) => {
        Some($crate::random::family::Sampler {
            one: |$numbers, stream| {
                let $draw = $take(stream);
                $value
            },
            column: Some(|$numbers, streams, column| {
                $crate::random::columns::$fill(streams, column, |$draw| $value)
            }),
        })
    };
}
use sampler;

/// Fills the places that a family does not use.
const fn two(first: f64, second: f64) -> [f64; 4] {
    [first, second, 0.0, 0.0]
}
