//! First-order shares from ordinary iterations: how much the objective's mean differs among bins of one input.

use std::f64::consts::PI;

use super::{Drivers, Standardized, largest_first, share};
use crate::intent::Variant;
use crate::report::Rows;
use crate::stats::{Evidence, Margins, TAIL, student_t};
use crate::{Driver, Intent};

const ITERATIONS_MIN: usize = 100;
const BIN_MIN: usize = 4;

/// The inputs whose first values travel with the objective's.
pub(crate) fn watched_inputs(baseline: &Variant) -> impl Iterator<Item = usize> {
    (0..baseline.inputs.len()).filter(|&input| baseline.inputs[input].is_random())
}

/// `rows` have the objective, and then the [`watched_inputs`].
pub(crate) fn shares(intent: &Intent, rows: &Rows, evidence: Evidence<'_>) -> Drivers {
    let baseline = &intent.variants[0];
    let values = Vec::from_iter(rows.values(0));
    let standardized = Standardized::new(&values, evidence).filter(|_| values.len() >= ITERATIONS_MIN);
    let Some(standardized) = standardized else { return Drivers::new() };
    let values = standardized.apply(&values);
    let driver = |(input, column): (usize, usize)| {
        let beside_valid = rows.column(column).zip(rows.column(0)).filter(|(_, value)| value.is_some());
        let runs = beside_valid
            .zip(&values)
            .map(|((input, _), &value)| Run { input: input.unwrap_or(f64::MAX), value });
        let mut runs = Vec::from_iter(runs);
        runs.sort_by(|a, b| a.input.total_cmp(&b.input));
        let bins = (1.5 * (runs.len() as f64).sqrt()) as usize;
        let fine = Explained::by(&cut(&runs, bins));
        // What halving the bins loses is more than what they lose themselves.
        let blur = (fine.share - Explained::by(&cut(&runs, bins / 2)).share).max(0.0);
        // Even points leave less noise in the bins than is taken off for it.
        let of_points = if intent.study.is_scrambled() { bins as f64 / runs.len() as f64 } else { 0.0 };
        let margin = student_t(runs.len() as u64, TAIL) * fine.standard_error;
        // Later iterations may have met a rare event, which any input could be the cause of.
        let below = margin + standardized.lacking * fine.share;
        let above = margin + standardized.lacking * (1.0 - fine.share) + blur + of_points;
        let first = share(fine.share, Margins { below, above }, standardized.doubt);
        let name = &intent.input_names[input];
        let name = if baseline.inputs[input].is_each_step { format!("mean({name})") } else { name.clone() };
        let is_correlated = baseline.correlations.includes(input) || baseline.inputs[input].follows_others();
        (name, Driver { first, total: None, is_correlated })
    };
    largest_first(watched_inputs(baseline).zip(1..).map(driver).collect())
}

struct Run {
    input: f64,
    value: f64,
}

/// Bins are narrower towards the ends, where an effect is often steep. Equal inputs share one.
fn cut(runs: &[Run], bins: usize) -> Vec<&[Run]> {
    let alike = || runs.chunk_by(|a, b| a.input == b.input);
    if alike().count() <= bins {
        return alike().collect();
    }
    let mut rest = runs;
    let bin = |edge: usize| {
        let left = (1.0 + libm::cos(PI * edge as f64 / bins as f64)) / 2.0 * runs.len() as f64;
        let size = ((rest.len() as f64 - left) as usize).max(BIN_MIN);
        let last = rest.get(size - 1).filter(|_| size + BIN_MIN <= rest.len()).or(rest.last())?.input;
        rest.split_off(..rest.partition_point(|run| run.input <= last))
    };
    (1..=bins).filter_map(bin).collect()
}

struct Explained {
    share: f64,
    standard_error: f64,
}

impl Explained {
    /// Each value is held against the mean of the others in its bin, so that noise alone explains nothing.
    fn by(bins: &[&[Run]]) -> Self {
        let mut pairs = Vec::new();
        for bin in bins {
            let sum: f64 = bin.iter().map(|run| run.value).sum();
            let others = (bin.len() as f64 - 1.0).max(1.0);
            pairs.extend(bin.iter().map(|run| [run.value, (sum - run.value) / others]));
        }
        let count = pairs.len() as f64;
        let share = pairs.iter().map(|[value, mean]| value * mean).sum::<f64>() / count;
        let pull =
            |[value, mean]: &[f64; 2]| (2.0 * value * mean - mean * mean - share * value * value) / count;
        Self { share, standard_error: pairs.iter().map(|pair| pull(pair) * pull(pair)).sum::<f64>().sqrt() }
    }
}
