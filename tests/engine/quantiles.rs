//! Quantiles, their bounds, and the bins that are drawn.

use muster_engine::MetricSummary;

use crate::support::{assert_near, reference};

fn summary(iterations: u64, expression: &str) -> MetricSummary {
    let result = reference(&format!(
        "iterations = {iterations}\ninputs.u.uniform = {{ min = 0, max = 1 }}\n\
         inputs.z.normal = {{ mean = 0, std_dev = 1 }}\ninputs.die.choice.values = [1, 2, 3, 4, 5, 6]\n\
         metrics.y = '{expression}'"
    ));
    result.variants[0].metrics["y"].clone()
}

#[test]
fn a_quantile_on_a_point_mass_is_that_value() {
    for (expression, share, value) in [
        ("if(u < 0.6, 1000.1, 1000 * exp(z))", "0.5", 1000.1),
        ("clamp(1000 * exp(z) - 500, 0, 2500)", "0.95", 2500.0),
        ("clamp(1000 * exp(z) - 500, 0, 2500)", "0.05", 0.0),
        ("if(abs(z) < 0.05, 0, z)", "0.5", 0.0),
    ] {
        let metric = summary(300_000, expression);
        let bounds = metric.quantile_bounds[share];
        assert_eq!([metric.quantiles[share], bounds.low, bounds.high], [Some(value); 3], "{expression}");
    }
}

#[test]
fn outliers_do_not_blur_a_narrow_peak() {
    // Half of the junk lies below the peak.
    let metric = summary(1_000_000, "if(u < 0.005, 25 * exp(3 * z), 25 + 0.001 * z)");
    assert_near(metric.quantiles["0.025"], 25.0 - 0.001 * 2.0025, 1e-4);
    let histogram = metric.histogram.unwrap();
    assert!(histogram.counts.iter().filter(|&&count| count > 1000).count() >= 6, "{histogram:?}");
}

#[test]
fn a_narrow_spread_keeps_its_quantiles_at_any_scale() {
    for (center, spread) in [(1e9, 1e-3), (1e-10, 1e-11), (0.0, 1e200)] {
        let metric = summary(50_000, &format!("{center:e} + {spread:e} * z"));
        assert_near(metric.quantiles["0.975"], center + 1.96 * spread, 0.05 * spread);
        assert!(metric.histogram.unwrap().counts.iter().all(|&count| count > 0));
    }
}

#[test]
fn too_few_values_leave_a_far_quantile_without_its_outer_bound() {
    let bounds = summary(100, "z").quantile_bounds["0.99"];
    assert!(bounds.low.is_some() && bounds.high.is_none());
}

#[test]
fn whole_numbers_get_a_bar_each_and_none_is_lost() {
    for expression in ["die", "round(5 * z)", "die + (u < 0.0005)"] {
        let metric = summary(100_000, expression);
        let histogram = metric.histogram.unwrap();
        assert!(histogram.whole_numbers);
        assert_eq!((Some(histogram.low), Some(histogram.high - 1.0)), (metric.min, metric.max));
        assert_eq!(histogram.counts.len() as f64, histogram.high - histogram.low);
        assert_eq!(histogram.counts.iter().sum::<u64>(), 100_000);
    }
}

#[test]
fn many_whole_numbers_share_bars_evenly() {
    let counts = summary(400_000, "floor(250 * u)").histogram.unwrap().counts;
    let full = &counts[..counts.len() - 1];
    assert!(full.iter().all(|&count| count.abs_diff(full[0]) < full[0] / 20), "{counts:?}");
}
