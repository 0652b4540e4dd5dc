//! Globs in a command model's `files`.

use globset::{GlobBuilder, GlobSet};
use muster_engine_core::Glob;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// None for a plain path.
pub(super) fn read_glob(pattern: &str) -> Result<Option<Glob>, String> {
    let Some(first_wildcard) = pattern.find(WILDCARDS) else { return Ok(None) };
    let folder = pattern[..first_wildcard].rsplit_once('/').map_or("", |(folder, _)| folder);
    let below = pattern[folder.len()..].trim_start_matches('/');
    let glob =
        GlobBuilder::new(pattern).literal_separator(true).build().map_err(|error| error.to_string())?;
    let set = GlobSet::new([glob]).map_err(|error| error.to_string())?;
    Ok(Some(Glob {
        folder: folder.to_owned(),
        depth: if below.contains("**") { usize::MAX } else { below.split('/').count() },
        matches: Box::new(move |path| set.is_match(path)),
    }))
}
