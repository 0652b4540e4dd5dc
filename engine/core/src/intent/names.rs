//! The names that users give to things.

use crate::document::suggestion;

/// Finds `name`, or says that there is no such `noun`.
pub(crate) fn position_of(noun: &str, name: &str, names: &[String]) -> Result<usize, String> {
    let position = names.iter().position(|known| known == name);
    position.ok_or_else(|| {
        format!("unknown {noun} `{name}`{}", suggestion(name, names.iter().map(String::as_str)))
    })
}

/// Labels go into tables, logs and SQL, where control characters could only do harm.
pub(super) fn check_label(label: &str) -> Result<(), String> {
    const LABEL_CHARS_MAX: usize = 200;
    if label.chars().count() > LABEL_CHARS_MAX {
        Err(format!("a name may be {LABEL_CHARS_MAX} characters long at most"))
    } else if label.trim().is_empty() || label.chars().any(char::is_control) {
        Err("a name cannot be empty or hold control characters".to_owned())
    } else {
        Ok(())
    }
}
