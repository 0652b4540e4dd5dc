//! What people see.

mod blind_spots;
mod combat;
mod comparison;
mod details;
mod diff;
pub(crate) mod digits;
mod drivers;
mod figures;
mod lists;
mod metrics;
mod progress;
mod quote;
mod rare_event;
mod result;
mod sampling_gain;
mod side_by_side;
mod step_shifts;
mod table;
mod text;
#[cfg(feature = "physics")]
pub(crate) mod worlds;

use std::fmt::Display;
use std::io::Write;

use muster_protocol::Failure;

pub(crate) use diff::diff;
pub(crate) use lists::{commanders, contributions, job, jobs, nodes};
pub(crate) use progress::ProgressBar;
pub(crate) use quote::{about, quote};
pub(crate) use result::render as result_text;
pub(crate) use sampling_gain::sampling_gain;
pub(crate) use side_by_side::check_compared;
pub(crate) use step_shifts::step_shifts;
pub(crate) use table::table;

use crate::args::ResultFormat;
pub(crate) use text::printable;
pub(crate) use text::shell_word;

/// Unlike `println!`, it gives an error rather than a panic when the reader has gone.
pub(crate) fn print(text: impl Display) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout().lock(), "{text}")?)
}

/// `json` is printed as it came, so that fields from a later sentinel are passed on.
pub(crate) fn print_result(name: Option<&str>, json: &str, format: &ResultFormat) -> anyhow::Result<()> {
    match (format.csv, format.plain.json) {
        (true, _) => {
            let result: muster_engine::JobResult = serde_json::from_str(json)?;
            result.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
            Ok(muster_engine::csv::write_variants(&result, std::io::stdout().lock())?)
        }
        (_, true) => print(json),
        _ => {
            let result: muster_engine::JobResult = serde_json::from_str(json)?;
            let variants: Vec<_> = result.variants.iter().map(|variant| variant.name.as_str()).collect();
            check_compared(&format.compare, &variants)?;
            print(result::render(name, result, &format.compare))
        }
    }
}

/// `source` is what `muster replay` would be given: the job's file or id.
pub(crate) fn failure(failure: &Failure, source: &str) -> String {
    let mut text = "the job failed".to_owned();
    if let Some(iteration) = failure.iteration {
        text += &format!(" at iteration {iteration}");
    }
    let variant = failure.variant.as_deref().filter(|&variant| variant != "baseline");
    if let Some(variant) = variant {
        text += &format!(" in variant `{variant}`");
    }
    text += &format!(": {}", failure.message);
    if !failure.log.trim().is_empty() {
        text +=
            &format!("\nthe end of the model's output:\n  {}", failure.log.trim_end().replace('\n', "\n  "));
    }
    if let Some(iteration) = failure.iteration {
        let variant =
            variant.map(|variant| format!(" --variant {}", shell_word(variant))).unwrap_or_default();
        text += &format!(
            "\nto see it again: muster replay {} --iteration {iteration}{variant}",
            shell_word(source)
        );
    }
    muster_engine::in_plain_order(&text)
}

pub(crate) fn local_failure(local: muster_engine::Failure, source: &str) -> String {
    let muster_engine::Failure { message, variant, iteration, log } = local;
    failure(&Failure { message, variant, iteration, log }.tidied(), source)
}
