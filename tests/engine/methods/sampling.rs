use muster_engine::{MetricSummary, Stopped};

use super::{answers, covers, percent, problem, results};
use crate::support::{assert_contains, assert_covers, reference, refusal, samples};

const SOBOL: &str = "sampling = 'sobol'";

fn summaries(rules: &str, name: &str, seeds: u64) -> Vec<MetricSummary> {
    results(rules, &problem(name), seeds).map(|result| result.variants[0].metrics["y"].clone()).collect()
}

/// The variance of a random job's mean over that of these means, at 4,096 points a scramble.
fn gain(name: &str, seeds: u64) -> f64 {
    let summaries = summaries(&format!("{SOBOL}\niterations = 65_536"), name, seeds);
    let count = seeds as f64;
    let mean = summaries.iter().flat_map(|summary| summary.mean).sum::<f64>() / count;
    let squares = summaries.iter().flat_map(|summary| summary.mean).map(|own| (own - mean) * (own - mean));
    let std_dev = summaries[0].std_dev.unwrap();
    std_dev * std_dev / 65_536.0 / (squares.sum::<f64>() / (count - 1.0))
}

fn assert_gains(seeds: u64) {
    for (name, least) in [("keister", 500.0), ("asian-call", 50.0)] {
        let gain = gain(name, seeds);
        println!("{name}: a gain of {gain:.0}");
        assert!(gain >= least, "{name} gains {gain}");
    }
}

fn assert_coverage(seeds: u64, least: f64) {
    let targets = [("keister", "0.5%"), ("asian-call", "0.4%"), ("yes-or-no", "2%")];
    for (name, target) in targets {
        let truth = answers().means[name];
        let early = format!("{SOBOL}\niterations = 1_000_000\ntarget_error = '{target}'");
        let uneven = format!("{SOBOL}\niterations = 5000");
        let latin = "sampling = 'latin'\niterations = 4096".to_owned();
        for rules in [format!("{SOBOL}\niterations = 4096"), uneven, early, latin] {
            let summaries = summaries(&rules, name, seeds);
            let covering = summaries.iter().filter(|summary| covers(summary.low, summary.high, truth));
            let coverage = percent(covering.count(), summaries.len());
            println!("| {name} | {} | {coverage:.1}% |", rules.replace('\n', ", "));
            assert!(coverage >= least, "{name} is covered {coverage}% of the time with {rules}");
        }
    }
}

#[test]
fn sobol_points_are_worth_many_random_ones() {
    assert_gains(16);
}

#[test]
fn scrambles_give_honest_intervals() {
    assert_coverage(30, 83.0);
}

#[test]
#[ignore = "takes minutes"]
fn scrambles_in_full() {
    assert_gains(200);
    assert_coverage(1000, 93.5);
}

#[test]
fn every_scramble_has_one_point_in_each_stratum() {
    for sampling in ["sobol", "latin"] {
        let file = "iterations = 512\ninputs.x.uniform = { min = 0, max = 32 }\nmetrics.y = 'floor(x)'";
        let strata = &samples(&format!("sampling = '{sampling}'\n{file}"))[0];
        for scramble in 0..16 {
            let mut own =
                Vec::from_iter(strata.iter().skip(scramble).step_by(16).map(|&stratum| stratum as u32));
            own.sort_unstable();
            assert_eq!(own, Vec::from_iter(0..32), "{sampling}");
        }
    }
}

#[test]
fn cut_discrete_and_correlated_inputs_take_points_too() {
    let file = "iterations = 16_384
        inputs.cut = { normal = { mean = 0, std_dev = 1 }, min = -1, max = 2 }
        inputs.count.poisson.mean = 3
        inputs.a.normal = { mean = 0, std_dev = 1 }
        inputs.b.normal = { mean = 0, std_dev = 1 }
        correlations.a.b = 0.6
        metrics = { of_cut = 'cut', of_count = 'count', product = 'a * b' }";
    let random = reference(file).variants.remove(0).metrics;
    for sampling in ["sobol", "latin"] {
        let even = reference(&format!("sampling = '{sampling}'\n{file}")).variants.remove(0).metrics;
        for (name, truth) in [("of_cut", 0.229637), ("of_count", 3.0), ("product", 0.6)] {
            assert_covers(even[name].low, even[name].high, truth);
            let gain = random[name].error.unwrap() / even[name].error.unwrap();
            assert!(
                gain > 3.0 || (sampling, name) == ("latin", "product"),
                "{sampling} gains {gain} on {name}"
            );
        }
    }
}

#[test]
fn a_target_is_met_sooner() {
    let file = format!("iterations = 100_000_000\ntarget_error = '1%'\n{}", problem("keister"));
    let even = reference(&format!("{SOBOL}\n{file}"));
    assert_eq!(even.stopped, Some(Stopped::TargetError));
    assert!(20 * even.iterations < reference(&file).iterations);
}

#[test]
fn variants_share_points_and_can_be_raced() {
    let file =
        "iterations = 100_000\nobjective = 'y'\ninputs.x.normal = { mean = 0, std_dev = 1 }\ninputs.aim = 0
        metrics.y = '-(x - aim)^2'\nsweep.inputs.aim = [-0.2, 0.1, 0.3]";
    let compared = reference(&format!("{SOBOL}\n{file}"));
    let delta = compared.variants[1].delta.unwrap();
    let [mean, error] = [delta.mean, delta.error].map(Option::unwrap);
    assert_covers(Some(mean - error), Some(mean + error), -0.04);
    assert!(error < 1e-4, "{error}");
    let raced = reference(&format!("{SOBOL}\nstrategy = 'tournament'\n{file}"));
    assert_eq!(raced.winner.as_deref(), Some("baseline"));
    assert!(raced.iterations < 20_000);
}

#[test]
fn a_misspelt_sampling_is_refused() {
    assert_contains(
        &refusal(&format!("iterations = 99\nsampling = 'sobel'\n{}", problem("keister"))),
        "sobol",
    );
}
