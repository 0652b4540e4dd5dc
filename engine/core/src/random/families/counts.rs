//! Families of whole numbers, and of true and false.

use super::{POSITIVE_MOMENTS, sampler, two};
use crate::random::family::Inverse::OfRank;
use crate::random::family::{Conversion, Family, Flaw, Numbers, Rule, Sampler, Values, needs};
use crate::random::rank::Rank;
use crate::random::roots::least_whole;
use crate::random::samplers;
use crate::random::special::{beta_rank, gamma_rank, ln_beta};
use crate::random::stream::Stream;

/// True has the low ranks, where floats can tell the smallest chances apart.
pub(super) const BERNOULLI: Family = Family {
    name: "bernoulli",
    parameters: &[needs("p", Rule::Chance)],
    conversions: &[],
    values: Values::Flags,
    inverse: OfRank(|[p, ..], rank| f64::from(rank.below() < p || p == 1.0)),
    rank: |[p, ..], value| binomial_rank(two(1.0, p), value),
    sampler: sampler!(uniform, |[p, ..], point| f64::from(point < p)),
    start: None,
};

pub(super) const INTEGER: Family = Family {
    name: "integer",
    parameters: &[needs("min", Rule::Whole), needs("max", Rule::NextWhole)],
    conversions: &[],
    values: Values::Whole,
    inverse: OfRank(|[min, max, ..], rank| integer(min, max, rank.below())),
    rank: |[min, max, ..], value| Rank::of_share((value - min + 1.0) / (max - min + 1.0)),
    sampler: sampler!(uniform, |[min, max, ..], point| integer(min, max, point)),
    start: Some(|sketch| two(libm::ceil(sketch.low), libm::floor(sketch.high))),
};

pub(super) const POISSON: Family = Family {
    name: "poisson",
    parameters: &[needs("mean", Rule::Expected)],
    conversions: &[],
    values: Values::Whole,
    inverse: OfRank(|numbers @ [mean, ..], rank| count_at(poisson_rank, numbers, mean, mean, rank)),
    rank: poisson_rank,
    sampler: Some(Sampler { one: |[mean, ..], stream| samplers::poisson(mean, stream), column: None }),
    start: Some(|sketch| two(sketch.mean, 0.0)),
};

pub(super) const BINOMIAL: Family = Family {
    name: "binomial",
    parameters: &[needs("n", Rule::Count), needs("p", Rule::Chance)],
    conversions: &[],
    values: Values::Whole,
    inverse: OfRank(|numbers @ [n, p, ..], rank| {
        count_at(binomial_rank, numbers, n * p, n * p * (1.0 - p), rank)
    }),
    rank: binomial_rank,
    sampler: Some(Sampler { one: |[n, p, ..], stream| samplers::binomial(n, p, stream), column: None }),
    start: Some(|sketch| {
        let p = (1.0 - sketch.std_dev * sketch.std_dev / sketch.mean).max(0.01);
        let n = libm::round(sketch.mean / p).max(libm::floor(sketch.high));
        two(n, sketch.mean / n)
    }),
};

/// The failures before the nth success.
pub(super) const NEGATIVE_BINOMIAL: Family = Family {
    name: "negative_binomial",
    parameters: &[needs("n", Rule::Positive), needs("p", Rule::PositiveChance)],
    conversions: &[Conversion {
        parameters: POSITIVE_MOMENTS,
        convert: |[mean, std_dev, ..]| {
            if std_dev * std_dev <= mean {
                let rule = format!("above the root of `mean` ({}); with less, use `poisson`", mean.sqrt());
                return Err(Flaw::of("std_dev", &rule, std_dev));
            }
            Ok(negative_binomial_of_moments(mean, std_dev * std_dev))
        },
    }],
    values: Values::Whole,
    inverse: OfRank(|numbers @ [n, p, ..], rank| {
        let mean = n * (1.0 - p) / p;
        count_at(negative_binomial_rank, numbers, mean, mean / p, rank)
    }),
    rank: negative_binomial_rank,
    sampler: Some(Sampler {
        one: |[n, p, ..], stream| {
            let ln_mean = samplers::ln_gamma(n, stream) + libm::log1p(-p) - libm::log(p);
            samplers::poisson(libm::exp(ln_mean), stream)
        },
        column: None,
    }),
    start: Some(|sketch| {
        negative_binomial_of_moments(sketch.mean, (sketch.std_dev * sketch.std_dev).max(1.01 * sketch.mean))
    }),
};

/// The trials up to and including the first success.
pub(super) const GEOMETRIC: Family = Family {
    name: "geometric",
    parameters: &[needs("p", Rule::PositiveChance)],
    conversions: &[],
    values: Values::Whole,
    inverse: OfRank(|[p, ..], rank| geometric(p, rank.ln_above)),
    rank: |[p, ..], value| {
        if value < 1.0 { Rank::LOWEST } else { Rank::of_ln_above(value * libm::log1p(-p)) }
    },
    sampler: Some(Sampler {
        one: |[p, ..], stream| geometric(p, libm::log1p(-stream.uniform())),
        column: None,
    }),
    start: Some(|sketch| two(1.0 / sketch.mean, 0.0)),
};

pub(super) const HYPERGEOMETRIC: Family = Family {
    name: "hypergeometric",
    parameters: &[
        needs("population", Rule::Count),
        needs("successes", Rule::Part),
        needs("draws", Rule::Part),
    ],
    conversions: &[],
    values: Values::Whole,
    inverse: OfRank(|numbers @ [population, successes, draws, _], rank| {
        let mean = draws * successes / population;
        let variance = mean * (1.0 - successes / population) * (1.0 - draws / population);
        count_at(hypergeometric_rank, numbers, mean, variance, rank)
    }),
    rank: hypergeometric_rank,
    sampler: None,
    start: None,
};

fn count_at(
    rank_of: fn(Numbers, f64) -> Rank,
    numbers: Numbers,
    mean: f64,
    variance: f64,
    rank: Rank,
) -> f64 {
    least_whole(mean + variance.sqrt() * rank.score(), |count| {
        rank_of(numbers, count).logit() >= rank.logit()
    })
}

fn integer(min: f64, max: f64, point: f64) -> f64 {
    (min + ((max - min + 1.0) * point) as i64 as f64).min(max)
}

fn geometric(p: f64, ln_above: f64) -> f64 {
    libm::ceil(ln_above / libm::log1p(-p)).max(1.0)
}

fn poisson_rank([mean, ..]: Numbers, count: f64) -> Rank {
    if count < 0.0 { Rank::LOWEST } else { gamma_rank(count + 1.0, libm::log(mean)).flipped() }
}

fn binomial_rank([n, p, ..]: Numbers, count: f64) -> Rank {
    match count {
        ..0.0 => Rank::LOWEST,
        _ if count >= n => Rank::HIGHEST,
        _ => beta_rank(count + 1.0, n - count, Rank::of_share(p).logit()).flipped(),
    }
}

fn negative_binomial_rank([n, p, ..]: Numbers, count: f64) -> Rank {
    if count < 0.0 { Rank::LOWEST } else { beta_rank(n, count + 1.0, Rank::of_share(p).logit()) }
}

fn negative_binomial_of_moments(mean: f64, variance: f64) -> Numbers {
    two(mean * mean / (variance - mean), mean / variance)
}

fn hypergeometric_rank([population, successes, draws, _]: Numbers, count: f64) -> Rank {
    let failures = population - successes;
    if count >= successes.min(draws) {
        return Rank::HIGHEST;
    }
    if count < (draws - failures).max(0.0) {
        return Rank::LOWEST;
    }
    if count < draws * successes / population {
        Rank::of_ln_below(ln_lower_tail(successes, failures, draws, count))
    } else {
        Rank::of_ln_above(ln_lower_tail(failures, successes, draws, draws - count - 1.0))
    }
}

/// The chance of `count` successes or fewer, summed outwards until the rest is lost in the rounding.
fn ln_lower_tail(successes: f64, failures: f64, draws: f64, count: f64) -> f64 {
    let ln_ways = |of: f64, taken: f64| -libm::log(of + 1.0) - ln_beta(taken + 1.0, of - taken + 1.0);
    let ln_first =
        ln_ways(successes, count) + ln_ways(failures, draws - count) - ln_ways(successes + failures, draws);
    let mut count = count;
    let mut term = 1.0;
    let mut sum = 0.0;
    while term > f64::EPSILON * sum {
        sum += term;
        term *= count * (failures - draws + count) / ((successes - count + 1.0) * (draws - count + 1.0));
        count -= 1.0;
    }
    ln_first + libm::log(sum)
}
