//! CSV that is safe to open in a spreadsheet.

use std::io::{self, StdoutLock};

use muster_engine::{JobResult, MetricSummary};

pub(crate) struct Writer(csv::Writer<StdoutLock<'static>>);

impl Writer {
    /// All text is quoted, so that it stays in its cell where the separator is taken to be `;`.
    pub(crate) fn new() -> Self {
        Self(
            csv::WriterBuilder::new()
                .quote_style(csv::QuoteStyle::NonNumeric)
                .from_writer(io::stdout().lock()),
        )
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
        self.0.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
pub(crate) fn text(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// With every digit, or empty if it is undefined.
pub(crate) fn number(value: Option<f64>) -> String {
    match value.filter(|value| value.is_finite()) {
        Some(value) if matches!(value.abs(), 0.0 | 1e-5..1e16) => value.to_string(),
        Some(value) => format!("{value:e}"),
        None => String::new(),
    }
}

type Figure = (&'static str, fn(&MetricSummary) -> Option<f64>);

const FIGURES: [Figure; 8] = [
    ("mean", |metric| metric.mean),
    ("error", |metric| metric.error),
    ("low", |metric| metric.low),
    ("high", |metric| metric.high),
    ("std_dev", |metric| metric.std_dev),
    ("min", |metric| metric.min),
    ("median", |metric| *metric.quantiles.get("0.5")?),
    ("max", |metric| metric.max),
];

/// One row for each variant.
pub(super) fn print_variants(result: &JobResult) -> anyhow::Result<()> {
    let mut writer = Writer::new();
    let fixed =
        ["variant", "rank", "tied_with_best", "delta", "delta_error", "iterations", "invalid", "provisional"];
    let metric_names = result.variants.iter().take(1).flat_map(|variant| variant.metrics.keys());
    let figures = metric_names.flat_map(|name| FIGURES.map(|(figure, _)| text(&format!("{name}_{figure}"))));
    writer.row(fixed.map(str::to_owned).into_iter().chain(figures))?;
    for variant in &result.variants {
        let fixed = [
            text(&variant.name),
            variant.rank.map(|rank| rank.to_string()).unwrap_or_default(),
            variant.tied_with_best.map(|tied| tied.to_string()).unwrap_or_default(),
            number(variant.delta.and_then(|delta| delta.mean)),
            number(variant.delta.and_then(|delta| delta.error)),
            variant.iterations.to_string(),
            variant.invalid.to_string(),
            result.provisional.to_string(),
        ];
        let figures =
            variant.metrics.values().flat_map(|metric| FIGURES.map(|(_, figure)| number(figure(metric))));
        writer.row(fixed.into_iter().chain(figures))?;
    }
    result.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(writer.flush()?)
}
