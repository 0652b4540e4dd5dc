//! Draws whose parameters differ from row to row, made a column at a time.

use multiversion::multiversion;

use super::columns::fill_uniform;
use super::family::{Family, Numbers};
use super::form::Form;
use super::stream::Stream;
use crate::lanes::{LANES, lanes, store};

impl Form {
    /// One uncut draw from each stream. `parameters` has a column for each. Rows that need a [`super::Law`] get NaN.
    pub(crate) fn fill(&self, parameters: &[&[f64]], streams: &[Stream], out: &mut [f64]) {
        match self {
            Self::Own(family @ Family { sampler: Some(sampler), .. }) => {
                family.mark_flaws(parameters, out);
                for (row, (value, stream)) in out.iter_mut().zip(streams).enumerate() {
                    let numbers: Numbers =
                        std::array::from_fn(|at| parameters.get(at).map_or(0.0, |column| column[row]));
                    if !value.is_nan() {
                        *value = (sampler.one)(numbers, &mut stream.clone());
                    }
                }
            }
            Self::Choice(values) => {
                fill_uniform(streams, out, |point| point);
                choose(values, parameters, out);
            }
            _ => out.fill(f64::NAN),
        }
    }
}

/// Turns uniform points into values. Each is scaled to its row's total, and has the weights taken from it until it is used up.
#[multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn choose(values: &[f64], weights: &[&[f64]], points: &mut [f64]) {
    for (points, start) in points.chunks_mut(LANES).zip((0..).step_by(LANES)) {
        let mut rest = [0.0; LANES];
        for column in weights {
            for (total, weight) in rest.iter_mut().zip(lanes(&column[start..])) {
                *total += if weight >= 0.0 { weight } else { f64::NAN };
            }
        }
        for (total, point) in rest.iter_mut().zip(lanes(points)) {
            *total = if total.is_finite() { *total * point } else { f64::NAN };
        }
        let mut chosen = [f64::NAN; LANES];
        for (&value, column) in values.iter().zip(weights) {
            for ((chosen, rest), weight) in chosen.iter_mut().zip(&mut rest).zip(lanes(&column[start..])) {
                *chosen = if (*rest >= 0.0) & (weight > 0.0) { value } else { *chosen };
                *rest -= weight;
            }
        }
        store(chosen, points);
    }
}
