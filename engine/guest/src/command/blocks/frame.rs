//! Named columns as bytes, with the JSON that describes them.

use std::ops::Range;

use muster_engine_core::InputColumns;
use serde_json::{Value, json};

const _: () =
    assert!(cfg!(target_endian = "little"), "doubles go to and from a program as they are in memory");

/// Some rows of some columns.
pub struct Frame<'a> {
    /// The rows that it takes of each column.
    runs: &'a [Range<usize>],
    pub described: Vec<Value>,
    /// Little-endian doubles, column after column.
    pub body: Vec<u8>,
}

impl<'a> Frame<'a> {
    pub fn new(runs: &'a [Range<usize>]) -> Self {
        Self { runs, described: Vec::new(), body: Vec::new() }
    }

    pub fn add_input(&mut self, name: &str, input: &InputColumns<'_>) {
        let mut described = json!({ "name": name });
        match input {
            InputColumns::Constant(value) => described["value"] = value.to_json(),
            InputColumns::Drawn { texts, is_each_step, columns } => {
                if !texts.is_empty() {
                    described["texts"] = json!(texts);
                }
                if *is_each_step {
                    described["steps"] = columns.len().into();
                }
                columns.iter().for_each(|column| self.add_rows_of(column));
            }
        }
        self.described.push(described);
    }

    pub fn add_numbers(&mut self, name: &str, column: &[f64]) {
        self.described.push(json!({ "name": name }));
        self.add_rows_of(column);
    }

    fn add_rows_of(&mut self, column: &[f64]) {
        for run in self.runs {
            self.add_values(&column[run.clone()]);
        }
    }

    pub(super) fn add_values(&mut self, values: &[f64]) {
        self.body.extend_from_slice(bytemuck::cast_slice(values));
    }
}
