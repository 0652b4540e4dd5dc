//! Numbers with no more digits than their error supports.

/// Floats themselves carry no more.
const DIGITS_MAX: i32 = 15;

/// Rounds `value` at the digit that is worth ten to the `place`.
pub(super) fn at(value: f64, place: i32) -> String {
    let place = if value == 0.0 { place } else { place.max(magnitude(value) + 1 - DIGITS_MAX) };
    let value = round(value, place);
    let is_extreme = !(-9..=6).contains(&place);
    if is_extreme && value == 0.0 {
        "0".to_owned()
    } else if is_extreme && !(-4..=6).contains(&magnitude(value)) {
        format!("{value:.*e}", (magnitude(value) - place).max(0) as usize)
    } else {
        format!("{value:.*}", (-place).max(0) as usize)
    }
}

/// The nearest multiple of ten to the `place`. It goes through text, where decimal digits are exact.
pub(super) fn round(value: f64, place: i32) -> f64 {
    let text = match usize::try_from(magnitude(value) - place) {
        Ok(decimals) => format!("{value:.decimals$e}"),
        Err(_) if value.abs() >= libm::exp10(place.into()) / 2.0 => format!("{}e{place}", value.signum()),
        Err(_) => return 0.0,
    };
    // Adding zero takes the sign from a negative zero.
    text.parse().unwrap_or(value) + 0.0
}

/// Rounds `value` at the second significant digit of `error`.
pub(super) fn rounded(value: f64, error: f64) -> String {
    let is_exact = error <= value.abs() * libm::exp10((-DIGITS_MAX).into());
    if is_exact { plain(value) } else { at(value, magnitude(error) - 1) }
}

/// To so many digits at most, without zeros after the last that counts.
pub(super) fn significant(value: f64, digits: i32) -> String {
    let value = round(value, magnitude(value) + 1 - digits);
    if (-4..=12).contains(&magnitude(value)) { value.to_string() } else { format!("{value:e}") }
}

/// An exact value, without the noise of its last bits.
pub(crate) fn plain(value: f64) -> String {
    let is_whole = value.fract() == 0.0 && value.abs() < 9e15;
    significant(value, if is_whole { 16 } else { 12 })
}

/// With commas between the thousands.
pub(crate) fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// The place of the first significant digit.
pub(super) fn magnitude(value: f64) -> i32 {
    format!("{value:e}").split_once('e').and_then(|(_, exponent)| exponent.parse().ok()).unwrap_or(0)
}
