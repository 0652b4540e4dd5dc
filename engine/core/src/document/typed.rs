//! Reads a field into a type that derives `Deserialize`, with errors like those of any other field.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::{Field, InputError, Step, suggestion};

impl Field<'_> {
    pub fn parse<T: DeserializeOwned>(self) -> Result<T, InputError> {
        self.parse_in_place(self.value())
    }

    /// Reads a value that was made from this field and has its keys, so that errors still point into the file.
    pub fn parse_in_place<T: DeserializeOwned>(self, value: &Value) -> Result<T, InputError> {
        serde_path_to_error::deserialize(value).map_err(|failure| {
            let said = failure.inner().to_string();
            let mut error = self.error(reworded(&said).unwrap_or_else(|| said.clone()));
            error.blames_key = said.starts_with("unknown field");
            error.path.extend(failure.path().iter().filter_map(|segment| match segment {
                Segment::Seq { index } => Some(Step::Index(*index)),
                Segment::Map { key } | Segment::Enum { variant: key } => Some(Step::Key(key.clone())),
                Segment::Unknown => None,
            }));
            error
        })
    }
}

fn reworded(said: &str) -> Option<String> {
    let mut names = said.split('`').skip(1).step_by(2);
    let start = said.split(" `").next()?;
    let name = names.next()?;
    match start {
        "unknown field" => Some(format!("unknown key `{name}`{}", suggestion(name, names))),
        "unknown variant" => Some(format!("unknown value `{name}`{}", suggestion(name, names))),
        "missing field" => Some(format!("`{name}` is missing")),
        _ => None,
    }
}
