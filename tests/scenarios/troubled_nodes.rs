use std::sync::atomic::Ordering;
use std::time::Duration;

use muster_engine::JobResult;
use muster_node_core::{Call, CallError};
use muster_protocol::Hash;
use muster_protocol::api::NodeStatus;
use muster_protocol::node::Heartbeat;
use nix::sys::signal::Signal;

use crate::support::models::{command_job, python};
use crate::support::scenarios::stuck_at_the_end;
use crate::support::{
    ScriptedNode, Stack, Swarm, assert_contains, chunked_job, other_numbers, reference, until,
};

#[tokio::test]
async fn idle_nodes_copy_a_stuck_tail_and_the_spare_copies_are_cancelled() {
    let stack = Stack::start("--lease-secs 3600").await;
    stuck_at_the_end(&stack, 80, true).await;
    assert!(stack.count("muster.claims WHERE status = 'cancelled'").await >= 3);
    assert_eq!(stack.count("muster.claims WHERE status <> 'cancelled'").await, 0);
}

#[tokio::test]
async fn a_command_that_is_not_repeatable_is_never_copied() {
    let stack = Stack::start("").await;
    let _nodes = (stack.command_node("a").await, stack.command_node("b").await);
    for (more, copies) in [("repeatable = false", 0), ("repeatable = true", 1)] {
        let id = stack.submit_script(&command_job(20, more), &python("time.sleep(4 * (i == 19))")).await;
        stack.api.result(id).await;
        let spare = format!("muster.claims WHERE job_id = '{id}' AND end_iteration = 20");
        assert_eq!(stack.count(&spare).await, copies, "{more}");
    }
}

#[tokio::test]
async fn one_broken_machine_is_benched_with_a_reason_and_probed_later() {
    let stack = Stack::start("--lease-secs 3").await;
    let file = chunked_job(100, 50);
    let mut swarm = Swarm::new(&stack.api, &file);
    let nodes: Vec<_> =
        ["broken", "b", "c", "d", "e"].map(|name| swarm.add(name, Duration::from_millis(2))).into();
    nodes[0].fails_at_once.store(true, Ordering::Relaxed);
    stack.until_listening(5).await;

    let id = stack.api.submit(&file).await;
    assert_contains(
        &stack.api.node_becomes("broken", NodeStatus::Benched).await.reason.unwrap(),
        "its memory is bad",
    );
    stack.api.assert_reference(id, &file).await;
    assert!(stack.count("muster.claims WHERE status = 'failed'").await < 20);
    assert_eq!(
        stack
            .count(
                "(SELECT FROM muster.claims WHERE status = 'failed' GROUP BY chunk HAVING count(*) > 1) AS c"
            )
            .await,
        0
    );

    nodes[0].fails_at_once.store(false, Ordering::Relaxed);
    stack.api.node_becomes("broken", NodeStatus::Online).await;
    stack.api.assert_reference(stack.api.submit(&file).await, &file).await;
    assert_eq!(stack.count("muster.nodes WHERE strikes > 0").await, 0);
}

#[tokio::test]
async fn a_broken_machine_cannot_fail_a_job_while_the_others_are_briefly_away() {
    let stack = Stack::start("--lease-secs 3600").await;
    let file = chunked_job(1, 50);
    let away = stack.node("away").await;
    away.signal(Signal::SIGSTOP);
    stack.api.node_becomes("away", NodeStatus::Offline).await;
    let mut swarm = Swarm::new(&stack.api, &file);
    swarm.add("broken", Duration::ZERO).fails_at_once.store(true, Ordering::Relaxed);
    let id = stack.api.submit(&file).await;
    stack.until_any("muster.claims WHERE status = 'failed' AND now() - created_at > '2 s'").await;
    away.signal(Signal::SIGCONT);
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn a_job_stays_on_its_submitted_bytes_through_edits_and_a_sentinels_restart() {
    let mut stack = Stack::start("").await;
    let file = command_job(600, "repeatable = true");
    let script = python("time.sleep(0.005)");
    // One node's cache has other bytes under the model's very hash.
    std::fs::create_dir_all(stack.home().join("a/artifacts")).unwrap();
    stack.write(&format!("a/artifacts/{}", Hash::of(script.as_bytes())), python("y = -1"));
    let id = stack.submit_script(&file, &script).await;
    let local: JobResult = stack.cli(&["run", "job.toml", "--json"]).await.json();
    stack.write("model.py", python("y = -2"));
    let _nodes = (stack.command_node("a").await, stack.command_node("b").await);
    stack.until_any("muster.reports").await;
    stack.sentinel.signal(Signal::SIGTERM);
    assert_eq!(stack.sentinel.finish().await.code, Some(0));
    stack.start_sentinel_again().await;
    assert_eq!(stack.api.result(id).await, local);
    assert_eq!(stack.api.metric("reclaims_total").await, 0);
}

#[tokio::test]
async fn mismatched_nodes_get_nothing_and_are_told_expected_versus_found() {
    let stack = Stack::start("").await;
    let mut old = ScriptedNode::enrol(&stack.api, "old", 1).await;
    let call = Call::Heartbeat(Heartbeat { protocol_version: 0, sequence: 1, ..old.heartbeat.clone() });
    let (status, body) = old.send(old.request(&call)).await;
    let Err(CallError::Refused(problem)) = call.read_response(status, &body) else { panic!("{status}") };
    assert_contains(&problem.detail, "expected node protocol 1, found 0");

    old.heartbeat.engine_versions = vec!["formula/0".into()];
    let id = stack.api.submit(&chunked_job(1, 10)).await;
    assert_contains(
        &old.beat(&[]).await.warning.unwrap(),
        "expected engine version formula/1, found formula/0",
    );
    assert_contains(
        &stack.cli(&["status", &id.to_string()]).await.stdout,
        "no node has engine version formula/1; those online have formula/0",
    );
    let _new = stack.node("new").await;
    stack.api.result(id).await;
    assert_eq!(stack.api.metric("claims_total").await, 1);
}

#[tokio::test]
async fn a_job_on_a_retired_engine_version_starts_again_and_says_so() {
    let mut stack = Stack::start("").await;
    let file = chunked_job(4, 100);
    let mut node = ScriptedNode::enrol(&stack.api, "old", 1).await;
    let id = stack.api.submit(&file).await;
    let claim = node.claims(1).await.remove(0);
    node.complete(&ScriptedNode::work(&claim, &other_numbers(&file))).await;
    node.heartbeat.draining = true;
    node.beat(&[]).await;
    stack.sentinel.kill().await;
    sqlx::raw_sql("UPDATE muster.jobs SET engine_version = 'formula/0'").execute(&stack.db).await.unwrap();
    stack.start_sentinel_again().await;
    until("the restart", async || stack.api.job(id).await.engine_version.unwrap() == "formula/1").await;

    let _node = stack.node("new").await;
    let result = stack.api.result(id).await;
    assert_eq!(result.digest, reference(&file).digest);
    assert_contains(result.warnings.last().unwrap(), "formula/0 was retired");
}
