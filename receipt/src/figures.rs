//! Holds a receipt's last line to the result that its reports give.

use muster_engine_core::JobResult;
use muster_engine_core::first_method::PlainResult;
use serde::Deserialize;
use serde_json::Value;

use crate::lines::parse;
use crate::{Figures, Flaw, Header};

/// A whole result is at most this many times as long as its plain figures, apart from its model's telemetry.
const PLAIN_SHARE: usize = 32;
const TELEMETRY_BYTES_MAX: usize = 16 << 20;

impl Figures {
    pub(crate) fn check(&self, line: u64, merged: &JobResult) -> Result<(), Flaw> {
        let merged =
            serde_json::to_string(merged).and_then(|json| Self::of(&json)).expect("a result is plain data");
        let stated = self.tree(line, 4 * merged.0.get().len())?;
        compare(line, &stated, &parse(line, "result", &merged.0)?)
    }

    /// Checks the figures that `merged` has, and passes over the rest.
    pub(crate) fn check_plain(&self, line: u64, header: &Header, merged: &PlainResult) -> Result<(), Flaw> {
        let mut merged = serde_json::to_value(merged).expect("a result is plain data");
        merged["engine_version"] = header.engine_version.as_str().into();
        let mut stated = self.tree(line, PLAIN_SHARE * merged.to_string().len() + TELEMETRY_BYTES_MAX)?;
        keep_shared(&mut stated, &merged);
        compare(line, &stated, &merged)
    }

    /// The baseline's, which is among every tournament's finalists.
    pub(crate) fn fresh_iterations(&self, line: u64) -> Result<Option<u64>, Flaw> {
        #[derive(Deserialize)]
        struct Stated {
            variants: Vec<Variant>,
        }
        #[derive(Deserialize)]
        struct Variant {
            fresh_iterations: Option<u64>,
        }
        let stated: Stated = parse(line, "result", &self.0)?;
        Ok(stated.variants.first().and_then(|baseline| baseline.fresh_iterations))
    }

    fn tree(&self, line: u64, bytes_max: usize) -> Result<Value, Flaw> {
        // As a tree it takes many times its length.
        if self.0.get().len() > bytes_max {
            return Err(Flaw::at(line, "result", "it is far longer than the result that the reports give"));
        }
        let stated: Value = parse(line, "result", &self.0)?;
        // A tree keeps the last of two equal keys, and a person may read the first.
        if quotes(self.0.get()) != quotes(&stated.to_string()) {
            return Err(Flaw::at(line, "result", "it has a key twice"));
        }
        Ok(stated)
    }
}

fn compare(line: u64, stated: &Value, merged: &Value) -> Result<(), Flaw> {
    let difference = difference(Some(stated), Some(merged));
    difference
        .map_or(Ok(()), |Difference { path, reason }| Err(Flaw::at(line, format!("result{path}"), reason)))
}

/// Drops the keys that `merged` does not have.
fn keep_shared(stated: &mut Value, merged: &Value) {
    match (stated, merged) {
        (Value::Object(stated), Value::Object(merged)) => {
            stated.retain(|key, _| merged.contains_key(key));
            stated.iter_mut().for_each(|(key, stated)| keep_shared(stated, &merged[key]));
        }
        (Value::Array(stated), Value::Array(merged)) => {
            stated.iter_mut().zip(merged).for_each(|(stated, merged)| keep_shared(stated, merged));
        }
        _ => {}
    }
}

struct Difference {
    path: String,
    reason: String,
}

impl Difference {
    fn under(self, step: String) -> Self {
        Self { path: step + &self.path, ..self }
    }
}

/// The first between two trees.
fn difference(stated: Option<&Value>, merged: Option<&Value>) -> Option<Difference> {
    match (stated, merged) {
        (Some(Value::Object(stated)), Some(Value::Object(merged))) => {
            let unknown = stated.keys().filter(|&key| !merged.contains_key(key));
            merged.keys().chain(unknown).find_map(|key| {
                difference(stated.get(key), merged.get(key)).map(|found| found.under(format!(".{key}")))
            })
        }
        (Some(Value::Array(stated)), Some(Value::Array(merged))) => (0..stated.len().max(merged.len()))
            .find_map(|index| {
                difference(stated.get(index), merged.get(index))
                    .map(|found| found.under(format!("[{index}]")))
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
            let reason = format!("it says {}, and the reports give {}", brief(stated), brief(merged));
            Some(Difference { path: String::new(), reason })
        }
    }
}

/// How many quotes open or close a string.
fn quotes(json: &str) -> usize {
    json.replace("\\\\", "").replace("\\\"", "").matches('"').count()
}
