//! A job file's tree as TOML that looks as if a person wrote it.

use muster_engine_core::JOB_FILE_KEYS;
use serde_json::{Map, Value};
use toml_edit::Key;

/// A longer table gets a heading, and a longer list several lines.
const LINE_CHARS_MAX: usize = 110;
/// In a table, these come first and in this order.
const LEADING_KEYS: [&str; 9] = ["kind", "name", "mean", "std_dev", "min", "mode", "max", "from", "to"];

struct Entry<'a> {
    key: &'a String,
    value: &'a Value,
}

pub(crate) fn job_file(root: &Map<String, Value>, metric_order: &[String]) -> String {
    let mut text = String::new();
    let is_table = |entry: &Entry<'_>| entry.value.is_object() && entry.key != "goal";
    let (tables, plain): (Vec<_>, Vec<_>) = entries(root, JOB_FILE_KEYS).into_iter().partition(is_table);
    text.extend(plain.iter().map(line));
    for Entry { key, value } in tables {
        let order = if key == "metrics" {
            Vec::from_iter(metric_order.iter().map(String::as_str))
        } else {
            LEADING_KEYS.into()
        };
        section(&mut text, std::slice::from_ref(key), value, &order, false);
    }
    text
}

/// On one line, but for a text that has several. TOML has no null, and a key with one counts as left out.
pub(crate) fn inline(value: &Value) -> String {
    match value {
        Value::Object(table) if table.is_empty() => "{}".to_owned(),
        Value::Object(table) => {
            let pair = |Entry { key, value }| format!("{} = {}", Key::new(key), inline(value));
            format!(
                "{{ {} }}",
                Vec::from_iter(entries(table, &LEADING_KEYS).into_iter().map(pair)).join(", ")
            )
        }
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Value::String(text) => toml_edit::Value::from(text).to_string(),
        other => other.to_string(),
    }
}

pub(crate) fn dotted(path: &[String]) -> String {
    Vec::from_iter(path.iter().map(|key| Key::new(key).to_string())).join(".")
}

/// Keys that `order` leaves out come last.
fn entries<'a>(table: &'a Map<String, Value>, order: &[&str]) -> Vec<Entry<'a>> {
    let present = table.iter().filter(|(_, value)| !value.is_null());
    let mut entries = Vec::from_iter(present.map(|(key, value)| Entry { key, value }));
    entries.sort_by_key(|entry| order.iter().position(|key| key == entry.key).unwrap_or(order.len()));
    entries
}

fn section(text: &mut String, path: &[String], table: &Value, order: &[&str], is_item: bool) {
    let all = table.as_object().map(|table| entries(table, order)).unwrap_or_default();
    // Metrics must keep their order, which a heading would change.
    let has_heading =
        |entry: &Entry<'_>| path == ["variants"] || (path != ["metrics"] && needs_heading(entry));
    let (long, short): (Vec<_>, Vec<_>) = all.into_iter().partition(has_heading);
    if is_item {
        *text += &format!("\n[[{}]]\n", dotted(path));
    } else if !short.is_empty() || long.is_empty() {
        *text += &format!("\n[{}]\n", dotted(path));
    }
    text.extend(short.iter().map(line));
    for Entry { key, value } in long {
        let path = [path, std::slice::from_ref(key)].concat();
        match value {
            Value::Array(items) => {
                items.iter().for_each(|item| section(text, &path, item, &LEADING_KEYS, true))
            }
            _ => section(text, &path, value, &LEADING_KEYS, false),
        }
    }
}

fn needs_heading(entry: &Entry<'_>) -> bool {
    let holds_tables = entry.value.as_array().is_some_and(|items| items.iter().all(Value::is_object));
    (entry.value.is_object() || holds_tables) && entry.key.len() + inline(entry.value).len() > LINE_CHARS_MAX
}

/// A table of one key joins it to its own, as in `demand.normal = { … }`.
fn line(entry: &Entry<'_>) -> String {
    let mut path = vec![entry.key.clone()];
    let mut value = entry.value;
    while let Some([only]) = value.as_object().map(|table| entries(table, &[])).as_deref() {
        path.push(only.key.clone());
        value = only.value;
    }
    let written = inline(value);
    match value.as_array().filter(|_| written.len() > LINE_CHARS_MAX) {
        Some(items) => format!("{} = [\n{}]\n", dotted(&path), rows(items)),
        None => format!("{} = {written}\n", dotted(&path)),
    }
}

/// Numbers fill their lines, and anything else has one for itself.
fn rows(items: &[Value]) -> String {
    let mut rows: Vec<String> = Vec::new();
    for item in items {
        let written = format!(" {},", inline(item));
        match rows.last_mut().filter(|row| item.is_number() && row.len() + written.len() < LINE_CHARS_MAX) {
            Some(row) => *row += &written,
            None => rows.push(format!(" {written}")),
        }
    }
    rows.join("\n") + "\n"
}
