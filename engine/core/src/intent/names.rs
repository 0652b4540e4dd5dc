//! The names that users give to things.

/// A control character, a line or paragraph separator, or one that turns the direction of what follows it.
pub fn disturbs_text(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// For the names in a new job. A stored intent is not held to it, and its names are made harmless where they are shown.
pub(super) fn check_new_label(label: &str) -> Result<(), String> {
    check_label(label)?;
    match label.chars().find(|&character| disturbs_text(character)) {
        Some(found) => Err(format!(
            "the name {label:?} holds U+{:04X}, which would rearrange the text around it",
            u32::from(found)
        )),
        None => Ok(()),
    }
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
