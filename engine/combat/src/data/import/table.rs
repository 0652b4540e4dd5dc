//! Reads CSV by its headers, as exporters and spreadsheets save it.

use std::collections::{BTreeMap, BTreeSet};

use csv::{ReaderBuilder, StringRecord};
use muster_engine_core::decode_text;

use super::DataError;

pub(super) type Open<'a> = &'a mut dyn FnMut(&str) -> Result<Option<Vec<u8>>, String>;

pub(super) struct Tables<'a> {
    open: Open<'a>,
    pub(super) found: BTreeSet<String>,
    pub(super) missing: Vec<String>,
}

pub(super) struct Row<'a> {
    /// By each header's [`key`].
    columns: &'a BTreeMap<String, usize>,
    record: &'a StringRecord,
    has_decimal_commas: bool,
}

impl<'a> Tables<'a> {
    pub(super) fn new(open: Open<'a>) -> Self {
        Self { open, found: BTreeSet::new(), missing: Vec::new() }
    }

    /// Visits the rows of the normal difficulty.
    pub(super) fn each(
        &mut self,
        table: &str,
        mut visit: impl FnMut(&Row<'_>) -> Result<(), String>,
    ) -> Result<(), DataError> {
        let blame = |message: String| DataError(format!("{table}: {message}"));
        let text = decode_text(&(self.open)(table).map_err(blame)?.unwrap_or_default())
            .map_err(|error| blame(error.to_string()))?;
        // Excel's hint at the delimiter. Its line stays, so that the others keep their numbers.
        let text = if text.starts_with("sep=") { &text[text.find('\n').unwrap_or(0)..] } else { &text };
        let header = text.trim_start().lines().next().unwrap_or_default();
        let delimiter = [b'\t', b';', b',']
            .into_iter()
            .max_by_key(|&candidate| header.bytes().filter(|&byte| byte == candidate).count());
        let mut reader = ReaderBuilder::new()
            .delimiter(delimiter.unwrap_or(b','))
            .flexible(true)
            .from_reader(text.as_bytes());
        let headers = reader.headers().map_err(|error| blame(error.to_string()))?;
        let width = headers.len();
        let columns: BTreeMap<_, _> = headers.iter().map(key).zip(0..).collect();

        let mut record = StringRecord::new();
        while reader.read_record(&mut record).map_err(|error| blame(error.to_string()))? {
            let row = Row { columns: &columns, record: &record, has_decimal_commas: delimiter != Some(b',') };
            if record.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let visited = if record.len() == width {
                row.or_zero("DifficultyID")
                    .and_then(|difficulty| if difficulty == 0.0 { visit(&row) } else { Ok(()) })
            } else {
                Err(format!("it has {} cells, and the header has {width}", record.len()))
            };
            visited.map_err(|message| {
                blame(format!("line {}: {message}", record.position().map_or(0, csv::Position::line)))
            })?;
            if !self.found.contains(table) {
                self.found.insert(table.to_owned());
            }
        }
        self.missing.extend((!self.found.contains(table)).then(|| table.to_owned()));
        Ok(())
    }

    /// One value from each row, by its `ID`.
    pub(super) fn by_id<T>(
        &mut self,
        table: &str,
        read: impl Fn(&Row<'_>) -> Result<T, String>,
    ) -> Result<BTreeMap<u32, T>, DataError> {
        let mut values = BTreeMap::new();
        self.each(table, |row| {
            values.insert(row.id("ID")?, read(row)?);
            Ok(())
        })?;
        Ok(values)
    }
}

/// Exporters write a list's items as `Pos_0` or `Pos[0]`.
fn key(header: &str) -> String {
    header.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

impl Row<'_> {
    pub(super) fn text(&self, column: &str) -> Result<&str, String> {
        let cell = self.columns.get(&key(column)).and_then(|&index| self.record.get(index));
        cell.ok_or_else(|| format!("the column `{column}` is missing"))
    }

    pub(super) fn number(&self, column: &str) -> Result<f64, String> {
        self.parse(self.text(column)?, column)
    }

    /// For a column that some builds lack.
    pub(super) fn or_zero(&self, column: &str) -> Result<f64, String> {
        self.text(column).map_or(Ok(0.0), |text| self.parse(text, column))
    }

    /// For the game tables, whose headers vary.
    pub(super) fn at(&self, index: usize) -> Result<f64, String> {
        let column = format!("column {}", index + 1);
        self.parse(self.record.get(index).ok_or_else(|| format!("{column} is missing"))?, &column)
    }

    pub(super) fn id(&self, column: &str) -> Result<u32, String> {
        let number = self.number(column)?;
        let id = number as u32;
        if f64::from(id) == number { Ok(id) } else { Err(format!("`{column}` is {number}, which is no id")) }
    }

    /// The set bits of the 32-bit columns `name_0`, `name_1` and on.
    pub(super) fn bits(&self, name: &str, columns: u32) -> Result<Vec<u32>, String> {
        let mut bits = Vec::new();
        for index in 0..columns {
            let word = self.or_zero(&format!("{name}_{index}"))? as i64;
            bits.extend((0..32).filter(|bit| word >> bit & 1 == 1).map(|bit| 32 * index + bit));
        }
        Ok(bits)
    }

    fn parse(&self, text: &str, column: &str) -> Result<f64, String> {
        let number = match text.trim() {
            "" => Some(0.0),
            text if self.has_decimal_commas => text.replace(',', ".").parse().ok(),
            text => text.parse().ok(),
        };
        number
            .filter(|number: &f64| number.is_finite())
            .ok_or_else(|| format!("`{column}` is {text:?}, which is no number"))
    }
}
