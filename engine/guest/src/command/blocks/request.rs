//! The blocks that go to a program.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use muster_engine_core::{Block, Blocks, Chunk, Drawn, Halt, Host, InputColumns, Intent};
use serde_json::{Value, json};

use super::Frame;
use crate::command::requests::Seeds;
use crate::command::{CommandModel, Settings};

/// A block's inputs, from which requests for any of its rows are made.
pub(super) struct Source<'a> {
    model: &'a Settings,
    first: u64,
    inputs: Vec<InputColumns<'a>>,
    /// The rows in which some input could not be drawn. They are invalid unasked.
    undrawn: BTreeSet<usize>,
    seeds: Seeds<'a>,
    is_probe: bool,
}

pub(super) struct Request {
    /// The block's rows that it asks for.
    pub(super) runs: Vec<Range<usize>>,
    pub(super) count: usize,
    pub(super) is_probe: bool,
    pub(super) header: String,
    pub(super) body: Vec<u8>,
}

impl Request {
    /// The block's row that has this position in the request.
    pub(super) fn row(&self, mut position: usize) -> usize {
        for run in &self.runs {
            if position < run.len() {
                return run.start + position;
            }
            position -= run.len();
        }
        unreachable!("positions are checked when an answer is read")
    }
}

impl<'a> Source<'a> {
    pub(super) fn of_block(model: &'a Settings, block: &Block<'a>) -> Self {
        let seeds = Seeds::new(|name| block.streams(name));
        Self { is_probe: block.is_probe, ..Self::new(model, block.iterations.start, block.inputs, seeds) }
    }

    fn new(model: &'a Settings, first: u64, drawn: Drawn<'a>, seeds: Seeds<'a>) -> Self {
        let inputs = Vec::from_iter((0..model.inputs.len()).map(|position| drawn.columns_of(position)));
        let mut undrawn = BTreeSet::new();
        for input in &inputs {
            let InputColumns::Drawn { columns, .. } = input else { continue };
            // Counting has no branch, so it is far quicker than searching.
            let has_gaps = |column: &[f64]| column.iter().filter(|value| !value.is_finite()).count() > 0;
            for column in columns.iter().filter(|column| has_gaps(column)) {
                undrawn.extend((0..column.len()).filter(|&row| !column[row].is_finite()));
            }
        }
        Self { model, first, inputs, undrawn, seeds, is_probe: false }
    }

    pub(super) fn request(&self, rows: Range<usize>) -> Request {
        let gaps = || self.undrawn.range(rows.clone()).copied();
        let starts = [rows.start].into_iter().chain(gaps().map(|row| row + 1));
        let runs = starts.zip(gaps().chain([rows.end])).map(|(start, end)| start..end);
        let runs = Vec::from_iter(runs.filter(|run| !run.is_empty()));
        let iteration = |row: usize| self.first + row as u64;

        let mut frame = Frame::new(&runs);
        self.model.inputs.iter().zip(&self.inputs).for_each(|(name, input)| frame.add_input(name, input));
        if self.model.blocks == Some(Blocks::Long) {
            let iterations = || runs.iter().cloned().flatten().map(iteration);
            frame.add_values(&Vec::from_iter(iterations().map(|number| self.seeds.long(number) as f64)));
            frame.add_values(&Vec::from_iter(iterations().map(|number| self.seeds.short(number) as f64)));
        }
        let Frame { described, body, .. } = frame;
        let first = iteration(rows.start);
        let count = rows.len() - gaps().count();
        // The numbers go first, for programs that read them with `scanf`.
        let header = format!(
            "{{\"first\": {first}, \"count\": {count}, \"bytes\": {}, \"seed\": {}, \"seed32\": {}, \
             \"probe\": {}, \"skipped\": {}, \"inputs\": {}}}\n",
            body.len(),
            self.seeds.long(first),
            self.seeds.short(first),
            self.is_probe,
            json!(Vec::from_iter(gaps().map(iteration))),
            Value::from(described),
        );
        Request { runs, count, is_probe: self.is_probe, header, body }
    }
}

/// What a program gets for the sake of one iteration.
pub struct BlockRequest {
    /// The job's own variables.
    pub env: BTreeMap<String, String>,
    pub bytes: Vec<u8>,
}

/// `chunk` is of one iteration. None unless the model takes blocks.
pub fn block_request(intent: &Intent, chunk: Chunk, host: &Host) -> Result<Option<BlockRequest>, Halt> {
    let variant = chunk.variants[0];
    let model = intent.model_of(variant).and_then(|model| (model as &dyn Any).downcast_ref::<CommandModel>());
    let Some(model) = model.map(|model| &model.settings) else { return Ok(None) };
    let Some(blocks) = model.blocks else { return Ok(None) };
    let Range { start, end } = blocks.around(chunk.start..chunk.end);
    intent.with_inputs_of(&Chunk { start, end, ..chunk }, host, |drawn| {
        let seeds = Seeds::new(|name| intent.streams_of(variant, name));
        let request = Source::new(model, start, drawn, seeds).request(0..(end - start) as usize);
        let bytes = [request.header.into_bytes(), request.body].concat();
        Some(BlockRequest { env: model.env.clone().unwrap_or_default(), bytes })
    })
}
