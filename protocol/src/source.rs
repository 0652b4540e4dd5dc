//! Job files as people wrote them, on their way to a sentinel and back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Hash;

/// A job file with its comments.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Source {
    /// Without a folder. Empty if it had none.
    #[serde(default)]
    pub file_name: String,
    pub text: String,
    /// The hash of each file that goes with it, by its path.
    #[serde(default)]
    pub files: BTreeMap<String, Hash>,
}

/// A job, with what its author wrote.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Submission {
    /// The job file that runs. It names no file that `[artifacts]` does not list.
    pub job: String,
    /// It is only kept. Its `files` are the sheets and profiles that were written into `job`.
    pub source: Option<Source>,
}

/// A job file that gives a job's intent, with all of its files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RestoredJob {
    #[serde(flatten)]
    pub source: Source,
    /// What was submitted, if that gives the intent only with changes that could not be written into it.
    pub submitted: Option<Source>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Rerun {
    /// Changes, each like `inputs.price=4`.
    pub set: Vec<String>,
    /// Needed for another owner's command model, which then runs as the caller's.
    pub allow_commands: bool,
}

impl Source {
    pub const FILES_MAX: usize = 1024;
}

impl Submission {
    pub const CONTENT_TYPE: &str = "application/vnd.muster.submission+json";
}
