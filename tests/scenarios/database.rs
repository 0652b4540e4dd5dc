use std::time::Instant;

use muster_engine::JobResult;
use muster_protocol::api::Contribution;

use crate::support::models::{command_job, python};
use crate::support::scenarios::{chunk_bytes, churn, listen_dies, old_transaction};
use crate::support::{Proxy, Server, Stack, assert_contains, chunked_job, job, until};

#[tokio::test]
async fn jobs_start_however_listen_dies_and_the_log_stays_quiet() {
    let started = Instant::now();
    let mut stack = Stack::start("").await;
    assert_eq!(listen_dies(&mut stack).await.len(), 4);
    assert!(stack.sentinel.log().lines().count() as u64 <= 5 + started.elapsed().as_secs());
}

#[tokio::test]
async fn everything_works_through_a_transaction_mode_pooler() {
    let mut stack = Stack::start("--retention-secs 0").await;
    let network = Proxy::start(vec![stack.postgres_socket()]).await;
    let pgbouncer = Server::pgbouncer(network.port).await;
    stack.move_sentinel_to(&format!("{}/postgres", pgbouncer.url("postgresql"))).await;
    let mut node = stack.command_node("node").await;
    let endless = stack.api.submit(&job(1 << 40, "")).await;
    stack.until_any("muster.reports").await;
    stack.api.cancel(endless).await;
    stack.api.assert_reference(stack.api.submit(&chunked_job(600, 10)).await, &chunked_job(600, 10)).await;
    stack.api.result(stack.submit_script(&command_job(10, ""), &python("")).await).await;
    stack.cli(&["drain", "node"]).await;
    assert_eq!(node.finish().await.code, Some(0));
    until("pruning", async || stack.count("muster.jobs WHERE pruned_at IS NULL").await == 0).await;
    assert!(!stack.sentinel.log().contains("cannot"), "{}", stack.sentinel.log());
}

#[tokio::test]
async fn postgres_compiles_no_query_with_a_pooler_or_without() {
    let log_plans = [
        "session_preload_libraries=auto_explain",
        "auto_explain.log_min_duration=0",
        "auto_explain.log_settings=on",
    ];
    let mut stack = Stack::start_on(None, &log_plans, "").await;
    let network = Proxy::start(vec![stack.postgres_socket()]).await;
    let pgbouncer = Server::pgbouncer(network.port).await;
    let _node = stack.node("node").await;

    stack.api.result(stack.api.submit(&job(100, "")).await).await;
    stack.move_sentinel_to(&format!("{}/postgres", pgbouncer.url("postgresql"))).await;
    stack.api.result(stack.api.submit(&job(200, "")).await).await;

    stack.sentinel.kill().await;
    stack.kill_postgres().await;
    let log = stack.postgres_log();
    let is_at_work = |plan: &&str| plan.contains("muster.") && !plan.contains("muster.migrations");
    let plans = Vec::from_iter(log.split("Query Text:").skip(1).filter(is_at_work));
    assert!(plans.iter().any(|plan| plan.contains("UPDATE muster.deployment SET swept_at")));
    for plan in plans {
        assert_contains(plan, "jit = 'off'");
    }
}

#[tokio::test]
async fn retention_frees_chunks_for_reuse_and_keeps_results_and_contributions() {
    const CHUNKS: u64 = 8000;
    let stack = Stack::start("--retention-secs 0").await;
    let _node = stack.node("node").await;
    let cancelled = stack.api.submit(&job(1 << 40, "")).await;
    stack.until_any("muster.reports").await;
    stack.api.cancel(cancelled).await;
    let figures: JobResult = stack.api.get(&format!("/v1/jobs/{cancelled}/result")).await;
    let pruned = async || {
        until("pruning", async || stack.count("muster.jobs WHERE pruned_at IS NULL").await == 0).await
    };

    let snapshot = old_transaction(&stack).await;
    let id = churn(&stack, 3, CHUNKS).await;
    pruned().await;
    let bloated = chunk_bytes(&stack).await;
    drop(snapshot);
    stack
        .until_any("pg_stat_user_tables WHERE relname = 'reports' AND n_dead_tup = 0 AND n_tup_del >= 24000")
        .await;
    churn(&stack, 2, CHUNKS).await;
    pruned().await;
    assert!(chunk_bytes(&stack).await < bloated * 5 / 4);

    assert_eq!(stack.count("muster.reports").await + stack.count("muster.signatures").await, 0);
    stack.api.assert_reference(id, &chunked_job(CHUNKS, 1)).await;
    assert_eq!(stack.api.get::<JobResult>(&format!("/v1/jobs/{cancelled}/result")).await, figures);
    let contributions: Vec<Contribution> = stack.api.get(&format!("/v1/jobs/{id}/contributions")).await;
    assert_eq!((contributions[0].node_name.as_str(), contributions[0].chunks), ("node", CHUNKS));
}
