//! Variants from the rows of a file. Each column says what it overrides, and an empty cell leaves that alone.

use serde_json::{Value, json};

use super::{File, Files, forget_file};
use crate::document::{InputError, number};
use crate::expression::name_for;
use crate::intent::overrides::{SECTIONS, VARIANTS_MAX, merge};
use crate::sheet::{Row, Sheet, find_heading};

const REMARKS: [&str; 6] = ["_", "note", "notes", "comment", "comments", "description"];

/// A variant's name and its overrides.
struct Variant {
    line: u64,
    name: String,
    overrides: Value,
}

pub(super) fn include(tree: &mut Value, inputs: &[String], files: &mut Files<'_>) -> Result<(), InputError> {
    let Some(file) = files.open_among(tree, "variants")? else { return Ok(()) };
    let read = read(&file, tree, inputs).map_err(|reason| file.error(reason))?;
    let mut variants = tree["variants"].clone();
    forget_file(&mut variants);
    for Variant { line, name, overrides } in read {
        if !std::mem::replace(&mut variants[&name], overrides).is_null() {
            return Err(file.error(format!("line {line} is the second variant to be named `{name}`")));
        }
    }
    tree["variants"] = variants;
    Ok(())
}

fn read(file: &File<'_>, tree: &Value, inputs: &[String]) -> Result<Vec<Variant>, String> {
    let are_headings = |row: &Row, _: &Row| row.cells().any(|cell| keys_of(cell, inputs).is_ok());
    let sheet =
        Sheet::read(&file.bytes, are_headings)?.ok_or("expected the names of inputs as its headings")?;
    let rows: Vec<Row> = sheet.rows().take(VARIANTS_MAX + 1).collect::<Result<_, _>>()?;
    if rows.len() > VARIANTS_MAX {
        return Err(format!("a job may have {VARIANTS_MAX} variants at most"));
    }
    let unnamed =
        |row: &Row| Variant { line: row.line, name: format!("line {}", row.line), overrides: json!({}) };
    let mut variants = Vec::from_iter(rows.iter().map(unnamed));
    for (column, heading) in sheet.headings.iter().enumerate() {
        let keys = match keys_of(heading, inputs) {
            Ok(keys) => keys,
            Err(_) if column == 0 || ["name", "variant"].contains(&name_for(heading).as_str()) => {
                let named = variants.iter_mut().zip(&rows).filter(|(_, row)| !row.cell(column).is_empty());
                named.for_each(|(variant, row)| variant.name = row.cell(column).to_owned());
                continue;
            }
            Err(_) if REMARKS.contains(&name_for(heading).as_str()) => continue,
            Err(reason) => return Err(reason),
        };
        let baseline = keys.iter().fold(tree, |tree, key| &tree[key]);
        for (variant, value) in variants.iter_mut().zip(values(&sheet, &rows, column, baseline, file)?) {
            if let Some(value) = value {
                merge(
                    &mut variant.overrides,
                    &keys.iter().rev().fold(value, |value, &key| json!({ key: value })),
                );
            }
        }
    }
    // Such a row is a remark, or the baseline again.
    variants.retain(|variant| variant.overrides != json!({}));
    Ok(variants)
}

/// A heading is an input's name, or a path such as `bore.normal.mean` or `model.timeout_secs`.
fn keys_of<'a>(heading: &'a str, inputs: &'a [String]) -> Result<Vec<&'a str>, String> {
    let whole = find_heading("input", heading, inputs).map(|position| vec!["inputs", &inputs[position]]);
    whole.or_else(|reason| match heading.split_once('.') {
        Some((first, _)) if SECTIONS.contains(&first) => Ok(heading.split('.').collect()),
        Some((first, _)) if inputs.iter().any(|input| input == first) => {
            Ok(["inputs"].into_iter().chain(heading.split('.')).collect())
        }
        _ => Err(reason),
    })
}

/// A column's cells, as whatever the baseline has there.
fn values(
    sheet: &Sheet,
    rows: &[Row],
    column: usize,
    baseline: &Value,
    file: &File<'_>,
) -> Result<Vec<Option<Value>>, String> {
    let is_text = baseline.is_string() || baseline["choice"]["values"][0].is_string();
    if !is_text && !baseline.is_boolean() {
        let numbers = sheet.numbers(&[column], file.mark)?.values.remove(0);
        return Ok(numbers.into_iter().map(|value| value.is_finite().then(|| number(value))).collect());
    }
    let value = |row: &Row| match row.cell(column).to_lowercase().as_str() {
        "" => Ok(None),
        _ if is_text => Ok(Some(row.cell(column).into())),
        "true" | "yes" | "1" | "wahr" | "vrai" | "verdadero" | "vero" | "waar" => Ok(Some(true.into())),
        "false" | "no" | "0" | "falsch" | "faux" | "falso" | "onwaar" => Ok(Some(false.into())),
        other => Err(format!(
            "line {} has {other:?} under `{}`, which is neither true nor false",
            row.line, sheet.headings[column]
        )),
    };
    rows.iter().map(value).collect()
}
