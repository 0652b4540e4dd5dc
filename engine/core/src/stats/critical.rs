//! Critical values and binomial bounds, on `libm` alone: stopping decisions rest on their bits.

use std::f64::consts::PI;

use crate::random::score_of;

/// Below this many events or non-events, binomial bounds are exact.
const EXACT_EVENTS_MAX: u64 = 100;
/// Above this many degrees of freedom, a series in 1/df is as good as the exact tail.
const EXACT_DF_MAX: u64 = 200;

/// The value that Student's t exceeds with probability `tail`.
pub(crate) fn student_t(df: u64, tail: f64) -> f64 {
    if df <= EXACT_DF_MAX {
        // Searching the angle of t / sqrt(df) covers every t with a bounded interval.
        let angle = bisect(0.0, PI / 2.0, |angle| t_tail(df, angle) > tail);
        return (df as f64).sqrt() * libm::tan(angle);
    }
    let z = normal(tail);
    let df = df as f64;
    let z2 = z * z;
    let first = (z2 + 1.0) / 4.0;
    let second = ((5.0 * z2 + 16.0) * z2 + 3.0) / 96.0;
    let third = (((3.0 * z2 + 19.0) * z2 + 17.0) * z2 - 15.0) / 384.0;
    z * (1.0 + (first + (second + third / df) / df) / df)
}

/// The value that a standard normal exceeds with probability `tail`.
pub(super) fn normal(tail: f64) -> f64 {
    -score_of(tail)
}

/// The largest chance that an event can have and yet, with probability `risk`, not happen in these iterations.
pub(crate) fn chance_unseen(iterations: u64, risk: f64) -> f64 {
    -libm::expm1(libm::log(risk) / iterations as f64)
}

/// In this many iterations, an event of that chance happens 95 times in 100.
pub(crate) fn iterations_to_see(chance: f64) -> u64 {
    libm::ceil(3.0 / chance).min(1e15) as u64
}

/// The highest rank whose value lies above the quantile at `share` with a probability of `tail` at most.
/// None if even the least value does so too often.
pub(super) fn rank_below(count: u64, share: f64, tail: f64) -> Option<u64> {
    let trials = count as f64;
    let rank = if trials * share.min(1.0 - share) > EXACT_EVENTS_MAX as f64 / 4.0 {
        let score = normal(tail);
        let skew = (score * score - 1.0) * (1.0 - 2.0 * share) / 6.0;
        (trials * share - score * (trials * share * (1.0 - share)).sqrt() + skew + 0.5) as u64
    } else if share <= 0.5 {
        sums_up_to(trials, share).take_while(|&chance| chance <= tail).count() as u64
    } else {
        count - sums_up_to(trials, 1.0 - share).take_while(|&chance| chance < 1.0 - tail).count() as u64
    };
    (rank > 0).then_some(rank)
}

/// The upper tail at `t = sqrt(df) × tan(angle)`, by the finite series for whole `df`.
fn t_tail(df: u64, angle: f64) -> f64 {
    let (sin, cos) = libm::sincos(angle);
    let is_odd = df % 2 == 1;
    let mut term = if is_odd { cos } else { 1.0 };
    let mut sum = 0.0;
    for power in (df % 2..df).step_by(2) {
        sum += term;
        term *= cos * cos * (power + 1) as f64 / (power + 2) as f64;
    }
    let inside = if is_odd { 2.0 / PI * (angle + sin * sum) } else { sin * sum };
    (1.0 - inside) / 2.0
}

pub(crate) struct Bounds {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

/// Bounds that hold whether or not the `unknown` among the trials were events.
pub(super) fn binomial_despite(events: u64, unknown: u64, trials: u64, tail: f64) -> Bounds {
    let known = binomial(events, trials, tail);
    if unknown == 0 { known } else { Bounds { high: binomial(events + unknown, trials, tail).high, ..known } }
}

/// Bounds on a probability: Clopper–Pearson's for rare events, else Wilson's with continuity correction.
fn binomial(events: u64, trials: u64, tail: f64) -> Bounds {
    if events > trials - events {
        let Bounds { low, high } = binomial(trials - events, trials, tail);
        return Bounds { low: 1.0 - high, high: 1.0 - low };
    }
    let k = events as f64;
    let n = trials as f64;
    if events > EXACT_EVENTS_MAX {
        let z = normal(tail);
        let bound = |k: f64, side: f64| {
            (k + z * z / 2.0 + side * z * (k * (n - k) / n + z * z / 4.0).sqrt()) / (n + z * z)
        };
        return Bounds { low: bound(k - 0.5, -1.0), high: bound(k + 0.5, 1.0) };
    }
    let low = if events == 0 { 0.0 } else { bisect(0.0, k / n, |p| at_most(events - 1, n, p) > 1.0 - tail) };
    let high = bisect(k / n, ((2.0 * k + 2.0 - 2.0 * libm::log(tail)) / n).min(1.0), |p| {
        at_most(events, n, p) > tail
    });
    Bounds { low, high }
}

/// The chance of `events` or fewer in `trials`.
fn at_most(events: u64, trials: f64, p: f64) -> f64 {
    sums_up_to(trials, p).nth(events as usize).unwrap_or(1.0)
}

/// The chances of at most 0, 1, 2 and more events, short of all `trials`.
fn sums_up_to(trials: f64, p: f64) -> impl Iterator<Item = f64> {
    let mut term = libm::exp(trials * libm::log1p(-p));
    let mut sum = 0.0;
    (0..trials as u64).map(move |seen| {
        sum += term;
        term *= (trials - seen as f64) / (seen + 1) as f64 * p / (1.0 - p);
        sum
    })
}

/// The point where `is_below` turns false.
fn bisect(mut low: f64, mut high: f64, is_below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..48 {
        let middle = (low + high) / 2.0;
        *(if is_below(middle) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(found: f64, expected: f64) {
        assert!((found - expected).abs() <= 2e-5 * expected, "{found} is not {expected}");
    }

    #[test]
    fn t_values_match_the_tables() {
        let table =
            [(1, 12.7062), (2, 4.30265), (5, 2.57058), (63, 1.99834), (200, 1.97190), (1000, 1.96234)];
        table.into_iter().for_each(|(df, t)| assert_close(student_t(df, 0.025), t));
        assert_close(student_t(60, 0.0005), 3.46020);
        assert_close(student_t(1 << 40, 0.025), 1.959964);
    }

    #[test]
    fn binomial_bounds_match_the_tables() {
        let Bounds { low, high } = binomial(5, 20, 0.025);
        assert_close(low, 0.0865715);
        assert_close(high, 0.4910459);
        assert_eq!(binomial(0, 1 << 40, 0.025).low, 0.0);
        assert_close(binomial(0, 1_000_000_000_000, 0.025).high, 3.68888e-12);
        assert_close(binomial(10, 10, 0.025).low, 0.691503);
    }

    #[test]
    fn ranks_match_the_tables_of_the_sign_test() {
        for (count, rank) in [(5, None), (6, Some(1)), (20, Some(6)), (50, Some(18)), (100, Some(40))] {
            assert_eq!(rank_below(count, 0.5, 0.025), rank, "{count}");
        }
        assert_eq!(rank_below(100, 0.01, 0.025), None);
        assert_eq!(rank_below(100, 0.99, 0.025), Some(97));
    }

    #[test]
    fn the_two_binomial_methods_meet() {
        let exact = binomial(100, 1_000_000, 0.025);
        let approximate = binomial(101, 1_000_000, 0.025);
        assert!(
            (approximate.low / exact.low - 1.01).abs() < 0.01
                && (approximate.high / exact.high - 1.01).abs() < 0.01
        );
    }
}
