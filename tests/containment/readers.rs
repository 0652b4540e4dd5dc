//! Many readers, slow readers, and values of many parts.

use futures_util::future::join_all;
use muster_engine::JobResult;
use muster_protocol::Hash;
use reqwest::Method;

use crate::support::{ScriptedNode, Stack, intent, job};

const COUNT_PAGES: &str = "
    CREATE SEQUENCE pages;
    ALTER TABLE muster.rounds RENAME TO uncounted_rounds;
    CREATE VIEW muster.rounds AS SELECT * FROM muster.uncounted_rounds
    WHERE (SELECT CASE WHEN current_query() LIKE '%array_agg(report)%' THEN nextval('pages') > 0 ELSE true END)";

#[tokio::test]
async fn many_readers_of_a_running_job_merge_its_reports_once_and_replay_no_round() {
    let stack = Stack::start("").await;
    let file = job(1_000_000, "objective = 'margin'\ntarget_error = 0.0001\nschedule.chunk_iterations = 1e6");
    let id = stack.api.submit(&file).await;
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    let mut done = 0;
    for _ in 0..3 {
        let claim = node.claims(1).await.remove(0);
        node.complete(&ScriptedNode::work(&claim, &intent(&file))).await;
        done = claim.end;
    }
    node.claims(1).await;
    stack.execute(COUNT_PAGES).await;

    let path = format!("/v1/jobs/{id}/result");
    for result in join_all((0..30).map(|_| stack.api.get::<JobResult>(&path))).await {
        assert!(result.provisional && result.iterations == done, "{result:?}");
    }
    assert_eq!(stack.count("pages WHERE is_called AND last_value = 1").await, 1);
}

#[tokio::test]
async fn a_result_of_many_parts_is_the_reference() {
    let stack = Stack::start("").await;
    let _node = stack.node("node").await;
    let sweep = "sweep.inputs.strength.normal.mean = { from = 1, to = 2, steps = 400 }";
    let file = job(600, &format!("objective = 'margin'\nstrategy = 'tournament'\n{sweep}"));
    let id = stack.api.submit(&file).await;
    stack.api.assert_reference(id, &file).await;
    stack.until_any("muster.results WHERE octet_length(result::text) > 600000").await;
    stack.cli(&["receipt", &id.to_string(), "-o", "receipt.jsonl"]).await.output();
    stack.cli(&["verify", "receipt.jsonl"]).await.output();
}

#[tokio::test]
async fn files_of_any_size_come_back_whole_and_stalled_readers_hold_no_connection() {
    let stack = Stack::start("").await;
    let mut random = fastrand::Rng::with_seed(1);
    let mut path = String::new();
    for size in [0, 1, 3 << 16, 1 << 18, (3 << 17) + 1, 24 << 20] {
        let mut contents = vec![0; size];
        random.fill(&mut contents);
        path = format!("/v1/artifacts/{}", Hash::of(&contents));
        let upload = stack.api.request(Method::PUT, &path).body(contents.clone()).send().await.unwrap();
        assert_eq!(upload.status(), 204);
        let download = stack.api.request(Method::GET, &path).send().await.unwrap();
        assert!(download.bytes().await.unwrap() == contents, "{size} bytes");
    }
    assert_eq!(stack.count("muster.parts").await, 0);

    // While the table is locked, only a reader that needs no connection can be served.
    let mut lock = stack.db.begin().await.unwrap();
    sqlx::query("LOCK muster.artifacts").execute(&mut *lock).await.unwrap();
    let stalled = join_all((0..20).map(|_| stack.api.request(Method::GET, &path).send())).await;
    assert!(stalled.iter().all(|response| response.as_ref().unwrap().status() == 200));
    stack.api.submit(&job(10, "")).await;
}
