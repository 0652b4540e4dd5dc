//! Writes the files that a `[model]` table names into it, so that an intent says all by itself.

use muster_engine_core::{Dialect, Document, FileSource, InputError, Position};
use serde_json::{Map, Value};

use super::{recognizes, translate};

pub(crate) const DIALECT: Dialect = Dialect { recognizes, translate, include };

fn include(model: &mut Map<String, Value>, files: &mut dyn FileSource) -> Result<(), InputError> {
    let mut open = |key: &str, path: &Value, read: &dyn Fn(&Document) -> Result<Value, InputError>| {
        let blame = |message: String| InputError::new(message).under(&[key]);
        let path = path.as_str().ok_or_else(|| blame("expected a file's path in quotes".to_owned()))?;
        let bytes = files.read(path).map_err(blame)?;
        let document = Document::decode(&bytes).map_err(|error| blame(format!("{path}: {error}")))?;
        read(&document).map_err(|error| match document.position(&error) {
            Some(Position { line, column }) => blame(format!("{path}:{line}:{column}: {error}")),
            None => blame(format!("{path}: {error}")),
        })
    };
    let names_file = |value: &&mut Value, endings: &[&str]| {
        value.as_str().is_some_and(|text| {
            !text.contains('=') && endings.iter().any(|end| text.to_ascii_lowercase().ends_with(end))
        })
    };
    if let Some(manifest) = model.get_mut("manifest").filter(|value| names_file(value, &[".toml", ".json"])) {
        *manifest = open("manifest", manifest, &Document::tree)?;
    }
    if let Some(rotation) = model.get_mut("rotation").filter(|value| names_file(value, &[".toml", ".json"])) {
        *rotation = open("rotation", rotation, &Document::tree)?;
    } else if let Some(rotation) = model.get_mut("rotation").filter(|value| names_file(value, &[".simc"])) {
        *rotation = open("rotation", rotation, &|document| Ok(document.text().into()))?;
    }
    if let Some(path) = model.remove("profile")
        && let Value::Object(mut profile) =
            open("profile", &path, &|document| Ok(super::read(document.text())?.base.model(&[])?.into()))?
    {
        if model.contains_key("gear") {
            // It sums the profile's own items.
            profile.remove("gear_summary");
        }
        fill_in(model, profile);
    }
    Ok(())
}

/// What the job file itself says comes first.
fn fill_in(model: &mut Map<String, Value>, profile: Map<String, Value>) {
    for (key, value) in profile {
        match (model.get_mut(&key), value) {
            (Some(Value::Object(own)), Value::Object(more)) => fill_in(own, more),
            (Some(_), _) => {}
            (None, value) => drop(model.insert(key, value)),
        }
    }
}
