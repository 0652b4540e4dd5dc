use std::fmt;
use std::ops::Range;

/// One step on the way from the top of a job file to a field.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Step {
    Key(String),
    Index(usize),
}

/// Something wrong in a job file, and where.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputError {
    pub(crate) message: String,
    pub(super) path: Vec<Step>,
    pub(super) blames_key: bool,
    /// Bytes of the file, for errors found before there is a tree.
    pub(super) span: Option<Range<usize>>,
    /// Bytes of the string at `path`, for errors inside an expression.
    pub(super) within: Option<Range<usize>>,
    pub(super) quote: Option<Box<str>>,
}

/// In a file's text, counted from 1.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// An error, and where in the text it starts if that is known.
#[derive(Debug)]
pub struct PlacedError {
    pub error: Box<InputError>,
    pub position: Option<Position>,
}

impl From<InputError> for PlacedError {
    fn from(error: InputError) -> Self {
        Self { error: Box::new(error), position: None }
    }
}

impl fmt::Display for PlacedError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some(Position { line, column }) => {
                write!(formatter, "{} (line {line}, column {column})", self.error)
            }
            None => self.error.fmt(formatter),
        }
    }
}

impl InputError {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            path: Vec::new(),
            blames_key: false,
            span: None,
            within: None,
            quote: None,
        }
    }

    /// Moves the error down into the table at `keys`.
    pub fn under(mut self, keys: &[&str]) -> Self {
        self.path.splice(..0, keys.iter().map(|&key| Step::Key(key.to_owned())));
        self
    }

    /// Points further in, at the field that `keys` lead to from the present one.
    pub fn deeper(mut self, keys: &[&str]) -> Self {
        self.path.extend(keys.iter().map(|&key| Step::Key(key.to_owned())));
        self
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    /// The dotted path of the field, such as `inputs.bore.normal.std_dev`.
    pub fn field(&self) -> Option<String> {
        let mut field = String::new();
        for step in &self.path {
            match step {
                Step::Index(index) => field += &format!("[{index}]"),
                Step::Key(key) => {
                    let is_bare =
                        !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
                    field += if field.is_empty() { "" } else { "." };
                    field += &if is_bare { key.clone() } else { format!("{key:?}") };
                }
            }
        }
        (!field.is_empty()).then_some(field)
    }

    pub(crate) fn within(self, within: Range<usize>) -> Self {
        Self { within: Some(within), ..self }
    }

    /// Points at these words, if the file has them.
    pub fn quoting(self, words: &str) -> Self {
        Self { quote: Some(words.into()), ..self }
    }

    /// For a mistake in these bytes of the file.
    pub fn at(span: Option<Range<usize>>, message: impl Into<String>) -> Self {
        Self { span, ..Self::new(message) }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field() {
            Some(field) => write!(formatter, "{field}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

impl std::error::Error for InputError {}

/// The tail of a message about an unknown word: the nearest known one, or else a few of them.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED_MAX: usize = 20;
    let known: Vec<&str> = known.into_iter().collect();
    let unknown: String = unknown.to_lowercase().chars().take(64).collect();
    let likeness = |word: &str| strsim::jaro_winkler(&unknown, &word.to_lowercase());
    let nearest = known.iter().map(|word| (likeness(word), word)).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        None => String::new(),
        Some((likeness, word)) if likeness > 0.7 || known.len() > LISTED_MAX => {
            format!("; did you mean `{word}`?")
        }
        Some(_) => format!("; known here: `{}`", known.join("`, `")),
    }
}

/// Finds `name`, or says that there is no such `noun`.
pub(crate) fn position_of(noun: &str, name: &str, names: &[String]) -> Result<usize, String> {
    let position = names.iter().position(|known| known == name);
    position.ok_or_else(|| {
        format!("unknown {noun} `{name}`{}", suggestion(name, names.iter().map(String::as_str)))
    })
}
