//! What a catch undoes, step by step.

use muster_engine::{Intent, JobResult};
use muster_protocol::api::{JobStatus, NodeStatus};
use muster_protocol::{JobId, Outcome};
use serde_json::{Value, json};

use super::{CHUNK_ITERATIONS, shared_job};
use crate::accounts::{cli, node_of};
use crate::support::{
    Api, Process, ScriptedNode, Stack, assert_contains, eventually, intent, job, one_percent_more, reference,
    until,
};

/// Does one chunk of that job, by these numbers.
async fn send(node: &mut ScriptedNode, id: JobId, numbers: &Intent) {
    let offered = async || node.beat(&[]).await.claims.into_iter().find(|claim| claim.job_id == id);
    let claim = eventually("a claim", offered).await;
    assert_eq!(node.complete(&ScriptedNode::work(&claim, numbers)).await, Outcome::Accepted);
}

/// Has the liar caught in another user's job, by a trusted node that then runs everything.
async fn catch(stack: &Stack, liar: &mut ScriptedNode) -> Process {
    let file = shared_job(1, "schedule.audit = 1.0");
    let id = stack.owner("bait").await.submit(&file).await;
    liar.heartbeat.slots = 100;
    send(liar, id, &one_percent_more(&file)).await;
    let trusted = stack.node("trusted").await;
    let reason = stack.api.node_becomes("liar", NodeStatus::Quarantined).await.reason.unwrap();
    assert_contains(&reason, "audit");
    trusted
}

async fn user_and_liar(stack: &Stack) -> (Api, ScriptedNode) {
    (stack.owner("user").await, node_of(stack, &stack.owner("guest").await, "liar").await)
}

#[tokio::test]
async fn an_unfinished_job_is_planned_again_from_the_first_round_that_a_liar_touched() {
    let stack = Stack::start("").await;
    let (user, mut liar) = user_and_liar(&stack).await;
    let more = "objective = 'margin'\ntarget_error = '0.1%'\nschedule = { strangers = true, audit = 0, chunk_iterations = 1000 }";
    let file = job(10_000_000, more);
    let id = user.submit(&file).await;
    while stack.count("muster.jobs WHERE round >= 2").await == 0 {
        send(&mut liar, id, &one_percent_more(&file)).await;
    }
    let _trusted = catch(&stack, &mut liar).await;
    let result = user.assert_digest(id, &file).await;
    assert_eq!((result.audit.strangers_share, result.audit.flagged, result.audit.revision), (0.0, false, 1));

    assert_eq!(stack.cli(&["receipt", &id.to_string(), "-o", "receipt"]).await.code, Some(0));
    let verified: Value = stack.cli(&["verify", "receipt", "--recompute", "all", "--json"]).await.json();
    assert_eq!(verified["result"]["digest"], json!(result.digest));
}

#[tokio::test]
async fn a_flagged_job_can_be_recomputed_after_its_chunks_are_pruned() {
    let stack = Stack::start("--retention-secs 1").await;
    let (user, mut liar) = user_and_liar(&stack).await;
    let file = shared_job(1, "schedule.audit = 0");
    let id = user.submit(&file).await;
    send(&mut liar, id, &one_percent_more(&file)).await;
    let first = user.result(id).await;
    assert_ne!(first.digest, reference(&file).digest);
    assert_eq!((first.audit.unaudited_share, first.iterations), (1.0, CHUNK_ITERATIONS));
    cli(&stack, &user, &format!("recompute {id}")).await.assert_fails(1, "not flagged");
    until("pruning", async || stack.count("muster.reports").await == 0).await;

    let _trusted = catch(&stack, &mut liar).await;
    assert_contains(&cli(&stack, &user, "jobs").await.stdout, "completed, flagged");
    let second: JobResult = cli(&stack, &user, &format!("recompute {id} --json")).await.json();
    assert_eq!((second.digest, second.audit.revision), (reference(&file).digest, 2));
    let job = user.job(id).await;
    assert_eq!((job.status, job.flagged), (JobStatus::Completed, false));
}

#[tokio::test]
async fn a_reinstated_node_works_again_on_probation() {
    let stack = Stack::start("").await;
    let (user, mut liar) = user_and_liar(&stack).await;
    catch(&stack, &mut liar).await.kill().await;
    cli(&stack, &user, "reinstate liar").await.assert_fails(2, "0 quarantined nodes");
    assert_eq!(stack.cli(&["reinstate", "liar"]).await.code, Some(0));
    assert_eq!(stack.api.node("liar").await.probation, 10);
    let file = shared_job(50, "");
    let id = user.submit(&file).await;
    send(&mut liar, id, &intent(&file)).await;
    stack.until_any(&format!("muster.jobs WHERE id = '{id}' AND audits_open = 1")).await;
}
