//! Job files as text: one tree from TOML or JSON, and the way back from a field to its line.

mod canonical;
mod error;
mod field;
mod json;
mod setting;
mod toml;
mod tree;
mod typed;

use std::ops::Range;

use serde_json::Value;

pub(crate) use canonical::{canonical_json, json_keeping_order};
use error::Step;
pub(crate) use error::position_of;
pub use error::{InputError, PlacedError, Position, suggestion};
pub use field::{Field, Table};
pub use setting::Setting;
pub use tree::number;

/// Room for some 20,000 variants written out one by one.
pub const JOB_FILE_BYTES_MAX: usize = 4 << 20;

/// The decoded text of a job file.
#[derive(Debug, Clone)]
pub struct Document {
    text: String,
    overrides: Value,
    settings: Vec<Setting>,
}

impl Document {
    /// Decodes UTF-8 or UTF-16, with or without a byte order mark.
    pub fn decode(bytes: &[u8]) -> Result<Self, InputError> {
        if bytes.len() > JOB_FILE_BYTES_MAX {
            return Err(InputError::new(format!(
                "a job file may hold {} MiB at most",
                JOB_FILE_BYTES_MAX >> 20
            )));
        }
        let text = decode_text(bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { text, overrides: Value::Null, settings: Vec::new() })
    }

    /// Keys that take the place of the file's own. A `model` among them counts only for a model of its `kind`.
    pub fn with_overrides(self, overrides: Value) -> Self {
        Self { overrides, ..self }
    }

    pub(crate) fn overrides(&self) -> &Value {
        &self.overrides
    }

    /// They go over the file and its overrides, one after another.
    pub fn with_settings(self, settings: &[Setting]) -> Self {
        Self { settings: settings.to_vec(), ..self }
    }

    pub(crate) fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// The setting that an error is about, if it is not about the text.
    pub fn setting_behind(&self, error: &InputError) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| setting.is_blamed_by(error))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of [`Self::text`] that an error is about.
    pub fn locate(&self, error: &InputError) -> Option<Range<usize>> {
        if let Some(span) = &error.span {
            return Some(self.whole_characters(span));
        }
        if self.setting_behind(error).is_some() {
            return None;
        }
        let place = if self.is_json() { json::find } else { toml::find }(&self.text, &error.path);
        let around = place.as_ref().map_or(0..self.text.len(), |place| place.value.clone());
        if let Some(quoted) = error.quote.as_ref().and_then(|quote| self.find_quote(quote, around)) {
            return Some(quoted);
        }
        let place = place?;
        if error.blames_key {
            return Some(place.key);
        }
        // Offsets into a string only match the file's where it has no escapes.
        let written = &self.text[place.value.clone()];
        let is_plain =
            !written.contains('\\') && !written.starts_with("\"\"\"") && !written.starts_with("'''");
        let first = place.value.start + 1;
        match &error.within {
            Some(within) if is_plain && within.end < written.len() => {
                Some(self.whole_characters(&(first + within.start..first + within.end)))
            }
            _ => Some(place.value),
        }
    }

    /// Where an error starts.
    pub fn position(&self, error: &InputError) -> Option<Position> {
        let before = &self.text[..self.locate(error)?.start];
        let column = before.chars().rev().take_while(|&character| character != '\n').count();
        Some(Position { line: before.matches('\n').count() + 1, column: column + 1 })
    }

    pub fn place(&self, error: InputError) -> PlacedError {
        PlacedError { position: self.position(&error), error: Box::new(error) }
    }

    /// The file as TOML or JSON.
    pub fn tree(&self) -> Result<Value, InputError> {
        if self.text.trim().is_empty() {
            return Err(InputError::new("the job file is empty; `muster init` writes a starter"));
        }
        let tree = if self.is_json() { json::parse } else { toml::parse }(&self.text);
        tree.map_err(|error| self.explain_typography(error))
    }

    /// The keys of the top-level table `name`, in the order of the text. A tree has them sorted.
    pub(crate) fn keys_as_written(&self, name: &str) -> Vec<String> {
        let keys = if self.is_json() { json::keys } else { toml::keys };
        keys(&self.text, name).unwrap_or_default()
    }

    /// Where the words stand by themselves, and not in a comment.
    fn find_quote(&self, quote: &str, around: Range<usize>) -> Option<Range<usize>> {
        let is_joined = |c: char| c.is_alphanumeric() || "_.,".contains(c);
        let matches = self.text.get(around.clone())?.match_indices(quote);
        matches.map(|(at, _)| around.start + at..around.start + at + quote.len()).find(|span| {
            let before = self.text[..span.start].rsplit('\n').next().unwrap_or_default();
            let goes_on = !quote.ends_with('=') && self.text[span.end..].starts_with(is_joined);
            !goes_on && !before.ends_with(is_joined) && !before.trim_start().starts_with('#')
        })
    }

    pub fn is_json(&self) -> bool {
        self.text.trim_start().starts_with('{')
    }

    fn whole_characters(&self, span: &Range<usize>) -> Range<usize> {
        self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end)
    }

    /// Text from a word processor or a chat looks right, so the parser's own words would puzzle.
    fn explain_typography(&self, mut error: InputError) -> InputError {
        let Some(Position { line, .. }) = self.position(&error) else { return error };
        let line = self.text.lines().nth(line - 1).unwrap_or_default();
        let has_decimal_comma = line
            .as_bytes()
            .windows(3)
            .any(|w| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit());
        let hint = if line.trim_start().starts_with("```") {
            "this line is a Markdown fence; remove it, and the one at the end"
        } else if line.trim_start().starts_with("//") {
            "comments start with # in TOML, and JSON has none"
        } else if line.contains(['“', '”', '„', '‘', '’']) {
            "this line has curly quotes; use straight ones (\")"
        } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{feff}']) {
            "this line has an invisible or non-breaking space; use a plain one"
        } else if line.contains(['−', '–']) {
            "this line has a typographic dash; use a plain minus (-)"
        } else if has_decimal_comma {
            "write numbers with a decimal point and without commas, as in 1.5"
        } else {
            return error;
        };
        error.message = format!("{} ({hint})", error.message);
        error
    }
}

/// Decodes UTF-8 or UTF-16, and drops a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Result<String, InputError> {
    let mut text = match bytes {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => decode_utf16(bytes, u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => decode_utf16(bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let valid = &bytes[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
            InputError::new(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        })?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, InputError> {
    let (pairs, rest) = bytes.as_chunks::<2>();
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| InputError::new("the file is neither UTF-8 nor UTF-16 text"))
}
