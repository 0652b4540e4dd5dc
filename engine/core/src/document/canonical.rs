use serde_json::Value;

/// JSON with sorted keys, no spaces, and each float in its shortest form that reads back the same.
///
/// Written here because the bytes are hashed: they must not follow a library's taste in floats.
pub(crate) fn canonical_json(tree: &Value) -> String {
    let mut text = String::new();
    write(tree, &mut text);
    text
}

fn write(value: &Value, text: &mut String) {
    match value {
        Value::Object(table) => {
            let mut entries: Vec<_> = table.iter().collect();
            entries.sort_by_key(|&(key, _)| key);
            text.push('{');
            for (index, (key, value)) in entries.into_iter().enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                text.push_str(&format!("{}:", Value::from(key.as_str())));
                write(value, text);
            }
            text.push('}');
        }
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
