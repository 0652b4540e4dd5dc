//! The physics model, and the stepping core beneath it.

mod closed_forms;
mod contract;
mod digests;
mod refusals;
mod scenes;

use crate::support::{example, reference};

const G: f64 = 9.81;
const FLOOR: &str = "bodies.floor.shape.plane = {}\n";
const BALL: &str = "bodies.ball.shape.ball.radius = 0.1\n";

/// A job of one iteration. `model` goes into its `[model]` table.
fn scene(secs: f64, model: &str, metrics: &[&str]) -> String {
    let metrics: String =
        metrics.iter().enumerate().map(|(at, metric)| format!("m{at} = '{metric}'\n")).collect();
    format!("iterations = 1\n[metrics]\n{metrics}[model]\nkind = 'physics'\nduration = {secs}\n{model}")
}

#[track_caller]
fn measure<const N: usize>(secs: f64, model: &str, metrics: [&str; N]) -> [f64; N] {
    let result = reference(&scene(secs, model, &metrics));
    std::array::from_fn(|at| {
        result.variants[0].metrics[&format!("m{at}")].mean.expect("the iteration is invalid")
    })
}

fn shrunk_example(name: &str, iterations: u64) -> String {
    let file = std::fs::read_to_string(example(&format!("physics/{name}.toml"))).unwrap();
    let count = file.lines().find(|line| line.starts_with("iterations")).unwrap();
    file.replace(count, &format!("iterations = {iterations}"))
}
