//! Chosen quantiles, and the means beyond them.

use crate::support::{assert_covers, reference};

struct Tail {
    inputs: &'static str,
    level: &'static str,
    quantile: f64,
    mean: f64,
}

const NORMAL: &str = "x.normal = { mean = 0, std_dev = 1 }";
const LOGNORMAL: &str = "x.lognormal = { mu = 0, sigma = 1 }";
const YEAR: &str = "n.poisson.mean = 10\nx = { lognormal = { mu = 0, sigma = 1 }, sum_of = 'n' }";

const TAILS: [Tail; 7] = [
    Tail { inputs: NORMAL, level: "0.99", quantile: 2.326_348, mean: 2.665_214 },
    Tail { inputs: NORMAL, level: "0.01", quantile: -2.326_348, mean: -2.665_214 },
    Tail { inputs: LOGNORMAL, level: "0.99", quantile: 10.240_474, mean: 15.227_960 },
    Tail { inputs: YEAR, level: "0.95", quantile: 32.282, mean: 39.591 },
    Tail { inputs: YEAR, level: "0.99", quantile: 43.684, mean: 52.161 },
    Tail { inputs: YEAR, level: "0.999", quantile: 63.254, mean: 75.365 },
    Tail {
        inputs: "x.pareto = { shape = 3, scale = 1 }",
        level: "0.99",
        quantile: 4.641_589,
        mean: 6.962_383,
    },
];

impl Tail {
    fn job(&self, seed: u64, iterations: u64) -> String {
        let Self { inputs, level, .. } = self;
        format!(
            "seed = {seed}\niterations = {iterations}\nquantiles = [{level}]\ntails = [{level}]\n\
             metrics.y = 'x'\n[inputs]\n{inputs}"
        )
    }

    /// For each seed that gets an interval, whether that covers.
    fn verdicts(&self, seeds: u64, iterations: u64) -> Vec<bool> {
        let covers = |seed| {
            let tail = reference(&self.job(seed, iterations)).variants[0].metrics["y"].tail_means[self.level];
            Some((tail.low?..=tail.high?).contains(&self.mean))
        };
        (0..seeds).filter_map(covers).collect()
    }
}

fn percent_true(verdicts: &[bool]) -> f64 {
    100.0 * verdicts.iter().filter(|&&covers| covers).count() as f64 / verdicts.len() as f64
}

#[test]
fn known_quantiles_and_tail_means_lie_within_the_intervals() {
    for tail in &TAILS {
        let result = reference(&tail.job(0, 2_000_000));
        let metric = &result.variants[0].metrics["y"];
        assert_eq!(Vec::from_iter(metric.quantiles.keys()), [tail.level]);
        let bounds = metric.quantile_bounds[tail.level];
        assert_covers(bounds.low, bounds.high, tail.quantile);
        let beyond = metric.tail_means[tail.level];
        assert_covers(beyond.low, beyond.high, tail.mean);
    }
}

#[test]
fn a_tail_of_a_few_values_has_no_interval() {
    let beyond = reference(&TAILS[2].job(0, 500)).variants[0].metrics["y"].tail_means["0.99"];
    assert_eq!(beyond.low, None);
    assert!(beyond.withheld.unwrap().iterations_needed.unwrap() > 500);
}

#[test]
fn a_slice_of_tail_means_covers() {
    let verdicts = Vec::from_iter(TAILS.iter().flat_map(|tail| tail.verdicts(30, 20_000)));
    assert!(verdicts.len() >= 150 && percent_true(&verdicts) >= 91.0, "{verdicts:?}");
}

#[test]
#[ignore = "takes minutes"]
fn in_full_tail_means_cover() {
    let mut least = 100f64;
    for tail in &TAILS {
        for iterations in [5000, 20_000, 100_000] {
            let verdicts = tail.verdicts(1000, iterations);
            let covering = percent_true(&verdicts);
            println!(
                "{:?} at {}, {iterations}: {} intervals, {covering:.1}% cover",
                tail.inputs,
                tail.level,
                verdicts.len()
            );
            least = least.min(100.0 - verdicts.iter().filter(|&&covers| !covers).count() as f64 / 10.0);
        }
    }
    assert!(least >= 93.0, "{least}");
}
