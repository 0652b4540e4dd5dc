//! Takes the noise out of a region's shift. Left in over many dimensions, it would make the weights useless.

use super::Space;

/// Gives how many numbers the shift still owes to the runs. Each of them had this `standard_error`.
pub(super) fn denoise(shift: &mut [f64], standard_error: f64, space: &Space) -> f64 {
    let stretches = || space.sources.iter().filter(|range| !range.is_empty()).cloned();
    // A path's shift changes little from step to step, so few of its wavelets matter.
    stretches().for_each(|range| to_wavelets(&mut shift[range]));
    let telling = standard_error * (2.0 * libm::log(shift.len() as f64 + 1.0)).sqrt();
    let faint = Vec::from_iter(shift.iter().copied().filter(|value| value.abs() <= telling));
    let count = faint.len() as f64;
    // James and Stein's factor, for those that only tell together.
    let noise = (count + (2.0 * count).sqrt()) * standard_error * standard_error;
    let kept = (1.0 - noise / faint.iter().map(|value| value * value).sum::<f64>()).max(0.0);
    shift.iter_mut().filter(|value| value.abs() <= telling).for_each(|value| *value *= kept);
    stretches().for_each(|range| from_wavelets(&mut shift[range]));
    shift.len() as f64 - (1.0 - kept) * count
}

/// Haar's, for any length. The first is the scaled mean.
fn to_wavelets(values: &mut [f64]) {
    if values.len() > 1 {
        let (early, late) = values.split_at_mut(values.len() / 2);
        to_wavelets(early);
        to_wavelets(late);
        reflect(values);
    }
}

fn from_wavelets(values: &mut [f64]) {
    if values.len() > 1 {
        reflect(values);
        let (early, late) = values.split_at_mut(values.len() / 2);
        from_wavelets(early);
        from_wavelets(late);
    }
}

/// Turns the halves' means into their common one and their difference, and back.
fn reflect(values: &mut [f64]) {
    let middle = values.len() / 2;
    let early = (middle as f64 / values.len() as f64).sqrt();
    let late = (1.0 - early * early).sqrt();
    [values[0], values[middle]] =
        [early * values[0] + late * values[middle], late * values[0] - early * values[middle]];
}
