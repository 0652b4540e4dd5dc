//! Methods that need fewer runs, on problems whose answers are known.
//!
//! The `rp` problems are those of the TNO reliability challenge (Rozsas and Slobbe, 2019).

mod drivers;
mod rare_events;
mod sampling;

use std::collections::BTreeMap;

use muster_engine::JobResult;
use serde::Deserialize;

use crate::support::{in_checkout, reference};

/// By the name of a file in `tests/problems`.
#[derive(Deserialize)]
struct Answers {
    means: BTreeMap<String, f64>,
    indices: BTreeMap<String, Indices>,
    probabilities: BTreeMap<String, f64>,
}

/// Of `x1`, `x2` and so on.
#[derive(Deserialize)]
struct Indices {
    first: Vec<f64>,
    total: Vec<f64>,
}

fn answers() -> Answers {
    serde_json::from_str(include_str!("../../problems/answers.json")).unwrap()
}

fn problem(name: &str) -> String {
    std::fs::read_to_string(in_checkout(&format!("tests/problems/{name}.toml"))).unwrap()
}

/// One for each seed.
fn results(rules: &str, file: &str, seeds: u64) -> impl Iterator<Item = JobResult> {
    (0..seeds).map(move |seed| reference(&format!("seed = {seed}\n{rules}\n{file}")))
}

fn covers(low: Option<f64>, high: Option<f64>, truth: f64) -> bool {
    low.zip(high).is_some_and(|(low, high)| (low..=high).contains(&truth))
}

fn percent(count: usize, of: usize) -> f64 {
    100.0 * count as f64 / of as f64
}
