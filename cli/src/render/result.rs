//! A result as tables.

use console::style;
use muster_engine::{Audit, JobResult, Stopped};

use super::blind_spots::{invalid_reasons, unseen_events};
use super::comparison::comparison;
use super::details::details;
use super::digits::count;
use super::drivers::{drivers, slopes};
use super::metrics::metrics;
use super::printable;
use super::rare_event::rare_events;
use super::side_by_side::side_by_side;

/// With more variants than this, only the first in rank and the baseline have their distributions shown.
const DETAILED_VARIANTS_MAX: usize = 4;

pub(crate) fn render(name: Option<&str>, mut result: JobResult, compared: &[String]) -> String {
    if result.method == 1 {
        // Under that method an invalid iteration was left out of every metric.
        for variant in &mut result.variants {
            variant.metrics.values_mut().for_each(|metric| metric.invalid = variant.invalid);
        }
    }
    let mut sections = vec![opening(name, &result)];
    sections.extend(rare_events(&result));
    if result.variants.len() > 1 {
        sections.push(comparison(&result));
    }
    for (position, variant) in result.variants.iter().enumerate() {
        if result.variants.len() <= DETAILED_VARIANTS_MAX || position == 0 || variant.rank == Some(1) {
            sections.push(metrics(&result, variant));
            sections.extend(details(&result, variant));
            sections.extend(variant.telemetry.as_ref().and_then(super::combat::spells));
        }
    }
    sections.extend(side_by_side(&result, compared));
    sections.extend(drivers(&result));
    sections.extend(slopes(&result));
    sections.extend(invalid_reasons(&result));
    sections.push(closing(&result));
    sections.join("\n\n").trim_end().to_owned()
}

fn opening(name: Option<&str>, result: &JobResult) -> String {
    let mut lines = Vec::from_iter(name.map(|name| style(printable(name)).bold().to_string()));
    lines.extend(result.why_no_winner.as_deref().map(|why| style(printable(why)).yellow().to_string()));
    let probes = match result.probes {
        0 => String::new(),
        probes => format!(" and {} probes", count(probes)),
    };
    lines.push(format!("{} iterations{probes}; {}", count(result.iterations), ending(result)));
    lines.join("\n")
}

fn ending(result: &JobResult) -> &'static str {
    match result.stopped {
        Some(Stopped::Iterations) => "ran to the set count",
        Some(Stopped::TargetError) => "reached the target error",
        Some(Stopped::Decided) => "decided",
        Some(Stopped::Undecidable) => "cannot be decided",
        Some(Stopped::Cancelled) => "stopped by user, undecided: these figures are provisional",
        Some(_) => "finished",
        None => "not finished: these figures are provisional",
    }
}

fn closing(result: &JobResult) -> String {
    let warnings = result.warnings.iter().filter(|&warning| Some(warning) != result.why_no_winner.as_ref());
    let mut lines = Vec::from_iter(
        warnings.map(|warning| format!("{} {}", style("warning:").yellow(), printable(warning))),
    );
    lines.extend(unseen_events(result));
    lines.extend(audit(&result.audit));
    if let Some(digest) = &result.digest {
        lines.push(style(format!("digest {digest} ({})", result.engine_version)).dim().to_string());
    }
    lines.join("\n")
}

fn audit(audit: &Audit) -> Option<String> {
    // Rounded up, so that a small share never reads as none.
    let percent = |share: f64| (1000.0 * share - 1e-9).ceil().max(0.0) / 10.0;
    let strangers = percent(audit.strangers_share);
    let unaudited = percent(audit.unaudited_share);
    let revision = (audit.revision > 1).then(|| format!("revision {}", audit.revision));
    let shares = (strangers > 0.0).then(|| {
        format!("strangers ran {strangers}% of the iterations, and {unaudited}% of all are unaudited")
    });
    revision.into_iter().chain(shares).reduce(|revision, shares| format!("{revision}: {shares}"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    /// A tournament of two, as the first release stored it.
    fn stored() -> Value {
        let contents = include_str!("../../../tests/compatibility/0.1/contents.json");
        serde_json::from_str::<Value>(contents).unwrap()["finished"][0][1].take()
    }

    fn render(result: Value) -> String {
        console::strip_ansi_codes(&super::render(None, serde_json::from_value(result).unwrap(), &[]))
            .into_owned()
    }

    #[test]
    fn a_result_of_the_first_release_shows_what_it_has() {
        let text = render(stored());
        for expected in
            ["3.854 ± 0.047", " 3.93 ", "0.0010 (0.0000 to 0.0054)", "against baseline", "dropped early"]
        {
            assert!(text.contains(expected), "no {expected:?} in:\n{text}");
        }
        assert!(!text.contains("gap to") && !text.contains("valid"), "{text}");

        let mut with_invalid = stored();
        with_invalid["variants"][0]["invalid"] = json!(3);
        assert!(render(with_invalid).contains("3.854 ± 0.047 [valid iterations only]"));
    }
}
