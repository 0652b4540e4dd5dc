//! Why a model could not run an iteration.

use crate::document::InputError;

/// A model that crashed, hung or broke a limit.
#[derive(Debug, Clone, Default, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    pub variant: Option<String>,
    pub iteration: Option<u64>,
    /// The end of what the model printed.
    pub log: String,
}

impl Failure {
    /// How the message begins for a program that repeats its draws at each start.
    pub const SEEDS_ITSELF: &str = "the program seeds itself";

    /// Whether even the figures from before the failure are wrong. A stored failure has only its words.
    pub fn voids_figures(message: &str) -> bool {
        message.starts_with(Self::SEEDS_ITSELF)
    }

    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

/// For a job whose data files turn out to be wrong only where it runs.
impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::new(error.to_string())
    }
}
