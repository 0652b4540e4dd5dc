//! From a document to the tree of a job file, whatever format it is in.

use serde_json::Value;

use super::artifacts::tidy_path;
use super::overrides::merge;
use crate::{Document, FileSource, InputError, ModelKind};

pub(super) fn tree(
    document: &Document,
    kinds: &[ModelKind],
    files: &mut dyn FileSource,
) -> Result<Value, InputError> {
    let mut dialects = kinds.iter().filter_map(|kind| kind.dialect.as_ref());
    let mut tree = match dialects.find(|dialect| (dialect.recognizes)(document.text())) {
        Some(dialect) => (dialect.translate)(document.text())?,
        None => document.tree()?,
    };
    let named = tree["model"]["kind"].as_str().unwrap_or_default().to_ascii_lowercase();
    let Some(root) = tree.as_object_mut() else { return Ok(tree) };
    let overrides = document.overrides().as_object().into_iter().flatten();
    for (key, value) in overrides.filter(|(key, value)| *key != "model" || value["kind"] == named) {
        merge(root.entry(key).or_insert(Value::Null), value);
    }
    super::settings::apply_early(document.settings(), &mut tree)?;

    let Some(dialect) = kinds.iter().find(|kind| kind.name == named).and_then(|kind| kind.dialect.as_ref())
    else {
        return Ok(tree);
    };
    let mut include = |holder: &mut Value| match holder.get_mut("model").and_then(Value::as_object_mut) {
        Some(model) => {
            (dialect.include)(model, &mut InsideFolder(files)).map_err(|error| error.under(&["model"]))
        }
        None => Ok(()),
    };
    include(&mut tree)?;
    for (name, variant) in tree.get_mut("variants").and_then(Value::as_object_mut).into_iter().flatten() {
        include(variant).map_err(|error| error.under(&["variants", name]))?;
    }
    Ok(tree)
}

/// A job file from someone else must not be able to send just any of this machine's files to a fleet.
struct InsideFolder<'a>(&'a mut dyn FileSource);

impl FileSource for InsideFolder<'_> {
    fn hash(&mut self, path: &str) -> Result<String, String> {
        self.0.hash(&tidy_path(path)?)
    }

    fn read(&mut self, path: &str) -> Result<Vec<u8>, String> {
        self.0.read(&tidy_path(path)?)
    }
}
