//! Splits SimC text into its `key=value` items.

use std::ops::Range;

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

#[derive(Debug, Clone)]
pub(crate) struct Assignment {
    /// In lowercase up to its first dot. What follows is a name of the user's.
    pub(crate) key: String,
    pub(crate) appends: bool,
    pub(crate) value: String,
    pub(crate) span: Range<usize>,
}

type Mistake = (Range<usize>, String);

/// Items are apart by white space, unless it is in quotes. `#` at the start of one begins a comment.
pub(crate) fn assignments(text: &str) -> impl Iterator<Item = Result<Assignment, Mistake>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[position..].trim_start();
            let (start, line) = (text.len() - rest.len(), rest.lines().next()?);
            if line.starts_with('#') {
                position = start + line.len();
                continue;
            }
            let mut is_quoted = false;
            let ends = |c: char| {
                is_quoted ^= QUOTES.contains(&c);
                c.is_whitespace() && !is_quoted
            };
            position = start + line.find(ends).unwrap_or(line.len());
            if is_quoted {
                return Some(Err((start..position, "a quote is opened here and not closed".to_owned())));
            }
            return Some(Assignment::parse(&text[start..position], start..position));
        }
    })
}

impl Assignment {
    pub(super) fn parse(item: &str, span: Range<usize>) -> Result<Self, Mistake> {
        let mut is_quoted = false;
        let equals = item.find(|c: char| {
            is_quoted ^= QUOTES.contains(&c);
            c == '=' && !is_quoted
        });
        let Some((key, value)) = equals.filter(|&at| at > 0).map(|at| (&item[..at], &item[at + 1..])) else {
            let shown: String = item.chars().take(80).collect();
            let message = match item.to_ascii_lowercase().ends_with(".simc") {
                true => format!(
                    "`{shown}` would include another file, which is not supported; paste its text here"
                ),
                false => format!("expected `key=value` without spaces, found `{shown}`"),
            };
            return Err((span, message));
        };
        let appends = key.ends_with('+');
        let key = key.strip_suffix('+').unwrap_or(key).replace(QUOTES, "");
        let (head, name) = key.split_at(key.find('.').unwrap_or(key.len()));
        Ok(Self { key: head.to_ascii_lowercase() + name, appends, value: value.replace(QUOTES, ""), span })
    }
}
