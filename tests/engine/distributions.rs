use std::f64::consts::{PI, SQRT_2};

use muster_engine::{Host, Watch, Workspace, sample_intent};

use crate::support::{assert_near, intent, reference};

const DRAWS: u64 = 200_000;

/// The draws of `input`, in a job with this start.
fn draws(start: &str, input: &str) -> Vec<f64> {
    let intent = intent(&format!("iterations = {DRAWS}\nmetrics.drawn = '{input}'\n{start}"));
    let mut values = Vec::new();
    let mut workspace = Workspace::new(Host::default());
    sample_intent(&intent, 0, 0..DRAWS, &mut workspace, &Watch::default(), None, |block| {
        values.extend(block.metrics[0])
    })
    .unwrap();
    values
}

fn normal_cdf(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

fn correlation(a: &[f64], b: &[f64]) -> Option<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Some(dot(a, b) / (dot(a, a) * dot(b, b)).sqrt())
}

#[test]
fn every_continuous_distribution_follows_its_cdf() {
    type Cdf = fn(f64) -> f64;
    let cases: [(&str, Cdf); 10] = [
        ("normal = { mean = 3, std_dev = 2 }", |x| normal_cdf((x - 3.0) / 2.0)),
        ("uniform = { min = -1, max = 3 }", |x| (x + 1.0) / 4.0),
        ("lognormal = { mu = 1, sigma = 0.5 }", |x| normal_cdf((libm::log(x) - 1.0) / 0.5)),
        ("triangular = { min = 0, mode = 1, max = 4 }", |x| {
            if x < 1.0 { x * x / 4.0 } else { 1.0 - (4.0 - x) * (4.0 - x) / 12.0 }
        }),
        ("triangular = { min = 0, mode = 0, max = 1 }", |x| 1.0 - (1.0 - x) * (1.0 - x)),
        ("exponential = { rate = 4 }", |x| -libm::expm1(-4.0 * x)),
        ("student_t = { df = 1 }", |x| 0.5 + libm::atan(x) / PI),
        ("student_t = { df = 2, location = 5, scale = 3 }", |x| {
            0.5 + (x - 5.0) / (2.0 * (18.0 + (x - 5.0) * (x - 5.0)).sqrt())
        }),
        ("beta = { alpha = 2, beta = 3 }", |x| x * x * (6.0 - 8.0 * x + 3.0 * x * x)),
        ("beta = { alpha = 0.5, beta = 0.5 }", |x| 2.0 / PI * libm::asin(x.sqrt())),
    ];
    for (distribution, cdf) in cases {
        let mut values = draws(&format!("inputs.x.{distribution}"), "x");
        values.sort_by(f64::total_cmp);
        let gaps = values.iter().zip(0..).map(|(&x, rank)| (cdf(x) - f64::from(rank) / DRAWS as f64).abs());
        // Kolmogorov's statistic passes 1.95 once in a thousand honest samples.
        let statistic = gaps.fold(0.0, f64::max) * (DRAWS as f64).sqrt();
        assert!(statistic < 1.95, "{distribution}: {statistic}");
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
