//! The timing clauses of the fault scenarios, at full size, on the release binary with fsync on.
//!
//! `scripts/bench scenarios` runs them all, and `scripts/bench scenarios storm` those with that word in their name.

#[path = "../tests/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest of it")]
mod support;

mod usage;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, join_all};
use reqwest::Method;
use support::models::{command_job, python};
use support::scenarios::{self, chunk_bytes, churn, old_transaction, start_delay};
use support::{Stack, job, until};

/// What was measured, its figure, and the most that it may be.
type Finding = (String, f64, f64);
type Scenario = (&'static str, fn() -> LocalBoxFuture<'static, Vec<Finding>>);

const SCENARIOS: [Scenario; 8] = [
    ("crowd", || crowd().boxed_local()),
    ("widest job", || widest_job().boxed_local()),
    ("huge job", || huge_job().boxed_local()),
    ("stuck tail", || stuck_tail().boxed_local()),
    ("listen", || listen().boxed_local()),
    ("starvation", || starvation().boxed_local()),
    ("storm", || storm().boxed_local()),
    ("bloat", || bloat().boxed_local()),
];

#[tokio::main]
async fn main() -> ExitCode {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let mut has_missed = false;
    for (name, run) in SCENARIOS.into_iter().filter(|(name, _)| name.contains(&filter)) {
        for (what, figure, limit) in run().await {
            has_missed |= figure > limit;
            println!(
                "| {name} | {what} | {figure:.3} | {limit} |{}",
                if figure > limit { " MISSED" } else { "" }
            );
        }
    }
    ExitCode::from(u8::from(has_missed))
}

fn sweep(variants: u32, iterations: u64, more: &str) -> String {
    let means = format!("sweep.inputs.strength.normal.mean = {{ from = 4, to = 4.001, steps = {variants} }}");
    job(iterations, &format!("objective = 'margin'\n{means}\n{more}"))
}

/// Takes the body as it comes, and keeps none of it.
async fn read_through(stack: &Stack, path: &str) {
    let mut response = stack.api.request(Method::GET, path).send().await.unwrap().error_for_status().unwrap();
    while response.chunk().await.unwrap().is_some() {}
}

/// Fifty clients read a tournament's figures over and over, while twenty new nodes fetch a file of 64 MiB.
async fn crowd() -> Vec<Finding> {
    const NODES: u64 = 20;
    let stack = Stack::start_durable("").await;
    let _node = stack.node("node").await;
    let tournament = sweep(5000, 100_000_000, "strategy = 'tournament'")
        .replace("'strength - load'", "'load * sin(1e9 * strength)'");
    let tournament = stack.api.submit(&tournament).await;
    stack.until_any("muster.jobs WHERE round >= 6").await;

    let mut table = vec![0; 64 << 20];
    fastrand::fill(&mut table);
    stack.write("table.bin", table);
    let file = command_job(4 * NODES, "[schedule]\nchunk_iterations = 1\npriority = 1");
    let file = format!(
        "probes = false\n{}",
        file.replace("files = ['model.py']", "files = ['model.py', 'table.bin']")
    );
    let names = Vec::from_iter((0..NODES).map(|number| format!("node-{number}")));
    let fetch = async {
        let id = stack.submit_script(&file, &python("time.sleep(10)")).await;
        let _nodes = join_all(names.iter().map(|name| stack.command_node(name))).await;
        stack.api.result(id).await;
        stack.count(&format!("muster.contributions WHERE job_id = '{id}'")).await
    };
    let read = async || loop {
        read_through(&stack, &format!("/v1/jobs/{tournament}/result")).await;
    };
    let fetchers = tokio::select! {
        fetchers = fetch => fetchers,
        _ = join_all((0..50).map(|_| read())) => unreachable!(),
    };
    assert!(!stack.api.job(tournament).await.status.has_ended());
    vec![
        ("the sentinel's peak MB".into(), stack.sentinel.peak_resident_megabytes(), 300.0),
        ("leases lost".into(), stack.api.metric("reclaims_total").await as f64, 0.0),
        ("nodes that never fetched the file".into(), NODES as f64 - fetchers as f64, 0.0),
    ]
}

async fn widest_job() -> Vec<Finding> {
    let mut findings = Vec::new();
    for (metrics, limit) in [(2, 350.0), (10, 500.0)] {
        let stack = Stack::start_durable("").await;
        let _node = stack.node("node").await;
        let more = String::from_iter(
            (2..metrics).map(|number| format!("metrics.m{number} = 'margin + {number}'\n")),
        );
        let id = stack.api.submit(&sweep(19_990, 1000, &more)).await;
        stack.api.ended(id).await;
        read_through(&stack, &format!("/v1/jobs/{id}/result")).await;
        let what = format!("the sentinel's peak MB for 20,000 variants of {metrics} metrics");
        findings.push((what, stack.sentinel.peak_resident_megabytes(), limit));
    }
    findings
}

async fn huge_job() -> Vec<Finding> {
    let stack = Stack::start_durable("").await;
    let node = stack.node("node").await;
    let submitted = Instant::now();
    let id = stack.api.submit(&job(1_000_000_000_000, "")).await;
    let accepted_in = submitted.elapsed();
    let memory_after = async |chunks: u64| {
        stack.until_any(&format!("muster.jobs WHERE chunks_done >= {chunks}")).await;
        node.resident_megabytes() + stack.sentinel.resident_megabytes()
    };
    let early = memory_after(10).await;
    let late = memory_after(60).await;

    let cancelled = Instant::now();
    stack.api.cancel(id).await;
    until("the node to rest", async || {
        let used = node.cpu_secs();
        tokio::time::sleep(Duration::from_millis(100)).await;
        node.cpu_secs() == used
    })
    .await;
    vec![
        ("seconds to accept 10¹² iterations".into(), accepted_in.as_secs_f64(), 1.0),
        ("memory after 60 chunks, against after 10".into(), late / early, 1.2),
        ("seconds from cancel to an idle node".into(), cancelled.elapsed().as_secs_f64(), 2.0),
    ]
}

async fn stuck_tail() -> Vec<Finding> {
    let time = async |has_stragglers| {
        let job = scenarios::stuck_at_the_end(&Stack::start_durable("").await, 400, has_stragglers).await;
        (job.finished_at.unwrap() - job.created_at).to_std().unwrap()
    };
    vec![(
        "time with two stragglers, against eight healthy nodes alone".into(),
        time(true).await.div_duration_f64(time(false).await),
        1.5,
    )]
}

async fn listen() -> Vec<Finding> {
    // One poll interval, and a tenth for the work itself.
    let delays = scenarios::listen_dies(&mut Stack::start_durable("").await).await;
    delays
        .into_iter()
        .map(|(fault, delay)| (format!("seconds to start: {fault}"), delay.as_secs_f64(), 1.1))
        .collect()
}

async fn starvation() -> Vec<Finding> {
    let stack = Stack::start_durable("").await;
    let job = scenarios::starvation(&stack).await;
    let waited = "SELECT extract(epoch FROM accepted_at - $2)::float8 FROM muster.reports WHERE job_id = $1 AND chunk = 0";
    let waited: f64 =
        sqlx::query_scalar(waited).bind(job.id).bind(job.created_at).fetch_one(&stack.db).await.unwrap();
    let chunk_time = "SELECT max(expected_secs) FROM muster.claims WHERE status = 'live'";
    let chunk_time: f64 = sqlx::query_scalar(chunk_time).fetch_one(&stack.db).await.unwrap();
    vec![("chunk times until the newcomer's first chunk is done".into(), waited / chunk_time, 1.1)]
}

async fn storm() -> Vec<Finding> {
    let mut stack = Stack::start_durable("--lease-secs 10").await;
    let storm = scenarios::retry_storm(&mut stack, 1000, 60, Duration::from_secs(10)).await;
    // From the first report after the gap, to the end of three seconds with nine tenths of the earlier rate.
    let recovery = "
        WITH seconds AS (
            SELECT floor(extract(epoch FROM accepted_at))::float8 AS at, count(*) AS reports
            FROM muster.reports WHERE job_id = $1 GROUP BY 1
        ), rates AS (
            SELECT at, at - lag(at) OVER (ORDER BY at) AS gap,
                   sum(reports) OVER (ORDER BY at RANGE 2 PRECEDING) / 3 AS rate FROM seconds
        ), back AS (SELECT at FROM rates ORDER BY gap DESC NULLS LAST LIMIT 1)
        SELECT min(rates.at - back.at) + 1 FROM rates, back WHERE rates.at >= back.at AND rate >= 0.9 * (
            SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY rate) FROM rates, back WHERE rates.at < back.at)";
    let recovery: Option<f64> =
        sqlx::query_scalar(recovery).bind(storm.job).fetch_one(&stack.db).await.unwrap();
    vec![
        (
            "seconds until 1,000 nodes are back at nine tenths of their throughput".into(),
            recovery.unwrap_or(f64::INFINITY),
            60.0,
        ),
        ("share of chunks recomputed".into(), storm.recomputed_share, 0.05),
        ("share of 2,000 held claims reclaimed".into(), storm.reclaims as f64 / 2000.0, 0.05),
    ]
}

async fn bloat() -> Vec<Finding> {
    const CHUNKS: u64 = 20_000;
    let stack = Stack::start_durable("--retention-secs 1").await;
    let _node = stack.node("node").await;
    let p99_claim_time = async || {
        let mut delays = Vec::new();
        for _ in 0..500 {
            delays.push(start_delay(&stack.api.job(churn(&stack, 1, 1).await).await));
        }
        delays.sort();
        delays[494]
    };
    let at_first = p99_claim_time().await;
    let first = churn(&stack, 10, CHUNKS).await;
    let snapshot = old_transaction(&stack).await;
    churn(&stack, 20, CHUNKS).await;
    drop(snapshot);
    churn(&stack, 20, CHUNKS).await;
    let halfway = chunk_bytes(&stack).await;
    churn(&stack, 50, CHUNKS).await;
    stack.api.assert_reference(first, &support::chunked_job(CHUNKS, 1)).await;
    vec![
        (
            "size after two million chunks, against after one".into(),
            chunk_bytes(&stack).await as f64 / halfway as f64,
            1.1,
        ),
        (
            "p99 time to a first claim, against at the start".into(),
            p99_claim_time().await.div_duration_f64(at_first),
            2.0,
        ),
    ]
}
