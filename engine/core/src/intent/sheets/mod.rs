//! Spreadsheets that are parts of a job file. What they hold takes their place, so an intent never names them.

mod estimates;
mod matrix;
mod points;
mod variants;

use serde_json::{Map, Value};

use super::artifacts::{FileSource, tidy_path};
use crate::document::{Field, InputError, JOB_FILE_BYTES_MAX, Table};
use crate::inputs::read_decimal_mark;
use crate::sheet::DecimalMark;

/// A table's `file`, with what it says of the file's numbers.
struct File<'a> {
    field: Field<'a>,
    bytes: Vec<u8>,
    mark: Option<DecimalMark>,
}

pub(super) fn include(tree: &mut Value, files: &mut dyn FileSource) -> Result<(), InputError> {
    let mut files = Files { source: files, has_read: false };
    estimates::include(tree, &mut files)?;
    let inputs = Vec::from_iter(tree["inputs"].as_object().into_iter().flat_map(Map::keys).cloned());
    let mut include_in = |holder: &mut Value| {
        matrix::include(holder, &inputs, &mut files).and_then(|()| points::include(holder, &mut files))
    };
    include_in(tree)?;
    for (name, variant) in tree.get_mut("variants").and_then(Value::as_object_mut).into_iter().flatten() {
        include_in(variant).map_err(|error| error.under(&["variants", name]))?;
    }
    variants::include(tree, &inputs, &mut files)?;
    if files.has_read && tree.to_string().len() > JOB_FILE_BYTES_MAX {
        let limit = JOB_FILE_BYTES_MAX >> 20;
        return Err(InputError::new(format!(
            "with its spreadsheets written into it, the job would pass {limit} MiB"
        )));
    }
    Ok(())
}

struct Files<'a> {
    source: &'a mut dyn FileSource,
    has_read: bool,
}

impl Files<'_> {
    fn open<'a>(&mut self, table: Table<'a>) -> Result<File<'a>, InputError> {
        let field = table.require("file")?;
        let bytes = tidy_path(field.text()?)
            .and_then(|path| self.source.read(&path))
            .map_err(|reason| field.error(reason))?;
        self.has_read = true;
        Ok(File { field, bytes, mark: table.optional("decimal", read_decimal_mark)? })
    }

    /// For a table whose other keys the user chooses. None unless it names a file.
    fn open_among<'a>(&mut self, holder: &'a Value, section: &str) -> Result<Option<File<'a>>, InputError> {
        if !holder[section]["file"].is_string() {
            return Ok(None);
        }
        self.open(Field::root(holder).open_table()?.require(section)?.open_table()?).map(Some)
    }
}

impl File<'_> {
    fn error(&self, reason: String) -> InputError {
        self.field.error(format!("{}: {reason}", self.field.text().unwrap_or_default()))
    }
}

/// Takes out what [`Files::open_among`] read.
fn forget_file(section: &mut Value) {
    if let Some(table) = section.as_object_mut() {
        table.retain(|key, value| !(["file", "decimal"].contains(&key.as_str()) && value.is_string()));
    }
}
