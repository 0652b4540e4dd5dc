use serde_json::{Map, Value};

/// JSON with sorted keys, no spaces, and each float in its shortest form that reads back the same.
///
/// Written here because the bytes are hashed: they must not follow a library's taste in floats.
pub(crate) fn canonical_json(tree: &Value) -> String {
    let mut text = String::new();
    write(tree, &mut text);
    text
}

/// The same, but the top-level table `name` lists its keys as `order` does.
pub(crate) fn json_keeping_order(tree: &Value, name: &str, order: &[String]) -> String {
    let Value::Object(root) = tree else { return canonical_json(tree) };
    let mut text = String::new();
    write_table(root, &[], &mut text, |key, value, text| match value {
        Value::Object(table) if key == name => {
            write_table(table, order, text, |_, value, text| write(value, text))
        }
        _ => write(value, text),
    });
    text
}

/// Keys that `order` leaves out come first, sorted.
fn write_table(
    table: &Map<String, Value>,
    order: &[String],
    text: &mut String,
    write_value: impl Fn(&str, &Value, &mut String),
) {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|&(key, _)| (order.iter().position(|listed| listed == key), key));
    text.push('{');
    for (index, (key, value)) in entries.into_iter().enumerate() {
        text.push_str(if index > 0 { "," } else { "" });
        text.push_str(&format!("{}:", Value::from(key.as_str())));
        write_value(key, value, text);
    }
    text.push('}');
}

fn write(value: &Value, text: &mut String) {
    match value {
        Value::Object(table) => write_table(table, &[], text, |_, value, text| write(value, text)),
        Value::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                write(item, text);
            }
            text.push(']');
        }
        _ => match value.as_f64() {
            Some(float) if value.is_f64() => text.push_str(&format!("{float:e}")),
            _ => text.push_str(&value.to_string()),
        },
    }
}
