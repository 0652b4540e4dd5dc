//! A job's iterations as binary columns, run on all cores and sent in order.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::sync::mpsc;

use muster_engine::{Blocks, Chunk, Frame, Halt, Intent, Samples, Watch, Workspace, sample_intent};
use serde::Deserialize;
use serde_json::json;

use super::events;
use crate::args::or_cores;
use crate::inspect::Subject;

/// Each thread holds two pieces at most.
const PIECE_ITERATIONS_MAX: u64 = 1 << 14;
/// So that a slow model's threads finish together.
const PIECES_PER_THREAD_MIN: u64 = 8;

#[derive(Deserialize)]
pub(super) struct Wanted {
    /// The variants, in the order in which they are to come. The default is all.
    counts: Option<Vec<Count>>,
    /// The most of each variant.
    iterations: Option<u64>,
    threads: Option<NonZeroU16>,
}

#[derive(Deserialize)]
struct Count {
    variant: String,
    iterations: Option<u64>,
}

pub(super) fn send(subject: &Subject, wanted: &Wanted) -> anyhow::Result<()> {
    let intent = &subject.intent;
    let threads = or_cores(wanted.threads.map(|threads| threads.get().into())) as usize;
    let most = intent.ordinary_iterations().min(wanted.iterations.unwrap_or(u64::MAX));
    let all = Vec::from_iter(
        intent.variant_names().map(|name| Count { variant: name.to_owned(), iterations: None }),
    );
    let mut wholes = Vec::new();
    for Count { variant, iterations } in wanted.counts.as_ref().unwrap_or(&all) {
        let end = most.min(iterations.unwrap_or(most));
        wholes.push(Chunk::new(vec![subject.variant(variant)?], 0..end));
    }
    let planned: u64 = wholes.iter().map(Chunk::iterations).sum();
    let length = match intent.blocks() {
        Blocks::Fixed(length) => length,
        _ => (planned / (PIECES_PER_THREAD_MIN * threads as u64)).clamp(1, PIECE_ITERATIONS_MAX),
    };
    let pieces = || wholes.iter().flat_map(move |whole| pieces_of(whole, length));
    let watch = &Watch::default();

    std::thread::scope(|scope| {
        let start_thread = |first: usize| {
            let (done, queue) = mpsc::sync_channel(1);
            scope.spawn(move || {
                let mut workspace = subject.workspace();
                let mut own = pieces().skip(first).step_by(threads);
                own.try_for_each(|piece| done.send(run(intent, &piece, &mut workspace, watch))).ok();
            });
            queue
        };
        let queues = Vec::from_iter((0..threads).map(start_thread));
        let mut done = 0;
        let mut pass_on = || {
            for (piece, queue) in pieces().zip(queues.iter().cycle()) {
                match queue.recv()? {
                    Ok(bytes) => events::send_bytes(&bytes)?,
                    Err(Halt::Failed(failure)) => return Ok(events::failure(failure)?),
                    Err(Halt::Cancelled) => break,
                }
                done += piece.iterations();
                events::progress(done, planned, None);
            }
            anyhow::Ok(())
        };
        let outcome = pass_on();
        watch.cancel();
        outcome
    })
}

fn pieces_of(whole: &Chunk, length: u64) -> impl Iterator<Item = Chunk> {
    let piece = move |start: u64| Chunk { start, end: whole.end.min(start + length), ..whole.clone() };
    (0..whole.end).step_by(length as usize).map(piece)
}

fn run(intent: &Intent, piece: &Chunk, workspace: &mut Workspace, watch: &Watch) -> Result<Vec<u8>, Halt> {
    let variant = piece.variants[0];
    let name = intent.variant_names().nth(variant as usize).unwrap_or_default();
    let mut bytes = Vec::new();
    let see = |samples: Samples<'_>| write(intent, name, &samples, &mut bytes);
    sample_intent(intent, piece, workspace, watch, None, see)?;
    Ok(bytes)
}

fn write(intent: &Intent, variant: &str, samples: &Samples<'_>, bytes: &mut Vec<u8>) {
    let first = samples.iterations.start;
    let rows = 0..(samples.iterations.end - first) as usize;
    let mut frame = Frame::new(std::slice::from_ref(&rows));
    for (position, name) in intent.input_names().iter().enumerate() {
        // As in `muster samples`.
        if !intent.metric_names().contains(name) && !intent.is_each_step(position) {
            frame.add_input(name, &samples.inputs.columns_of(position));
        }
    }
    intent
        .metric_names()
        .iter()
        .zip(samples.metrics)
        .for_each(|(name, column)| frame.add_numbers(name, column));
    let why_invalid = |row: usize| Some((row, samples.why_invalid(first + row as u64)?));
    let invalid = BTreeMap::from_iter(rows.clone().filter_map(why_invalid));
    let header = json!({
        "variant": variant, "first": first, "count": rows.len(), "bytes": frame.body.len(),
        "columns": frame.described, "invalid": invalid,
    });
    bytes.extend(format!("{header}\n").bytes());
    bytes.extend(frame.body);
}
