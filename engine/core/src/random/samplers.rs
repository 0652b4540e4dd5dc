//! Draws that need no table, for parameters that differ from iteration to iteration.

use std::sync::LazyLock;

use super::stream::Stream;

/// Below this mean, counting up from zero is the quickest way.
const SMALL_MEAN: f64 = 10.0;
const LISTED_FACTORIALS: u32 = 1 << 14;

/// The logarithm of a gamma draw, by Marsaglia and Tsang's method. Small shapes would underflow without it.
pub(super) fn ln_gamma(shape: f64, stream: &mut Stream) -> f64 {
    if shape < 1.0 {
        return ln_gamma(shape + 1.0, stream) + libm::log(stream.uniform()) / shape;
    }
    let center = shape - 1.0 / 3.0;
    let spread = 1.0 / (3.0 * center.sqrt());
    loop {
        let normal = stream.normal();
        let step = spread * normal;
        if step <= -1.0 {
            continue;
        }
        let ln_cube = 3.0 * libm::log1p(step);
        if libm::log(stream.uniform()) < 0.5 * normal * normal + center * (ln_cube - libm::expm1(ln_cube)) {
            return libm::log(center) + ln_cube;
        }
    }
}

pub(super) fn beta(alpha: f64, beta: f64, stream: &mut Stream) -> f64 {
    let ln_alpha = ln_gamma(alpha, stream);
    1.0 / (1.0 + libm::exp(ln_gamma(beta, stream) - ln_alpha))
}

pub(super) fn student_t(df: f64, location: f64, scale: f64, stream: &mut Stream) -> f64 {
    let normal = stream.normal();
    location + scale * normal * libm::exp(0.5 * (libm::log(df / 2.0) - ln_gamma(df / 2.0, stream)))
}

pub(super) fn poisson(mean: f64, stream: &mut Stream) -> f64 {
    if mean < SMALL_MEAN {
        return count_up(mean, || libm::exp(-mean), stream, |count| mean / count);
    }
    // Its spread is lost in the rounding by then.
    if mean > 1e32 {
        return mean;
    }
    let width = 0.931 + 2.53 * mean.sqrt();
    let hat = Hat {
        center: mean + 0.43,
        width,
        tails: 0.02483 * width - 0.059,
        height: 1.1239 + 1.1328 / (width - 3.4),
        surely_under: 0.9277 - 3.6224 / (width - 2.0),
    };
    hat.draw(f64::MAX, stream, |count| count * libm::log(mean) - mean - ln_factorial(count))
}

pub(super) fn binomial(trials: f64, p: f64, stream: &mut Stream) -> f64 {
    if p > 0.5 {
        return trials - binomial(trials, 1.0 - p, stream);
    }
    let odds = p / (1.0 - p);
    if trials * p < SMALL_MEAN {
        let none = || libm::exp(trials * libm::log1p(-p));
        return count_up(trials * p, none, stream, |count| odds * (trials + 1.0 - count) / count).min(trials);
    }
    let spread = (trials * p * (1.0 - p)).sqrt();
    let width = 1.15 + 2.53 * spread;
    let hat = Hat {
        center: trials * p + 0.5,
        width,
        tails: 0.0248 * width + 0.01 * p - 0.0873,
        height: (2.83 + 5.1 / width) * spread,
        surely_under: 0.92 - 4.2 / width,
    };
    let ln_ways = |count: f64| -ln_factorial(count) - ln_factorial(trials - count);
    hat.draw(trials, stream, |count| {
        let mode = whole_part((trials + 1.0) * p);
        ln_ways(count) - ln_ways(mode) + (count - mode) * libm::log(odds)
    })
}

fn ln_factorial(count: f64) -> f64 {
    static LISTED: LazyLock<Vec<f64>> =
        LazyLock::new(|| (0..LISTED_FACTORIALS).map(|count| libm::lgamma(f64::from(count + 1))).collect());
    LISTED.get(count as usize).copied().unwrap_or_else(|| libm::lgamma(count + 1.0))
}

/// Quicker than `floor`, for a value that is not negative.
fn whole_part(value: f64) -> f64 {
    if value < 9e15 { value as i64 as f64 } else { value }
}

/// `ratio` gives a count's chance over that of the one before.
#[inline]
fn count_up(
    mean: f64,
    chance_of_none: impl FnOnce() -> f64,
    stream: &mut Stream,
    ratio: impl Fn(f64) -> f64,
) -> f64 {
    let mut rest = stream.uniform();
    // The chance of none is never below this.
    if rest < 1.0 - mean {
        return 0.0;
    }
    let mut chance = chance_of_none();
    let mut count = 0.0;
    while rest >= chance && chance > f64::EPSILON * f64::EPSILON {
        rest -= chance;
        count += 1.0;
        chance *= ratio(count);
    }
    count
}

/// The envelope of Hörmann's transformed rejection, with his constants.
struct Hat {
    center: f64,
    width: f64,
    tails: f64,
    height: f64,
    /// Near the center, a point below this share of the hat needs no test.
    surely_under: f64,
}

impl Hat {
    fn draw(&self, most: f64, stream: &mut Stream, ln_chance: impl Fn(f64) -> f64) -> f64 {
        loop {
            let across = stream.uniform() - 0.5;
            let up = stream.uniform();
            let margin = 0.5 - across.abs();
            let place = (2.0 * self.tails / margin + self.width) * across + self.center;
            let count = whole_part(place);
            let is_sure = (margin >= 0.07) & (up <= self.surely_under);
            let ln_height = || libm::log(up * self.height / (self.tails / (margin * margin) + self.width));
            if place >= 0.0 && count <= most && (is_sure || ln_height() <= ln_chance(count)) {
                return count;
            }
        }
    }
}
