//! Families with a least and a greatest value.

use super::{POSITIVE_MOMENTS, sampler, two};
use crate::random::family::Inverse::{OfRank, OfScore};
use crate::random::family::{
    Conversion, Family, Flaw, Numbers, Rule, Sampler, Sketch, Values, may_have, needs,
};
use crate::random::rank::{Rank, ln_rest};
use crate::random::samplers;
use crate::random::scores::rank_of;
use crate::random::special::{beta_logit_at, beta_rank};
use crate::random::stream::Stream;

pub(super) const UNIFORM: Family = Family {
    name: "uniform",
    parameters: &[needs("min", Rule::Place), needs("max", Rule::Next)],
    conversions: &[],
    values: Values::Real,
    inverse: OfScore(|[min, max, ..], score| {
        min + (max - min) * rank_of(score).min(1.0 - f64::EPSILON / 2.0)
    }),
    rank: |[min, max, ..], value| Rank::of_share((value - min) / (max - min)),
    sampler: sampler!(uniform, |[min, max, ..], point| min + (max - min) * point),
    start: Some(|sketch| two(sketch.low, sketch.high)),
};

pub(super) const LOGUNIFORM: Family = Family {
    name: "loguniform",
    parameters: &[needs("min", Rule::Positive), needs("max", Rule::Next)],
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[min, max, ..], rank| {
        (min * libm::exp((libm::log(max) - libm::log(min)) * rank.below())).min(max)
    }),
    rank: |[min, max, ..], value| {
        Rank::of_share((libm::log(value) - libm::log(min)) / (libm::log(max) - libm::log(min)))
    },
    sampler: None,
    start: Some(|sketch| two(sketch.positive_low, sketch.high)),
};

pub(super) const TRIANGULAR: Family = Family {
    name: "triangular",
    parameters: &[needs("min", Rule::Place), needs("mode", Rule::Next), needs("max", Rule::Next)],
    conversions: &[],
    values: Values::Real,
    inverse: OfRank(|[min, mode, max, _], rank| trapezoid_at([min, mode, mode, max], rank)),
    rank: |[min, mode, max, _], value| trapezoid_rank([min, mode, mode, max], value),
    sampler: sampler!(uniform, |[min, mode, max, _], point| triangular(min, mode, max, point)),
    start: Some(|sketch| [sketch.low, sketch.mean, sketch.high, 0.0]),
};

pub(super) const TRAPEZOIDAL: Family = Family {
    name: "trapezoidal",
    parameters: &[
        needs("min", Rule::Place),
        needs("left", Rule::Next),
        needs("right", Rule::Next),
        needs("max", Rule::Next),
    ],
    conversions: &[],
    values: Values::Real,
    inverse: OfRank(trapezoid_at),
    rank: trapezoid_rank,
    sampler: None,
    start: Some(|&Sketch { low, mean, high, .. }| [low, low.midpoint(mean), mean.midpoint(high), high]),
};

pub(super) const PERT: Family = Family {
    name: "pert",
    parameters: &[
        needs("min", Rule::Place),
        needs("mode", Rule::Next),
        needs("max", Rule::Next),
        may_have("lambda", Rule::Weight, 4.0),
    ],
    conversions: &[],
    values: Values::Real,
    inverse: OfRank(|numbers @ [min, _, max, _], rank| {
        let [alpha, beta] = pert_shapes(numbers);
        let place = Rank::of_logit(beta_logit_at(alpha, beta, rank));
        if place.is_lower() { min + (max - min) * place.below() } else { max - (max - min) * place.above() }
    }),
    rank: |numbers @ [min, _, max, _], value| {
        let [alpha, beta] = pert_shapes(numbers);
        beta_rank(alpha, beta, logit_between(min, max, value))
    },
    sampler: Some(Sampler {
        one: |numbers @ [min, _, max, _], stream| {
            let [alpha, beta] = pert_shapes(numbers);
            min + (max - min) * samplers::beta(alpha, beta, stream)
        },
        column: None,
    }),
    start: Some(|sketch| [sketch.low, sketch.mean, sketch.high, 4.0]),
};

pub(super) const BETA: Family = Family {
    name: "beta",
    parameters: &[needs("alpha", Rule::Positive), needs("beta", Rule::Positive)],
    conversions: &[Conversion {
        parameters: POSITIVE_MOMENTS,
        convert: |[mean, std_dev, ..]| {
            let widest = (mean * (1.0 - mean)).sqrt();
            match mean {
                1.0.. => Err(Flaw::of("mean", "below 1", mean)),
                _ if std_dev >= widest => {
                    Err(Flaw::of("std_dev", &format!("below {widest} for this mean"), std_dev))
                }
                _ => Ok(beta_of_moments(mean, std_dev)),
            }
        },
    }],
    values: Values::Positive,
    inverse: OfRank(|[alpha, beta, ..], rank| Rank::of_logit(beta_logit_at(alpha, beta, rank)).below()),
    rank: |[alpha, beta, ..], value| beta_rank(alpha, beta, logit_between(0.0, 1.0, value)),
    sampler: sampler!(stream, |[alpha, beta, ..], stream| samplers::beta(alpha, beta, stream)),
    start: Some(start_in_unit_interval),
};

pub(super) const KUMARASWAMY: Family = Family {
    name: "kumaraswamy",
    parameters: BETA.parameters,
    conversions: &[],
    values: Values::Positive,
    inverse: OfRank(|[alpha, beta, ..], rank| libm::exp(ln_rest(rank.ln_above / beta) / alpha)),
    rank: |[alpha, beta, ..], value| Rank::of_ln_above(beta * ln_rest(alpha * libm::log(value.min(1.0)))),
    sampler: None,
    start: Some(|sketch| {
        let alpha = 1.0 / sketch.ln_std_dev;
        two(alpha, libm::exp(-alpha * sketch.ln_mean) / 2.0)
    }),
};

fn triangular(min: f64, mode: f64, max: f64, point: f64) -> f64 {
    let width = max - min;
    if point * width < mode - min {
        min + (point * width).sqrt() * (mode - min).sqrt()
    } else {
        max - ((1.0 - point) * width).sqrt() * (max - mode).sqrt()
    }
}

fn trapezoid_at([min, left, right, max]: Numbers, rank: Rank) -> f64 {
    // Areas are in units of half the top's height.
    let area = (max - min) + (right - left);
    let below = rank.below() * area;
    let above = rank.above() * area;
    if below < left - min {
        min + below.sqrt() * (left - min).sqrt()
    } else if above < max - right {
        max - above.sqrt() * (max - right).sqrt()
    } else {
        (left + (below - (left - min)) / 2.0).clamp(left, right)
    }
}

fn trapezoid_rank([min, left, right, max]: Numbers, value: f64) -> Rank {
    let area = (max - min) + (right - left);
    let of_slope = |run: f64, slope: f64| Rank::of_share(run / slope * run / area);
    match value {
        _ if value >= max => Rank::HIGHEST,
        _ if value <= min => Rank::LOWEST,
        _ if value < left => of_slope(value - min, left - min),
        _ if value > right => of_slope(max - value, max - right).flipped(),
        _ => Rank::of_share(((left - min) + 2.0 * (value - left)) / area),
    }
}

fn pert_shapes([min, mode, max, lambda]: Numbers) -> [f64; 2] {
    let place = if max > min { (mode - min) / (max - min) } else { 0.5 };
    [1.0 + lambda * place, 1.0 + lambda * (1.0 - place)]
}

fn logit_between(min: f64, max: f64, value: f64) -> f64 {
    if value >= max { f64::INFINITY } else { libm::log((value - min).max(0.0) / (max - value)) }
}

fn beta_of_moments(mean: f64, std_dev: f64) -> Numbers {
    let total = mean * (1.0 - mean) / (std_dev * std_dev) - 1.0;
    two(mean * total, (1.0 - mean) * total)
}

fn start_in_unit_interval(sketch: &Sketch) -> Numbers {
    let widest = (sketch.mean * (1.0 - sketch.mean)).sqrt();
    beta_of_moments(sketch.mean, sketch.std_dev.min(0.9 * widest))
}
