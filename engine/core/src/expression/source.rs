use serde_json::Value;

use super::Mistake;
use super::lexer::{Tokens, tokenize};
use crate::document::{Field, InputError};

/// An expression, and where in the job file it stands.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Source {
    text: String,
    keys: Vec<String>,
}

impl Source {
    /// `keys` lead to `field` from the top of the job file.
    pub(crate) fn read(field: Field<'_>, keys: &[&str]) -> Result<Self, InputError> {
        let text = match field.value() {
            Value::String(text) => text.clone(),
            plain @ (Value::Number(_) | Value::Bool(_)) => plain.to_string(),
            _ => return Err(field.mismatch("a number, or an expression in quotes")),
        };
        Ok(Self { text, keys: keys.iter().map(|&key| key.to_owned()).collect() })
    }

    pub(super) fn is_just(&self, name: &str) -> bool {
        self.text.trim() == name
    }

    pub(super) fn tokens(&self) -> Result<Tokens<'_>, InputError> {
        tokenize(&self.text).map_err(|mistake| self.blame(mistake))
    }

    pub(super) fn error(&self, message: impl Into<String>) -> InputError {
        InputError::new(message).under(&Vec::from_iter(self.keys.iter().map(String::as_str)))
    }

    pub(super) fn blame(&self, mistake: Mistake) -> InputError {
        self.error(mistake.message).within(mistake.span)
    }
}
