//! A result's figures as text, each with the digits that its own interval supports.
//!
//! The portal's `result/figures.ts` keeps the same rules.

use muster_engine::{Delta, Doubt, Estimated, MetricSummary, QuantileBounds, Withheld, percent};

use super::digits::{at, count, magnitude, plain, round, rounded, significant};

pub(super) const NOTHING: &str = "-";
/// How far off its interval's centre a mean may lie, in half-widths, for `±` to place the interval.
const OFF_CENTRE_MAX: f64 = 0.1;
/// For a figure that is an end of its own interval, and so a value that came up again and again.
const REPEATED_DIGITS: i32 = 6;

/// `mean ± error`, `mean (low to high)` where that is uneven, or `~mean` where there is no interval.
pub(super) fn mean(metric: &MetricSummary) -> String {
    match metric.mean.filter(|_| metric.low.is_none() && metric.min == metric.max) {
        Some(only) => unvaried(only),
        None => with_bounds(metric.estimated(), metric.is_probability),
    }
}

pub(super) fn unvaried(only: f64) -> String {
    format!("~{}", significant(only, REPEATED_DIGITS))
}

/// Any other figure in the same way, with why it has no interval.
pub(super) fn estimated(figure: Estimated) -> String {
    explained(with_bounds(figure, false), figure.withheld.map(doubt))
}

pub(super) fn with_bounds(figure: Estimated, is_probability: bool) -> String {
    let Estimated { mean: Some(mean), low: Some(low), high: Some(high), error: Some(error), .. } = figure
    else {
        let never_varied = figure.withheld.is_some_and(|withheld| withheld.cause == Doubt::NeverVaried);
        let only = figure.mean.filter(|_| never_varied).map(unvaried);
        return only.unwrap_or_else(|| with_error(figure.mean, None));
    };
    let is_centred = (low + error - mean).abs() <= OFF_CENTRE_MAX * error + f64::EPSILON * mean.abs();
    let is_possible = !is_probability || (error <= mean && mean + error <= 1.0);
    if is_centred && is_possible {
        return with_error(figure.mean, figure.error);
    }
    // A far end must not round the near one into the mean.
    let near = (mean - low).min(high - mean);
    let scale = if near > 0.0 { (10.0 * near).clamp(error / 100.0, error) } else { error };
    let figure = |value: f64| {
        let is_exact = value == 0.0 || (value == mean && near == 0.0);
        if is_exact { repeated(value, magnitude(scale) - 1) } else { rounded(value, scale) }
    };
    format!("{} ({} to {})", figure(mean), figure(low), figure(high))
}

/// [`mean`], with what its reader must know.
pub(super) fn explained_mean(metric: &MetricSummary) -> String {
    explained(mean(metric), metric.withheld.map(doubt).into_iter().chain(validity(metric)))
}

pub(super) fn explained(figure: String, remarks: impl IntoIterator<Item = String>) -> String {
    let remarks = Vec::from_iter(remarks);
    if remarks.is_empty() { figure } else { format!("{figure} [{}]", remarks.join("; ")) }
}

pub(super) fn difference(delta: Delta) -> String {
    with_error(delta.mean, delta.error)
}

pub(super) fn with_error(value: Option<f64>, error: Option<f64>) -> String {
    match (value, error) {
        (Some(value), Some(error)) => format!("{} ± {}", rounded(value, error), rounded(error, error)),
        (Some(value), None) => format!("~{}", significant(value, 2)),
        (None, _) => NOTHING.to_owned(),
    }
}

/// Why there is no interval, and what would give one.
pub(super) fn doubt(withheld: Withheld) -> String {
    let cause = match withheld.cause {
        Doubt::RareDraws => "rare draws",
        Doubt::HeavyTail => "heavy tail",
        Doubt::NeverVaried => "never varied",
        Doubt::NotProbed => "not probed yet",
        Doubt::UnsureDivisor => "unsure divisor",
        Doubt::Unknown => "in doubt",
    };
    match withheld.iterations_needed {
        Some(needed) => format!("{cause}: needs {} iterations", count(needed)),
        None => format!("{cause}: no interval"),
    }
}

/// What invalid iterations mean for a metric's mean, if it has any.
pub(super) fn validity(metric: &MetricSummary) -> Option<String> {
    let remark = match metric.mean {
        None if metric.invalid == 0 && metric.left_out > 0 => {
            return Some("its `given` never held".to_owned());
        }
        None => "no valid iteration",
        Some(_) if metric.is_probability => "valid iterations only; bounds cover the invalid",
        Some(_) => "valid iterations only",
    };
    (metric.invalid > 0).then(|| remark.to_owned())
}

/// No `±` stands beside a quantile, so it ends at the first digit of its interval's width.
pub(super) fn quantile(metric: &MetricSummary, share: &str) -> String {
    let Some(value) = metric.quantiles.get(share).copied().flatten() else { return NOTHING.to_owned() };
    let bounded = metric.quantile_bounds.get(share).map(|&bounds| bounded(value, bounds));
    bounded.map_or_else(
        || observed(value, metric),
        |text| text.unwrap_or_else(|| format!("~{}", observed(value, metric))),
    )
}

/// None if it has no bound on either side.
pub(super) fn bounded(value: f64, bounds: QuantileBounds) -> Option<String> {
    match (bounds.low, bounds.high) {
        (Some(low), Some(high)) => Some(within(value, low, high)),
        (Some(end), None) | (None, Some(end)) => {
            let reach = (value - end).abs();
            Some(format!("~{}", within(value, value - reach, value + reach)))
        }
        (None, None) => None,
    }
}

/// A quantile's heading, set to the right.
pub(super) fn level_heading(level: &str) -> String {
    if level == "0.5" { ">median".to_owned() } else { format!(">{}%", percent(level)) }
}

fn within(value: f64, low: f64, high: f64) -> String {
    if low == high {
        return plain(value);
    }
    let coarsest = magnitude(high - low);
    if value == low || value == high {
        return repeated(value, coarsest);
    }
    // A wide, uneven interval would round 4.86 to 0, which it rules out.
    let is_inside = |&place: &i32| (low..=high).contains(&round(value, place));
    at(value, (coarsest - REPEATED_DIGITS..=coarsest).rev().find(is_inside).unwrap_or(coarsest))
}

/// In full if it is short, and at least down to `place`.
fn repeated(value: f64, place: i32) -> String {
    significant(value, REPEATED_DIGITS.max(magnitude(value) + 1 - place))
}

/// A value that has no interval: three digits, or as many as tell it from the metric's other values.
pub(super) fn observed(value: f64, metric: &MetricSummary) -> String {
    match metric.std_dev.filter(|&spread| spread > 0.0) {
        _ if value.fract() == 0.0 && value.abs() < 1e12 => plain(value),
        Some(spread) => at(value, (magnitude(value) - 2).min(magnitude(spread) - 1)),
        None => significant(value, REPEATED_DIGITS),
    }
}

/// It is known about as well as the mean, and gets two digits or three.
pub(super) fn std_dev(metric: &MetricSummary) -> String {
    let Some(std_dev) = metric.std_dev else { return NOTHING.to_owned() };
    if std_dev == 0.0 {
        return plain(std_dev);
    }
    let third = magnitude(std_dev) - 2;
    let is_sharp = metric.error.is_some_and(|error| magnitude(error) <= third);
    at(std_dev, if is_sharp { third } else { third + 1 })
}

#[cfg(test)]
mod tests {
    use muster_engine::MetricSummary;
    use serde_json::{Value, json};

    use super::{mean, quantile};

    fn metric(mut fields: Value) -> MetricSummary {
        fields["quantiles"] = json!({ "0.5": fields["median"] });
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn means_keep_the_digits_that_their_error_supports() {
        for (value, error, expected) in [
            (5.823_456, 0.001_09, "5.8235 ± 0.0011"),
            (123_456.7, 840.0, "123460 ± 840"),
            (-0.000_01, 0.02, "0.000 ± 0.020"),
            (1.234_567e-20, 3.2e-24, "1.23457e-20 ± 3.2e-24"),
            (1e-26, 3.2e-24, "0 ± 3.2e-24"),
            (1.234_567e300, 3.2e296, "1.23457e300 ± 3.2e296"),
            (5.000_91e15, 4.4e12, "5.0009e15 ± 4.4e12"),
            (-100.0, 1.7e-16, "-100 ± 1.7e-16"),
            (0.1 + 0.2, 0.0, "0.3 ± 0"),
        ] {
            let fields =
                json!({ "mean": value, "error": error, "low": value - error, "high": value + error });
            assert_eq!(mean(&metric(fields)), expected);
        }
    }

    #[test]
    fn an_uneven_interval_is_given_by_its_bounds() {
        for (value, low, high, expected) in [
            (0.0, 0.0, 0.003_682, "0 (0 to 0.0037)"),
            (1.0, 0.996_318, 1.0, "1 (0.9963 to 1)"),
            (7012.3, 6410.0, 8120.9, "7010 (6410 to 8120)"),
            (12.3, 9.1, 5000.0, "12 (9 to 5000)"),
            (-3e-10, -9e-10, -1e-10, "-3.0e-10 (-9.0e-10 to -1.0e-10)"),
            (100.0, 90.5, 110.5, "100 ± 10"),
        ] {
            let fields = json!({ "mean": value, "error": (high - low) / 2.0, "low": low, "high": high });
            assert_eq!(mean(&metric(fields)), expected);
        }
    }

    #[test]
    fn quantiles_keep_the_digits_that_their_bounds_support() {
        for (value, low, high, expected) in [
            (4.8612, Some(4.855), Some(4.867), "4.86"),
            (1.0021, Some(0.9947), Some(1.0095), "1.00"),
            (24.997_991, Some(24.997_985), Some(24.997_997), "24.99799"),
            (1234.5, Some(1234.5), Some(1234.5), "1234.5"),
            (245.0, Some(245.0), Some(55_000.0), "245"),
            (4.86, Some(1.2), Some(300.0), "5"),
            (-0.0002, Some(-0.003), Some(0.002), "0.000"),
            (1.002_34e15, Some(1.001e15), Some(1.004e15), "1.002e15"),
            (8.4321, Some(7.9), None, "~8"),
            (8.4321, None, None, "~8.43"),
        ] {
            let bounds = json!({ "0.5": { "low": low, "high": high } });
            let fields = json!({ "median": value, "quantile_bounds": bounds, "std_dev": 2000 });
            assert_eq!(quantile(&metric(fields), "0.5"), expected);
        }
    }
}
