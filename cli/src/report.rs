//! `--html`: a result as one page that needs no network. The portal's build makes the page, and its script draws it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Context;
use serde_json::json;

use crate::error::BadInput;

/// Where the page takes its contents. The portal's own button fills it in the same way.
const PLACE: &str = "REPORT_CONTENTS";
const START: &str = "<!doctype html";

/// The intent and the result stay text, so that no number in them is read and written again.
pub(crate) struct Contents<'a> {
    pub(crate) name: Option<&'a str>,
    pub(crate) intent: &'a str,
    pub(crate) result: &'a str,
    pub(crate) failure: Option<&'a str>,
}

/// Says before a job runs what would keep its report from being written.
pub(crate) fn check(path: Option<&Path>) -> Result<(), BadInput> {
    let Some(path) = path else { return Ok(()) };
    page()?;
    let refuse = |why: &str| BadInput(format!("--html cannot write {}: {why}", path.display()));
    if path.is_dir() {
        return Err(refuse("it is a folder"));
    }
    if !path.exists() {
        let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        return tempfile::tempfile_in(folder).map(drop).map_err(|error| refuse(&error.kind().to_string()));
    }
    if !path.is_file() {
        return Ok(());
    }
    let mut start = Vec::new();
    let file = File::options().read(true).write(true).open(path);
    file.and_then(|file| file.take(START.len() as u64).read_to_end(&mut start))
        .map_err(|error| refuse(&error.kind().to_string()))?;
    if start.is_empty() || start.eq_ignore_ascii_case(START.as_bytes()) {
        Ok(())
    } else {
        Err(refuse("it holds something that is not a web page"))
    }
}

pub(crate) fn write(
    path: &Path,
    Contents { name, intent, result, failure }: Contents<'_>,
) -> anyhow::Result<()> {
    let contents = json!({ "name": name, "intent": intent, "result": result, "failure": failure });
    // Without a `<`, no name can end the element that holds it.
    let filled = page()?.replacen(PLACE, &contents.to_string().replace('<', "\\u003c"), 1);
    std::fs::write(path, filled).with_context(|| format!("cannot write {}", path.display()))
}

fn page() -> Result<&'static str, BadInput> {
    let missing = "--html needs the portal, and this binary has none; run scripts/portal, and build it again";
    muster_sentinel::report_page().ok_or_else(|| BadInput(missing.to_owned()))
}
