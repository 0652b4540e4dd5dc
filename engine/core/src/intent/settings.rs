//! How settings go over a job file's tree.

use serde_json::{Map, Value};

use crate::document::suggestion;
use crate::inputs::BESIDE;
use crate::{InputError, Setting};

/// Nothing shows a name in these that is never used, and sheets add to them.
const OF_NAMES: [&str; 3] = ["inputs", "values", "tables"];

/// Those that may say which files to read.
pub(super) fn apply_early(settings: &[Setting], tree: &mut Value) -> Result<(), InputError> {
    let changes_intent = |setting: &Setting| !["name", "schedule"].contains(&setting.section());
    if let Some(root) = tree.as_object_mut().filter(|_| settings.iter().any(changes_intent)) {
        // Another job's rounds mean nothing to this one.
        root.remove("extends");
    }
    let mut early = settings.iter().filter(|setting| !OF_NAMES.contains(&setting.section()));
    early.try_for_each(|setting| setting.apply(tree))
}

/// The others, once the sheets are in the tree.
pub(super) fn apply_late(settings: &[Setting], tree: &mut Value) -> Result<(), InputError> {
    for setting in settings.iter().filter(|setting| OF_NAMES.contains(&setting.section())) {
        check_name(setting, settings, tree)?;
        forget_other_distribution(setting, tree);
        setting.apply(tree)?;
    }
    Ok(())
}

/// A misspelt name would otherwise run the job as it was, and say nothing.
fn check_name(setting: &Setting, all: &[Setting], tree: &Value) -> Result<(), InputError> {
    let [section, name, ..] = &setting.path[..] else { return Ok(()) };
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mentions = |value: &Value| value.to_string().split(|it| !is_word(it)).any(|word| word == name);
    let others = all.iter().filter(|other| *other != setting);
    if tree[section].get(name).is_some() || others.filter_map(|other| other.value.as_ref()).any(mentions) {
        return Ok(());
    }
    let known = tree[section].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    Err(setting.error(format!("the job has no `{name}` among its {section}{}", suggestion(name, known))))
}

/// As in a variant, a new distribution takes the old one's place and keeps what stands beside it.
fn forget_other_distribution(setting: &Setting, tree: &mut Value) {
    let [section, name, key, ..] = &setting.path[..] else { return };
    let is_beside = |key: &str| BESIDE.contains(&key);
    let input = tree.get_mut(section).and_then(|inputs| inputs.get_mut(name)).and_then(Value::as_object_mut);
    if let Some(input) =
        input.filter(|input| section == "inputs" && !is_beside(key) && !input.contains_key(key))
    {
        input.retain(|key, _| is_beside(key));
    }
}
