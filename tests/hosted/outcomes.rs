use muster_engine::{Planner, Report};
use muster_protocol::node::Claim;
use muster_protocol::{Completion, Failure, Hash, Outcome, verify_batch};
use sqlx::Row;

use crate::support::{ScriptedNode, Stack, assert_contains, chunked_job, intent, other_numbers};

#[tokio::test]
async fn a_resend_is_idempotent_and_an_altered_one_a_conflict_that_overwrites_nothing() {
    let stack = Stack::start("").await;
    let file = chunked_job(2, 100);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 2).await;
    let id = stack.api.submit(&file).await;
    let claims = node.claims(2).await;
    let honest = ScriptedNode::work(&claims[0], &intent(&file));
    let altered = ScriptedNode::work(&claims[0], &other_numbers(&file));

    assert_eq!(node.complete(&honest).await, Outcome::Accepted);
    assert_eq!(node.complete(&honest).await, Outcome::Idempotent);
    assert_eq!(node.complete(&altered).await, Outcome::Conflict);
    let last = ScriptedNode::work(&claims[1], &intent(&file));
    let verdicts = node.complete_all(vec![last.clone(), last]).await;
    assert_eq!([verdicts[0].outcome(), verdicts[1].outcome()], [Outcome::Accepted, Outcome::Idempotent]);

    stack.api.assert_reference(id, &file).await;
    assert_eq!(node.complete(&honest).await, Outcome::Idempotent);
    assert_eq!(node.complete(&altered).await, Outcome::Conflict);
    assert_eq!(stack.count("muster.evidence WHERE outcome = 'conflict'").await, 1);
    for (outcome, count) in [("accepted", 2), ("idempotent", 3), ("conflict", 2), ("stale", 0)] {
        assert_eq!(stack.api.completions(outcome).await, count, "{outcome}");
    }
}

#[tokio::test]
async fn late_work_is_accepted_while_needed_and_stale_after() {
    let stack = Stack::start("--lease-secs 1").await;
    let file = chunked_job(2, 100);
    let mut late = ScriptedNode::enrol(&stack.api, "late", 2).await;
    let mut heir = ScriptedNode::enrol(&stack.api, "heir", 2).await;
    let id = stack.api.submit(&file).await;
    let mut lapsed = late.claims(2).await;
    let mut inherited = heir.claims(2).await;
    lapsed.sort_by_key(|claim| claim.start);
    inherited.sort_by_key(|claim| claim.start);
    let work = |claim| ScriptedNode::work(claim, &intent(&file));

    assert_eq!(late.complete(&work(&lapsed[0])).await, Outcome::Accepted);
    assert_eq!(heir.beat(&inherited[..1]).await.cancel, [inherited[0].id]);
    assert_eq!(heir.complete(&work(&inherited[0])).await, Outcome::Stale);
    assert_eq!(stack.count("muster.evidence").await, 0);

    assert_eq!(heir.complete(&work(&inherited[1])).await, Outcome::Accepted);
    assert_eq!(late.complete(&ScriptedNode::work(&lapsed[1], &other_numbers(&file))).await, Outcome::Stale);
    assert_eq!(stack.count("muster.evidence WHERE outcome = 'stale'").await, 1);
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn work_on_an_ended_job_or_an_unknown_claim_is_stale() {
    let stack = Stack::start("").await;
    let file = chunked_job(1, 100);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    let id = stack.api.submit(&file).await;
    let completion = ScriptedNode::work(&node.claims(1).await[0], &intent(&file));
    assert_eq!(
        node.complete(&Completion { claim_id: vec![9; 16], ..completion.clone() }).await,
        Outcome::Stale
    );
    stack.api.cancel(id).await;
    assert_eq!(node.complete(&completion).await, Outcome::Stale);
    assert_eq!(stack.count("muster.reports").await, 0);
}

#[tokio::test]
async fn a_malformed_completion_is_refused_alone_with_its_reason() {
    let stack = Stack::start("").await;
    let file = chunked_job(1, 100);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    let id = stack.api.submit(&file).await;
    let claim = node.claims(1).await.remove(0);
    let good = ScriptedNode::work(&claim, &intent(&file));
    let short = ScriptedNode::work(&Claim { end: 99, ..claim.clone() }, &intent(&file));

    let thief = ScriptedNode::enrol(&stack.api, "thief", 1).await;
    assert_contains(&thief.complete_all(vec![good.clone()]).await[0].reason, "another node's");
    assert_eq!(thief.get(&format!("/v1/jobs/{id}/work_context")).await.0, 404);
    assert_eq!(Hash::of(&node.get(&format!("/v1/jobs/{id}/work_context")).await.1), claim.intent_hash);

    let malformed = [
        (short.clone(), "range"),
        (Completion { end: 100, ..short }, "counts other iterations"),
        (Completion { report_hash: vec![0; 32], ..good.clone() }, "hash"),
        (Completion { intent_hash: vec![0; 32], ..good.clone() }, "intent hash"),
        (Completion { engine_version: "formula/0".into(), ..good.clone() }, "engine version"),
        (Completion { job_id: vec![0; 16], ..good.clone() }, "another job"),
        (Completion::new(&claim, Ok(good.report.slice(..50)), 1), "ends too early"),
    ];
    let batch = malformed.iter().map(|(completion, _)| completion.clone()).chain([good]).collect();
    let mut verdicts = node.complete_all(batch).await;
    assert_eq!(verdicts.pop().unwrap().outcome(), Outcome::Accepted);
    for (verdict, (_, reason)) in verdicts.iter().zip(&malformed) {
        assert_eq!(verdict.outcome(), Outcome::Refused);
        assert_contains(&verdict.reason, reason);
    }
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn a_failure_closes_only_its_claim() {
    let stack = Stack::start("").await;
    let file = chunked_job(1, 100);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    let id = stack.api.submit(&file).await;
    let failure = Completion::new(&node.claims(1).await[0], Err(Failure::new("out of \0 memory")), 1);
    assert_eq!(node.complete(&failure).await, Outcome::Accepted);
    assert_eq!(node.complete(&failure).await, Outcome::Idempotent);
    let retry = node.claims(1).await.remove(0);
    assert_eq!(node.complete(&ScriptedNode::work(&retry, &intent(&file))).await, Outcome::Accepted);
    stack.api.assert_reference(id, &file).await;
}

#[tokio::test]
async fn stored_reports_rebuild_the_totals_and_each_stays_checkable() {
    let stack = Stack::start("").await;
    let file = chunked_job(600, 10);
    let _node = stack.node("node").await;
    let id = stack.api.submit(&file).await;
    stack.api.assert_reference(id, &file).await;
    let deployment =
        sqlx::query_scalar("SELECT id FROM muster.deployment").fetch_one(&stack.db).await.unwrap();

    let intent = intent(&file);
    let mut rebuilt = Report::default();
    let rows = "SELECT * FROM muster.reports JOIN muster.signatures ON id = signature_id ORDER BY random()";
    for row in sqlx::query(rows).fetch_all(&stack.db).await.unwrap() {
        let report: Vec<u8> = row.get("report");
        rebuilt.merge(Report::decode(&report).unwrap(), &intent);
        let claim = Claim {
            id: row.get("claim_id"),
            job_id: id,
            intent_hash: intent.hash().parse().unwrap(),
            engine_version: "formula/1".into(),
            variants: vec![0],
            start: row.get::<i64, _>("start_iteration") as u64,
            end: row.get::<i64, _>("end_iteration") as u64,
            owner: None,
            isolate: false,
            steering: String::new(),
        };
        let hashes: Vec<_> =
            row.get::<&[u8], _>("completion_hashes").as_chunks().0.iter().copied().map(Hash).collect();
        assert!(hashes.contains(&Completion::new(&claim, Ok(report.into()), 0).hash()));
        assert!(verify_batch(row.get("node_id"), deployment, &hashes, row.get("signature")));
    }
    let mut planner = Planner::new(intent.into());
    planner.advance(rebuilt);
    assert_eq!(planner.result().digest, stack.api.result(id).await.digest);
}
