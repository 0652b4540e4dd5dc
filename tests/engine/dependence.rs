//! Correlations between any inputs.

use crate::support::{assert_contains, assert_covers, assert_near, reference, refusal, samples};

const NORMAL: &str = "normal = { mean = 0, std_dev = 1 }";
const LOGNORMAL: &str = "lognormal = { mu = 0, sigma = 1 }";

fn pair(a: &str, b: &str, more: &str) -> String {
    format!("iterations = 1e6\ninputs.a.{a}\ninputs.b.{b}\n{more}")
}

fn pearson(columns: &[Vec<f64>]) -> Option<f64> {
    let centred = |column: &Vec<f64>| {
        let mean = column.iter().sum::<f64>() / column.len() as f64;
        Vec::from_iter(column.iter().map(|value| value - mean))
    };
    let a = centred(&columns[0]);
    let b = centred(&columns[1]);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Some(dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt())
}

/// Ties share the middle of their ranks.
fn ranks(column: &[f64]) -> Vec<f64> {
    let mut sorted = column.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value| {
        sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value)
    };
    column.iter().map(|value| rank(value) as f64).collect()
}

fn assert_mean(file: &str, truth: f64) {
    let metric = &reference(file).variants[0].metrics[0];
    assert_covers(metric.low, metric.high, truth);
}

#[test]
fn coefficients_lead_to_the_copulas_of_the_closed_forms() {
    let product = "metrics.y = 'ln(a) * ln(b)'";
    assert_mean(&pair(LOGNORMAL, LOGNORMAL, &format!("{product}\nrank_correlations.a.b = 0.5")), 0.517_638);
    assert_mean(&pair(LOGNORMAL, LOGNORMAL, &format!("{product}\ncorrelations.a.b = 0.377541")), 0.5);
}

#[test]
fn the_draws_have_the_coefficient_that_was_asked_for() {
    for (a, b) in [
        ("pert = { min = 0, mode = 1, max = 9 }", "gamma = { shape = 2, scale = 1 }"),
        ("poisson.mean = 2", "uniform = { min = 0, max = 1 }"),
        ("bernoulli.p = 0.3", "bernoulli.p = 0.6"),
        ("choice.values = [5, 1, 3]", NORMAL),
    ] {
        for (copula, wanted) in [("", 0.4), ("", -0.5), ("copula.t.df = 4", 0.4)] {
            let draws = |section: &str| {
                let more = format!("{copula}\nmetrics = {{ x = 'a', y = 'b' }}\n{section}.a.b = {wanted}");
                samples(&pair(a, b, &more).replace("1e6", "200_000"))
            };
            assert_near(pearson(&draws("correlations")), wanted, 0.01);
            let ranked = Vec::from_iter(draws("rank_correlations").iter().map(|column| ranks(column)));
            assert_near(pearson(&ranked), wanted, 0.01);
        }
    }
}

#[test]
fn a_coefficient_out_of_reach_is_refused_with_the_nearest() {
    let refused = refusal(&pair(LOGNORMAL, LOGNORMAL, "metrics.y = 'a'\ncorrelations.a.b = -0.5"));
    assert_contains(&refused, "correlations.a.b");
    assert_contains(&refused, "-0.36");
}

/// The chance is a t copula's of four degrees and no correlation, by quadrature. Independence gives 0.0001.
#[test]
fn under_a_t_copula_extremes_come_together() {
    let uniform = "uniform = { min = 0, max = 1 }";
    let more = "copula.t.df = 4\nrank_correlations.a.b = 0\nmetrics.both = 'a > 0.99 and b > 0.99'";
    assert_mean(&pair(uniform, uniform, more), 9.4578e-04);
}
