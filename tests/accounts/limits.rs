use futures_util::future::join_all;
use muster_protocol::Hash;
use reqwest::{Method, Response};

use super::{cli, enrol, get, node_of, post};
use crate::support::{ScriptedNode, Stack, assert_contains, job, until};

/// Every other answer must be a 429 that says when to come back.
#[track_caller]
fn granted(answers: &[Response]) -> usize {
    let refused: Vec<_> = answers.iter().filter(|answer| !answer.status().is_success()).collect();
    for answer in &refused {
        assert!(answer.status() == 429 && answer.headers().contains_key("retry-after"), "{answer:?}");
    }
    answers.len() - refused.len()
}

#[tokio::test]
async fn quotas_hold_in_a_race_between_sentinels() {
    let flags = "--max-unfinished-jobs 3 --max-artifact-mb 1 --max-nodes 2 --max-tokens 4 \
                 --max-user-streams 2 --max-node-streams 1";
    let stack = Stack::start(flags).await;
    let file = job(10, "");
    let (second, _process) = stack.another_sentinel().await;
    let user = stack.owner("user").await;
    let both = [user.clone(), second.with_token(user.token.clone())];
    let racers = || both.iter().cycle().take(8);

    let first = user.submit(&file).await;
    assert_eq!(granted(&join_all(racers().map(|api| post(api, "/v1/jobs", &file))).await), 2);
    let from_sql =
        async || sqlx::query("SELECT muster.submit_job($1, 'user')").bind(&file).execute(&stack.db).await;
    assert_contains(&from_sql().await.unwrap_err().to_string(), "3 unfinished jobs");
    stack.write("job.toml", &file);
    cli(&stack, &user, "submit job.toml").await.assert_fails(1, "3 unfinished jobs");
    assert_eq!(granted(&join_all([0; 4].map(|_| post(&stack.api, "/v1/jobs", &file))).await), 4);

    let events = format!("/v1/jobs/{first}/events");
    assert_eq!(granted(&join_all(racers().map(|api| get(api, &events))).await), 2);
    until("closed streams to make room", async || get(&user, &events).await.status() == 200).await;
    user.cancel(first).await;
    assert_eq!(join_all([0; 4].map(|_| from_sql())).await.iter().flatten().count(), 1);

    let uploads = racers().zip(0..).map(async |(api, byte)| {
        let contents = vec![byte; 300_000];
        api.request(Method::PUT, &format!("/v1/artifacts/{}", Hash::of(&contents)))
            .body(contents)
            .send()
            .await
            .unwrap()
    });
    assert_eq!(granted(&join_all(uploads).await), 3);

    let node = node_of(&stack, &user, "node").await;
    let join_token = stack.join_token(&user).await;
    assert_eq!(granted(&join_all([0; 3].map(|_| node.open("/v1/nodes/stream"))).await), 1);
    let answers =
        join_all(racers().zip(["a", "b", "c"]).map(|(api, name)| enrol(api, name, &join_token))).await;
    assert_eq!(answers.iter().filter(|answer| answer.0 == 429).count(), 2);
    assert_eq!(granted(&join_all(racers().map(|api| post(api, "/v1/tokens", "{}"))).await), 1);
}

#[tokio::test]
async fn rates_bind_users_and_their_nodes_and_the_cli_waits() {
    let stack = Stack::start("--max-user-rate 2 --max-node-rate 2").await;
    let user = stack.owner("user").await;
    let node = node_of(&stack, &user, "node").await;
    let trusted = ScriptedNode::enrol(&stack.api, "own", 1).await;
    assert!(granted(&join_all([0; 30].map(|_| node.open("/v1/nodes/beacon"))).await) < 30);
    assert_eq!(granted(&join_all([0; 30].map(|_| trusted.open("/v1/nodes/beacon"))).await), 30);
    assert_eq!(granted(&join_all([0; 30].map(|_| get(&stack.api, "/v1/me"))).await), 30);
    assert!(granted(&join_all([0; 30].map(|_| get(&user, "/v1/me"))).await) < 30);
    for finished in join_all([0; 3].map(|_| cli(&stack, &user, "token create"))).await {
        assert_eq!(finished.code, Some(0), "{finished:?}");
    }
}
