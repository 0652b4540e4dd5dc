use futures_util::StreamExt;
use muster_engine::JobResult;
use muster_protocol::node::Push;

use crate::support::{Server, Stack, assert_near, example, job};

/// On one node and on three, with two fixed chunk sizes and adaptive ones.
pub(super) async fn every_fleet_gives_the_reference(stack: &Stack, beacon: &str) {
    let mut nodes = Vec::new();
    for fleet in [1, 3] {
        while nodes.len() < fleet {
            let name = format!("node-{}", nodes.len());
            nodes.push(stack.node(&name).await);
            assert_eq!(stack.api.node(&name).await.beacon.unwrap(), beacon);
        }
        for schedule in ["schedule.chunk_iterations = 7777", "schedule.chunk_iterations = 100_000", ""] {
            let file = job(1_000_003, schedule);
            let id = stack.api.submit(&file).await;
            stack.api.assert_reference(id, &file).await;
            assert_eq!(
                stack.count(&format!("muster.contributions WHERE job_id = '{id}'")).await,
                fleet as i64
            );
        }
    }
    assert_eq!(stack.api.completions("conflict").await + stack.api.completions("refused").await, 0);
}

#[tokio::test]
async fn one_digest_over_the_builtin_beacon() {
    every_fleet_gives_the_reference(&Stack::start("").await, "builtin").await;
}

#[tokio::test]
async fn one_digest_over_nats() {
    let nats = Server::nats().await;
    let mut pushes =
        async_nats::connect(nats.url("nats")).await.unwrap().subscribe("muster.chunks.*").await.unwrap();
    every_fleet_gives_the_reference(
        &Stack::start(&format!("--beacon nats --nats-url {}", nats.url("nats"))).await,
        "nats",
    )
    .await;
    let push = serde_json::from_slice(&pushes.next().await.unwrap().payload).unwrap();
    assert!(matches!(push, Push::Claims { .. }));
}

#[tokio::test]
async fn the_examples_give_their_published_answers_locally_and_hosted() {
    let stack = Stack::start("").await;
    let _node = stack.node("node").await;
    let answer = async |name: &str| {
        let path = example(name).to_string_lossy().into_owned();
        let local: JobResult = stack.cli(&["run", &path, "--json"]).await.json();
        assert_eq!(stack.cli(&["submit", &path, "--json"]).await.json::<JobResult>(), local);
        local.variants[0].metrics.clone()
    };

    let viscosity = &answer("viscometer.toml").await["viscosity"];
    assert_near(viscosity.mean, 5.82, 0.015);
    assert_near(viscosity.std_dev, 1.11, 0.015);
    assert_near(viscosity.quantiles["0.025"], 4.05, 0.015);
    assert_near(viscosity.quantiles["0.975"], 8.39, 0.015);

    let total = &answer("four-uniforms.toml").await["total"];
    assert_near(total.mean, 0.0, 0.005);
    assert_near(total.std_dev, 2.0, 0.005);
    assert_near(total.quantiles["0.025"], -3.88, 0.005);
    assert_near(total.quantiles["0.975"], 3.88, 0.005);

    let circuit = answer("impedance.toml").await;
    for (name, mean, std_dev) in
        [("resistance", 127.732, 0.071), ("reactance", 219.847, 0.295), ("impedance", 254.260, 0.236)]
    {
        assert_near(circuit[name].mean, mean, 0.001);
        assert_near(circuit[name].std_dev, std_dev, 0.001);
    }
}
