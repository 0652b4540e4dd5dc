//! Families of the largest, the weakest and whatever exceeds a threshold.

use std::f64::consts::{EULER_GAMMA, PI};

use super::{LOCATION_AND_SCALE, MOMENTS, POSITIVE_MOMENTS, SHAPE_AND_SCALE, two};
use crate::random::family::Inverse::OfRank;
use crate::random::family::{Conversion, Family, Numbers, Rule, Values, may_have, needs};
use crate::random::rank::Rank;
use crate::random::roots::root_near;

pub(super) const WEIBULL: Family = Family {
    name: "weibull",
    parameters: SHAPE_AND_SCALE,
    conversions: &[Conversion {
        parameters: POSITIVE_MOMENTS,
        convert: |[mean, std_dev, ..]| Ok(weibull_of_moments(mean, std_dev)),
    }],
    values: Values::Positive,
    inverse: OfRank(|[shape, scale, ..], rank| scale * libm::exp(-rank.flipped().gumbel() / shape)),
    rank: |[shape, scale, ..], value| Rank::of_gumbel(-shape * libm::log(value / scale)).flipped(),
    sampler: None,
    start: Some(|sketch| two(1.28 / sketch.ln_std_dev, libm::exp(sketch.ln_mean + 0.45 * sketch.ln_std_dev))),
};

pub(super) const RAYLEIGH: Family = Family {
    name: "rayleigh",
    parameters: &[needs("scale", Rule::Positive)],
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[scale, ..], rank| scale * (-2.0 * rank.ln_above).sqrt()),
    rank: |[scale, ..], value| Rank::of_ln_above(-0.5 * (value / scale) * (value / scale)),
    sampler: None,
    start: Some(|sketch| two(0.8 * sketch.mean, 0.0)),
};

pub(super) const GUMBEL: Family = Family {
    name: "gumbel",
    parameters: LOCATION_AND_SCALE,
    conversions: &[Conversion {
        parameters: MOMENTS,
        convert: |[mean, std_dev, ..]| Ok(gumbel_of_moments(mean, std_dev)),
    }],
    values: Values::Real,
    inverse: OfRank(|[location, scale, ..], rank| location + scale * rank.gumbel()),
    rank: |[location, scale, ..], value| Rank::of_gumbel((value - location) / scale),
    sampler: None,
    start: Some(|sketch| gumbel_of_moments(sketch.mean, sketch.std_dev)),
};

pub(super) const FRECHET: Family = Family {
    name: "frechet",
    parameters: SHAPE_AND_SCALE,
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[shape, scale, ..], rank| scale * libm::exp(rank.gumbel() / shape)),
    rank: |[shape, scale, ..], value| Rank::of_gumbel(shape * libm::log(value / scale)),
    sampler: None,
    start: Some(|sketch| two(1.28 / sketch.ln_std_dev, libm::exp(sketch.ln_mean - 0.45 * sketch.ln_std_dev))),
};

pub(super) const GEV: Family = Family {
    name: "gev",
    parameters: &[
        needs("location", Rule::Place),
        needs("scale", Rule::Positive),
        needs("shape", Rule::Shape),
    ],
    conversions: &[],
    values: Values::Real,
    inverse: OfRank(|[location, scale, shape, _], rank| location + scale * bent(rank.gumbel(), shape)),
    rank: |[location, scale, shape, _], value| Rank::of_gumbel(unbent((value - location) / scale, shape)),
    sampler: None,
    start: Some(|sketch| gumbel_of_moments(sketch.mean, sketch.std_dev)),
};

pub(super) const PARETO: Family = Family {
    name: "pareto",
    parameters: SHAPE_AND_SCALE,
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[shape, scale, ..], rank| scale * libm::exp(-rank.ln_above / shape)),
    rank: |[shape, scale, ..], value| Rank::of_ln_above(-shape * libm::log(value / scale)),
    sampler: None,
    start: Some(|sketch| two(1.0 / (sketch.ln_mean - libm::log(sketch.positive_low)), sketch.positive_low)),
};

pub(super) const GENERALIZED_PARETO: Family = Family {
    name: "generalized_pareto",
    parameters: &[
        may_have("location", Rule::Place, 0.0),
        needs("scale", Rule::Positive),
        needs("shape", Rule::Shape),
    ],
    conversions: &[],
    values: Values::Real,
    inverse: OfRank(|[location, scale, shape, _], rank| location + scale * bent(-rank.ln_above, shape)),
    rank: |[location, scale, shape, _], value| Rank::of_ln_above(-unbent((value - location) / scale, shape)),
    sampler: None,
    start: Some(|sketch| [sketch.low, sketch.mean - sketch.low, 0.1, 0.0]),
};

/// A positive `shape` makes the upper tail heavy, and a negative one ends it.
fn bent(value: f64, shape: f64) -> f64 {
    if shape == 0.0 { value } else { libm::expm1(shape * value) / shape }
}

fn unbent(value: f64, shape: f64) -> f64 {
    if shape == 0.0 { value } else { libm::log1p((shape * value).max(-1.0)) / shape }
}

fn gumbel_of_moments(mean: f64, std_dev: f64) -> Numbers {
    let scale = std_dev * 6f64.sqrt() / PI;
    two(mean - EULER_GAMMA * scale, scale)
}

fn weibull_of_moments(mean: f64, std_dev: f64) -> Numbers {
    let spread = std_dev / mean;
    let wanted = libm::log1p(spread * spread);
    let ln_inverse_shape = root_near(libm::log(spread), 0.5, |ln_inverse| {
        let inverse = libm::exp(ln_inverse);
        (libm::lgamma(1.0 + 2.0 * inverse) - 2.0 * libm::lgamma(1.0 + inverse)) / wanted - 1.0
    });
    let inverse = libm::exp(ln_inverse_shape);
    two(1.0 / inverse, mean * libm::exp(-libm::lgamma(1.0 + inverse)))
}
