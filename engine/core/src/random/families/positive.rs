//! Families of amounts, which lean to the right of zero.

use std::f64::consts::LN_2;

use super::{POSITIVE_MOMENTS, SHAPE_AND_SCALE, two};
use crate::lanes::reshape;
use crate::maths;
use crate::random::columns::{fill_normal, fill_uniform};
use crate::random::family::Inverse::{OfRank, OfScore};
use crate::random::family::{Conversion, Family, Numbers, Rule, Sampler, Sketch, Values, needs};
use crate::random::rank::{Rank, ln_rest, ln_sum, softplus};
use crate::random::samplers;
use crate::random::scores::ln_rank_of;
use crate::random::special::{beta_logit_at, beta_rank, gamma_rank, invert, ln_gamma_at};

pub(super) const LOGNORMAL: Family = Family {
    name: "lognormal",
    parameters: &[needs("mu", Rule::Shape), needs("sigma", Rule::NotNegative)],
    conversions: &[Conversion {
        parameters: &[needs("mean", Rule::Positive), needs("std_dev", Rule::NotNegative)],
        convert: |[mean, std_dev, ..]| {
            let variance = libm::log1p((std_dev / mean) * (std_dev / mean));
            Ok(two(libm::log(mean) - variance / 2.0, variance.sqrt()))
        },
    }],
    values: Values::Positive,
    inverse: OfScore(|[mu, sigma, ..], score| libm::exp(mu + sigma * score)),
    rank: |[mu, sigma, ..], value| Rank::of_score((libm::log(value) - mu) / sigma),
    sampler: Some(Sampler {
        one: |[mu, sigma, ..], stream| libm::exp(mu + sigma * stream.normal()),
        column: Some(|[mu, sigma, ..], streams, column| {
            let mut powers = vec![0.0; column.len()];
            fill_normal(streams, &mut powers, |score| mu + sigma * score);
            maths::exp(column, &powers);
        }),
    }),
    start: Some(|sketch| two(sketch.ln_mean, sketch.ln_std_dev)),
};

pub(super) const EXPONENTIAL: Family = Family {
    name: "exponential",
    parameters: &[needs("rate", Rule::Positive)],
    conversions: &[Conversion {
        parameters: &[needs("mean", Rule::Positive)],
        convert: |[mean, ..]| Ok(two(1.0 / mean, 0.0)),
    }],
    values: Values::Positive,
    inverse: OfRank(|[rate, ..], rank| -rank.ln_above / rate),
    rank: |[rate, ..], value| Rank::of_ln_above(-rate * value),
    sampler: Some(Sampler {
        one: |[rate, ..], stream| -libm::log(1.0 - stream.uniform()) / rate,
        column: Some(|[rate, ..], streams, column| {
            let mut tails = vec![0.0; column.len()];
            fill_uniform(streams, &mut tails, |point| 1.0 - point);
            maths::ln(column, &tails);
            reshape(column, |ln_tail| -ln_tail / rate);
        }),
    }),
    start: Some(|sketch| two(1.0 / sketch.mean, 0.0)),
};

pub(super) const GAMMA: Family = Family {
    name: "gamma",
    parameters: SHAPE_AND_SCALE,
    conversions: &[
        Conversion {
            parameters: &[needs("shape", Rule::Positive), needs("rate", Rule::Positive)],
            convert: |[shape, rate, ..]| Ok(two(shape, 1.0 / rate)),
        },
        Conversion {
            parameters: POSITIVE_MOMENTS,
            convert: |[mean, std_dev, ..]| {
                Ok(two((mean / std_dev) * (mean / std_dev), std_dev / mean * std_dev))
            },
        },
    ],
    values: Values::Positive,
    inverse: OfRank(|[shape, scale, ..], rank| scale * libm::exp(ln_gamma_at(shape, rank))),
    rank: |[shape, scale, ..], value| gamma_rank(shape, libm::log(value / scale)),
    sampler: Some(Sampler {
        one: |[shape, scale, ..], stream| scale * libm::exp(samplers::ln_gamma(shape, stream)),
        column: None,
    }),
    start: Some(|sketch| two(gamma_shape(sketch), sketch.mean / gamma_shape(sketch))),
};

pub(crate) const CHI_SQUARED: Family = Family {
    name: "chi_squared",
    parameters: &[needs("df", Rule::Positive)],
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[df, ..], rank| 2.0 * libm::exp(ln_gamma_at(df / 2.0, rank))),
    rank: |[df, ..], value| gamma_rank(df / 2.0, libm::log(value) - LN_2),
    sampler: Some(Sampler {
        one: |[df, ..], stream| 2.0 * libm::exp(samplers::ln_gamma(df / 2.0, stream)),
        column: None,
    }),
    start: Some(|sketch| two(sketch.mean, 0.0)),
};

pub(super) const INVERSE_GAMMA: Family = Family {
    name: "inverse_gamma",
    parameters: SHAPE_AND_SCALE,
    conversions: &[Conversion {
        parameters: POSITIVE_MOMENTS,
        convert: |[mean, std_dev, ..]| {
            let shape = 2.0 + (mean / std_dev) * (mean / std_dev);
            Ok(two(shape, mean * (shape - 1.0)))
        },
    }],
    values: Values::Positive,
    inverse: OfRank(|[shape, scale, ..], rank| scale * libm::exp(-ln_gamma_at(shape, rank.flipped()))),
    rank: |[shape, scale, ..], value| gamma_rank(shape, libm::log(scale / value)).flipped(),
    sampler: Some(Sampler {
        one: |[shape, scale, ..], stream| scale * libm::exp(-samplers::ln_gamma(shape, stream)),
        column: None,
    }),
    start: Some(|sketch| two(gamma_shape(sketch), libm::exp(sketch.ln_mean) * gamma_shape(sketch))),
};

pub(super) const INVERSE_GAUSSIAN: Family = Family {
    name: "inverse_gaussian",
    parameters: &[needs("mean", Rule::Positive), needs("shape", Rule::Positive)],
    conversions: &[Conversion {
        parameters: POSITIVE_MOMENTS,
        convert: |[mean, std_dev, ..]| Ok(two(mean, mean * (mean / std_dev) * (mean / std_dev))),
    }],
    values: Values::Positive,
    inverse: OfRank(|numbers @ [mean, shape, ..], rank| {
        let spread = (mean / shape).sqrt().min(1.0);
        let rank_of = |ln_value| inverse_gaussian_rank(numbers, libm::exp(ln_value));
        libm::exp(invert(rank, libm::log(mean), spread, rank_of))
    }),
    rank: inverse_gaussian_rank,
    sampler: None,
    start: Some(|sketch| two(sketch.mean, sketch.mean / (sketch.ln_std_dev * sketch.ln_std_dev))),
};

pub(super) const F: Family = Family {
    name: "f",
    parameters: &[needs("df1", Rule::Positive), needs("df2", Rule::Positive)],
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[df1, df2, ..], rank| df2 / df1 * libm::exp(beta_logit_at(df1 / 2.0, df2 / 2.0, rank))),
    rank: |[df1, df2, ..], value| beta_rank(df1 / 2.0, df2 / 2.0, libm::log(value * df1 / df2)),
    sampler: None,
    start: Some(|_| two(5.0, 10.0)),
};

pub(super) const LOGLOGISTIC: Family = Family {
    name: "loglogistic",
    parameters: SHAPE_AND_SCALE,
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[shape, scale, ..], rank| scale * libm::exp(rank.logit() / shape)),
    rank: |[shape, scale, ..], value| Rank::of_logit(shape * libm::log(value / scale)),
    sampler: None,
    start: Some(|sketch| two(1.8 / sketch.ln_std_dev, libm::exp(sketch.ln_mean))),
};

pub(super) const BURR: Family = Family {
    name: "burr",
    parameters: &[needs("c", Rule::Positive), needs("k", Rule::Positive), needs("scale", Rule::Positive)],
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[c, k, scale, _], rank| {
        scale * libm::exp((ln_rest(rank.ln_above / k) - rank.ln_above / k) / c)
    }),
    rank: |[c, k, scale, _], value| Rank::of_ln_above(-k * softplus(c * libm::log(value / scale))),
    sampler: None,
    start: Some(|sketch| [1.8 / sketch.ln_std_dev, 1.0, libm::exp(sketch.ln_mean), 0.0]),
};

/// The logarithm of a gamma draw has a variance of about 1 / shape + 1 / shape².
fn gamma_shape(sketch: &Sketch) -> f64 {
    let variance = sketch.ln_std_dev * sketch.ln_std_dev;
    (1.0 + (1.0 + 4.0 * variance).sqrt()) / (2.0 * variance)
}

fn inverse_gaussian_rank([mean, shape, ..]: Numbers, value: f64) -> Rank {
    if value == f64::INFINITY {
        return Rank::HIGHEST;
    }
    let factor = (shape / value).sqrt();
    let near = Rank::of_score(factor * (value / mean - 1.0));
    let ln_mirrored = 2.0 * shape / mean + ln_rank_of(-factor * (value / mean + 1.0));
    let ln_above = near.ln_above + ln_rest((ln_mirrored - near.ln_above).min(0.0));
    Rank::of_both(ln_sum(near.ln_below, ln_mirrored), ln_above)
}
