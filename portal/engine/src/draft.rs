use std::collections::BTreeMap;

use muster_engine::{Document, FileSource, Host, InputError, JobFile, MODELS, content_hash};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

/// The files that go with a job file in the editor.
#[wasm_bindgen]
#[derive(Default)]
pub struct Draft {
    files: BTreeMap<String, Vec<u8>>,
    /// The path that each file stands for. A browser tells a file's name, and not its folder.
    paths: BTreeMap<String, String>,
}

#[wasm_bindgen]
impl Draft {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn attach(&mut self, name: String, contents: Vec<u8>) {
        self.files.insert(name, contents);
    }

    /// Gives the job, or a `mistake` with its place in UTF-16 units, as editors count.
    pub fn check(&mut self, text: &str, overrides: &str) -> Result<String, JsError> {
        let document = match Document::decode(text.as_bytes()) {
            Ok(document) => document.with_overrides(serde_json::from_str(overrides)?),
            Err(error) => return Ok(json!({ "mistake": { "message": error.to_string() } }).to_string()),
        };
        let answer = self.read(&document).unwrap_or_else(|error| {
            let units = |bytes: usize| document.text()[..bytes].encode_utf16().count();
            let span = document.locate(&error);
            let line = document.position(&error).map(|position| position.line);
            let (from, to) = span.map(|span| (units(span.start), units(span.end))).unzip();
            json!({ "mistake": { "message": error.to_string(), "from": from, "to": to, "line": line } })
        });
        Ok(answer.to_string())
    }

    fn read(&mut self, document: &Document) -> Result<Value, InputError> {
        let kind =
            document.tree().ok().and_then(|tree| tree["model"]["kind"].as_str().map(str::to_ascii_lowercase));
        if kind.as_deref() == Some("command") {
            let message = "a command model cannot be read in a browser; send it with `muster submit`";
            return Err(InputError::new(message).under(&["model", "kind"]));
        }
        let job = JobFile::read(document, MODELS, self)?;
        let artifacts = self
            .files
            .values()
            .map(|contents| (content_hash(contents), contents.as_slice().into()))
            .collect();
        job.intent.check_artifacts(&Host { artifacts, ..Host::default() })?;
        Ok(json!({ "job": {
            "name": job.name, "file": job.json(), "intent": job.intent.canonical(), "kind": job.intent.kind().name,
            "variants": job.intent.variant_names().len(), "iterations": job.intent.iterations(),
            "mayStopEarly": job.intent.may_stop_early(), "artifacts": Vec::from_iter(job.intent.artifacts()),
            "metricOrder": job.metric_order,
        } }))
    }
}

impl FileSource for Draft {
    fn hash(&mut self, path: &str) -> Result<String, String> {
        FileSource::read(self, path).map(|contents| content_hash(&contents))
    }

    fn read(&mut self, path: &str) -> Result<Vec<u8>, String> {
        let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
        let contents = self.files.get(name).ok_or_else(|| format!("attach a file that is named {name:?}"))?;
        let first = self.paths.entry(name.to_owned()).or_insert_with(|| path.to_owned());
        if first != path {
            return Err(format!("a browser cannot tell {path:?} from {first:?}; rename one of the files"));
        }
        Ok(contents.clone())
    }
}
