//! Text goes in and out a byte at a time, which needs no pointers.
#![cfg(target_family = "wasm")]

use std::cell::RefCell;
use std::error::Error;
use std::sync::Arc;

use muster_engine::{
    Chunk, Document, Host, JobFile, MODELS, NoFiles, Planner, Watch, Workspace, simulate_intent,
};

thread_local!(static TEXT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

#[unsafe(no_mangle)]
extern "C" fn push(byte: u8) {
    TEXT.with_borrow_mut(|text| text.push(byte));
}

/// Gives -1 once the text is used up.
#[unsafe(no_mangle)]
extern "C" fn pop() -> i32 {
    TEXT.with_borrow_mut(Vec::pop).map_or(-1, i32::from)
}

/// Puts the job's digest, or its error, in the place of its file.
#[unsafe(no_mangle)]
extern "C" fn run() {
    let answer = digest(&TEXT.take()).unwrap_or_else(|error| error.to_string());
    TEXT.set(answer.bytes().rev().collect());
}

fn digest(file: &[u8]) -> Result<String, Box<dyn Error>> {
    let mut planner =
        Planner::new(Arc::new(JobFile::read(&Document::decode(file)?, MODELS, &mut NoFiles)?.intent));
    let mut workspace = Workspace::new(Host::default());
    while let Some(round) = planner.round() {
        let chunk = Chunk { variants: round.variants.clone(), start: round.start, end: round.end };
        planner.advance(simulate_intent(planner.intent(), &chunk, &mut workspace, &Watch::default())?);
    }
    Ok(planner.result().digest.ok_or("no digest")?)
}
