//! Ten thousand simulated nodes on one sentinel. `NODES` and `MINUTES` can be set.

use std::time::{Duration, Instant};

use tokio::time::sleep;

use crate::contest::Target;
use crate::support::{Stack, Swarm, job, setting};

/// So many nodes start at once.
const WAVE: u64 = 250;
/// Longer than such a fleet's leases.
const AFTER_RESTART: Duration = Duration::from_secs(180);

pub(crate) async fn endurance() -> Vec<Target> {
    let nodes = setting("NODES", 10_000);
    let mut stack = Stack::start_durable("").await;
    let file = job(1 << 36, "");
    // It waits for the whole fleet, and starts with short chunks, as a job of slow iterations does.
    stack.api.submit(&file).await;
    stack.execute("UPDATE muster.jobs SET first_chunk_iterations = 1, has_work = false").await;
    let mut swarm = Swarm::new(&stack.api, &file);
    for number in 1..=nodes {
        swarm.add(&format!("node-{number}"), Duration::from_millis(10));
        if number % WAVE == 0 || number == nodes {
            stack.until_listening(number as usize).await;
        }
    }

    stack.execute("UPDATE muster.jobs SET has_work = true").await;
    for minute in 1..=setting("MINUTES", 10) {
        println!("minute {minute}: {}", watch(&stack, Duration::from_secs(60)).await);
    }
    let chunks = stack.count("muster.reports").await;
    let lost = stack.api.metric("reclaims_total").await;
    let megabytes = stack.sentinel.peak_resident_megabytes();
    let files = stack.sentinel.open_files();

    stack.sentinel.kill().await;
    stack.start_sentinel_again().await;
    println!("after SIGKILL of the sentinel: {}", watch(&stack, AFTER_RESTART).await);
    vec![
        Target::must("chunks done for each node", chunks as f64 / nodes as f64, 1.0..),
        Target::must("leases lost", lost as f64, ..=0.0),
        Target::must("sentinel's peak MB", megabytes, ..1000.0),
        Target::must("its open files for each node", files as f64 / nodes as f64, ..1.05),
        Target::must("leases lost to its restart", stack.api.metric("reclaims_total").await as f64, ..=0.0),
        Target::must("its peak MB then", stack.sentinel.peak_resident_megabytes(), ..1000.0),
    ]
}

async fn watch(stack: &Stack, length: Duration) -> String {
    let totals = async || {
        let sql = "SELECT (SELECT sum(heartbeat_sequence) FROM muster.nodes)::float8, chunks_done::float8 FROM muster.jobs";
        let (heartbeats, chunks): (f64, f64) = sqlx::query_as(sql).fetch_one(&stack.db).await.unwrap();
        [heartbeats, chunks, stack.sentinel.cpu_secs()]
    };
    let started = Instant::now();
    let before = totals().await;
    sleep(length).await;
    let after = totals().await;
    let [heartbeats, chunks, cores] =
        [0, 1, 2].map(|at| (after[at] - before[at]) / started.elapsed().as_secs_f64());
    let busy = stack
        .count("muster.nodes WHERE id IN (SELECT node_id FROM muster.claims WHERE status = 'live')")
        .await;
    format!(
        "{busy} nodes at work, {heartbeats:.0} heartbeats and {chunks:.0} chunks a second; the sentinel takes \
         {cores:.2} cores and {:.0} MB",
        stack.sentinel.resident_megabytes()
    )
}
