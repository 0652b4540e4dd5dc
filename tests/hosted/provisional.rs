//! The figures of jobs that ended without a result.

use muster_engine::{JobResult, Stopped};
use muster_protocol::api::JobStatus;
use muster_protocol::{Completion, Failure, Problem};
use reqwest::Method;

use crate::support::models::{command_job, python};
use crate::support::{Process, ScriptedNode, Stack, assert_contains, chunked_job, intent, job};

#[tokio::test]
async fn a_failed_job_keeps_provisional_figures_and_still_says_that_it_failed() {
    let stack = Stack::start("--retention-secs 1").await;
    let file = chunked_job(2, 100);
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    stack.write("job.toml", &file);
    let mut submitter = Process::start(&mut stack.client(&["submit", "job.toml", "--json"]));
    let first = node.claims(2).await.remove(0);
    let id = first.job_id;
    node.complete(&ScriptedNode::work(&first, &intent(&file))).await;
    for _ in 0..3 {
        let claim = node.claims(1).await.remove(0);
        node.complete(&Completion::new(&claim, Err(Failure::new("it crashed")), 1)).await;
    }

    let submitted = submitter.finish().await;
    submitted.assert_fails(1, "the job failed: it crashed");
    let figures: JobResult = serde_json::from_str(&submitted.stdout).unwrap();
    assert_eq!((figures.provisional, figures.iterations, figures.stopped), (true, 100, None));
    assert_eq!((&figures.digest, &figures.winner), (&None, &None));
    assert!(figures.variants[0].metrics["margin"].mean.is_some());
    assert_contains(figures.warnings.last().unwrap(), "the job failed");

    stack.until_any("muster.jobs WHERE pruned_at IS NOT NULL").await;
    let path = format!("/v1/jobs/{id}/result");
    assert_eq!(stack.api.get::<JobResult>(&format!("{path}?even_if_failed=true")).await, figures);
    let refusal = stack.api.request(Method::GET, &path).send().await.unwrap();
    assert_eq!(refusal.status(), 409);
    assert_eq!(refusal.json::<Problem>().await.unwrap().code, "job_failed");
    assert_eq!(stack.count("muster.results").await, 0);
    let shown = stack.cli(&["result", &id.to_string()]).await;
    shown.assert_fails(1, "the job failed: it crashed");
    assert_contains(&shown.stdout, "margin");
}

#[tokio::test]
async fn a_job_that_fails_at_once_prints_no_figures() {
    let stack = Stack::start("").await;
    let _node = stack.command_node("node").await;
    let id = stack.submit_script(&command_job(10, ""), &python("sys.exit(3)")).await;
    assert_eq!(stack.api.ended(id).await.status, JobStatus::Failed);
    let shown = stack.cli(&["result", &id.to_string(), "--json"]).await;
    shown.assert_fails(1, "the job failed");
    assert_eq!(shown.stdout, "");
}

/// No chunk has too many by itself, so only the planner can tell.
#[tokio::test]
async fn more_crashes_than_are_tolerated_fail_the_job_after_its_last_round() {
    let stack = Stack::start("").await;
    let _node = stack.command_node("node").await;
    let script = python("if i % 20 == 7: sys.exit(3)");
    let tolerating = |share: f64| {
        format!("tolerated_failures = {share}\nschedule.chunk_iterations = 20\n{}", command_job(100, ""))
    };
    let id = stack.submit_script(&tolerating(0.05), &script).await;
    assert_eq!(stack.api.result(id).await.variants[0].invalid, 5);

    let id = stack.submit_script(&tolerating(0.04), &script).await;
    assert_contains(&stack.api.ended(id).await.failure.unwrap().message, "tolerated_failures");
    assert_eq!(stack.count("muster.claims WHERE status = 'failed'").await, 0);
    stack.until_any("muster.failed_figures").await;
    let figures: JobResult = stack.api.get(&format!("/v1/jobs/{id}/result?even_if_failed=true")).await;
    assert_eq!((figures.provisional, figures.digest, figures.iterations), (true, None, 100));
    assert_eq!(figures.variants[0].invalid, 5);
}

#[tokio::test]
async fn a_cancelled_comparison_has_figures_for_all_its_variants() {
    let stack = Stack::start("").await;
    let _node = stack.node("node").await;
    let file = job(1_000_000_000_000, "objective = 'margin'\nsweep.inputs.strength = [3, 4, 6]");
    let id = stack.api.submit(&file).await;
    stack.until_any("muster.jobs WHERE iterations_done > 1000000").await;
    stack.api.cancel(id).await;
    let figures: JobResult = stack.api.get(&format!("/v1/jobs/{id}/result")).await;
    assert_eq!(
        (figures.stopped, figures.winner, figures.variants.len()),
        (Some(Stopped::Cancelled), None, 4)
    );
    for variant in &figures.variants {
        assert!(variant.metrics["margin"].mean.is_some(), "{} has no figures", variant.name);
    }
}
