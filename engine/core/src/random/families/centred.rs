//! Families that reach out to both sides of a centre.

use std::f64::consts::{LN_2, PI, SQRT_2};

use super::{LOCATION_AND_SCALE, MOMENTS, sampler, two};
use crate::random::family::Inverse::{OfRank, OfScore};
use crate::random::family::{Conversion, Family, Rule, Values, may_have, needs};
use crate::random::rank::Rank;
use crate::random::samplers;
use crate::random::special::{student_t_at, student_t_rank};
use crate::random::stream::Stream;

pub(super) const NORMAL: Family = Family {
    name: "normal",
    parameters: &[needs("mean", Rule::Place), needs("std_dev", Rule::NotNegative)],
    conversions: &[],
    values: Values::Real,
    inverse: OfScore(|[mean, std_dev, ..], score| mean + std_dev * score),
    rank: |[mean, std_dev, ..], value| Rank::of_score((value - mean) / std_dev),
    sampler: sampler!(normal, |[mean, std_dev, ..], score| mean + std_dev * score),
    start: Some(|sketch| two(sketch.mean, sketch.std_dev)),
};

pub(super) const STUDENT_T: Family = Family {
    name: "student_t",
    parameters: &[
        needs("df", Rule::Positive),
        may_have("location", Rule::Place, 0.0),
        may_have("scale", Rule::NotNegative, 1.0),
    ],
    conversions: &[],
    values: Values::Real,
    inverse: OfRank(|[df, location, scale, _], rank| location + scale * student_t_at(df, rank)),
    rank: |[df, location, scale, _], value| student_t_rank(df, (value - location) / scale),
    sampler: sampler!(stream, |[df, location, scale, _], stream| samplers::student_t(
        df, location, scale, stream
    )),
    start: Some(|sketch| [5.0, sketch.mean, 0.8 * sketch.std_dev, 0.0]),
};

pub(super) const LOGISTIC: Family = Family {
    name: "logistic",
    parameters: LOCATION_AND_SCALE,
    conversions: &[Conversion {
        parameters: MOMENTS,
        convert: |[mean, std_dev, ..]| Ok(two(mean, std_dev * 3f64.sqrt() / PI)),
    }],
    values: Values::Real,
    inverse: OfRank(|[location, scale, ..], rank| location + scale * rank.logit()),
    rank: |[location, scale, ..], value| Rank::of_logit((value - location) / scale),
    sampler: None,
    start: Some(|sketch| two(sketch.mean, 0.55 * sketch.std_dev)),
};

pub(super) const LAPLACE: Family = Family {
    name: "laplace",
    parameters: LOCATION_AND_SCALE,
    conversions: &[Conversion {
        parameters: MOMENTS,
        convert: |[mean, std_dev, ..]| Ok(two(mean, std_dev / SQRT_2)),
    }],
    values: Values::Real,
    inverse: OfRank(|[location, scale, ..], rank| {
        location + scale * if rank.is_lower() { rank.ln_below + LN_2 } else { -rank.ln_above - LN_2 }
    }),
    rank: |[location, scale, ..], value| {
        let lower = Rank::of_ln_below(-(value - location).abs() / scale - LN_2);
        if value > location { lower.flipped() } else { lower }
    },
    sampler: None,
    start: Some(|sketch| two(sketch.mean, 0.7 * sketch.std_dev)),
};

pub(super) const CAUCHY: Family = Family {
    name: "cauchy",
    parameters: LOCATION_AND_SCALE,
    conversions: &[],
    values: Values::Real,
    inverse: OfRank(|[location, scale, ..], rank| {
        location + scale / libm::tan(PI * if rank.is_lower() { -rank.below() } else { rank.above() })
    }),
    rank: |[location, scale, ..], value| {
        let lower = Rank::of_share(libm::atan2(scale, (value - location).abs()) / PI);
        if value > location { lower.flipped() } else { lower }
    },
    sampler: None,
    start: Some(|sketch| two(sketch.mean, 0.4 * sketch.std_dev)),
};

pub(super) const JOHNSON_SU: Family = Family {
    name: "johnson_su",
    parameters: &[
        needs("gamma", Rule::Shape),
        needs("delta", Rule::Positive),
        may_have("location", Rule::Place, 0.0),
        may_have("scale", Rule::Positive, 1.0),
    ],
    conversions: &[],
    values: Values::Real,
    inverse: OfScore(|[gamma, delta, location, scale], score| {
        location + scale * libm::sinh((score - gamma) / delta)
    }),
    rank: |[gamma, delta, location, scale], value| {
        Rank::of_score(gamma + delta * libm::asinh((value - location) / scale))
    },
    sampler: None,
    start: Some(|sketch| [0.0, 1.5, sketch.mean, 1.2 * sketch.std_dev]),
};
