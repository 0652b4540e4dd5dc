//! A lookup table whose `x` and `y` are columns of a file.

use serde_json::{Value, json};

use super::{File, Files};
use crate::document::{Field, InputError, number};
use crate::sheet::{Columns, Row, Sheet, is_number};

pub(super) fn include(holder: &mut Value, files: &mut Files<'_>) -> Result<(), InputError> {
    let has_file = |(name, table): (&String, &Value)| table.get("file").map(|_| name.clone());
    for name in Vec::from_iter(holder["tables"].as_object().into_iter().flatten().filter_map(has_file)) {
        let field = Field::root(holder).open_table()?.require("tables")?.open_table()?.require(&name)?;
        let table = field.table(&["file", "decimal", "x", "y", "between"])?;
        let file = files.open(table)?;
        let x = table.optional("x", Field::text)?;
        let mut points = read(&file, x, table.require("y")?.text()?).map_err(|reason| file.error(reason))?;
        if let Some(between) = table.get("between") {
            points["between"] = between.value().clone();
        }
        holder["tables"][name] = points;
    }
    Ok(())
}

fn read(file: &File<'_>, x: Option<&str>, y: &str) -> Result<Value, String> {
    let sheet = Sheet::read_with(&file.bytes, y)?;
    let rows: Vec<Row> = sheet.rows().collect::<Result<_, _>>()?;
    let numbers = |column: usize| {
        let Columns { lines, values } = sheet.numbers(&[column], file.mark)?;
        match values[0].iter().position(|value| value.is_nan()) {
            Some(empty) => {
                Err(format!("line {} has nothing under `{}`", lines[empty], sheet.headings[column]))
            }
            None => Ok(Value::from_iter(values[0].iter().copied().map(number))),
        }
    };
    let mut points = json!({ "y": numbers(sheet.column(y)?)? });
    if let Some(column) = x.map(|x| sheet.column(x)).transpose()? {
        let are_texts = !rows.iter().any(|row| is_number(row.cell(column)));
        points["x"] =
            if are_texts { rows.iter().map(|row| row.cell(column)).collect() } else { numbers(column)? };
    }
    Ok(points)
}
