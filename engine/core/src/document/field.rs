use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use super::{InputError, Step, suggestion};

/// A value in a job file. Reading it as the wrong thing gives an error that names its place.
#[derive(Debug, Clone, Copy)]
pub struct Field<'a> {
    root: &'a Value,
    value: &'a Value,
}

/// A field that is a table.
#[derive(Debug, Clone, Copy)]
pub struct Table<'a> {
    field: Field<'a>,
    entries: &'a Map<String, Value>,
}

impl<'a> Field<'a> {
    pub fn root(root: &'a Value) -> Self {
        Self { root, value: root }
    }

    pub fn value(self) -> &'a Value {
        self.value
    }

    pub fn error(self, message: impl Into<String>) -> InputError {
        // Searching for the path only now keeps reading a good file free of bookkeeping.
        let mut path = path_to(self.value, self.root).unwrap_or_default();
        path.reverse();
        InputError { path, ..InputError::new(message) }
    }

    /// Moves an error here that was found without knowing the place.
    pub(crate) fn adopt(self, error: InputError) -> InputError {
        InputError { path: self.error("").path, ..error }
    }

    pub fn key_error(self, message: impl Into<String>) -> InputError {
        InputError { blames_key: true, ..self.error(message) }
    }

    pub fn number(self) -> Result<f64, InputError> {
        self.value.as_f64().ok_or_else(|| self.mismatch("a number"))
    }

    /// A number that passes `test`, which `rule` puts in words, as in "above 0".
    pub fn number_that(self, rule: &str, test: impl Fn(f64) -> bool) -> Result<f64, InputError> {
        let number = self.number()?;
        if test(number) {
            Ok(number)
        } else {
            Err(self.error(format!("must be {rule}, but is {}", self.value)))
        }
    }

    pub fn positive(self) -> Result<f64, InputError> {
        self.number_that("above 0", |number| number > 0.0)
    }

    pub fn integer<T>(self, range: RangeInclusive<T>) -> Result<T, InputError>
    where
        T: TryFrom<i128> + PartialOrd + std::fmt::Display,
    {
        let integer = self.value.as_number().and_then(|number| T::try_from(number.as_i128()?).ok());
        integer.filter(|integer| range.contains(integer)).ok_or_else(|| {
            self.mismatch(&format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    pub fn flag(self) -> Result<bool, InputError> {
        self.value.as_bool().ok_or_else(|| self.mismatch("true or false"))
    }

    pub fn text(self) -> Result<&'a str, InputError> {
        self.value.as_str().ok_or_else(|| self.mismatch("text in quotes"))
    }

    /// One of a fixed set of words, in any letter case.
    pub fn word<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, InputError> {
        let word = self.text()?;
        let choice = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
        choice.map(|&(_, choice)| choice).ok_or_else(|| {
            self.error(format!("unknown value `{word}`{}", suggestion(word, choices.iter().map(|c| c.0))))
        })
    }

    pub fn list(self) -> Result<Vec<Field<'a>>, InputError> {
        let items = self.value.as_array().ok_or_else(|| self.mismatch("a list"))?;
        Ok(items.iter().map(|value| Field { value, ..self }).collect())
    }

    /// A table whose keys the user chooses.
    pub fn open_table(self) -> Result<Table<'a>, InputError> {
        let entries = self.value.as_object().ok_or_else(|| self.mismatch("a table"))?;
        Ok(Table { field: self, entries })
    }

    /// A table that may hold only the `known` keys.
    pub fn table(self, known: &[&str]) -> Result<Table<'a>, InputError> {
        let table = self.open_table()?;
        match table.entries().find(|(key, _)| !known.contains(key)) {
            Some((key, field)) => {
                Err(field.key_error(format!("unknown key `{key}`{}", suggestion(key, known.iter().copied()))))
            }
            None => Ok(table),
        }
    }

    pub(crate) fn mismatch(self, expected: &str) -> InputError {
        let found = match self.value {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "a table".to_owned(),
            Value::String(text) if text.len() > 40 => "text".to_owned(),
            Value::String(text) => format!("the text {text:?}"),
            plain => plain.to_string(),
        };
        self.error(format!("expected {expected}, found {found}"))
    }
}

impl<'a> Table<'a> {
    pub fn get(self, key: &str) -> Option<Field<'a>> {
        self.entries.get(key).map(|value| Field { value, ..self.field })
    }

    pub fn require(self, key: &str) -> Result<Field<'a>, InputError> {
        self.get(key).ok_or_else(|| self.field.error(format!("`{key}` is missing")))
    }

    /// Reads `key` if it is there.
    pub fn optional<T>(
        self,
        key: &str,
        read: impl FnOnce(Field<'a>) -> Result<T, InputError>,
    ) -> Result<Option<T>, InputError> {
        self.get(key).map(read).transpose()
    }

    /// Sorted by key, so that the order in the file means nothing.
    pub fn entries(self) -> std::vec::IntoIter<(&'a str, Field<'a>)> {
        let mut entries: Vec<_> =
            self.entries.iter().map(|(key, value)| (key.as_str(), Field { value, ..self.field })).collect();
        entries.sort_by_key(|&(key, _)| key);
        entries.into_iter()
    }

    /// The entries of the table at `key`, or none if it is absent.
    pub fn entries_of(self, key: &str) -> Result<std::vec::IntoIter<(&'a str, Field<'a>)>, InputError> {
        Ok(self.optional(key, Field::open_table)?.map(Table::entries).unwrap_or_default())
    }
}

/// The steps from `tree` to `target`, last one first.
fn path_to(target: &Value, tree: &Value) -> Option<Vec<Step>> {
    if std::ptr::eq(target, tree) {
        return Some(Vec::new());
    }
    let (mut path, step) = match tree {
        Value::Object(table) => {
            table.iter().find_map(|(key, child)| Some((path_to(target, child)?, Step::Key(key.clone()))))?
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some((path_to(target, item)?, Step::Index(index))))?,
        _ => return None,
    };
    path.push(step);
    Some(path)
}
