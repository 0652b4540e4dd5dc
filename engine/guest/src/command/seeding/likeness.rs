//! Whether two programs' answers to one request, asked over and over, come from the same draws.

use std::cmp::Ordering;

/// Independent draws look shared less often than once in this many comparisons.
const ODDS: f64 = 1e10;
/// By Hoeffding's bound, 2 ln [`ODDS`].
const SQUARED_SCORE_SHARED: f64 = 46.1;
const SQUARED_SCORE_ALIKE: f64 = 6.0;
/// Less agreement than this is what two programs' timings have.
const AGREEMENT_MIN: f64 = 0.2;
/// Each rare event makes three or more irregular steps.
const IRREGULAR_STEPS_SHARED: usize = 6;
const IRREGULAR_STEPS_ALIKE: usize = 3;
const PERIOD_MAX: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Likeness {
    /// The same in both, with no sign of chance: a constant, a counter, or a solver that settles.
    Still,
    Independent,
    /// More answers would tell.
    Alike,
    Shared,
}

impl Likeness {
    pub(crate) fn of(first: &[f64], second: &[f64]) -> Self {
        if first.iter().zip(second).any(|(a, b)| a.total_cmp(b).is_ne()) {
            return Self::of_different(first, second);
        }
        match irregular_steps(&first[first.len() / 4..]) {
            IRREGULAR_STEPS_SHARED.. if orderings(first) >= ODDS => Self::Shared,
            IRREGULAR_STEPS_ALIKE.. => Self::Alike,
            _ => Self::Still,
        }
    }

    /// Whether two answers in a row go the same way in both is a fair coin, if they share nothing.
    fn of_different(first: &[f64], second: &[f64]) -> Self {
        let agreements =
            steps(first).zip(steps(second)).step_by(2).map(|(a, b)| f64::from(a as i8 * b as i8));
        let lead: f64 = agreements.clone().sum();
        let tosses: f64 = agreements.map(f64::abs).sum();
        // Counters that differ in where they begin agree in every step.
        let is_led = lead > AGREEMENT_MIN * tosses && irregular_steps(first) >= IRREGULAR_STEPS_ALIKE;
        match lead * lead / tosses {
            SQUARED_SCORE_SHARED.. if is_led => Self::Shared,
            SQUARED_SCORE_ALIKE.. if is_led => Self::Alike,
            _ => Self::Independent,
        }
    }
}

fn steps(values: &[f64]) -> impl Iterator<Item = Ordering> + Clone {
    values.windows(2).map(|pair| pair[1].total_cmp(&pair[0]))
}

/// How many steps up or down no short cycle explains.
fn irregular_steps(values: &[f64]) -> usize {
    let breaks = |period| steps(values).zip(steps(values).skip(period)).filter(|(a, b)| a != b).count();
    (1..=PERIOD_MAX).map(breaks).min().unwrap_or(0)
}

/// In how many orders these values could have come, each as likely as the next if they are draws.
fn orderings(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let ranks_among_equals = sorted.chunk_by(|a, b| a.total_cmp(b).is_eq()).flat_map(|equal| 1..=equal.len());
    ranks_among_equals.zip(1u32..).map(|(rank, count)| f64::from(count) / rank as f64).product()
}

#[cfg(test)]
mod tests {
    use muster_engine_core::Stream;

    use super::*;

    fn draws(seed: u64, count: usize, shape: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut stream = Stream::new(seed, "draws", 0);
        (0..count).map(|_| shape(stream.uniform())).collect()
    }

    #[test]
    fn the_same_draws_are_shared_and_others_never_are() {
        for (chance, count) in [(0.5, 128), (0.05, 512), (0.002, 8192)] {
            let flags = |seed, count| draws(seed, count, |draw| f64::from(draw < chance));
            for seed in 0..50 {
                assert_eq!(Likeness::of(&flags(seed, count), &flags(seed, count)), Likeness::Shared);
                for count in [2, 8, 32, count] {
                    assert_ne!(
                        Likeness::of(&flags(seed, count), &flags(seed + 100, count)),
                        Likeness::Shared
                    );
                }
            }
        }
    }

    #[test]
    fn draws_that_are_shared_in_part_are_shared() {
        let common = draws(0, 2048, |draw| draw);
        let mixed =
            |seed| Vec::from_iter(draws(seed, 2048, |draw| draw).iter().zip(&common).map(|(a, b)| a + b));
        assert_eq!(Likeness::of(&mixed(1), &mixed(2)), Likeness::Shared);
    }

    #[test]
    fn state_that_is_kept_is_not_taken_for_draws() {
        let states: [fn(f64) -> f64; 4] =
            [|_| 1.0, |step| step, |step| step % 3.0, |step| (step % 2.0 - 0.5) / step];
        for state in states {
            let values: Vec<_> = (1..=512).map(|step| state(f64::from(step))).collect();
            assert_eq!(Likeness::of(&values, &values), Likeness::Still);
            let shifted: Vec<_> = values.iter().map(|value| value + 1.0).collect();
            assert_eq!(Likeness::of(&values, &shifted), Likeness::Independent);
        }
    }
}
