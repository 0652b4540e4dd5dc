use muster_engine::JobResult;
use muster_protocol::api::NodeStatus;
use nix::sys::signal::Signal;

use crate::support::{HeldJob, MID_CHUNK, Stack, chunked_job, job};

#[tokio::test]
async fn a_node_killed_mid_chunk_changes_nothing() {
    let stack = Stack::start("--lease-secs 1").await;
    let held = HeldJob::new(1);
    let mut doomed = stack.command_node("doomed").await;
    let id = held.submit(&stack.api).await;
    stack.until_any(MID_CHUNK).await;
    doomed.kill().await;
    let _heir = stack.command_node("heir").await;
    held.assert_finishes(&stack.api, id).await;
    assert!(stack.api.metric("reclaims_total").await >= 1);
}

#[tokio::test]
async fn a_sentinel_killed_mid_job_changes_nothing_even_for_the_client() {
    let mut stack = Stack::start("").await;
    let held = HeldJob::new(400);
    let _node = stack.command_node("node").await;
    let mut client = held.client(&stack.api, "--json");
    stack.until_any("muster.reports").await;
    stack.sentinel.kill().await;
    assert_eq!(stack.count("muster.jobs WHERE status = 'running'").await, 1);
    held.release();
    stack.start_sentinel_again().await;
    assert_eq!(client.finish().await.json::<JobResult>(), held.local_result().await);
    assert_eq!(stack.count("muster.reports").await, 400);
}

#[tokio::test]
async fn a_healthy_chunk_that_outlasts_its_lease_many_times_runs_once() {
    let stack = Stack::start("--lease-secs 2").await;
    let _nodes = (stack.node("first").await, stack.node("second").await);
    stack.api.submit(&chunked_job(1, 1 << 40)).await;
    stack.until_any("muster.claims WHERE status = 'live' AND now() - created_at > '10 s'").await;
    assert_eq!((stack.api.metric("claims_total").await, stack.api.metric("reclaims_total").await), (1, 0));
}

#[tokio::test]
async fn sigterm_drains_a_node_and_no_lease_need_run_out() {
    let stack = Stack::start("--lease-secs 600").await;
    let held = HeldJob::new(2);
    let mut leaving =
        stack.start_node("leaving", stack.node_command("leaving").arg("--allow-commands")).await;
    let id = held.submit(&stack.api).await;
    stack.until_any("muster.jobs WHERE chunks_carved = 2").await;
    // A poll makes the node say how far it is, without waiting for its next heartbeat.
    let poll = format!("SELECT pg_notify('muster_node_news', '{}')", stack.api.node("leaving").await.id);
    stack.until_any(&format!("({poll}) AS poll, {MID_CHUNK}")).await;
    leaving.signal(Signal::SIGTERM);
    leaving.logs("draining").await;
    held.release();
    assert_eq!(leaving.finish().await.code, Some(0));
    assert!(stack.count("muster.reports").await >= 1);
    assert_eq!(stack.count("muster.claims WHERE status = 'live'").await, 0);
    assert_eq!(stack.api.node("leaving").await.status, NodeStatus::Offline);
    let _heir = stack.command_node("heir").await;
    held.assert_finishes(&stack.api, id).await;
}

#[tokio::test]
async fn an_owner_can_drain_a_node_from_afar_and_its_deadline_holds() {
    let stack = Stack::start("").await;
    let mut node = stack.start_node("far", stack.node_command("far").args(["--drain-secs", "1"])).await;
    stack.api.submit(&job(1 << 40, "schedule.chunk_iterations = 1e12")).await;
    stack.until_any(MID_CHUNK).await;
    assert_eq!(stack.cli(&["drain", "far"]).await.code, Some(0));
    assert_eq!(node.finish().await.code, Some(0));
    stack.api.node_becomes("far", NodeStatus::Offline).await;
    assert_eq!(stack.count("muster.claims WHERE status = 'live'").await, 0);
}
