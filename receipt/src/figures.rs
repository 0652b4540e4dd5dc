//! Holds a receipt's last line to the result that its reports give.

use muster_engine_core::JobResult;
use muster_protocol::Hash;
use serde::Deserialize;
use serde_json::Value;

use crate::lines::parse;
use crate::{Figures, Flaw, Header};

impl Figures {
    pub(crate) fn check(&self, line: u64, merged: &JobResult) -> Result<(), Flaw> {
        let merged =
            serde_json::to_string(merged).and_then(|json| Self::of(&json)).expect("a result is plain data");
        // As a tree it takes many times its length.
        if self.0.get().len() > 4 * merged.0.get().len() {
            return Err(Flaw::at(line, "result", "it is far longer than the result that the reports give"));
        }
        let (stated, merged) = (parse(line, "result", &self.0)?, parse(line, "result", &merged.0)?);
        if let Some((path, reason)) = difference(Some(&stated), Some(&merged)) {
            return Err(Flaw::at(line, format!("result{path}"), reason));
        }
        // A tree keeps the last of two equal keys, and a person may read the first.
        if quotes(self.0.get()) != quotes(&stated.to_string()) {
            return Err(Flaw::at(line, "result", "it has a key twice"));
        }
        Ok(())
    }

    /// What can be checked without the engine version.
    pub(crate) fn check_labels(&self, line: u64, header: &Header, iterations: u128) -> Result<(), Flaw> {
        #[derive(Deserialize)]
        struct Labels {
            intent_hash: Hash,
            engine_version: String,
            iterations: u64,
        }
        let stated: Labels = parse(line, "result", &self.0)?;
        let checks = [
            ("result.intent_hash", stated.intent_hash == header.intent_hash),
            ("result.engine_version", stated.engine_version == header.engine_version),
            ("result.iterations", u128::from(stated.iterations) == iterations),
        ];
        let failed = checks.into_iter().find(|(_, holds)| !holds);
        failed.map_or(Ok(()), |(field, _)| Err(Flaw::at(line, field, "it is not what the nodes signed")))
    }
}

/// The path to the first place where two trees differ, and how they do.
fn difference(stated: Option<&Value>, merged: Option<&Value>) -> Option<(String, String)> {
    match (stated, merged) {
        (Some(Value::Object(stated)), Some(Value::Object(merged))) => {
            let unknown = stated.keys().filter(|&key| !merged.contains_key(key));
            merged.keys().chain(unknown).find_map(|key| {
                difference(stated.get(key), merged.get(key)).map(|(path, how)| (format!(".{key}{path}"), how))
            })
        }
        (Some(Value::Array(stated)), Some(Value::Array(merged))) => (0..stated.len().max(merged.len()))
            .find_map(|index| {
                difference(stated.get(index), merged.get(index))
                    .map(|(path, how)| (format!("[{index}]{path}"), how))
            }),
        // Tools disagree on `1` and `1.0`. Every count of a result is exact as a float.
        (Some(Value::Number(stated)), Some(Value::Number(merged))) if stated.as_f64() == merged.as_f64() => {
            None
        }
        _ if stated == merged => None,
        _ => {
            let brief = |value: Option<&Value>| {
                value.map_or("nothing".to_owned(), |value| format!("{:.80}", value.to_string()))
            };
            Some((
                String::new(),
                format!("it says {}, and the reports give {}", brief(stated), brief(merged)),
            ))
        }
    }
}

/// How many quotes open or close a string.
fn quotes(json: &str) -> usize {
    json.replace("\\\\", "").replace("\\\"", "").matches('"').count()
}
