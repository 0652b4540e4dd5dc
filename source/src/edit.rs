//! Changes to a TOML file that leave its comments and its layout alone.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use crate::diff::Difference;
use crate::write::inline;

/// None if the text is not TOML, or has no place for one of them.
pub(crate) fn edited(text: &str, differences: &[Difference<'_>]) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    for difference in differences {
        let (last, parents) = difference.path.split_last()?;
        let holder = parents.iter().try_fold(document.as_item_mut(), |holder, key| child(holder, key))?;
        put(holder, last, difference.after)?;
    }
    Some(document.to_string())
}

fn child<'a>(holder: &'a mut Item, key: &str) -> Option<&'a mut Item> {
    if holder.is_array() || holder.is_array_of_tables() {
        return holder.get_mut(key.parse::<usize>().ok()?);
    }
    let table = holder.as_table_like_mut()?;
    if !table.contains_key(key) {
        let mut missing = Table::new();
        missing.set_implicit(true);
        table.insert(key, missing.into());
    }
    table.get_mut(key)
}

fn put(holder: &mut Item, key: &str, value: &Value) -> Option<()> {
    let table = holder.as_table_like_mut()?;
    if value.is_null() {
        table.remove(key);
        return Some(());
    }
    let mut written: toml_edit::Value = inline(value).parse().ok()?;
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *written.decor_mut() = old.decor().clone();
            *old = written;
        }
        None => drop(table.insert(key, written.into())),
    }
    Some(())
}
