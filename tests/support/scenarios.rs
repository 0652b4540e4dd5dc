//! Scenarios that tests run small for their outcome, and benchmarks run large for their timing.

use std::time::Duration;

use muster_protocol::JobId;
use muster_protocol::api::Job;
use serde_json::Value;

use super::{Proxy, Stack, Swarm, chunked_job, job, until};

/// From submission to the first claim, by the database's clock.
pub(crate) fn start_delay(job: &Job) -> Duration {
    (job.started_at.unwrap() - job.created_at).to_std().unwrap_or_default()
}

/// Eight healthy nodes, and perhaps one that is 100 times slower and one that never gets anywhere.
pub(crate) async fn stuck_at_the_end(stack: &Stack, chunks: u64, has_stragglers: bool) -> Job {
    let file = chunked_job(chunks, 100);
    let healthy = Duration::from_millis(2);
    let mut swarm = Swarm::new(&stack.api, &file);
    let stragglers = [100 * healthy, Duration::from_secs(86_400)].into_iter().filter(|_| has_stragglers);
    let nodes = [healthy; 8]
        .into_iter()
        .chain(stragglers)
        .zip(0..)
        .map(|(time, n)| swarm.add(&format!("node-{n}"), time))
        .count();
    stack.until_listening(nodes).await;
    let id = stack.api.submit(&file).await;
    stack.api.assert_reference(id, &file).await;
    stack.api.job(id).await
}

pub(crate) struct Storm {
    pub(crate) job: JobId,
    pub(crate) recomputed_share: f64,
    pub(crate) reclaims: u64,
}

/// Kills the sentinel a third of the way through a job, for three of the stack's leases.
pub(crate) async fn retry_storm(stack: &mut Stack, nodes: usize, chunks_each: u64, lease: Duration) -> Storm {
    let chunks = nodes as u64 * chunks_each;
    let file = chunked_job(chunks, 10);
    let mut swarm = Swarm::new(&stack.api, &file);
    (0..nodes).for_each(|number| drop(swarm.add(&format!("node-{number}"), Duration::from_millis(100))));
    stack.until_listening(nodes).await;
    let job = stack.api.submit(&file).await;
    stack.until_any(&format!("muster.jobs WHERE chunks_done > {}", chunks / 3)).await;
    stack.sentinel.kill().await;
    stack.until_any(&format!("muster.deployment WHERE now() - swept_at > '{} s'", 3 * lease.as_secs())).await;
    stack.start_sentinel_again().await;
    stack.api.assert_reference(job, &file).await;
    let recomputed_share = (swarm.finished_chunks() - chunks) as f64 / chunks as f64;
    Storm { job, recomputed_share, reclaims: stack.api.metric("reclaims_total").await }
}

/// Submits through SQL while LISTEN is broken in each way, and gives each job's delay.
pub(crate) async fn listen_dies(stack: &mut Stack) -> Vec<(&'static str, Duration)> {
    let network = Proxy::start(vec![stack.postgres_socket()]).await;
    let mut delays = Vec::new();
    let _node = stack.node("node").await;
    let mut submit = async |stack: &Stack, fault| {
        // A job can only start once its node is back.
        stack.until_any("muster.nodes WHERE last_seen_at > now() - interval '0.3 s'").await;
        let submit = sqlx::query_scalar("SELECT muster.submit_job($1)").bind(job(1000, ""));
        let id = submit.fetch_one(&stack.db).await.unwrap();
        stack.api.assert_reference(id, &job(1000, "")).await;
        delays.push((fault, start_delay(&stack.api.job(id).await)));
    };
    let health_says = async |stack: &Stack, status: &str| {
        until(status, async || stack.api.get::<Value>("/healthz").await["status"] == status).await;
    };

    let pgbouncer = super::Server::pgbouncer(network.port).await;
    stack.move_sentinel_to(&format!("{}/postgres", pgbouncer.url("postgresql"))).await;
    health_says(stack, "degraded").await;
    submit(stack, "transaction-mode PgBouncer").await;

    stack.move_sentinel_to(&network.database_url()).await;
    health_says(stack, "ok").await;
    let end_session =
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'muster listener'";
    assert!(!sqlx::query(end_session).fetch_all(&stack.db).await.unwrap().is_empty());
    submit(stack, "listener's session ended").await;
    health_says(stack, "ok").await;

    network.drop_listeners_packets(true);
    submit(stack, "listener's packets dropped").await;
    health_says(stack, "degraded").await;
    network.drop_listeners_packets(false);
    health_says(stack, "ok").await;

    stack.kill_postgres().await;
    health_says(stack, "degraded").await;
    stack.postgres.launch().unwrap();
    submit(stack, "Postgres restarted").await;
    health_says(stack, "ok").await;
    delays
}

/// One owner queues 200 large jobs and one that nobody can run. Gives the other owner's job, once done.
pub(crate) async fn starvation(stack: &Stack) -> Job {
    let hog = stack.owner("hog").await;
    let newcomer = stack.owner("newcomer").await;
    let _node = stack.node("node").await;
    let file = "iterations = 9\nschedule.priority = 9\nmodel = { kind = 'command', command = ['true'], outputs = ['y'] }";
    let impossible = hog.submit(file).await;
    let mut last = impossible;
    for _ in 0..200 {
        last = hog.submit(&job(1 << 40, "")).await;
    }
    stack.until_any("muster.claims WHERE expected_secs BETWEEN 0.8 AND 1.2 AND end_iteration - start_iteration > 65536").await;
    let id = newcomer.submit(&job(10_000_000, "")).await;
    newcomer.assert_reference(id, &job(10_000_000, "")).await;

    assert_eq!(stack.count("muster.jobs WHERE status = 'running'").await, 1);
    super::assert_contains(&hog.job(impossible).await.waiting.unwrap(), "--allow-commands");
    super::assert_contains(&hog.job(last).await.waiting.unwrap(), "number 200 in its owner's queue");
    newcomer.job(id).await
}

/// Runs `jobs` jobs of one-iteration chunks, one after another, and gives the last.
pub(crate) async fn churn(stack: &Stack, jobs: u64, chunks: u64) -> JobId {
    let mut last = None;
    for _ in 0..jobs {
        stack.api.result(*last.insert(stack.api.submit(&chunked_job(chunks, 1)).await)).await;
    }
    last.unwrap()
}

/// Holds back every vacuum until it is dropped.
pub(crate) async fn old_transaction(stack: &Stack) -> sqlx::Transaction<'static, sqlx::Postgres> {
    stack.db.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM muster.jobs").await.unwrap()
}

/// Of the tables that grow with chunks, with their indexes.
pub(crate) async fn chunk_bytes(stack: &Stack) -> i64 {
    let sizes = "SELECT sum(pg_total_relation_size('muster.' || name))::bigint FROM unnest('{claims,reports,signatures}'::text[]) AS name";
    sqlx::query_scalar(sizes).fetch_one(&stack.db).await.unwrap()
}
