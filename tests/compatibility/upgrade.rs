//! What becomes of the jobs and nodes of 0.1, whose method and report format are retired.

use std::path::PathBuf;

use muster_engine::{JobResult, METHOD, Stopped};
use muster_protocol::api::JobStatus;
use muster_protocol::node::Claim;
use muster_protocol::{Completion, Failure, Outcome};
use serde_json::Value;
use sqlx::Row;

use super::stored::{contents, node_command, restore, restore_without_sentinel};
use crate::support::{Process, ScriptedNode, assert_contains, assert_near, in_checkout, intent, reference};

fn release() -> PathBuf {
    in_checkout("tests/compatibility/0.1")
}

#[tokio::test]
async fn a_node_of_an_earlier_release_is_told_to_upgrade_and_fails_no_job() {
    let [(id, file), _] = contents(&release()).unfinished;
    // Node `b` has yet to hand in the two reports that it made.
    let unsent = format!(
        "CREATE TABLE public.unsent AS SELECT * FROM muster.reports WHERE job_id = '{id}';
         DELETE FROM muster.reports WHERE job_id = '{id}';
         UPDATE muster.jobs SET iterations_done = 0, chunks_done = 0 WHERE id = '{id}';
         INSERT INTO muster.claims (id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration,
                                    status, expected_secs, created_at, expires_at)
         SELECT claim_id, job_id, node_id, chunk, round, variants, start_iteration, end_iteration,
                'live', 1, now(), now() + '1 hour' FROM public.unsent"
    );
    let stack = restore(&release(), &unsent).await;
    let mut old = ScriptedNode::unenrolled(&stack.api, "b", 2).await;
    old.heartbeat.features.clear();
    old.heartbeat.sequence = 100;

    let mut held = Vec::new();
    for row in sqlx::query("SELECT * FROM public.unsent").fetch_all(&stack.db).await.unwrap() {
        let claim = Claim {
            id: row.get("claim_id"),
            job_id: id,
            intent_hash: intent(&file).hash().parse().unwrap(),
            engine_version: "formula/1".into(),
            variants: vec![0],
            start: row.get::<i64, _>("start_iteration") as u64,
            end: row.get::<i64, _>("end_iteration") as u64,
            owner: None,
            isolate: false,
            steering: String::new(),
        };
        let report = Completion::new(&claim, Ok(row.get::<Vec<u8>, _>("report").into()), 1);
        assert_eq!(old.complete(&report).await, Outcome::Stale);
        assert_eq!(old.complete(&Completion::new(&claim, Err(Failure::new("no")), 1)).await, Outcome::Stale);
        held.push(claim);
    }
    stack.until_any(&format!("muster.jobs WHERE id = '{id}' AND method = {METHOD}")).await;
    let reply = old.beat(&held).await;
    assert_eq!((reply.cancel.len(), reply.claims.len()), (2, 0));
    assert_contains(&reply.warning.unwrap(), "too old for any job: upgrade it");
    assert_contains(&stack.api.job(id).await.waiting.unwrap(), "it waits for a newer node");

    let _new = stack.start_node("new", &mut node_command(&stack, "new")).await;
    let result = stack.api.assert_digest(id, &file).await;
    assert_eq!(result.method, METHOD);
    assert_contains(
        result.warnings.last().unwrap(),
        "started again, because statistical method 1 was retired",
    );
    assert_eq!(old.beat(&[]).await.claims, []);
}

#[tokio::test]
async fn a_flagged_result_of_an_earlier_method_gains_no_field_and_is_recomputed_whole() {
    let (id, stored) = contents(&release()).finished.remove(0);
    let doubt = format!(
        "UPDATE muster.jobs SET allows_strangers = true WHERE id = '{id}';
         UPDATE muster.contributions SET is_doubted = true, unaudited_iterations = 1 WHERE job_id = '{id}'"
    );
    let stack = restore(&release(), &doubt).await;
    let mut served: Value = stack.api.get(&format!("/v1/jobs/{id}/result")).await;
    let warning = served["warnings"].as_array_mut().unwrap().pop().unwrap();
    assert_contains(warning.as_str().unwrap(), "failed an audit");
    assert_eq!(std::mem::replace(&mut served["audit"]["flagged"], false.into()), true);
    assert_eq!(served, stored);

    let receipt = stack.cli(&["receipt", &id.to_string(), "-o", "-"]).await;
    let last: Value = serde_json::from_str(receipt.output().lines().last().unwrap()).unwrap();
    assert_eq!(last["result"]["variants"], stored["variants"]);
    assert_eq!(last["result"].get("method"), None);

    let _node = stack.start_node("new", &mut node_command(&stack, "new")).await;
    let file = stack.api.get::<Value>(&format!("/v1/jobs/{id}/intent")).await.to_string();
    let second: JobResult = stack.cli(&["recompute", &id.to_string(), "--json"]).await.json();
    assert_eq!((second.digest, second.method, second.audit.revision), (reference(&file).digest, METHOD, 2));
    let first: Value = stack.api.get(&format!("/v1/jobs/{id}/revisions/1")).await;
    assert_eq!(first["variants"], stored["variants"]);
}

/// Its sentinel died before it had stored the figures.
#[tokio::test]
async fn a_job_cancelled_under_an_earlier_method_keeps_figures() {
    let (id, stored) = contents(&release()).finished.remove(0);
    let cancel = format!(
        "UPDATE muster.jobs SET status = 'cancelled' WHERE id = '{id}'; DELETE FROM muster.results WHERE job_id = '{id}'"
    );
    let stack = restore(&release(), &cancel).await;
    let path = format!("/v1/jobs/{id}/result");
    let figures: JobResult = stack.api.get(&path).await;
    assert_eq!(
        (figures.provisional, figures.stopped, figures.iterations),
        (true, Some(Stopped::Cancelled), 1280)
    );
    let weak = stored["variants"][1]["metrics"]["margin"]["mean"].as_f64().unwrap();
    assert_near(figures.variants[1].metrics["margin"].mean, weak, 1e-12);

    stack.execute(&format!("UPDATE muster.jobs SET finished_at = '1900-01-01' WHERE id = '{id}'")).await;
    stack.until_any("muster.jobs WHERE pruned_at IS NOT NULL").await;
    assert_eq!(stack.api.get::<JobResult>(&path).await, figures);
}

#[tokio::test]
async fn a_job_that_failed_under_an_earlier_method_stays_failed() {
    let [(id, _), _] = contents(&release()).unfinished;
    let fail = format!(
        r#"UPDATE muster.jobs SET status = 'failed', has_work = false, finished_at = '1900-01-01',
                                  failure = '{{"message": "it crashed", "log": ""}}' WHERE id = '{id}'"#
    );
    let stack = restore(&release(), &fail).await;
    stack.until_any("muster.jobs WHERE pruned_at IS NOT NULL").await;
    let job = stack.api.job(id).await;
    assert_eq!((job.status, job.method), (JobStatus::Failed, Some(1)));
    let said = stack.cli(&["result", &id.to_string()]).await;
    assert_eq!((said.code, said.stdout.as_str()), (Some(1), ""));
    assert_eq!(said.stderr, "error: the job failed: it crashed\n");
}

#[tokio::test]
async fn an_unfinished_job_that_this_release_refuses_fails_with_the_reason() {
    let [(id, _), _] = contents(&release()).unfinished;
    let spoil = "UPDATE muster.intents
                 SET canonical = convert_to(replace(convert_from(canonical, 'UTF8'), 'margin < 0', 'gone(margin)'), 'UTF8')";
    let stack = restore(&release(), spoil).await;
    let message = stack.api.ended(id).await.failure.unwrap().message;
    assert_contains(&message, "it must start again under this release, which refuses it: metrics.breaks");
    assert_eq!(stack.count("muster.claims WHERE is_chunk_open").await, 0);
}

#[tokio::test]
async fn the_migration_outlasts_a_deadlock_with_a_running_sentinel() {
    let stack = restore_without_sentinel(&release(), "").await;
    // As a heartbeat does: first its node, then jobs. It leaves the finding of the deadlock to the migration.
    let first_half = "BEGIN; SET LOCAL deadlock_timeout = '1 h'; UPDATE muster.nodes SET slots = 1";
    let mut heartbeat = stack.db.begin_with(first_half).await.unwrap();
    let mut migration =
        Process::start(&mut stack.client(&["migrate", "--database-url", &stack.postgres.url()]));
    stack.until_any("pg_locks WHERE NOT granted AND relation = 'muster.nodes'::regclass").await;
    sqlx::query("SELECT FROM muster.jobs").execute(&mut *heartbeat).await.unwrap();
    heartbeat.commit().await.unwrap();
    migration.finish().await.output();
    assert_eq!(stack.count("muster.jobs WHERE method = 1").await, 4);
}
