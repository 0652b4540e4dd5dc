use std::path::Path;

use muster_protocol::api::{JobBeacon, JobStatus, JobUpdate};
use muster_protocol::node::BeaconAccess;
use reqwest::Method;
use serde_json::Value;
use tokio::process::Command;

use super::one_answer::every_fleet_gives_the_reference;
use crate::support::{Brokers, Process, ScriptedNode, Stack, assert_contains, chunked_job, job, until};

async fn start(flags: &str) -> (Brokers, Stack) {
    let brokers = Brokers::start().await;
    let stack = Stack::start(&format!("{flags} {}", brokers.flags(brokers.centrifugo.port))).await;
    (brokers, stack)
}

/// The official JavaScript client.
fn follow(access: &JobBeacon) -> Process {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/centrifuge/follow.mjs");
    Process::start(Command::new("node").arg(script).arg(serde_json::to_string(access).unwrap()))
}

#[tokio::test]
async fn one_digest_over_centrifugo() {
    let (_brokers, stack) = start("").await;
    every_fleet_gives_the_reference(&stack, "centrifugo").await;
}

#[tokio::test]
async fn a_node_refreshes_its_token_answers_pings_and_hears_pushes() {
    let (_brokers, stack) = start("--centrifugo-token-secs 4").await;
    let node = stack.start_node("node", stack.node_command("node").env("MUSTER_LOG", "muster=trace")).await;
    stack.until_any("muster.nodes WHERE last_seen_at - enrolled_at > '10 s'").await;
    stack.api.result(stack.api.submit(&job(10, "")).await).await;
    assert_contains(&node.log(), "heard a push");
    assert_eq!(node.log().matches("hearing pushes").count(), 1);
}

#[tokio::test]
async fn the_official_client_follows_a_job_with_its_owners_token() {
    let (_brokers, stack) = start("").await;
    let owner = stack.owner("owner").await;
    let other = stack.owner("other").await;
    let id = owner.submit(&chunked_job(100, 100_000)).await;
    assert_eq!(
        other.request(Method::GET, &format!("/v1/jobs/{id}/beacon")).send().await.unwrap().status(),
        404
    );
    let others: JobBeacon = other.get(&format!("/v1/jobs/{}/beacon", other.submit(&job(1, "")).await)).await;
    assert_contains(
        &follow(&JobBeacon { channel: format!("jobs:{id}"), ..others }).finish().await.stdout,
        "refused",
    );

    let mut client = follow(&owner.get(&format!("/v1/jobs/{id}/beacon")).await);
    client.logs("subscribed").await;
    let _node = stack.node("node").await;
    let printed = client.finish().await.stdout;
    let updates: Vec<JobUpdate> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let first = updates[0];
    let last = updates[updates.len() - 1];
    assert_eq!(
        (first.status, last.status, last.progress.done),
        (JobStatus::Running, JobStatus::Completed, 10_000_000)
    );
}

#[tokio::test]
async fn one_nodes_token_cannot_read_anothers_channels() {
    let (_brokers, stack) = start("").await;
    let nosy = ScriptedNode::enrol(&stack.api, "nosy", 1).await;
    let other = ScriptedNode::enrol(&stack.api, "other", 1).await;
    let BeaconAccess::Centrifugo { url, token } =
        serde_json::from_slice(&nosy.get("/v1/nodes/beacon").await.1).unwrap()
    else {
        panic!("the beacon is not Centrifugo")
    };
    let job = stack.api.submit(&job(1, "")).await;
    for channel in
        [format!("chunks:{}", other.key.id()), format!("nodes:{}", other.key.id()), format!("jobs:{job}")]
    {
        for (subscription_token, refusal) in [("", "permission denied"), (token.as_str(), "refused")] {
            let url = url.clone();
            let channel = channel.clone();
            let connection_token = token.clone();
            let access =
                JobBeacon { url, channel, connection_token, subscription_token: subscription_token.into() };
            let attempt = follow(&access).finish().await;
            assert!(
                attempt.stdout.contains(refusal) && !attempt.stderr.contains("subscribed"),
                "{attempt:?}"
            );
        }
    }
}

#[tokio::test]
async fn presence_hastens_a_lost_nodes_chunks_and_leases_still_decide() {
    let (mut brokers, stack) = start("--lease-secs 3600").await;
    let mut node = stack.node("node").await;
    stack.api.submit(&chunked_job(1, 1 << 40)).await;
    stack.until_any("muster.claims WHERE expires_at > now() + '1 min'").await;

    // Redis forgets everyone, so the node seems gone, and its heartbeats say otherwise.
    brokers.redis.process.kill().await;
    brokers.redis.start_again().await;
    let since = sqlx::query_scalar::<_, String>("SELECT now()::text").fetch_one(&stack.db).await.unwrap();
    stack.until_any(&format!("muster.nodes WHERE last_seen_at - '{since}' > '8 s'")).await;
    assert_eq!(stack.api.metric("reclaims_total").await, 0);

    node.kill().await;
    stack.until_any("muster.claims WHERE status = 'lapsed'").await;
}

#[tokio::test]
async fn jobs_finish_while_centrifugo_or_its_broker_is_down() {
    let (mut brokers, stack) = start("").await;
    let _node = stack.node("node").await;
    let file = chunked_job(20, 1000);
    brokers.nats.process.kill().await;
    until("degraded health", async || stack.api.get::<Value>("/readyz").await["beacon"] == false).await;
    stack.api.assert_reference(stack.api.submit(&file).await, &file).await;

    brokers.centrifugo.process.kill().await;
    stack.until_any("muster.nodes WHERE beacon = 'builtin'").await;
    stack.api.assert_reference(stack.api.submit(&file).await, &file).await;

    brokers.nats.start_again().await;
    brokers.centrifugo.start_again().await;
    stack.until_any("muster.nodes WHERE beacon = 'centrifugo'").await;
    until("good health", async || stack.api.get::<Value>("/readyz").await["status"] == "ok").await;
}
