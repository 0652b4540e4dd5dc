//! Users' text, made safe to print.

/// Users' text must not steer the terminal, or fill it.
pub(crate) fn printable(text: &str) -> String {
    const CHARS_MAX: usize = 2000;
    text.chars()
        .take(CHARS_MAX)
        .map(|c| if muster_engine::disturbs_text(c) { char::REPLACEMENT_CHARACTER } else { c })
        .collect()
}

/// Quoted if a shell would otherwise make something of it.
pub(crate) fn shell_word(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=,+".contains(&byte));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
