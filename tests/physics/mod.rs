//! The physics model, and the stepping core beneath it.

mod closed_forms;
mod contract;
mod digests;
mod film;
mod impacts;
mod refusals;
mod scenes;
mod shapes;
mod springs;
mod steps;

use crate::support::{assert_within, example, reference};

const G: f64 = 9.81;
const WEIGHTLESS: &str = "gravity = [0, 0, 0]\n";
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

#[track_caller]
fn assert_all_near<const N: usize>(found: [f64; N], expected: [f64; N], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?} ± {tolerance}");
}

/// Prints the figure for `docs/users/reference/physics.md`.
#[track_caller]
fn compare(what: &str, found: f64, expected: f64, percent: f64) {
    println!("{what}: {found:.5} for {expected:.5}, {:+.3}%", 100.0 * (found / expected - 1.0));
    assert_within(what, found, expected, percent);
}

fn shrunk_example(name: &str, iterations: u64) -> String {
    let file = std::fs::read_to_string(example(&format!("physics/{name}.toml"))).unwrap();
    let count = file.lines().find(|line| line.starts_with("iterations")).unwrap();
    file.replace(count, &format!("iterations = {iterations}"))
}
