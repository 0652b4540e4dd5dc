//! The job file for a stored job.
//!
//! Flags, settings and extensions change a job and not its text, and nobody signs a source. So a text is given back
//! only once it has been read to the job's intent.

use std::collections::BTreeMap;

use muster_engine_core::{Document, JobFile, ModelKind, Schedule, content_hash};
use muster_protocol::Hash;
use muster_protocol::source::{RestoredJob, Source};
use serde_json::{Map, Value, json};

use crate::diff::differences;
use crate::{Contents, KeptFiles, edit, write};

const PLAIN_NAME: &str = "job.toml";

pub struct StoredJob<'a> {
    /// The canonical text.
    pub intent: &'a str,
    pub name: Option<&'a str>,
    /// None if it is not known, so that the source's own will do.
    pub schedule: Option<Schedule>,
    pub metric_order: &'a [String],
    /// None for a job of release 0.1.
    pub source: Option<&'a Source>,
    /// Of the source's files.
    pub contents: &'a Contents,
}

/// Reads texts as if they lay beside the job's files.
struct Reader<'a> {
    job: &'a StoredJob<'a>,
    hashes: &'a BTreeMap<String, Hash>,
    kinds: &'static [ModelKind],
}

impl StoredJob<'_> {
    pub fn restore(&self, kinds: &'static [ModelKind]) -> serde_json::Result<RestoredJob> {
        let mut wanted = tree(self.intent, self.name, self.schedule)?;
        let artifacts = wanted.remove("artifacts").unwrap_or(json!({}));
        let artifacts: BTreeMap<String, Hash> = serde_json::from_value(artifacts)?;
        let written_anew = || write::job_file(&wanted, self.metric_order);
        let Some(source) = self.source else {
            return Ok(RestoredJob {
                source: beside(artifacts, PLAIN_NAME, written_anew()),
                submitted: None,
            });
        };
        let mut hashes = source.files.clone();
        hashes.extend(artifacts);
        let reader = Reader { job: self, hashes: &hashes, kinds };
        let name = file_name(source);
        Ok(match reader.fitted(&source.text, &wanted) {
            Some(text) => RestoredJob { source: beside(hashes, name, text), submitted: None },
            None => {
                let mut taken = hashes.clone();
                let submitted = beside(hashes, name, source.text.clone());
                taken.insert(submitted.file_name.clone(), Hash::of(submitted.text.as_bytes()));
                let anew =
                    Source { files: submitted.files.clone(), ..beside(taken, PLAIN_NAME, written_anew()) };
                RestoredJob { source: anew, submitted: Some(submitted) }
            }
        })
    }
}

impl Reader<'_> {
    /// The text as it is, or with the keys in which the job differs from it.
    fn fitted(&self, text: &str, wanted: &Map<String, Value>) -> Option<String> {
        let wanted = Value::from(wanted.clone());
        let read = self.read(text);
        if read.as_ref().is_some_and(|job| self.is_the_job(job)) {
            return Some(text.to_owned());
        }
        let found = match &read {
            Some(job) => {
                let schedule = self.job.schedule.and(Some(job.schedule));
                tree(job.intent.canonical(), job.name.as_deref(), schedule).ok()?.into()
            }
            // It was whole only with its settings.
            None => Document::decode(text.as_bytes()).and_then(|document| document.tree()).ok()?,
        };
        let mut differences = differences(&found, &wanted);
        let is_left_alone =
            |section: &str| section == "artifacts" || (section == "schedule" && self.job.schedule.is_none());
        differences
            .retain(|difference| difference.path.first().is_some_and(|section| !is_left_alone(section)));
        edit::edited(text, &differences)
            .filter(|text| self.read(text).is_some_and(|job| self.is_the_job(&job)))
    }

    fn read(&self, text: &str) -> Option<JobFile> {
        let mut files = KeptFiles { hashes: self.hashes, contents: self.job.contents };
        JobFile::read(&Document::decode(text.as_bytes()).ok()?, self.kinds, &mut files).ok()
    }

    fn is_the_job(&self, read: &JobFile) -> bool {
        read.intent.canonical() == self.job.intent
            && read.name.as_deref() == self.job.name
            && self.job.schedule.is_none_or(|schedule| schedule == read.schedule)
    }
}

/// An intent with what else a job file says. The schedule has only what is not the default.
fn tree(
    intent: &str,
    name: Option<&str>,
    schedule: Option<Schedule>,
) -> serde_json::Result<Map<String, Value>> {
    let keys = |Schedule { priority, chunk_iterations, strangers, audit }| json!({ "priority": priority, "chunk_iterations": chunk_iterations, "strangers": strangers, "audit": audit });
    let usual = keys(Schedule::default());
    let chosen = keys(schedule.unwrap_or_default());
    let unusual = Map::from_iter(
        differences(&usual, &chosen).into_iter().map(|it| (it.path.concat(), it.after.clone())),
    );

    let mut root: Map<String, Value> = serde_json::from_str(intent)?;
    root.extend(name.map(|name| ("name".to_owned(), name.into())));
    root.extend((!unusual.is_empty()).then(|| ("schedule".to_owned(), unusual.into())));
    Ok(root)
}

/// The Python package hides its job files from globs, by a dot that would hide them from people too.
fn file_name(source: &Source) -> &str {
    let document = || Document::decode(source.text.as_bytes());
    match source.file_name.trim_start_matches('.') {
        "" if document().is_ok_and(|document| document.is_json()) => "job.json",
        "" if document().and_then(|document| document.tree()).is_err() => "job.simc",
        "" => PLAIN_NAME,
        name => name,
    }
}

/// A job may have its own job file among its files, and then another text needs another name.
fn beside(files: BTreeMap<String, Hash>, name: &str, text: String) -> Source {
    let hash = content_hash(text.as_bytes());
    let is_free = |name: &String| files.get(name).is_none_or(|taken| taken.to_string() == hash);
    let numbered = (2..).map(|number| format!("{number}-{name}"));
    let file_name = [name.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
    Source { file_name, text, files }
}
