//! Drivers: how much of the objective's variance each input causes.
//!
//! Every job has rough first-order shares, from its first iterations. With `drivers`, a design gives Sobol's indices.

mod design;
mod indices;
mod shares;
mod surrogate;
mod surrogate_inputs;

use indexmap::IndexMap;

pub(crate) use design::{Crossing, Design};
pub(crate) use indices::{DESIGN_ITERATIONS_MIN, indices};
pub(crate) use shares::{shares, watched_inputs};

use crate::stats::{Estimate, Evidence, Margins, doubt_of_spread, doubt_of_variance};
use crate::{Driver, Estimated, Withheld};

/// By name, the largest first.
pub(crate) type Drivers = IndexMap<String, Driver>;

fn largest_first(mut drivers: Drivers) -> Drivers {
    let size = |driver: &Driver| driver.total.unwrap_or(driver.first).mean.unwrap_or(0.0);
    drivers.sort_by(|_, a, _, b| size(b).total_cmp(&size(a)));
    drivers
}

/// Chance can carry an estimate out of the range that any share has.
fn share(value: f64, margins: Margins, withheld: Option<Withheld>) -> Estimated {
    let mean = value.clamp(0.0, 1.0);
    let within = Margins {
        below: (margins.below + mean - value).max(0.0).min(mean),
        above: margins.above.min(1.0 - mean),
    };
    Estimate::new(mean, withheld.is_none().then_some(within), withheld).into()
}

/// An objective's values, less their mean and over their deviation. An invalid one stands at the mean.
struct Standardized {
    mean: f64,
    std_dev: f64,
    /// The share of all iterations' variance that these values lack, beyond what chance explains.
    lacking: f64,
    /// Set if a few far values carry the variance, be they seen or only probed.
    doubt: Option<Withheld>,
}

impl Standardized {
    /// `evidence` is of all the objective's iterations. None if the values never vary.
    fn new(values: &[f64], evidence: Evidence<'_>) -> Option<Self> {
        let valid = || values.iter().copied().filter(|value| value.is_finite());
        let count = values.len() as f64;
        // Measured from one of them, equal values have no rounding to differ by.
        let origin = valid().next()?;
        let mean = origin + valid().map(|value| value - origin).sum::<f64>() / valid().count() as f64;
        let farthest = valid().map(|value| (value - mean).abs()).fold(0.0, f64::max);
        let squares = || valid().map(|value| ((value - mean) / farthest) * ((value - mean) / farthest));
        let variance = squares().sum::<f64>() / count;
        let kurtosis = squares().map(|square| square * square).sum::<f64>() / count / (variance * variance);
        let std_dev = farthest * variance.sqrt();
        let doubt = doubt_of_variance(count, kurtosis).or_else(|| doubt_of_spread(evidence));
        let seen = std_dev / evidence.metric.std_dev()?;
        let lacking = (1.0 - seen * seen * (1.0 + 2.0 * ((kurtosis - 1.0).max(0.0) / count).sqrt())).max(0.0);
        (std_dev > 0.0 && std_dev.is_finite()).then_some(Self { mean, std_dev, lacking, doubt })
    }

    fn apply(&self, values: &[f64]) -> Vec<f64> {
        let of = |value: &f64| if value.is_finite() { (value - self.mean) / self.std_dev } else { 0.0 };
        values.iter().map(of).collect()
    }
}
