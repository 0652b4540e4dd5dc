//! Chunks that kill their nodes, and nodes that die by themselves.

use muster_protocol::api::JobStatus;

use crate::support::models::{command_job, python};
use crate::support::{Process, ScriptedNode, Stack, assert_contains, chunked_job, eventually, until};

/// The script's parent is its guard, and the guard's is whatever runs the chunk.
const KILL_THE_RUNNER: &str = "if i == 37:
    runner = subprocess.check_output(['ps', '-o', 'ppid=', '-p', str(os.getppid())])
    os.kill(int(runner), 9)
    time.sleep(600)";

#[tokio::test]
async fn a_chunk_that_kills_its_node_fails_its_job_by_name_and_no_other() {
    let stack = Stack::start("").await;
    let file = command_job(50, "[schedule]\nchunk_iterations = 10");
    let killer = stack.submit_script(&format!("probes = false\n{file}"), &python(KILL_THE_RUNNER)).await;
    let bystander = stack.api.submit(&chunked_job(20, 100)).await;
    let start = || Process::start(stack.node_command("node").arg("--allow-commands"));
    let mut node = start();
    let mut deaths = 0;
    let failure = eventually("the job to fail", async || {
        if !node.is_running() {
            deaths += 1;
            node = start();
        }
        stack.api.job(killer).await.failure
    })
    .await;
    assert_contains(&failure.message, "the chunk of iterations 30 to 39 of `baseline` was killed");
    assert!(deaths <= 2, "{deaths}");
    stack.api.assert_reference(bystander, &chunked_job(20, 100)).await;
}

#[tokio::test]
async fn an_honest_chunk_outlives_any_node_that_is_killed_under_it() {
    let stack = Stack::start("").await;
    let starts = stack.home().join("starts");
    let gate = stack.home().join("gate");
    let wait =
        format!("open({starts:?}, 'a').write('.')\nwhile not os.path.exists({gate:?}): time.sleep(0.01)");
    let file = format!("probes = false\n{}", command_job(1, ""));
    let id = stack.submit_script(&file, &python(&wait)).await;
    for attempt in 1..=7 {
        let mut node = stack.command_node("node").await;
        until("the chunk to start", async || starts.metadata().is_ok_and(|file| file.len() >= attempt)).await;
        node.kill().await;
    }
    stack.until_any("muster.claims WHERE is_isolated").await;
    stack.write("gate", "");
    let _node = stack.command_node("node").await;
    assert_eq!(stack.api.result(id).await.iterations, 1);
}

#[tokio::test]
async fn a_chunk_that_takes_the_whole_node_with_it_even_in_isolation_fails_its_job() {
    let stack = Stack::start("").await;
    let id = stack.api.submit(&chunked_job(1, 10)).await;
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    for death in 0..10 {
        node.heartbeat.starting = false;
        assert_eq!(node.claims(1).await[0].isolate, death >= 2);
        node.heartbeat.starting = true;
        node.beat(&[]).await;
    }
    let job = stack.api.ended(id).await;
    assert_eq!(job.status, JobStatus::Failed);
    assert_contains(&job.failure.unwrap().message, "the chunk of iterations 0 to 9");
}
