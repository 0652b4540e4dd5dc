//! Muster beside its peers, on the same cores and the same Postgres with fsync on.
//!
//! `scripts/bench peers` runs every measure, and `scripts/bench peers WORD` those with that word in their name.

mod contest;
mod engine;
mod growth;
mod large_fleet;
mod schedulers;
#[path = "../../tests/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest of it")]
mod support;
#[path = "../usage/mod.rs"]
mod usage;

use std::path::PathBuf;
use std::process::ExitCode;

use contest::Target;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

type Measure = (&'static str, fn() -> LocalBoxFuture<'static, Vec<Target>>);

const MEASURES: [Measure; 14] = [
    ("throughput", || schedulers::throughput().boxed_local()),
    ("latency", || schedulers::latency().boxed_local()),
    ("efficiency at 1 ms", || schedulers::efficiency(1).boxed_local()),
    ("efficiency at 10 ms", || schedulers::efficiency(10).boxed_local()),
    ("efficiency at 100 ms", || schedulers::efficiency(100).boxed_local()),
    ("memory", || schedulers::idle_memory().boxed_local()),
    ("hosted", || engine::hosted_against_local().boxed_local()),
    ("viscometer", || engine::viscometer().boxed_local()),
    ("examples", || engine::examples().boxed_local()),
    ("tournament", || engine::tournament().boxed_local()),
    ("growth of the fleet", || growth::fleet().boxed_local()),
    ("growth of the queue and the history", || growth::queue_and_history().boxed_local()),
    ("growth of a study", || growth::variants().boxed_local()),
    ("endurance of a large fleet", || large_fleet::endurance().boxed_local()),
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let mut has_missed = false;
    for (name, measure) in MEASURES.into_iter().filter(|(name, _)| name.contains(&word)) {
        println!("\n## {name}");
        for target in measure().await {
            println!("{target}");
            has_missed |= target.is_required && !target.is_met();
        }
    }
    ExitCode::from(u8::from(has_missed))
}

/// A program that `scripts/bench` has installed.
fn tool(path: &str) -> PathBuf {
    support::in_checkout(".tools").join(path)
}
