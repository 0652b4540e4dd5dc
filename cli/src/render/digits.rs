//! Numbers with no more digits than their error supports.

/// Rounds `value` at the second significant digit of `error`, or the `extra` ones after it.
pub(super) fn rounded(value: f64, error: Option<f64>, extra: i32) -> String {
    // Floats themselves carry no more than this.
    let finest = magnitude(value) - 14;
    let Some(error) = error.filter(|&error| error > 0.0) else { return plain(value) };
    let place = (magnitude(error) - 1 - extra).max(if value == 0.0 { i32::MIN } else { finest });
    if !(-9..=6).contains(&place) && value != 0.0 && !(-4..=12).contains(&magnitude(value)) {
        return format!("{value:.*e}", (magnitude(value) - place).max(0) as usize);
    }
    if value == 0.0 && place < -9 {
        return "0".to_owned();
    }
    let unit = libm::exp10(place.max(0).into());
    let text = format!(
        "{:.*}",
        (-place).max(0) as usize,
        if place > 0 { (value / unit).round() * unit } else { value }
    );
    if text.bytes().all(|byte| b"-0.".contains(&byte)) { text.replace('-', "") } else { text }
}

/// `mean ± error`, or a dash where there is no mean.
pub(super) fn with_error(mean: Option<f64>, error: Option<f64>) -> String {
    match (mean, error) {
        (Some(mean), Some(error)) => {
            format!("{} ± {}", rounded(mean, Some(error), 0), rounded(error, Some(error), 0))
        }
        (Some(mean), None) => plain(mean),
        (None, _) => "-".to_owned(),
    }
}

/// The shortest text that reads back as `value`, to twelve digits.
pub(crate) fn plain(value: f64) -> String {
    let value: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    if value == 0.0 || (-4..=15).contains(&magnitude(value)) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// With commas between the thousands.
pub(crate) fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

fn magnitude(value: f64) -> i32 {
    if value == 0.0 || !value.is_finite() { 0 } else { libm::log10(value.abs()).floor() as i32 }
}

#[cfg(test)]
mod tests {
    use super::with_error;

    #[test]
    fn means_keep_the_digits_that_their_error_supports() {
        for (mean, error, expected) in [
            (5.823_456, 0.001_09, "5.8235 ± 0.0011"),
            (123_456.7, 840.0, "123460 ± 840"),
            (-0.000_01, 0.02, "0.000 ± 0.020"),
            (1.234_567e-20, 3.2e-24, "1.23457e-20 ± 3.2e-24"),
            (1.234_567e300, 3.2e296, "1.23457e300 ± 3.2e296"),
            (0.1 + 0.2, 0.0, "0.3 ± 0"),
        ] {
            assert_eq!(with_error(Some(mean), Some(error)), expected);
        }
    }
}
