//! `muster extend`.

use muster_engine::{JobResult, Stopped};
use muster_protocol::JobId;
use serde_json::Value;

use crate::support::models::{command_job, python};
use crate::support::{Finished, Stack, job, reference};

const STUDY: &str = "objective = 'margin'\ntails = [0.01]\nvariants.b.inputs.strength.normal.mean = 5.1";

async fn extend(stack: &Stack, id: JobId, flags: &[&str]) -> Finished {
    stack.cli(&[&["extend", &id.to_string(), "--json"], flags].concat()).await
}

#[tokio::test]
async fn an_extended_job_has_the_digest_of_one_that_asked_for_as_much() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let id = stack.api.submit(&job(100, STUDY)).await;
    let first = stack.api.result(id).await;
    for iterations in [5000, 1_000_003] {
        let extended: JobResult = extend(&stack, id, &["--iterations", &iterations.to_string()]).await.json();
        assert_eq!(extended.digest, reference(&job(iterations, STUDY)).digest);
    }
    assert_eq!(stack.api.get::<JobResult>(&format!("/v1/jobs/{id}/revisions/1")).await.digest, first.digest);

    assert_eq!(stack.cli(&["receipt", &id.to_string(), "-o", "r"]).await.code, Some(0));
    let said: Value = stack.cli(&["verify", "r", "--recompute", "all", "--json"]).await.json();
    assert_eq!(said["result"]["digest"].as_str(), stack.api.result(id).await.digest.as_deref());
}

#[tokio::test]
async fn a_tighter_target_stops_where_it_would_have_from_the_start() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let with_target = |target: &str| job(100_000_000, &format!("target_error = '{target}'\n{STUDY}"));
    let id = stack.api.submit(&with_target("0.5%")).await;
    stack.api.result(id).await;
    let extended: JobResult = extend(&stack, id, &["--target-error", "0.05%"]).await.json();
    assert_eq!(extended.stopped, Some(Stopped::TargetError));
    assert_eq!(extended.digest, reference(&with_target("0.05%")).digest);
}

#[tokio::test]
async fn no_iteration_or_probe_runs_twice() {
    let stack = Stack::start("").await;
    let _node = stack.command_node("a").await;
    let log = stack.home().join("asked");
    let script = python(&format!("open({log:?}, 'a').write(f'{{i}} {{x}}\\n')"));
    let id = stack.submit_script(&command_job(300, ""), &script).await;
    stack.api.result(id).await;
    let before = std::fs::read_to_string(&log).unwrap();
    std::fs::remove_file(&log).unwrap();

    let extended: JobResult = extend(&stack, id, &["--iterations", "1000"]).await.json();
    let after = std::fs::read_to_string(&log).unwrap();
    assert!(
        after.lines().count() >= 700 && after.lines().all(|line| !before.lines().any(|done| done == line))
    );
    let whole = stack.submit_script(&command_job(1000, ""), &script).await;
    assert_eq!(extended.digest, stack.api.result(whole).await.digest);
}

#[tokio::test]
async fn what_cannot_go_on_says_why_and_stays_as_it_was() {
    let stack = Stack::start("").await;
    let id = stack.api.submit(&job(1000, "")).await;
    extend(&stack, id, &["--iterations", "2000"]).await.assert_fails(1, "still running");
    let _node = stack.node("a").await;
    let result = stack.api.result(id).await;
    extend(&stack, id, &["--iterations", "1000"]).await.assert_fails(2, "has run 1000 already");
    assert_eq!(stack.api.result(id).await, result);

    let raced = stack.api.submit(&job(1000, &format!("strategy = 'tournament'\n{STUDY}"))).await;
    stack.api.result(raced).await;
    extend(&stack, raced, &["--iterations", "1e6"]).await.assert_fails(2, "tournament");
}
