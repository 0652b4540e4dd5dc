//! `[estimates]`: each row of a sheet of three-point estimates becomes an input.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{File, Files};
use crate::document::{Field, InputError, Table, number};
use crate::expression::{check_name, name_for};
use crate::sheet::{Columns, Row, Sheet, is_number};

/// The words by which each column is known. The most likely comes first, since a "best guess" is no best case.
const POINTS: [Role; 3] = [
    Role {
        key: "mode",
        words: &["mode", "likely", "ml", "guess", "typical", "expected", "realistic", "nominal"],
    },
    Role { key: "min", words: &["min", "minimum", "low", "lowest", "optimistic", "best"] },
    Role { key: "max", words: &["max", "maximum", "high", "highest", "pessimistic", "worst"] },
];
const NAME: Role = Role { key: "name", words: &["name", "task", "item", "activity", "description"] };

struct Role {
    key: &'static str,
    words: &'static [&'static str],
}

pub(super) fn include(tree: &mut Value, files: &mut Files<'_>) -> Result<(), InputError> {
    let Some(written) = tree.as_object_mut().and_then(|root| root.remove("estimates")) else { return Ok(()) };
    let holder = json!({ "estimates": written });
    for (total, field) in Field::root(&holder).open_table()?.entries_of("estimates")? {
        let example = |_| {
            field.mismatch("a table that is named for the total, like `estimates.cost.file = \"tasks.csv\"`")
        };
        field.open_table().map_err(example)?;
        check_name(total).map_err(|reason| field.key_error(reason))?;
        let table =
            field.table(&["file", "decimal", "distribution", "prefix", "name", "min", "mode", "max"])?;
        let inputs = read(table, &files.open(table)?)?;
        let sum = Vec::from_iter(inputs.keys().map(String::as_str)).join(" + ");
        add(tree, "values", total, sum.into()).map_err(|reason| field.key_error(reason))?;
        for (name, input) in inputs {
            add(tree, "inputs", &name, input)
                .map_err(|reason| field.error(format!("{reason}; give this sheet a `prefix`")))?;
        }
    }
    Ok(())
}

fn add(tree: &mut Value, section: &str, name: &str, value: Value) -> Result<(), String> {
    if tree[section].is_null() {
        tree[section] = Map::new().into();
    }
    match tree[section].as_object_mut().and_then(|table| table.insert(name.to_owned(), value)) {
        Some(_) => Err(format!("`{name}` is already among the {section}")),
        None => Ok(()),
    }
}

fn read(table: Table<'_>, file: &File<'_>) -> Result<BTreeMap<String, Value>, InputError> {
    let families = [("pert", "pert"), ("triangular", "triangular")];
    let family = table.optional("distribution", |word| word.word(&families))?.unwrap_or("pert");
    let prefix = table.optional("prefix", Field::text)?.unwrap_or_default();
    let mut headings = BTreeMap::new();
    for role in POINTS.iter().chain([&NAME]) {
        headings.extend(table.optional(role.key, Field::text)?.map(|heading| (role.key, heading)));
    }
    inputs_in(file, &headings, family, prefix).map_err(|reason| file.error(reason))
}

fn inputs_in(
    file: &File<'_>,
    headings: &BTreeMap<&str, &str>,
    family: &str,
    prefix: &str,
) -> Result<BTreeMap<String, Value>, String> {
    let has = |row: &Row, role: &Role| {
        headings.get(role.key).map_or(row.cells().any(|cell| role.fits(cell)), |given| row.has(given))
    };
    let sheet = Sheet::read(&file.bytes, |row, _| POINTS.iter().all(|role| has(row, role)))?;
    let sheet = sheet.ok_or(
        "found no headings like `min`, `most likely` and `max`; name them with `min`, `mode` and `max`",
    )?;
    let rows: Vec<Row> = sheet.rows().collect::<Result<_, _>>()?;
    let mut columns = Vec::new();
    for role in &POINTS {
        columns.push(
            headings
                .get(role.key)
                .map_or_else(|| role.find(&sheet, &columns), |given| sheet.column(given))?,
        );
    }
    let holds_words = |column: &usize| {
        rows.iter().any(|row| !row.cell(*column).is_empty() && !is_number(row.cell(*column)))
    };
    let names = match headings.get(NAME.key) {
        Some(given) => sheet.column(given)?,
        None => NAME
            .find(&sheet, &columns)
            .or_else(|reason| (0..sheet.headings.len()).find(holds_words).ok_or(reason))?,
    };

    let Columns { values, .. } = sheet.numbers(&columns, file.mark)?;
    let mut inputs = BTreeMap::new();
    for (position, row) in rows.iter().enumerate() {
        let points @ [mode, min, max] = std::array::from_fn(|column| values[column][position]);
        let refuse = |trouble: String| Err(format!("line {} {trouble}", row.line));
        let name = prefix.to_owned() + &name_for(row.cell(names));
        match points.iter().filter(|point| point.is_nan()).count() {
            // The heading of a section.
            3 => continue,
            1 | 2 => return refuse("lacks one of its three estimates".to_owned()),
            _ if row.cell(names).is_empty() => return refuse("has no name".to_owned()),
            _ if min > mode || mode > max => {
                return refuse(format!("must have min ≤ most likely ≤ max, but has {min}, {mode} and {max}"));
            }
            _ => check_name(&name).map_err(|reason| format!("line {}: {reason}", row.line))?,
        }
        let input = json!({ family: { "min": number(min), "mode": number(mode), "max": number(max) } });
        if inputs.insert(name.clone(), input).is_some() {
            return refuse(format!("is the second to be named `{name}`"));
        }
    }
    if inputs.is_empty() { Err("it has no estimates".to_owned()) } else { Ok(inputs) }
}

impl Role {
    fn fits(&self, heading: &str) -> bool {
        name_for(heading).split('_').any(|word| self.words.contains(&word))
    }

    fn find(&self, sheet: &Sheet, taken: &[usize]) -> Result<usize, String> {
        let fits = |column: &usize| !taken.contains(column) && self.fits(&sheet.headings[*column]);
        match Vec::from_iter((0..sheet.headings.len()).filter(fits))[..] {
            [only] => Ok(only),
            _ => Err(format!(
                "say with `{}` which of these columns that is: `{}`",
                self.key,
                sheet.headings.join("`, `")
            )),
        }
    }
}
