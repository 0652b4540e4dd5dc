//! CSV files as spreadsheets save them, in any locale.

mod numbers;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use encoding_rs::Encoding;

pub use numbers::DecimalMark;
pub(crate) use numbers::{Columns, is_number};

use crate::document::{position_of, suggestion};
use crate::expression::name_for;

/// The first that splits the headings is taken. A comma comes late, since it may be part of a number.
const SEPARATORS: [u8; 4] = *b"\t;,|";
const HEADINGS_ROW_MAX: usize = 100;
const SNIFFED_BYTES: usize = 1 << 20;
/// What the first cell of a row that adds up the others says.
const TOTALS: [&str; 13] = [
    "total",
    "totals",
    "grand_total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "totaal",
    "totale",
    "итого",
    "合计",
    "合計",
];

pub(crate) struct Sheet {
    text: String,
    /// None in a file with one column.
    separator: Option<u8>,
    pub(crate) headings: Vec<String>,
    /// Those of the headings and of all above them.
    skipped_rows: usize,
}

/// One that is not empty.
pub(crate) struct Row {
    pub(crate) line: u64,
    cells: StringRecord,
}

impl Row {
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim)
    }

    /// Whether any cell is a heading for that name.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.cells().any(|cell| is_heading_for(cell, name))
    }

    fn first_filled(&self) -> Option<&str> {
        self.cells().find(|cell| !cell.is_empty())
    }
}

/// The one of `names` that a heading stands for.
pub(crate) fn find_heading(noun: &str, heading: &str, names: &[String]) -> Result<usize, String> {
    position_of(noun, heading, names)
        .or_else(|reason| names.iter().position(|name| is_heading_for(heading, name)).ok_or(reason))
}

fn is_heading_for(heading: &str, name: &str) -> bool {
    heading == name || (heading.chars().any(char::is_alphanumeric) && name_for(heading) == name_for(name))
}

impl Sheet {
    /// Its headings are in the first row that `are_headings` knows, which also sees the next. None if there is no such row.
    pub(crate) fn read(
        bytes: &[u8],
        are_headings: impl Fn(&Row, &Row) -> bool,
    ) -> Result<Option<Self>, String> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err("this is a workbook; save it as CSV".to_owned());
        }
        let text = decode(bytes);
        for separator in SEPARATORS.map(Some).into_iter().chain([None]) {
            let rows = Vec::from_iter(rows_of(&text, separator).take(HEADINGS_ROW_MAX + 1));
            let is_split = |row: &Row| (row.cells.len() > 1) == separator.is_some();
            if let Some(position) =
                rows.windows(2).position(|pair| is_split(&pair[0]) && are_headings(&pair[0], &pair[1]))
            {
                let headings = rows[position].cells().map(str::to_owned).collect();
                return Ok(Some(Self { text, separator, headings, skipped_rows: position + 1 }));
            }
        }
        Ok(None)
    }

    /// For a file whose headings are not known. One plain column of numbers needs none.
    pub(crate) fn read_any(bytes: &[u8]) -> Result<Self, String> {
        let are_headings = |row: &Row, next: &Row| {
            let named = row.cells().filter(|cell| !cell.is_empty() && !is_number(cell)).count();
            named >= row.cells.len().min(2) && !row.cells().any(is_number) && next.cells().any(is_number)
        };
        let headless = || {
            let text = decode(bytes);
            let starts_with_number = rows_of(&text, None).next().is_some_and(|row| is_number(row.cell(0)));
            starts_with_number.then(|| Self {
                text,
                separator: None,
                headings: vec![String::new()],
                skipped_rows: 0,
            })
        };
        let sheet = Self::read(bytes, are_headings)?.or_else(headless);
        sheet.ok_or_else(|| "expected a row of headings, with numbers under it".to_owned())
    }

    /// For a file that has to have this column.
    pub(crate) fn read_with(bytes: &[u8], column: &str) -> Result<Self, String> {
        Self::read(bytes, |row, _| row.has(column))?.map_or_else(|| Self::read_any(bytes), Ok)
    }

    /// An exact heading goes before one that differs in its letter case, spaces or punctuation.
    pub(crate) fn column(&self, name: &str) -> Result<usize, String> {
        let columns = || 0..self.headings.len();
        let mut found = Vec::from_iter(columns().filter(|&column| self.headings[column] == name));
        if found.is_empty() {
            found.extend(columns().filter(|&column| is_heading_for(&self.headings[column], name)));
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(format!(
                "no column is headed `{name}`{}",
                suggestion(name, self.headings.iter().map(String::as_str))
            )),
            _ => Err(format!("{} columns are headed `{name}`", found.len())),
        }
    }

    /// Without empty rows, repeated headings and totals.
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row, String>> {
        let is_total =
            |cell: &str| cell.len() <= 20 && TOTALS.iter().any(|total| is_total_label(cell, total));
        let is_data =
            move |row: &Row| !row.cells().eq(&self.headings) && !row.first_filled().is_some_and(is_total);
        rows_of(&self.text, self.separator).skip(self.skipped_rows).filter(is_data).map(|row| self.check(row))
    }

    fn check(&self, row: Row) -> Result<Row, String> {
        let line = row.line;
        if row.cells().skip(self.headings.len()).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "line {line} has more cells than there are headings; put a cell that holds the separator in quotes"
            ));
        }
        // An open quote swallows all the rows after it.
        let is_swallowing = |cell: &str| cell.contains('\n') && self.text.ends_with(cell);
        if row.cells.iter().next_back().is_some_and(is_swallowing) {
            return Err(format!("a quote on line {line} is never closed"));
        }
        Ok(row)
    }
}

/// It runs on every row, so it makes no copy of the cell.
fn is_total_label(cell: &str, total: &str) -> bool {
    let letters = cell.trim_end_matches(':').chars().flat_map(char::to_lowercase);
    letters.map(|letter| if letter == ' ' { '_' } else { letter }).eq(total.chars())
}

fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..bytes.len().min(SNIFFED_BYTES)], bytes.len() <= SNIFFED_BYTES);
    let (text, _, _) = Encoding::decode(detector.guess(None, Utf8Detection::Allow), bytes);
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn rows_of(text: &str, separator: Option<u8>) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    let reader = builder
        .has_headers(false)
        .flexible(true)
        .delimiter(separator.unwrap_or(0))
        .from_reader(text.as_bytes());
    let rows = reader.into_records().map_while(Result::ok).map(move |cells| {
        // A record's position is before the empty lines that lead up to it.
        let line = cells.position().map_or(0, |position| {
            position.line()
                + text[position.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count() as u64
        });
        Row { line, cells }
    });
    rows.filter(|row| row.first_filled().is_some())
}
