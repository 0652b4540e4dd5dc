use crate::disturbs_text;

/// Without the characters that would rearrange a row. Line feeds and terminal styles stay.
pub fn in_plain_order(text: &str) -> String {
    text.replace(|character: char| disturbs_text(character) && !character.is_ascii(), "\u{fffd}")
}
