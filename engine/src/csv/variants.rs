//! A result as one row for each variant.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::{Writer, number, text};
use crate::percent;
use crate::{Doubt, Estimated, JobResult, MetricSummary, RareEvent, Slope, VariantResult, Withheld};

/// A column's name, or the end of it, and how to fill it.
type Field<T> = (&'static str, fn(&T) -> String);

/// The same for a quantile, by its level.
type Part = (&'static str, fn(&MetricSummary, &str) -> String);

const FIRST_OF_VARIANT: [Field<VariantResult>; 7] = [
    ("variant", |variant| text(&variant.name)),
    ("rank", |variant| optional(variant.rank)),
    ("tied_with_best", |variant| optional(variant.tied_with_best)),
    ("delta", |variant| number(variant.delta.and_then(|delta| delta.mean))),
    ("delta_error", |variant| number(variant.delta.and_then(|delta| delta.error))),
    ("iterations", |variant| variant.iterations.to_string()),
    ("invalid", |variant| variant.invalid.to_string()),
];

const FIRST_OF_METRIC: [Field<MetricSummary>; 8] = [
    ("mean", |metric| number(metric.mean)),
    ("error", |metric| number(metric.error)),
    ("low", |metric| number(metric.low)),
    ("high", |metric| number(metric.high)),
    ("std_dev", |metric| number(metric.std_dev)),
    ("min", |metric| number(metric.min)),
    ("median", |metric| quantile(metric, "0.5")),
    ("max", |metric| number(metric.max)),
];

const MORE_OF_VARIANT: [Field<VariantResult>; 9] = [
    ("gap_to_best", |variant| number(variant.gap_to_best.and_then(|gap| gap.mean))),
    ("gap_to_best_error", |variant| number(variant.gap_to_best.and_then(|gap| gap.error))),
    ("gap_to_best_withheld", |variant| cause(variant.gap_to_best.and_then(|gap| gap.withheld))),
    ("gap_to_best_iterations_needed", |variant| needed(variant.gap_to_best.and_then(|gap| gap.withheld))),
    ("delta_withheld", |variant| cause(variant.delta.and_then(|delta| delta.withheld))),
    ("delta_iterations_needed", |variant| needed(variant.delta.and_then(|delta| delta.withheld))),
    ("dropped_after", |variant| optional(variant.dropped_after)),
    ("fresh_iterations", |variant| optional(variant.fresh_iterations)),
    ("unseen_chance", |variant| number(variant.unseen_chance)),
];

const MORE_OF_METRIC: [Field<MetricSummary>; 12] = [
    ("withheld", |metric| cause(metric.withheld)),
    ("iterations_needed", |metric| needed(metric.withheld)),
    ("median_low", |metric| quantile_low(metric, "0.5")),
    ("median_high", |metric| quantile_high(metric, "0.5")),
    ("p2.5", |metric| quantile(metric, "0.025")),
    ("p2.5_low", |metric| quantile_low(metric, "0.025")),
    ("p2.5_high", |metric| quantile_high(metric, "0.025")),
    ("p97.5", |metric| quantile(metric, "0.975")),
    ("p97.5_low", |metric| quantile_low(metric, "0.975")),
    ("p97.5_high", |metric| quantile_high(metric, "0.975")),
    ("min_iteration", |metric| optional(metric.min_iteration)),
    ("max_iteration", |metric| optional(metric.max_iteration)),
];

const OF_SLOPE: [Field<Slope>; 5] = [
    ("weight", |slope| number(slope.slope)),
    ("weight_error", |slope| number(slope.error)),
    ("weight_withheld", |slope| cause(slope.withheld)),
    ("weight_iterations_needed", |slope| needed(slope.withheld)),
    ("weight_step", |slope| number(Some(slope.step))),
];

const OF_FIGURE: [Field<Estimated>; 4] = [
    ("", |figure| number(figure.mean)),
    ("_low", |figure| number(figure.low)),
    ("_high", |figure| number(figure.high)),
    ("_withheld", |figure| cause(figure.withheld)),
];

const OF_RARE_EVENT: [Field<RareEvent>; 5] = [
    ("rare_event", |event| number(event.probability)),
    ("rare_event_low", |event| number(event.low)),
    ("rare_event_high", |event| number(event.high)),
    ("rare_event_withheld", |event| event.withheld.as_deref().map(text).unwrap_or_default()),
    ("rare_event_runs", |event| event.runs.to_string()),
];

/// The quantiles that have their columns among a metric's own.
const USUAL_LEVELS: [&str; 3] = ["0.025", "0.5", "0.975"];

struct Column<'a> {
    name: String,
    cell: Box<dyn Fn(&VariantResult) -> String + 'a>,
}

impl<'a> Column<'a> {
    fn new(name: impl Into<String>, cell: impl Fn(&VariantResult) -> String + 'a) -> Self {
        Self { name: name.into(), cell: Box::new(cell) }
    }

    fn of_figure(
        name: String,
        figure: impl Fn(&VariantResult) -> Option<Estimated> + Copy + 'a,
    ) -> [Self; 4] {
        OF_FIGURE.map(|(ending, cell)| {
            Self::new(format!("{name}{ending}"), move |variant| {
                figure(variant).as_ref().map(cell).unwrap_or_default()
            })
        })
    }

    fn of_metric(metric: &'a str, (figure, cell): Field<MetricSummary>) -> Self {
        Self::new(format!("{metric}_{figure}"), move |variant| {
            variant.metrics.get(metric).map(cell).unwrap_or_default()
        })
    }
}

/// One row for each variant.
pub fn write_variants(result: &JobResult, out: impl Write) -> io::Result<()> {
    let mut columns = first_columns(result);
    let mut taken = BTreeSet::from_iter(columns.iter().map(|column| column.name.clone()));
    for mut column in
        later_columns(result).into_iter().chain(asked_columns(result)).chain(method_columns(result))
    {
        // With metrics `loss` and `loss_median`, `loss_median_low` must stay the bound of the second's mean.
        while !taken.insert(column.name.clone()) {
            column.name.push('_');
        }
        columns.push(column);
    }
    let mut writer = Writer::new(out);
    writer.row(columns.iter().map(|column| text(&column.name)))?;
    for variant in &result.variants {
        writer.row(columns.iter().map(|column| (column.cell)(variant)))?;
    }
    writer.flush()
}

/// Those of the first release. Spreadsheets refer to them by position, so no new column goes among them.
fn first_columns(result: &JobResult) -> Vec<Column<'_>> {
    let mut columns = Vec::from(FIRST_OF_VARIANT.map(|(name, cell)| Column::new(name, cell)));
    columns.push(Column::new("provisional", |_| result.provisional.to_string()));
    for metric in metric_names(result) {
        columns.extend(FIRST_OF_METRIC.map(|field| Column::of_metric(metric, field)));
    }
    columns
}

fn later_columns(result: &JobResult) -> Vec<Column<'_>> {
    let swept_keys = BTreeSet::from_iter(result.variants.iter().flat_map(|variant| variant.swept.keys()));
    let mut columns = Vec::from_iter(
        swept_keys.into_iter().map(|key| Column::new(key, move |variant| swept(variant, key))),
    );
    columns
        .push(Column::new("winner", |variant| (result.winner.as_ref() == Some(&variant.name)).to_string()));
    columns.extend(MORE_OF_VARIANT.map(|(name, cell)| Column::new(name, cell)));
    for metric in metric_names(result) {
        columns.push(Column::new(format!("{metric}_invalid"), move |variant| match result.method {
            // Under that method an invalid iteration was left out of every metric.
            1 => variant.invalid.to_string(),
            _ => optional(variant.metrics.get(metric).map(|metric| metric.invalid)),
        }));
        columns.extend(MORE_OF_METRIC.map(|field| Column::of_metric(metric, field)));
    }
    for (input, slope) in &result.sensitivity {
        columns.extend(OF_SLOPE.map(|(figure, cell)| {
            Column::new(format!("{input}_{figure}"), move |variant| {
                let is_baseline = variant.name == result.variants[0].name;
                if is_baseline { cell(slope) } else { String::new() }
            })
        }));
    }
    columns
}

/// Those that only some jobs have.
fn asked_columns(result: &JobResult) -> Vec<Column<'_>> {
    let Some(baseline) = result.variants.first() else { return Vec::new() };
    let mut columns = Vec::new();
    if baseline.objective.is_some() {
        columns.extend(Column::of_figure("objective".to_owned(), |variant| variant.objective));
    }
    for (position, constraint) in baseline.constraints.iter().enumerate() {
        let holds = move |variant: &VariantResult| {
            optional(variant.constraints.get(position).and_then(|it| it.holds))
        };
        columns.push(Column::new(&constraint.constraint, holds));
    }
    for (name, metric) in &baseline.metrics {
        if metric.delta.is_some() {
            columns.push(Column::of_metric(
                name,
                ("delta", |metric| number(metric.delta.and_then(|delta| delta.mean))),
            ));
            columns.push(Column::of_metric(
                name,
                ("delta_error", |metric| number(metric.delta.and_then(|delta| delta.error))),
            ));
        }
        for level in metric
            .quantiles
            .keys()
            .filter(|level| metric.has_chosen_levels() && !USUAL_LEVELS.contains(&level.as_str()))
        {
            let parts: [Part; 3] = [("", quantile), ("_low", quantile_low), ("_high", quantile_high)];
            columns.extend(parts.map(|(ending, cell)| {
                Column::new(format!("{name}_p{}{ending}", percent(level)), move |variant| {
                    variant.metrics.get(name).map(|metric| cell(metric, level)).unwrap_or_default()
                })
            }));
        }
        for level in metric.tail_means.keys() {
            let tail_mean =
                move |variant: &VariantResult| variant.metrics.get(name)?.tail_means.get(level).copied();
            columns.extend(Column::of_figure(format!("{name}_tail_mean{}", percent(level)), tail_mean));
        }
    }
    columns
}

/// Those of a job with `rare_event` or `drivers`.
fn method_columns(result: &JobResult) -> Vec<Column<'_>> {
    let mut columns = Vec::new();
    if let Some(of_baseline) = &result.rare_event {
        columns.extend(OF_RARE_EVENT.map(|(name, cell)| {
            Column::new(name, move |variant| cell(variant.rare_event.as_ref().unwrap_or(of_baseline)))
        }));
    }
    for (input, driver) in &result.drivers {
        let Some(total) = driver.total else { continue };
        for (kind, index) in [("first", driver.first), ("total", total)] {
            let of_baseline =
                move |variant: &VariantResult| (variant.name == result.variants[0].name).then_some(index);
            columns.extend(Column::of_figure(format!("{input}_{kind}"), of_baseline));
        }
    }
    columns
}

fn metric_names(result: &JobResult) -> impl Iterator<Item = &String> {
    result.variants.iter().take(1).flat_map(|variant| variant.metrics.keys())
}

/// Lists and tables are given as JSON.
fn swept(variant: &VariantResult, key: &str) -> String {
    let Some(value) = variant.swept.get(key) else { return String::new() };
    value.as_str().map_or_else(|| value.to_string(), text)
}

fn quantile(metric: &MetricSummary, share: &str) -> String {
    number(metric.quantiles.get(share).copied().flatten())
}

fn quantile_low(metric: &MetricSummary, share: &str) -> String {
    number(metric.quantile_bounds.get(share).and_then(|bounds| bounds.low))
}

fn quantile_high(metric: &MetricSummary, share: &str) -> String {
    number(metric.quantile_bounds.get(share).and_then(|bounds| bounds.high))
}

fn cause(withheld: Option<Withheld>) -> String {
    optional(withheld.map(|withheld| match withheld.cause {
        Doubt::RareDraws => "rare_draws",
        Doubt::HeavyTail => "heavy_tail",
        Doubt::NeverVaried => "never_varied",
        Doubt::NotProbed => "not_probed",
        Doubt::UnsureDivisor => "unsure_divisor",
        Doubt::Unknown => "unknown",
    }))
}

fn needed(withheld: Option<Withheld>) -> String {
    optional(withheld.and_then(|withheld| withheld.iterations_needed))
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
