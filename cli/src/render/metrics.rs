//! One variant's metrics as a table.

use muster_engine::{Goal, HistogramSummary, JobResult, MetricSummary, VariantResult};

use super::digits::{count, magnitude, plain, round};
use super::figures::{
    difference, doubt, explained, explained_mean, level_heading, observed, quantile, std_dev,
};
use super::table::table;
use super::{printable, shell_word};

const LEVELS_MAX: usize = 9;
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub(super) fn metrics(result: &JobResult, variant: &VariantResult) -> String {
    let is_compared = result.variants.len() > 1;
    let name = if is_compared { printable(&variant.name) } else { "metric".to_owned() };
    // Without an objective neither end is the worse one, so both are named.
    let names_ends = result.objective.is_none();
    let levels = shown_levels(variant);
    let level_headings = Vec::from_iter(levels.iter().map(|level| level_heading(level)));
    // With one metric, the ranking has said this.
    let shows_deltas = variant.name != result.variants[0].name
        && (variant.metrics.len() > 1 || variant.objective.is_some())
        && variant.metrics.values().any(|metric| metric.delta.is_some());
    let mut headings = vec![name.as_str(), "mean (95%)"];
    headings.extend(shows_deltas.then_some("against baseline"));
    headings.push(">std dev");
    headings.extend(level_headings.iter().map(String::as_str));
    if names_ends {
        headings.extend([">lowest at", ">highest at"]);
    }
    headings.push("distribution");

    let rows = variant.metrics.iter().map(|(name, metric)| {
        let mut cells = vec![printable(name), explained_mean(metric)];
        let delta = metric.delta.unwrap_or_default();
        cells.extend(shows_deltas.then(|| explained(difference(delta), delta.withheld.map(doubt))));
        cells.extend(spread(metric, &levels));
        if names_ends {
            let ends = [metric.min_iteration, metric.max_iteration];
            cells.extend(ends.map(|end| end.map(|iteration| iteration.to_string()).unwrap_or_default()));
        }
        cells.push(distribution(metric));
        cells
    });
    let mut lines = vec![table(&headings, rows)];
    if variant.fresh_iterations.is_none() && result.variants.iter().any(|v| v.fresh_iterations.is_some()) {
        let raced = count(variant.iterations);
        lines.push(format!(
            "these are of its {raced} iterations in the race, and do not compare with a finalist's"
        ));
    }
    for (name, metric) in variant.metrics.iter().filter(|(_, metric)| metric.left_out > 0) {
        let all = variant.fresh_iterations.unwrap_or(variant.iterations);
        let held = count(all.saturating_sub(metric.left_out));
        lines.push(format!(
            "{} is of the {held} in {} iterations where its `given` held",
            printable(name),
            count(all)
        ));
    }
    lines.extend(worst(result, variant));
    lines.join("\n")
}

/// Those that the job chose, evenly thinned if they are many, or else three of the usual ones.
pub(super) fn shown_levels(variant: &VariantResult) -> Vec<&str> {
    let Some(metric) = variant.metrics.values().find(|metric| metric.has_chosen_levels()) else {
        return vec!["0.025", "0.5", "0.975"];
    };
    let levels = Vec::from_iter(metric.quantiles.keys().map(String::as_str));
    evenly(levels.len(), LEVELS_MAX).map(|position| levels[position]).collect()
}

/// Positions among `count`, `most` of them at most, with the first and the last.
pub(super) fn evenly(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let stride = count.saturating_sub(1).div_ceil(most - 1).max(1);
    (0..count).filter(move |position| position % stride == 0 || position + 1 == count)
}

/// A probability's mean says all of this.
fn spread(metric: &MetricSummary, levels: &[&str]) -> Vec<String> {
    let cells = [std_dev(metric)].into_iter().chain(levels.iter().map(|level| quantile(metric, level)));
    cells.map(|cell| if metric.is_probability { String::new() } else { cell }).collect()
}

fn distribution(metric: &MetricSummary) -> String {
    match &metric.histogram {
        _ if metric.is_probability => "true or false".to_owned(),
        Some(histogram) => sparkline(histogram, metric.max),
        None => String::new(),
    }
}

/// One bar for each bin, between the least and the greatest value drawn. Only an empty bin is blank.
fn sparkline(histogram: &HistogramSummary, max: Option<f64>) -> String {
    let HistogramSummary { low, high, counts, whole_numbers, .. } = histogram;
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
    let bars: String = counts.iter().map(|&count| BARS[(count * 8).div_ceil(tallest) as usize]).collect();
    if *whole_numbers {
        // A bin of several numbers may reach past the greatest value.
        let last = (high - 1.0).min(max.unwrap_or(f64::INFINITY));
        return format!("{} {bars} {}", plain(*low), plain(last));
    }
    let label = |end: f64| plain(round(end, magnitude(high - low) - 2));
    format!("{} {bars} {}", label(*low), label(*high))
}

fn worst(result: &JobResult, variant: &VariantResult) -> Option<String> {
    let objective = result.objective.as_deref()?;
    let metric = variant.metrics.get(objective).filter(|metric| metric.min != metric.max)?;
    // The side is spelled out, since the goal may be only the default.
    let (side, value, iteration) = match result.goal {
        Goal::Maximize => ("lowest", metric.min?, metric.min_iteration?),
        Goal::Minimize => ("highest", metric.max?, metric.max_iteration?),
        Goal::Closest => return None,
    };
    let value = if metric.is_probability { (value != 0.0).to_string() } else { observed(value, metric) };
    let mut flags = format!("--iteration {iteration}");
    if result.variants.len() > 1 {
        flags += &format!(" --variant {}", shell_word(&printable(&variant.name)));
    }
    Some(format!(
        "the worst ({side}) {} was {value}; `muster replay` shows it with {flags}",
        printable(objective)
    ))
}
