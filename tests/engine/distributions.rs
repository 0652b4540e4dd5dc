use std::f64::consts::SQRT_2;

use muster_engine::MetricSummary;

use crate::support::{assert_contains, assert_covers, assert_near, reference, refusal, samples};

const DRAWS: u64 = 200_000;

/// The draws of `input`, in a job with this start.
fn draws(start: &str, input: &str) -> Vec<f64> {
    samples(&format!("iterations = {DRAWS}\nmetrics.drawn = '{input}'\n{start}")).remove(0)
}

/// The figures of an expression over these inputs.
fn summary(inputs: &str, expression: &str) -> MetricSummary {
    let file = format!(
        "iterations = 1e6\nquantiles = [0.1, 0.5, 0.9]\nmetrics.y = \"{expression}\"\n[inputs]\n{inputs}"
    );
    reference(&file).variants[0].metrics["y"].clone()
}

fn normal_cdf(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

fn correlation(a: &[f64], b: &[f64]) -> Option<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Some(dot(a, b) / (dot(a, a) * dot(b, b)).sqrt())
}

#[test]
fn means_and_variances_are_those_of_the_closed_forms() {
    for (inputs, mean, variance) in [
        ("x.pert = { min = 10, mode = 12, max = 20 }", 13.0, 3.0),
        ("x.normal = { mean = 0, std_dev = 1, min = -1, max = 2 }", 0.229_637, 0.519_763),
        ("x = { normal = { mean = 0, std_dev = 1 }, min = 5 }", 5.186_504, 0.032_696),
        ("x.lognormal = { mean = 100, std_dev = 30 }", 100.0, 900.0),
        ("x.weibull = { mean = 10, std_dev = 4 }", 10.0, 16.0),
        ("x.gumbel = { mean = 10, std_dev = 4 }", 10.0, 16.0),
        ("x.beta = { mean = 0.2, std_dev = 0.1 }", 0.2, 0.01),
        ("x.negative_binomial = { mean = 40, std_dev = 9 }", 40.0, 81.0),
        ("x.dice = '3d6'", 10.5, 8.75),
        ("x.dice = '2d8+1'", 10.0, 10.5),
        ("x.dice = '4d6kh3'", 15_869.0 / 1296.0, 8.104_523),
        ("rate.gamma = { shape = 4, scale = 2 }\nx.poisson.mean = 'rate'", 8.0, 24.0),
        ("n.poisson.mean = 3\nx = { exponential.mean = 2, sum_of = 'n' }", 6.0, 24.0),
        (
            "top.uniform = { min = 0, max = 6 }\nx = { uniform = { min = 0, max = 'top' }, sum_of = 2 }",
            3.0,
            5.0,
        ),
        (
            "w.uniform = { min = 0, max = 1 }\nx.choice = { values = [0, 4], weights = ['w', '1 - w'] }",
            2.0,
            4.0,
        ),
    ] {
        let x = summary(inputs, "x");
        assert_covers(x.low, x.high, mean);
        assert_near(x.std_dev.map(|std_dev| std_dev * std_dev / variance), 1.0, 0.01);
    }
}

#[test]
fn percentiles_fix_any_family_that_has_two_parameters() {
    let families = "normal lognormal uniform loguniform logistic laplace cauchy gamma inverse_gamma inverse_gaussian \
                    loglogistic weibull gumbel frechet pareto generalized_pareto metalog";
    let plain = families.split(' ').map(|family| format!("x.{family} = {{ p10 = 3, p90 = 20 }}"));
    let others = [
        "x.normal = { p10 = 3, p90 = 20, min = 0 }",
        "x.pert = { p10 = 3, mode = 8, p90 = 20 }",
        "x.triangular = { p10 = 3, p50 = 10, p90 = 20 }",
        "x.metalog = { p10 = 3, p50 = 8, p90 = 20, min = 0 }",
    ];
    for inputs in plain.chain(others.map(str::to_owned)) {
        let bounds = summary(&inputs, "x").quantile_bounds;
        assert_covers(bounds["0.1"].low, bounds["0.1"].high, 3.0);
        assert_covers(bounds["0.9"].low, bounds["0.9"].high, 20.0);
    }
    let pert = summary("x.pert = { min = 10, mode = 12, max = 20 }", "x").quantile_bounds["0.9"];
    assert_covers(pert.low, pert.high, 15.453_341);
}

#[test]
fn a_layer_takes_its_part_of_each_draw_in_a_sum() {
    let ceded = summary("n.poisson.mean = 5\nx = { exponential.mean = 1, sum_of = 'n' }", "layer(x, 1, 2)");
    assert_covers(ceded.low, ceded.high, 5.0 * (libm::exp(-1.0) - libm::exp(-3.0)));
}

#[test]
fn labels_are_compared_as_texts() {
    let weather = "sky.choice = { values = ['sun', 'rain'], weights = [3, 1] }";
    let rain = summary(weather, "sky == 'rain'");
    assert_covers(rain.low, rain.high, 0.25);
    let typo = format!("iterations = 1\nmetrics.y = \"sky == 'rian'\"\ninputs.{weather}");
    assert_contains(&refusal(&typo), "rain");
}

#[test]
fn a_parameter_that_strays_makes_its_iteration_invalid_and_says_why() {
    let file = "iterations = 1000\ninputs.z.normal = { mean = 0, std_dev = 1 }\ninputs.n.poisson.mean = 'z'\nmetrics.y = 'n'";
    let variant = &reference(file).variants[0];
    assert!((450..550).contains(&variant.invalid));
    assert_contains(&variant.invalid_reasons[0].reason, "`mean` of `n` must be from 0");
}

#[test]
fn an_impossible_distribution_is_refused_by_name() {
    for (input, message) in [
        ("pert = { min = 5, mode = 3, max = 9 }", "inputs.x.pert.mode"),
        ("lognormal = { p10 = 20, p90 = 3 }", "must be above `p10`"),
        ("lognormal = { mean = 1, sigma = 3 }", "do not go together"),
        ("poisson = { p10 = 1, p90 = 3 }", "whole numbers"),
        ("exponential = { rate = 1, max = -1 }", "none of its values"),
        ("binomial = { n = 2.5, p = 0.5 }", "whole number"),
        ("weibul = { shape = 1, scale = 1 }", "weibull"),
        ("dice = '3x6'", "inputs.x.dice"),
        ("normal = { mean = 'x', std_dev = 1 }", "x"),
    ] {
        assert_contains(&refusal(&format!("iterations = 1\nmetrics.y = 'x'\ninputs.x.{input}")), message);
    }
}

#[test]
fn the_normal_tails_are_right_far_out() {
    let result = reference(
        "iterations = 30_000_000\ninputs.z.normal = { mean = 0, std_dev = 1 }\nmetrics = { high = 'z > 4', low = 'z < -3.5' }",
    );
    for (name, z) in [("high", 4.0), ("low", 3.5)] {
        let metric = &result.variants[0].metrics[name];
        assert_near(metric.mean, normal_cdf(-z), 2.0 * metric.error.unwrap());
    }
}

#[test]
fn discrete_inputs_have_their_weights() {
    let share = |values: &[f64], wanted: f64| {
        Some(values.iter().filter(|&&x| x == wanted).count() as f64 / DRAWS as f64)
    };
    assert_near(share(&draws("inputs.x.bernoulli.p = 0.2", "x"), 1.0), 0.2, 0.003);
    let choices = draws("inputs.x.choice = { values = [5, 6, 7, 8], weights = [1, 0, 3, 0] }", "x");
    assert_near(share(&choices, 5.0), 0.25, 0.003);
    assert_near(share(&choices, 7.0), 0.75, 0.003);
    assert_eq!((share(&choices, 6.0), share(&choices, 8.0)), (Some(0.0), Some(0.0)));
}

#[test]
fn streams_of_neighbouring_seeds_names_and_iterations_share_nothing() {
    let inputs = "inputs.x.normal = { mean = 0, std_dev = 1 }\ninputs.y.normal = { mean = 0, std_dev = 1 }";
    let x = draws(inputs, "x");
    let next_seed = draws(&format!("seed = 1\n{inputs}"), "x");
    for (a, b) in [(&x[..], &draws(inputs, "y")[..]), (&x, &next_seed), (&x[1..], &next_seed), (&x[1..], &x)]
    {
        assert_near(correlation(a, b), 0.0, 0.008);
    }
}

#[test]
fn a_new_input_leaves_the_others_draws_alone() {
    let pair = "inputs.m.normal = { mean = 0, std_dev = 1 }\ninputs.n.normal = { mean = 0, std_dev = 1 }\ncorrelations.n.m = -0.6";
    assert_near(correlation(&draws(pair, "m"), &draws(pair, "n")), -0.6, 0.005);
    assert_eq!(draws(pair, "n"), draws(&format!("{pair}\ninputs.a.exponential.rate = 1"), "n"));
    let perfect = pair.replace("-0.6", "1");
    assert_eq!(draws(&perfect, "m"), draws(&perfect, "n"));
}
