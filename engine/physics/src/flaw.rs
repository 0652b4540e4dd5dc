//! What is impossible, and the checks that find it. Rapier itself would panic, hang or give NaN.

use std::ops::RangeInclusive;

/// In metres and kilograms. Single floats lose millimetres beyond ten kilometres.
pub(crate) const SIZES: RangeInclusive<f32> = 1e-4..=1e5;
pub(crate) const PLACES: RangeInclusive<f32> = -1e6..=1e6;
pub(crate) const SPEEDS: RangeInclusive<f32> = -1e4..=1e4;
pub(crate) const MASSES: RangeInclusive<f32> = 1e-6..=1e9;

/// A figure that is impossible.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{field}: {reason}")]
pub struct Flaw {
    /// Its keys, with dots between.
    pub field: &'static str,
    pub reason: String,
}

pub(crate) fn require(holds: bool, field: &'static str, reason: &str) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(Flaw { field, reason: reason.to_owned() }) }
}

pub(crate) fn within(field: &'static str, values: &[f32], range: RangeInclusive<f32>) -> Result<(), Flaw> {
    match values.iter().find(|value| !range.contains(value)) {
        Some(value) => Err(Flaw {
            field,
            reason: format!("must be from {:?} to {:?}, but is {value:?}", range.start(), range.end()),
        }),
        None => Ok(()),
    }
}

/// The same direction, with length 1.
pub(crate) fn unit<const N: usize>(field: &'static str, vector: [f32; N]) -> Result<[f32; N], Flaw> {
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
    require((1e-6..=1e9).contains(&length), field, "must be finite, and not all zeros")?;
    Ok(vector.map(|part| part / length))
}

/// Whether a force, a torque or an impulse is one that a tick would apply.
pub fn check_push(field: &'static str, amount: [f32; 3]) -> Result<(), Flaw> {
    within(field, &amount, -1e12..=1e12)
}
