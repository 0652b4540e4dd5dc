//! What an item costs when there are ten times as many.

use std::time::{Duration, Instant};

use crate::contest::{Target, take_turns};
use crate::schedulers::{node_command, trivial_job};
use crate::support::{Stack, Swarm, chunked_job, job, setting};

const GROWTH_MAX: f64 = 1.5;

/// Nodes of one slot, whose chunks pretend to take a second.
pub(crate) async fn fleet() -> Vec<Target> {
    let mut megabytes = 0.0f64;
    let mut reclaims = 0;
    let sizes = [100, 1000];
    let [few, many] = take_turns("sentinel's CPU µs a completion, by nodes", sizes, async |&nodes| {
        let stack = Stack::start_durable("").await;
        let file = chunked_job(1 << 30, 100);
        let mut swarm = Swarm::new(&stack.api, &file);
        (0..nodes).for_each(|number| drop(swarm.add(&format!("node-{number}"), Duration::from_millis(10))));
        stack.until_listening(nodes as usize).await;
        stack.api.submit(&file).await;
        let after = async |chunks_each: u64| {
            stack.until_any(&format!("muster.jobs WHERE chunks_done > {}", chunks_each * nodes)).await;
            (stack.sentinel.cpu_secs(), stack.api.completions("accepted").await as f64)
        };
        let early = after(4).await;
        let late = after(16).await;
        megabytes = megabytes.max(stack.sentinel.peak_resident_megabytes());
        reclaims += stack.api.metric("reclaims_total").await;
        1e6 * (late.0 - early.0) / (late.1 - early.1)
    })
    .await;
    vec![
        Target::must("growth", many / few, ..=GROWTH_MAX),
        Target::must("sentinel's peak MB", megabytes, ..200.0),
        Target::must("leases lost", reclaims as f64, ..=0.0),
    ]
}

/// Jobs of one chunk are queued while no node is there, and then worked off. They become the history.
pub(crate) async fn queue_and_history() -> Vec<Target> {
    const SIZES: [u64; 2] = [500, 5000];
    let stacks = [Stack::start_durable("").await, Stack::start_durable("").await];
    let stack_of = |size: u64| &stacks[usize::from(size > SIZES[0])];
    let file = |seed: u64| format!("{}seed = {seed}", trivial_job(1));
    let [short, long] = take_turns("µs a job, by jobs queued", SIZES, async |&jobs| {
        let stack = stack_of(jobs);
        let started = Instant::now();
        for seed in 0..jobs {
            stack.api.submit(&file(seed)).await;
        }
        let queueing = started.elapsed();
        let mut node = stack.start_node("node", &mut node_command(stack)).await;
        let started = Instant::now();
        stack
            .until_any("muster.owners WHERE NOT EXISTS (SELECT FROM muster.jobs WHERE finished_at IS NULL)")
            .await;
        let secs = (queueing + started.elapsed()).as_secs_f64();
        node.signal(nix::sys::signal::SIGTERM);
        node.finish().await;
        1e6 * secs / jobs as f64
    })
    .await;

    let histories = SIZES.map(|size| size * setting("TURNS", 3));
    let [young, old] =
        take_turns("µs to run a job and list the latest, by jobs finished", histories, async |&size| {
            let stack = stack_of(size / setting("TURNS", 3));
            let _node = stack.start_node("node", &mut node_command(stack)).await;
            let started = Instant::now();
            for seed in 0..100 {
                stack.api.awaited_result(stack.api.submit(&file(seed)).await).await;
                stack.api.get::<serde_json::Value>("/v1/jobs").await;
            }
            1e6 * started.elapsed().as_secs_f64() / 100.0
        })
        .await;
    vec![
        Target::must("growth with the queue", long / short, ..=GROWTH_MAX),
        Target::must("growth with the history", old / young, ..=GROWTH_MAX),
    ]
}

pub(crate) async fn variants() -> Vec<Target> {
    let stack = Stack::start_durable("").await;
    let _node = stack.start_node("node", &mut node_command(&stack)).await;
    let [few, many] = take_turns("µs a variant of 1,000 iterations, by variants", [1999, 19_990], async |&count| {
        let sweep = format!("objective = 'margin'\nsweep.inputs.strength.normal.mean = {{ from = 1, to = 2, steps = {count} }}");
        let started = Instant::now();
        let result = stack.api.awaited_result(stack.api.submit(&job(1000, &sweep)).await).await;
        1e6 * started.elapsed().as_secs_f64() / result.variants.len() as f64
    })
    .await;
    vec![Target::must("growth", many / few, ..=GROWTH_MAX)]
}
