//! What `muster check` says of a job's sampling.

use muster_engine::SamplingGain;

use super::digits::{count, significant};
use super::printable;

/// Sixteen scrambles measure a gain to within a factor of two or so.
const GAIN_WORTH_TELLING: f64 = 2.5;

pub(crate) fn sampling_gain(trial: &SamplingGain) -> String {
    let SamplingGain { sampling, is_in_use, gain, .. } = *trial;
    let metric = printable(&trial.metric);
    let setting = format!("`sampling = \"{sampling}\"`");
    let tried = format!("at {} iterations", count(trial.iterations));
    let worth = match gain {
        Some(gain) if gain < GAIN_WORTH_TELLING => {
            return format!("{setting} gains little for `{metric}`, {tried}");
        }
        Some(gain) => format!("is worth about {} times as many random iterations", significant(gain, 2)),
        None => "leaves no error that could be measured".to_owned(),
    };
    let advice = if is_in_use { "" } else { "try it: " };
    format!("{advice}{setting} {worth} for `{metric}`, {tried}")
}
