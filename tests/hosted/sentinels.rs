//! Several sentinels on one database, and what each may answer.

use eventsource_stream::Eventsource;
use futures_util::StreamExt;
use muster_node_core::Call;
use muster_protocol::Outcome;

use crate::support::{Proxy, ScriptedNode, Stack, Upstream, assert_contains, chunked_job, intent, until};

#[tokio::test]
async fn two_sentinels_that_each_take_one_of_the_last_two_chunks_finish_the_job() {
    let stack = Stack::start("").await;
    let file = chunked_job(2, 100);
    let (second, _process) = stack.another_sentinel().await;
    let mut here = ScriptedNode::enrol(&stack.api, "node", 2).await;
    let there = ScriptedNode::enrol(&second, "node", 2).await;
    let id = stack.api.submit(&file).await;
    let completions: Vec<_> =
        here.claims(2).await.iter().map(|claim| ScriptedNode::work(claim, &intent(&file))).collect();

    // Both are held up inside their transactions, as late as can be, and let go together.
    let gate = stack.db.begin_with("BEGIN; LOCK muster.reports IN SHARE MODE").await.unwrap();
    let open_gate = async {
        let waiting =
            "pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%INSERT INTO muster.reports%'";
        stack.until_any(waiting).await;
        until("both to wait", async || stack.count("pg_locks WHERE NOT granted").await >= 2).await;
        gate.commit().await.unwrap();
    };
    let (first, second, ()) =
        tokio::join!(here.complete(&completions[0]), there.complete(&completions[1]), open_gate);
    assert_eq!([first, second], [Outcome::Accepted; 2]);
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn nothing_is_acknowledged_that_fails_to_commit() {
    let stack = Stack::start("").await;
    let file = chunked_job(1, 100);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    let id = stack.api.submit(&file).await;
    let completion = ScriptedNode::work(&node.claims(1).await[0], &intent(&file));
    let fail_commits = "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
        CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON muster.reports INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse()";
    sqlx::raw_sql(fail_commits).execute(&stack.db).await.unwrap();
    assert_eq!(node.send(node.request(&Call::Complete(vec![completion.clone()]))).await.0, 503);
    sqlx::raw_sql("DROP FUNCTION refuse CASCADE").execute(&stack.db).await.unwrap();
    assert_eq!(node.complete(&completion).await, Outcome::Accepted);
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn nodes_move_between_sentinels_behind_a_load_balancer() {
    let mut stack = Stack::start("").await;
    let file = chunked_job(200, 100_000);
    let (second, _process) = stack.another_sentinel().await;
    let balancer = Proxy::start(vec![Upstream::Port(stack.api.port()), Upstream::Port(second.port())]).await;
    let url = format!("http://127.0.0.1:{}", balancer.port);
    let _node = stack.start_node("node", stack.node_command("node").env("MUSTER_URL", url)).await;
    let id = stack.api.submit(&file).await;
    stack.until_any("muster.reports").await;
    stack.sentinel.kill().await;
    second.assert_reference(id, &file).await;
    assert_eq!(second.metric("reclaims_total").await, 0);
}

#[tokio::test]
async fn a_builtin_stream_hears_of_work_that_another_sentinel_has_for_it() {
    let stack = Stack::start("").await;
    let (second, _process) = stack.another_sentinel().await;
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    let id = stack.api.submit(&chunked_job(1, 100)).await;
    node.claims(1).await;
    let mut pushes = node.open("/v1/nodes/stream").await.bytes_stream().eventsource();
    second.cancel(id).await;
    assert_contains(&pushes.next().await.unwrap().unwrap().data, "poll");
}
