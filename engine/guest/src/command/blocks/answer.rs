//! The blocks that come back from a program.

use std::collections::BTreeMap;

use muster_engine_core::{Block, Outputs};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::request::Request;

const VALUE_BYTES: usize = size_of::<f64>();

/// The line before an answer's columns.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Header {
    /// How many rows it answers. That is all of them, unless the next one failed.
    pub(super) count: usize,
    pub(super) bytes: usize,
    /// The outputs that are true or false.
    #[serde(default)]
    flags: Vec<String>,
    /// Positions in the request, by the reason why they are invalid.
    #[serde(default)]
    invalid: BTreeMap<String, Vec<usize>>,
    pub(super) failure: Option<Reported>,
}

/// A failure that a program tells of itself.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reported {
    pub(super) message: String,
    #[serde(default)]
    pub(super) log: String,
    /// The program cannot work here at all, so no iteration is to blame.
    #[serde(default)]
    pub(super) fatal: bool,
}

pub(super) struct Answer {
    pub(super) header: Header,
    /// Column after column.
    values: Vec<f64>,
}

impl Header {
    /// None for a stray print: any line that does not end in a JSON object with a `count`.
    pub(super) fn read(line: &str, asked: usize, outputs: &Outputs) -> Option<Result<Self, String>> {
        let object: Map<String, Value> = serde_json::from_str(&line[line.find('{')?..]).ok()?;
        object.get("count")?;
        let header =
            Self::deserialize(object).map_err(|error| format!("the answer's header is wrong: {error}"));
        Some(header.and_then(|header| header.check(asked, outputs).map(|()| header)))
    }

    fn check(&self, asked: usize, outputs: &Outputs) -> Result<(), String> {
        let Self { count, bytes, .. } = *self;
        if count > asked || (count < asked) != self.failure.is_some() {
            return Err(format!(
                "the answer's `count` is {count} and the request's is {asked}; it is lower if and only if there is a `failure`"
            ));
        }
        let columns = outputs.columns();
        let needed = columns * count * VALUE_BYTES;
        if bytes != needed {
            return Err(format!(
                "the answer has {bytes} `bytes`, but {columns} columns of {count} doubles take {needed}"
            ));
        }
        if let Some(name) = self.flags.iter().find(|name| !outputs.names().any(|output| output == *name)) {
            return Err(format!("the answer's `flags` has `{name:.40}`, which is not an output"));
        }
        match self.invalid.values().flatten().find(|&&row| row >= count) {
            Some(row) => Err(format!("the answer's `invalid` has row {row}, but its `count` is {count}")),
            None => Ok(()),
        }
    }
}

impl Answer {
    pub(super) fn new(header: Header, body: &[u8]) -> Self {
        let mut values: Vec<f64> = bytemuck::pod_collect_to_vec(body);
        for &row in header.invalid.values().flatten() {
            values[row..].iter_mut().step_by(header.count).for_each(|value| *value = f64::NAN);
        }
        Self { header, values }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.header.count.max(1))
    }

    pub(super) fn store(&self, request: &Request, outputs: &Outputs, block: &mut Block<'_>) {
        for (mut values, column) in self.columns().zip(block.outputs.iter_mut()) {
            for run in &request.runs {
                let (part, rest) = values.split_at(run.len().min(values.len()));
                column[run.start..][..part.len()].copy_from_slice(part);
                values = rest;
            }
        }
        for (position, name) in outputs.single.iter().enumerate() {
            if self.header.flags.contains(name) {
                block.note_flag(position);
            }
        }
        for (reason, positions) in &self.header.invalid {
            for &position in positions {
                block.invalidate(block.iterations.start + request.row(position) as u64, reason);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<Result<Header, String>> {
        Header::read(
            line,
            4,
            &Outputs { single: vec!["y".to_owned()], series: vec!["path".to_owned()], steps: 2 },
        )
    }

    #[test]
    fn a_header_is_told_from_stray_prints_and_must_fit_its_request() {
        for stray in ["", "loading", r#"{"progress": 1}"#, "{count: 4}"] {
            assert!(read(stray).is_none(), "{stray}");
        }
        for right in [
            r#"ready...{"bytes": 96, "count": 4, "flags": ["y"], "invalid": {"no root": [0, 3]}}"#,
            r#"{"count": 1, "bytes": 24, "failure": {"message": "no"}}"#,
        ] {
            read(right).unwrap().unwrap();
        }
        for (wrong, cause) in [
            (r#"{"count": 4}"#, "missing field `bytes`"),
            (r#"{"count": -4, "bytes": 96}"#, "-4"),
            (r#"{"count": 3, "bytes": 72}"#, "`count` is 3"),
            (r#"{"count": 18446744073709551615, "bytes": 0}"#, "the request's is 4"),
            (r#"{"count": 4, "bytes": 96, "failure": {"message": "no"}}"#, "if and only if"),
            (r#"{"count": 4, "bytes": 32}"#, "take 96"),
            (r#"{"count": 4, "bytes": 96, "flags": ["z"]}"#, "`z`"),
            (r#"{"count": 4, "bytes": 96, "invalid": {"why": [4]}}"#, "row 4"),
            (r#"{"count": 4, "bytes": 96, "error": "why"}"#, "unknown field `error`"),
        ] {
            let error = read(wrong).unwrap().unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
