//! Nodes and sentinels of several releases in one fleet.

use muster_engine::{Chunk, Host, METHOD, Watch, Workspace, features, first_method};
use muster_protocol::api::JobStatus;
use muster_protocol::{Completion, Outcome};

use crate::accounts::node_of;
use crate::support::{ScriptedNode, Stack, all_features, assert_contains, chunked_job, intent, job};

const TOLERANT: &str = "tolerated_failures = 0.01\nschedule.priority = 9";

fn forget_tolerance(node: &mut ScriptedNode) {
    node.heartbeat.features.retain(|feature| feature != features::TOLERATED_FAILURES);
}

#[tokio::test]
async fn jobs_that_need_a_newer_node_say_so_and_hide_no_other() {
    let stack = Stack::start("").await;
    let mut node = ScriptedNode::enrol(&stack.api, "older", 1).await;
    forget_tolerance(&mut node);
    let advice = "gets no job that needs `tolerated_failures`: upgrade it";
    assert_contains(&node.beat(&[]).await.warning.unwrap(), advice);
    let listed = stack.cli(&["nodes"]).await;
    assert_contains(listed.output(), &node.heartbeat.features.join(" "));
    assert_contains(listed.output(), advice);

    let first = stack.api.submit(&job(10, TOLERANT)).await;
    for _ in 0..40 {
        stack.api.submit(&job(10, TOLERANT)).await;
    }
    let plain = stack.api.submit(&job(10, "")).await;
    let claims = node.claims(1).await;
    assert!(claims.iter().all(|claim| claim.job_id == plain));
    let waiting = stack.api.job(first).await;
    assert_eq!(waiting.waiting.unwrap(), "it waits for a newer node, with `tolerated_failures`: upgrade one");
    assert!(waiting.features.iter().any(|feature| feature == features::TOLERATED_FAILURES));

    let _newer = stack.node("newer").await;
    stack.api.assert_reference(first, &job(10, TOLERANT)).await;
    let newer = stack.api.node("newer").await;
    assert_eq!((newer.features, newer.reason), (all_features(), None));
}

#[tokio::test]
async fn an_audit_waits_for_an_auditor_that_can_read_the_job() {
    let stack = Stack::start("").await;
    let file = job(10, "tolerated_failures = 0.01\nschedule = { strangers = true, audit = 1.0 }");
    let mut auditor = ScriptedNode::enrol(&stack.api, "auditor", 1).await;
    let mut stranger = node_of(&stack, &stack.owner("guest").await, "stranger").await;
    forget_tolerance(&mut auditor);
    auditor.beat(&[]).await;
    let id = stack.api.submit(&file).await;
    let claim = stranger.claims(1).await.remove(0);
    assert_eq!(stranger.complete(&ScriptedNode::work(&claim, &intent(&file))).await, Outcome::Accepted);

    // A pass that serves the auditor has seen the audit too.
    let plain = stack.api.submit(&job(10, "")).await;
    assert!(auditor.claims(1).await.iter().all(|claim| claim.job_id == plain));
    assert_contains(
        &stack.api.job(id).await.waiting.unwrap(),
        "wait for an auditor: that takes a newer node",
    );

    stack.api.cancel(plain).await;
    auditor.heartbeat.features = all_features();
    let audit = auditor.claims(1).await.remove(0);
    assert_eq!((audit.job_id, audit.start, audit.end), (id, claim.start, claim.end));
}

#[tokio::test]
async fn a_node_that_comes_back_older_loses_its_claims() {
    let stack = Stack::start("--lease-secs 3600").await;
    let file = chunked_job(1, 10);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    let id = stack.api.submit(&file).await;
    let held = node.claims(1).await;
    node.beat(&held).await;
    node.heartbeat.features.clear();
    assert_eq!(node.beat(&[]).await.claims, []);
    assert_eq!(stack.count("muster.claims WHERE status = 'live'").await, 0);

    let chunk = Chunk::new(vec![0], 0..10);
    let workspace = &mut Workspace::new(Host::default());
    let old_format = first_method::recompute(&intent(&file), &chunk, workspace, &Watch::default()).unwrap();
    assert_eq!(node.complete(&Completion::new(&held[0], Ok(old_format.into()), 1)).await, Outcome::Refused);
    let _other = stack.node("other").await;
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn a_sentinel_leaves_jobs_of_a_later_method_alone() {
    let stack = Stack::start("--retention-secs 1").await;
    let file = chunked_job(1, 10);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    let whole = stack.api.submit(&file).await;
    let claim = node.claims(1).await.remove(0);
    node.heartbeat.draining = true;
    node.beat(std::slice::from_ref(&claim)).await;
    let queued = stack.api.submit(&file).await;
    let cancelled = stack.api.submit(&file).await;
    stack.execute("UPDATE muster.jobs SET method = method + 1").await;
    assert_eq!(node.complete(&ScriptedNode::work(&claim, &intent(&file))).await, Outcome::Accepted);
    stack.api.cancel(cancelled).await;

    // By the time that a job of its own is pruned, every loop has passed them.
    let _worker = stack.node("worker").await;
    let own = stack.api.submit(&file).await;
    stack.until_any(&format!("muster.jobs WHERE id = '{own}' AND pruned_at IS NOT NULL")).await;
    assert_eq!(stack.count("muster.jobs WHERE pruned_at IS NOT NULL OR generation > 0").await, 1);
    assert_eq!(stack.count("muster.results").await, 1);
    assert_eq!(stack.api.job(whole).await.status, JobStatus::Running);
    let waiting = stack.api.job(queued).await;
    assert_eq!(waiting.status, JobStatus::Pending);
    assert_contains(
        &waiting.waiting.unwrap(),
        &format!("a newer sentinel, with statistical method {}", METHOD + 1),
    );

    stack.execute(&format!("UPDATE muster.jobs SET method = {METHOD}")).await;
    for id in [whole, queued] {
        stack.api.assert_reference(id, &file).await;
    }
}
