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

/// Items are apart by white space, unless it is in quotes or inside an action. `#` at the start of one begins
/// a comment.
pub(crate) fn assignments(text: &str) -> impl Iterator<Item = Result<Assignment, Mistake>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[position..].trim_start();
            let start = text.len() - rest.len();
            if rest.starts_with('#') {
                position = start + rest.lines().next()?.len();
                continue;
            }
            let mut last = Word::at_start_of(rest)?;
            position = start + last.text.len();
            let is_action = names_actions(last.text);
            let mut joined = last.text.to_owned();
            while is_action && !last.has_open_quote {
                let after = text[position..].trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
                let Some(next) = Word::at_start_of(after).filter(|next| goes_on(&joined, next.text)) else {
                    break;
                };
                position = text.len() - after.len() + next.text.len();
                joined += next.text;
                last = next;
            }
            if last.has_open_quote {
                return Some(Err((start..position, "a quote is opened here and not closed".to_owned())));
            }
            return Some(Assignment::parse(&joined, start..position));
        }
    })
}

/// Text up to white space outside quotes, or to the line's end.
struct Word<'a> {
    text: &'a str,
    has_open_quote: bool,
}

impl<'a> Word<'a> {
    fn at_start_of(text: &'a str) -> Option<Self> {
        let mut has_open_quote = false;
        let end = text.find(|c: char| {
            has_open_quote ^= QUOTES.contains(&c);
            c == '\n' || (c.is_whitespace() && !has_open_quote)
        });
        let text = &text[..end.unwrap_or(text.len())];
        (!text.is_empty()).then_some(Self { text, has_open_quote })
    }
}

fn names_actions(item: &str) -> bool {
    let item = item.to_ascii_lowercase();
    item.starts_with("actions") || (item.starts_with("profileset.") && item.contains("=actions"))
}

/// Whether `next` belongs to the action before it. It does where an operator stands between them.
fn goes_on(action: &str, next: &str) -> bool {
    const OPERATORS: &str = "=,/&|^!<>?+-*%@(";
    let is_name = |c: char| c.is_alphanumeric() || "_.+".contains(c) || QUOTES.contains(&c);
    let is_option = next.split_once('=').is_some_and(|(key, _)| !key.is_empty() && key.chars().all(is_name));
    // An empty list, or one that ends in a slash, may be followed by another option.
    let is_whole = action.ends_with('/') || action.find('=') == Some(action.len() - 1);
    if next.starts_with('#') || (is_whole && is_option) {
        return false;
    }
    action.ends_with(|c| OPERATORS.contains(c)) || next.starts_with(|c| c == ')' || OPERATORS.contains(c))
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
