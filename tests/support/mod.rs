//! Real servers and real `muster` processes, each test with its own.

mod api;
mod folder;
mod held_job;
pub(crate) mod models;
pub(crate) mod numpy;
#[path = "../../cli/src/up/postgres.rs"]
mod postgres;
mod process;
#[path = "../../cli/src/up/programs.rs"]
mod programs;
mod proxy;
pub(crate) mod scenarios;
mod scripted_node;
mod servers;
mod stack;
mod swarm;
mod template;
mod wasm32;
pub(crate) mod worlds;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use api::{Api, JOIN_TOKEN};
pub(crate) use folder::Folder;
pub(crate) use held_job::HeldJob;
use muster_engine::{
    Chunk, Document, Host, InputError, Intent, JobFile, JobResult, MODELS, NoFiles, Planner, Report, Watch,
    Workspace, first_method, sample_intent, simulate_intent,
};
pub(crate) use postgres::Postgres;
pub(crate) use process::{Finished, Process, binary, muster};
pub(crate) use programs::installations;
pub(crate) use proxy::{Proxy, Upstream};
pub(crate) use scripted_node::ScriptedNode;
pub(crate) use servers::{Brokers, Server, SmallDisk, free_port, with_false_date};
pub(crate) use stack::Stack;
pub(crate) use swarm::{Quirks, Swarm};
pub(crate) use wasm32::wasm32_digests;

/// Only a failing test waits this long. The longest simulations take two minutes on a crowded machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(300);

pub(crate) const MID_CHUNK: &str = "muster.claims WHERE status = 'live' AND iterations_done > 0";

/// A number from the environment, for runs that are longer than CI's.
pub(crate) fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |value| value.parse().expect(variable))
}

pub(crate) fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub(crate) fn example(name: &str) -> PathBuf {
    in_checkout("examples").join(name)
}

/// Outside specs and answers, which lie beside the checkout. Without them a test fails in CI, and
/// elsewhere says that it skips.
pub(crate) fn shared(path: &str) -> Option<PathBuf> {
    let path = in_checkout("../shared").join(path);
    if path.exists() {
        return Some(path);
    }
    assert!(std::env::var_os("CI").is_none(), "this test needs {}, and CI skips none", path.display());
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    // The harness would swallow what `eprintln!` says in a test that passes.
    std::io::stderr().write_all(format!("skipped: {test} needs {}\n", path.display()).as_bytes()).unwrap();
    None
}

/// What a node of this release states.
pub(crate) fn all_features() -> Vec<String> {
    muster_engine::features::ALL.iter().map(ToString::to_string).collect()
}

/// Waits until `probe` finds what it looks for.
pub(crate) async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub(crate) async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async || holds().await.then_some(())).await;
}

pub(crate) fn http() -> reqwest::Client {
    #[expect(deprecated, reason = "the provider that the binary uses")]
    drop(rustls::crypto::ring::default_provider().install_default());
    reqwest::Client::builder().tls_certs_only([]).no_proxy().timeout(PATIENCE).build().unwrap()
}

pub(crate) fn read_job(text: &str) -> Result<JobFile, InputError> {
    JobFile::read(&Document::decode(text.as_bytes())?, MODELS, &mut NoFiles)
}

pub(crate) fn intent(text: &str) -> Intent {
    read_job(text).unwrap_or_else(|error| panic!("{error}")).intent
}

pub(crate) fn simulate(intent: &Intent, chunk: &Chunk) -> Report {
    simulate_intent(intent, chunk, &mut Workspace::new(Host::default()), &Watch::default()).unwrap()
}

/// A job's result from one thread and one chunk a round: what every other way must agree with.
pub(crate) fn reference(text: &str) -> JobResult {
    let mut planner = Planner::new(Arc::new(intent(text)));
    while let Some(round) = planner.round() {
        let chunk = round.whole();
        planner.advance(simulate(planner.intent(), &chunk));
    }
    planner.result()
}

/// Each metric's values in the baseline's iterations, in the order of their names.
pub(crate) fn samples(text: &str) -> Vec<Vec<f64>> {
    let intent = intent(text);
    let mut columns = vec![Vec::new(); intent.metric_names().len()];
    let mut workspace = Workspace::new(Host::default());
    let done = sample_intent(
        &intent,
        &Chunk::new(vec![0], 0..intent.iterations()),
        &mut workspace,
        &Watch::default(),
        None,
        |block| {
            columns
                .iter_mut()
                .zip(block.metrics)
                .for_each(|(column, values)| column.extend_from_slice(values));
        },
    );
    done.unwrap();
    columns
}

/// Why a job file is refused.
#[track_caller]
pub(crate) fn refusal(text: &str) -> String {
    read_job(text).err().unwrap_or_else(|| panic!("it took:\n{text}")).to_string()
}

/// The digest that the first release gave a job of a fixed count. Only the model's bits can change it.
pub(crate) fn bits_digest(text: &str) -> String {
    let intent = Arc::new(intent(text));
    let end = intent.iterations();
    let chunk = Chunk::new((0..(intent.total_iterations() / end) as u32).collect(), 0..end);
    let bytes =
        first_method::recompute(&intent, &chunk, &mut Workspace::new(Host::default()), &Watch::default());
    let mut totals = first_method::Totals::new(intent);
    totals.add_round(end, Report::decode(&bytes.unwrap()).unwrap());
    totals.result(None).digest
}

/// A job with a skewed metric and a rare one. `more` goes at its end.
pub(crate) fn job(iterations: u64, more: &str) -> String {
    format!(
        "seed = 7\niterations = {iterations}\n\
         inputs.load.lognormal = {{ mu = 0, sigma = 0.5 }}\ninputs.strength.normal = {{ mean = 5, std_dev = 0.5 }}\n\
         metrics.margin = 'strength - load'\nmetrics.breaks = 'margin < 0'\n{more}"
    )
}

pub(crate) fn chunked_job(chunks: u64, chunk_iterations: u64) -> String {
    job(chunks * chunk_iterations, &format!("schedule.chunk_iterations = {chunk_iterations}"))
}

/// Gives reports that could have come from a [`job`], and did not.
pub(crate) fn other_numbers(file: &str) -> Intent {
    intent(&file.replace("seed = 7", "seed = 8"))
}

/// A [`job`] whose margins are all 1% too large.
pub(crate) fn one_percent_more(file: &str) -> Intent {
    intent(&file.replace("'strength - load'", "'1.01 * (strength - load)'"))
}

#[track_caller]
pub(crate) fn assert_near(found: Option<f64>, expected: f64, tolerance: f64) {
    assert!(
        found.is_some_and(|found| (found - expected).abs() <= tolerance),
        "{found:?} is not {expected} ± {tolerance}"
    );
}

/// The interval is widened by three quarters, so that an honest one fails about once in 2,000.
#[track_caller]
pub(crate) fn assert_covers(low: Option<f64>, high: Option<f64>, truth: f64) {
    let (low, high) = low.zip(high).unwrap_or_else(|| panic!("there is no interval around {truth}"));
    let slack = 0.375 * (high - low);
    assert!((low - slack..=high + slack).contains(&truth), "{truth} is not from {low} to {high}");
}

#[track_caller]
pub(crate) fn assert_within(what: &str, found: f64, expected: f64, percent: f64) {
    assert!(
        (found / expected - 1.0).abs() <= percent / 100.0,
        "{what}: {found} is not within {percent}% of {expected}"
    );
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}
