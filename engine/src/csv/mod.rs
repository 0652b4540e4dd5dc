//! CSV that is safe to open in a spreadsheet.

mod variants;

use std::io::{self, Write};

pub use variants::write_variants;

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
    let text = crate::in_plain_order(text);
    if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{text}")
    } else {
        text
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
