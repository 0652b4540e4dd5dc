use muster_node_core::{Call, Request};
use muster_protocol::api::NodeStatus;
use muster_protocol::{CompletionBatch, NodeKey, Problem, RequestParts};
use prost::Message;

use crate::support::{Process, ScriptedNode, Stack, chunked_job, intent};

async fn refusal(node: &ScriptedNode, request: Request) -> Problem {
    let (status, body) = node.send(request).await;
    assert_eq!(status, 401);
    serde_json::from_slice(&body).unwrap()
}

#[tokio::test]
async fn missing_forged_altered_and_expired_signatures_get_401() {
    let stack = Stack::start("").await;
    let file = chunked_job(1, 100);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    stack.api.submit(&file).await;
    let completions = vec![ScriptedNode::work(&node.claims(1).await[0], &intent(&file))];
    let call = Call::Complete(completions.clone());
    let good = node.request(&call);
    let stranger = ScriptedNode::unenrolled(&stack.api, "stranger", 1).await;

    let mut forged = stranger.request(&call);
    forged.headers[0] = good.headers[0].clone();
    let mut altered = good.clone();
    altered.body[40] ^= 1;
    let body = CompletionBatch::signed(completions, &NodeKey::from_seed(&[1; 32]), node.deployment.id)
        .encode_to_vec();
    let Request { method, path, .. } = &good;
    let parts = RequestParts {
        deployment: node.deployment.id,
        method,
        path_and_query: path,
        time: node.deployment.time,
        body: &body,
    };
    let forged_batch = Request { headers: node.key.sign_request(parts).into(), body, ..good.clone() };
    let moved = Request { path: format!("{path}?x=1"), ..good.clone() };
    for request in [Request { headers: Vec::new(), ..good.clone() }, forged, altered, forged_batch, moved] {
        assert_eq!(refusal(&node, request).await.code, Problem::BAD_SIGNATURE);
    }
    assert_eq!(refusal(&node, stranger.request(&call)).await.code, Problem::UNKNOWN_NODE);

    let now = node.deployment.time;
    for skew in [-400, 400] {
        node.deployment.time = now + skew;
        let problem = refusal(&node, node.request(&call)).await;
        assert_eq!(problem.code, Problem::CLOCK_SKEW);
        assert!(problem.server_time.unwrap().abs_diff(now) < 100);
    }
    assert_eq!(stack.count("muster.reports").await, 0);
    assert_eq!(node.send(good).await.0, 200);
}

#[tokio::test]
async fn a_replayed_heartbeat_changes_nothing() {
    let stack = Stack::start("").await;
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    stack.api.submit(&chunked_job(1, 100)).await;
    let held = node.claims(1).await;
    let heartbeat = node.next_heartbeat(&held);
    let recorded = node.request(&heartbeat);
    node.send(recorded.clone()).await;
    node.heartbeat.draining = true;
    node.beat(&held).await;

    let rows = "SELECT (nodes, claims)::text FROM muster.nodes, muster.claims";
    let state = async || sqlx::query_scalar::<_, String>(rows).fetch_one(&stack.db).await.unwrap();
    let before = state().await;
    assert_eq!(node.send(recorded).await.0, 200);
    assert_eq!(state().await, before);
    assert_eq!(stack.api.node("node").await.status, NodeStatus::Draining);
}

#[tokio::test]
async fn a_node_needs_a_good_join_token_once() {
    let stack = Stack::start("").await;
    let without_token = || {
        let mut command = stack.node_command("node");
        command.env_remove("MUSTER_JOIN_TOKEN");
        command
    };
    Process::run(&mut without_token()).await.assert_fails(1, "start it with a --join-token");
    Process::run(without_token().args(["--join-token", &stack.api.token]))
        .await
        .assert_fails(1, "join token is not known");

    let mut enrolled = stack.node("node").await;
    Process::run(&mut without_token()).await.assert_fails(1, "another node is using");
    enrolled.kill().await;
    stack.start_node("node", &mut without_token()).await;
    assert_eq!(stack.count("muster.nodes").await, 1);
}
