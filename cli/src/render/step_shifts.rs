//! What `muster check` says about a model's step.

use muster_engine::StepShift;

use super::digits::{rounded, significant};
use super::table;

pub(crate) fn step_shifts(shifts: &[StepShift], iterations: u64) -> String {
    let rows = table(&["metric", ">mean", ">moves by", ">share", ""], shifts.iter().map(row));
    format!("with half the step, on {iterations} paired iterations of the baseline:\n{rows}")
}

fn row(shift: &StepShift) -> Vec<String> {
    if !shift.shift.is_finite() {
        return vec![shift.metric.clone(), "invalid".to_owned()];
    }
    let error = shift.error.filter(|&error| error > 0.0);
    let moved = match error {
        Some(error) => format!("{} ± {}", rounded(shift.shift, error), rounded(error, error)),
        None => significant(shift.shift, 2),
    };
    let percent = 100.0 * shift.shift / shift.mean.abs();
    let share = if percent.is_finite() { format!("{percent:+.2}%") } else { String::new() };
    let is_sure = shift.shift.abs() > error.unwrap_or_default();
    let verdict = match (percent.abs() > 1.0, is_sure) {
        (true, true) => "it depends on the step",
        (true, false) => "within chance",
        (false, _) => "",
    };
    vec![shift.metric.clone(), significant(shift.mean, 5), moved, share, verdict.to_owned()]
}
