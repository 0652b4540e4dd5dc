use crate::disturbs_text;

/// Without the characters that would rearrange a row. Line feeds and terminal styles stay.
pub fn in_plain_order(text: &str) -> String {
    text.replace(|character: char| disturbs_text(character) && !character.is_ascii(), "\u{fffd}")
}

/// A level as a result writes it, in percent: 99.5 for "0.995".
pub fn percent(level: &str) -> String {
    format!("{level}e2").parse::<f64>().map_or_else(|_| level.to_owned(), |percent| percent.to_string())
}
