use muster_protocol::Problem;
use muster_protocol::accounts::TokenPage;
use muster_protocol::api::JobStatus;
use nix::sys::signal::Signal;

use super::{cli, enrol, get, node_of, post};
use crate::support::{Brokers, Stack, assert_contains, chunked_job, job};

#[tokio::test]
async fn a_revoked_node_loses_its_claims_its_stream_and_its_key_on_every_sentinel() {
    let stack = Stack::start("--lease-secs 3600").await;
    let (second, _process) = stack.another_sentinel().await;
    let user = stack.owner("user").await;
    let mut node = node_of(&stack, &user, "node").await;
    node.url = second.url.clone();
    user.submit(&chunked_job(1, 100)).await;
    let held = node.claims(1).await;
    node.beat(&held).await;
    let stream = node.open("/v1/nodes/stream").await;

    cli(&stack, &user, "revoke other").await.assert_fails(2, "0 nodes match");
    assert_eq!(cli(&stack, &user, &format!("revoke {:.8}", node.key.id())).await.code, Some(0));
    assert_eq!(stack.count("muster.claims WHERE status = 'live'").await, 0);
    stream.text().await.unwrap();
    assert_contains(&node.open("/v1/nodes/beacon").await.text().await.unwrap(), Problem::REVOKED_NODE);
    assert_contains(&enrol(&second, "node", &stack.join_token(&user).await).await.1, Problem::REVOKED_NODE);
    assert_eq!(node_of(&stack, &user, "heir").await.claims(1).await[0].start, held[0].start);
}

#[tokio::test]
async fn a_revoked_user_loses_tokens_nodes_jobs_and_streams() {
    let stack = Stack::start("").await;
    let user = stack.owner("user").await;
    let join_token = stack.join_token(&user).await;
    let mut node =
        stack.start_node("node", stack.node_command("node").env("MUSTER_JOIN_TOKEN", &join_token)).await;
    let id = user.submit(&job(1 << 40, "")).await;
    let stream = get(&user, &format!("/v1/jobs/{id}/events")).await;

    assert_eq!(cli(&stack, &stack.api, "user revoke USER").await.code, Some(0));
    assert_eq!(stack.api.job(id).await.status, JobStatus::Cancelled);
    assert!(!stream.text().await.unwrap().contains("cancelled"));
    node.finish().await.assert_fails(1, "this node has been revoked");
    assert_eq!(get(&user, "/v1/me").await.status(), 401);
    assert_contains(&enrol(&stack.api, "new", &join_token).await.1, "join token is revoked");
    cli(&stack, &stack.api, "token create --user user").await.assert_fails(1, "a revoked user");
    let submit = sqlx::query("SELECT muster.submit_job('', 'user')").execute(&stack.db).await;
    assert_contains(&submit.unwrap_err().to_string(), "'user' is revoked");
}

#[tokio::test]
async fn a_quiet_stream_ends_with_its_token() {
    let stack = Stack::start("").await;
    let stream = get(&stack.api, &format!("/v1/jobs/{}/events", stack.api.submit(&job(1, "")).await)).await;
    let token = stack.api.get::<TokenPage>("/v1/tokens").await.tokens[0].id;
    post(&stack.api, &format!("/v1/tokens/{token}/revoke"), "").await;
    assert_contains(&stream.text().await.unwrap(), "pending");
}

#[tokio::test]
async fn centrifugo_disconnects_a_revoked_node() {
    let brokers = Brokers::start().await;
    let stack = Stack::start(&brokers.flags(brokers.centrifugo.port)).await;
    let mut node =
        stack.start_node("node", stack.node_command("node").env("MUSTER_LOG", "muster=debug")).await;
    assert_contains(&node.log(), "over centrifugo");
    // Frozen, it cannot leave by itself.
    node.signal(Signal::SIGSTOP);
    cli(&stack, &stack.api, "revoke node").await;
    node.signal(Signal::SIGCONT);
    let finished = node.finish().await;
    finished.assert_fails(1, "this node has been revoked");
    assert_contains(&finished.stderr, "force disconnect");
}
