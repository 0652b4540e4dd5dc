use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::Mistake;

/// Bounds the columns that a slot holds, at 4 KiB each.
pub(super) const TOKENS_MAX: usize = 20_000;

const NAME_BYTES_MAX: usize = 100;
const KEYWORDS: [&str; 5] = ["and", "or", "not", "true", "false"];
/// Longer ones first, so that `<=` is not read as `<`.
const SYMBOLS: [&str; 14] = ["<=", ">=", "==", "!=", "<", ">", "+", "-", "*", "/", "^", "(", ")", ","];
/// Habits from other languages, and what to write here.
const FOREIGN: [(&str, &str); 9] = [
    ("**", "^"),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("=", "=="),
    ("%", "mod(a, b)"),
    ("−", "-"),
    ("–", "-"),
    ("×", "*"),
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Name(&'a str),
    /// What stood between quotes.
    Text(&'a str),
    /// An operator, a bracket or a keyword.
    Symbol(&'a str),
    End,
}

pub(super) type Tokens<'a> = Vec<(Token<'a>, Range<usize>)>;

/// Says why expressions could not refer to `name`.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    if KEYWORDS.contains(&name) {
        Err(format!("`{name}` is a keyword and cannot be a name"))
    } else if name.len() > NAME_BYTES_MAX {
        Err(format!("a name may be {NAME_BYTES_MAX} bytes long at most"))
    } else if name.starts_with(starts_name) && name.chars().all(continues_name) {
        Ok(())
    } else {
        Err(format!("{name:?} cannot be a name: use letters, digits and `_`, starting with a letter"))
    }
}

/// The name that stands for a spreadsheet's words: `site_prep` for "Site prep".
pub(crate) fn name_for(words: &str) -> String {
    // macOS writes an accent as a character of its own.
    let lowered = String::from_iter(words.nfc()).to_lowercase();
    let parts = lowered.split(|character: char| !character.is_alphanumeric()).filter(|part| !part.is_empty());
    let name = Vec::from_iter(parts).join("_");
    if name.starts_with(starts_name) && !KEYWORDS.contains(&name.as_str()) {
        name
    } else {
        format!("_{name}")
    }
}

/// The names that it reads, without those of the functions that it calls.
pub(super) fn names_in<'a, 'b>(tokens: &'b Tokens<'a>) -> impl Iterator<Item = (&'a str, &'b Range<usize>)> {
    tokens.windows(2).filter_map(|pair| match pair {
        [(Token::Name(name), span), (next, _)] if *next != Token::Symbol("(") => Some((*name, span)),
        _ => None,
    })
}

/// The last token is always [`Token::End`].
pub(super) fn tokenize(text: &str) -> Result<Tokens<'_>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let span = |length: usize| start..start + length;
        let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol) && !rest.starts_with("**"));
        if is_decimal_comma(text, start) {
            let remedy =
                "write numbers with a decimal point, as in 1.5, and a space after a comma between two";
            return Err(Mistake::new(remedy, &span(1)));
        }
        let (token, length) = if let Some(symbol) = symbol {
            (Token::Symbol(symbol), symbol.len())
        } else if starts_name(first) {
            let word = &rest[..rest.find(|character| !continues_name(character)).unwrap_or(rest.len())];
            (if KEYWORDS.contains(&word) { Token::Symbol(word) } else { Token::Name(word) }, word.len())
        } else if matches!(first, '"' | '\'') {
            let unclosed = || Mistake::new("this quote is never closed", &span(1));
            let (quoted, _) = rest[1..].split_once(first).ok_or_else(unclosed)?;
            (Token::Text(quoted), quoted.len() + 2)
        } else if first.is_ascii_digit() || first == '.' {
            let written = &rest[..number_length(rest)];
            match written.replace('_', "").parse::<f64>() {
                Ok(number) if number.is_finite() => (Token::Number(number), written.len()),
                _ => {
                    return Err(Mistake::new(
                        format!("`{written}` is not a finite number"),
                        &span(written.len()),
                    ));
                }
            }
        } else if let Some((foreign, ours)) = FOREIGN.iter().find(|(foreign, _)| rest.starts_with(foreign)) {
            return Err(Mistake::new(format!("write `{ours}` instead of `{foreign}`"), &span(foreign.len())));
        } else {
            return Err(Mistake::new(format!("unexpected character {first:?}"), &span(first.len_utf8())));
        };
        tokens.push((token, span(length)));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.len()..text.len()));
    Ok(tokens)
}

/// A comma between digits, where no call has begun or other commas have a space: `max(x, 0,5)` would parse.
fn is_decimal_comma(text: &str, at: usize) -> bool {
    let around = text.as_bytes().get(at.wrapping_sub(1)..at + 2);
    matches!(around, Some([b'0'..=b'9', b',', b'0'..=b'9']))
        && (text.contains(", ") || !text[..at].contains('('))
}

fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

/// Dots let models name outputs like `ball.x`.
fn continues_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '.'
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let belongs = |at: usize| match bytes[at] {
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
    };
    (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}
