//! A result as tables.

use console::style;
use muster_engine::{Audit, Goal, HistogramSummary, JobResult, MetricSummary, Stopped, VariantResult};

use super::digits::{count, rounded, with_error};
use super::table::table;

const RANKED_ROWS_MAX: usize = 20;
/// With more variants than this, only the best and the baseline have their metrics shown.
const DETAILED_VARIANTS_MAX: usize = 4;

pub(super) fn render(name: Option<&str>, result: &JobResult) -> String {
    let title = name.map(|name| format!("{}\n", style(name).bold())).unwrap_or_default();
    let mut sections = vec![format!("{title}{} iterations; {}", count(result.iterations), ending(result))];
    if let Some(objective) =
        result.objective.as_deref().filter(|_| result.variants.iter().any(|v| v.rank.is_some()))
    {
        sections.push(ranking(result, objective));
    }
    for (position, variant) in result.variants.iter().enumerate() {
        if result.variants.len() <= DETAILED_VARIANTS_MAX || position == 0 || variant.rank == Some(1) {
            sections.push(metrics(variant, if result.variants.len() > 1 { &variant.name } else { "metric" }));
            sections.extend(variant.telemetry.as_ref().and_then(super::combat::spells));
        }
    }
    if !result.sensitivity.is_empty() {
        let heading = format!("{} per unit (95%)", result.objective.as_deref().unwrap_or_default());
        let rows = result
            .sensitivity
            .iter()
            .map(|(input, slope)| vec![input.clone(), with_error(slope.slope, slope.error)]);
        sections.push(table(&["input", &heading], rows));
    }
    let warnings = result.warnings.iter().map(|warning| format!("{} {warning}", style("warning:").yellow()));
    let digest = result
        .digest
        .iter()
        .map(|digest| style(format!("digest {digest} ({})", result.engine_version)).dim().to_string());
    sections.push(warnings.chain(audit(&result.audit)).chain(digest).collect::<Vec<_>>().join("\n"));
    sections.join("\n\n").trim_end().to_owned()
}

fn audit(audit: &Audit) -> Option<String> {
    // Rounded up, so that a small share never reads as none.
    let percent = |share: f64| (1000.0 * share - 1e-9).ceil().max(0.0) / 10.0;
    let (strangers, unaudited) = (percent(audit.strangers_share), percent(audit.unaudited_share));
    let revision = if audit.revision > 1 { format!("revision {}: ", audit.revision) } else { String::new() };
    (strangers > 0.0 || audit.revision > 1).then(|| {
        format!(
            "{revision}strangers ran {strangers}% of the iterations, and {unaudited}% of all are unaudited"
        )
    })
}

fn ending(result: &JobResult) -> &'static str {
    match result.stopped {
        Some(Stopped::Iterations) => "ran to the set count",
        Some(Stopped::TargetError) => "reached the target error",
        Some(Stopped::Decided) => "decided",
        Some(Stopped::Cancelled) => "stopped by user, undecided: these figures are provisional",
        Some(_) => "finished",
        None => "still running: these figures are provisional",
    }
}

fn ranking(result: &JobResult, objective: &str) -> String {
    let mut ranked: Vec<_> = result.variants.iter().enumerate().collect();
    ranked.sort_by_key(|(_, variant)| variant.rank);
    ranked.retain(|&(position, variant)| {
        position == 0 || variant.rank.is_some_and(|rank| rank as usize <= RANKED_ROWS_MAX)
    });
    let rows = ranked.iter().map(|&(position, variant)| {
        let note = match variant.tied_with_best {
            _ if variant.invalid > 0 => "invalid iterations",
            _ if result.winner.as_ref() == Some(&variant.name) => "best",
            Some(true) => "tied for best",
            _ => "",
        };
        vec![
            variant.rank.unwrap_or_default().to_string(),
            variant.name.clone(),
            variant.metrics.get(objective).map(mean).unwrap_or_default(),
            variant
                .delta
                .filter(|_| position > 0)
                .map(|delta| with_error(delta.mean, delta.error))
                .unwrap_or_default(),
            count(variant.iterations),
            note.to_owned(),
        ]
    });
    let heading =
        format!("{objective} ({} is better)", if result.goal == Goal::Maximize { "more" } else { "less" });
    let text = table(&[">rank", "variant", &heading, "against baseline", ">iterations", ""], rows);
    match result.variants.len() - ranked.len() {
        0 => text,
        more => format!("{text}\nand {more} more variants, which --csv and --json list"),
    }
}

fn metrics(variant: &VariantResult, heading: &str) -> String {
    let rows = variant.metrics.iter().map(|(name, metric)| {
        // Spread is descriptive, so it gets three digits of the deviation, or fewer if the mean has.
        let scale = metric.std_dev.zip(metric.error).map(|(std_dev, error)| std_dev.max(10.0 * error));
        let figure = |value: Option<f64>| value.map_or("-".to_owned(), |value| rounded(value, scale, 1));
        let quantile = |share: &str| figure(metric.quantiles.get(share).copied().flatten());
        let drawing = metric.histogram.as_ref().map(histogram).unwrap_or_default();
        vec![
            name.clone(),
            mean(metric),
            figure(metric.std_dev),
            quantile("0.025"),
            quantile("0.5"),
            quantile("0.975"),
            drawing,
        ]
    });
    table(&[heading, "mean (95%)", ">std dev", ">2.5%", ">median", ">97.5%", "distribution"], rows)
}

/// A rare event's interval is lopsided, and `±` would misplace it.
fn mean(metric: &MetricSummary) -> String {
    match (metric.mean, metric.low, metric.high, metric.error) {
        (Some(mean), Some(low), Some(high), Some(error))
            if low >= 0.0 && high <= 1.0 && (low + error - mean).abs() > error / 20.0 + 1e-15 =>
        {
            let [mean, low, high] = [mean, low, high].map(|value| rounded(value, Some(error), 0));
            format!("{mean} ({low} to {high})")
        }
        (mean, _, _, error) => with_error(mean, error),
    }
}

fn histogram(histogram: &HistogramSummary) -> String {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let tallest = histogram.counts.iter().copied().max().unwrap_or(0).max(1);
    histogram.counts.iter().map(|&count| BARS[(count * 8).div_ceil(tallest) as usize]).collect()
}
