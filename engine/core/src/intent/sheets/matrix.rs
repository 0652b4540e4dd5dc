//! A correlation matrix, whole or as one triangle, with the inputs' names as its headings.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{File, Files, forget_file};
use crate::document::{InputError, number};
use crate::sheet::{Columns, Row, Sheet, find_heading};

/// Spreadsheets work out a diagonal, and the two halves, with rounding of their own.
const ROUNDING: f64 = 1e-9;

pub(super) fn include(
    holder: &mut Value,
    inputs: &[String],
    files: &mut Files<'_>,
) -> Result<(), InputError> {
    for section in ["correlations", "rank_correlations"] {
        let Some(file) = files.open_among(holder, section)? else { continue };
        let pairs = read(&file, inputs).map_err(|reason| file.error(reason))?;
        forget_file(&mut holder[section]);
        for ([first, second], coefficient) in pairs {
            let row = &mut holder[section][first];
            if !(row.is_null() || row.is_object()) || !row[second].is_null() {
                return Err(InputError::new("the file has this pair too").under(&[section, first, second]));
            }
            row[second] = number(coefficient);
        }
    }
    Ok(())
}

fn read<'a>(file: &File<'_>, inputs: &'a [String]) -> Result<BTreeMap<[&'a str; 2], f64>, String> {
    let input_of =
        |heading: &str| find_heading("input", heading, inputs).map(|position| inputs[position].as_str());
    let are_headings = |row: &Row, _: &Row| row.cells().skip(1).any(|cell| input_of(cell).is_ok());
    let sheet =
        Sheet::read(&file.bytes, are_headings)?.ok_or("expected the names of inputs as its headings")?;
    let has_row_names = input_of(&sheet.headings[0]).is_err();
    let is_filled = |column: &usize| !sheet.headings[*column].is_empty();
    let columns = Vec::from_iter((usize::from(has_row_names)..sheet.headings.len()).filter(is_filled));
    let names =
        columns.iter().map(|&column| input_of(&sheet.headings[column])).collect::<Result<Vec<_>, _>>()?;
    let Columns { values, .. } = sheet.numbers(&columns, file.mark)?;

    let mut pairs = BTreeMap::new();
    for (position, row) in sheet.rows().enumerate() {
        let row = row?;
        let on_line = |reason: String| format!("line {}: {reason}", row.line);
        let unnamed =
            || names.get(position).copied().ok_or_else(|| "there are more rows than columns".to_owned());
        let first =
            if has_row_names { input_of(row.cell(columns[0] - 1)) } else { unnamed() }.map_err(on_line)?;
        for (&second, column) in names.iter().zip(&values).filter(|(_, column)| !column[position].is_nan()) {
            let coefficient = column[position];
            let known = if first == second {
                1.0
            } else {
                *pairs.entry([first.min(second), first.max(second)]).or_insert(coefficient)
            };
            if coefficient.abs() > 1.0 + ROUNDING {
                return Err(on_line(format!("{coefficient} is not from -1 to 1")));
            }
            if (coefficient - known).abs() > ROUNDING {
                return Err(on_line(format!(
                    "`{first}` and `{second}` have {coefficient} here, where {known} was expected"
                )));
            }
        }
    }
    Ok(pairs)
}
