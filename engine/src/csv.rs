//! CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use crate::{JobResult, MetricSummary};

pub struct Writer<W: Write>(csv::Writer<W>);

impl<W: Write> Writer<W> {
    /// All text is quoted, so that it stays in its cell where the separator is taken to be `;`.
    pub fn new(out: W) -> Self {
        Self(csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out))
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
        self.0.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A spreadsheet would run text that starts like a formula, unless an apostrophe comes first.
pub fn text(text: &str) -> String {
    if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

/// With every digit, or empty if it is undefined.
pub fn number(value: Option<f64>) -> String {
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
pub fn write_variants(result: &JobResult, out: impl Write) -> io::Result<()> {
    let mut writer = Writer::new(out);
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
    writer.flush()
}
