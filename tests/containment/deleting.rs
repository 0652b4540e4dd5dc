//! `muster delete`, and files that no job needs.

use muster_protocol::Hash;
use reqwest::Method;

use crate::support::models::{command_job, python};
use crate::support::{Stack, chunked_job, until};

const TABLES_OF_JOBS: [&str; 11] = [
    "jobs",
    "results",
    "rounds",
    "reports",
    "signatures",
    "contributions",
    "shares",
    "intents",
    "job_files",
    "uploads",
    "artifacts",
];

#[tokio::test]
async fn deleting_a_job_takes_all_that_only_it_needed() {
    let stack = Stack::start("").await;
    let _node = stack.command_node("node").await;
    let first = stack.submit_script(&command_job(20, ""), &python("")).await;
    let second = stack.submit_script(&command_job(20, ""), &python("")).await;
    let result = stack.api.result(first).await;
    stack.api.result(second).await;
    let share = stack.api.request(Method::POST, &format!("/v1/jobs/{first}/share")).send().await.unwrap();
    assert!(share.status().is_success());

    stack.cli(&["delete", &first.to_string()]).await.output();
    stack.cli(&["result", &first.to_string()]).await.assert_fails(1, "there is no job");
    assert_eq!(stack.api.result(second).await, result);
    stack.cli(&["receipt", &second.to_string(), "-o", "receipt.jsonl"]).await.output();
    stack.cli(&["verify", "receipt.jsonl"]).await.output();

    stack.cli(&["delete", &second.to_string()]).await.output();
    for table in TABLES_OF_JOBS {
        assert_eq!(stack.count(&format!("muster.{table}")).await, 0, "{table}");
    }
    let again = stack.submit_script(&command_job(20, ""), &python("")).await;
    assert_eq!(stack.api.result(again).await, result);
}

#[tokio::test]
async fn a_job_must_end_before_it_is_deleted() {
    let stack = Stack::start("").await;
    let id = stack.api.submit(&chunked_job(1, 10)).await;
    stack.cli(&["delete", &id.to_string()]).await.assert_fails(1, "cancel it first");
    stack.api.cancel(id).await;
    stack.cli(&["delete", &id.to_string()]).await.output();
    assert_eq!(stack.count("muster.jobs").await, 0);
}

#[tokio::test]
async fn an_old_upload_goes_unless_a_job_of_its_owner_needs_it() {
    let stack = Stack::start("").await;
    let script = python("");
    stack.submit_script(&command_job(20, ""), &script).await;
    let user = stack.owner("user").await;
    let upload = async |contents: &str| {
        let path = format!("/v1/artifacts/{}", Hash::of(contents.as_bytes()));
        user.request(Method::PUT, &path)
            .body(contents.to_owned())
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap();
    };
    upload(&script).await;
    upload("forgotten").await;
    upload("recent").await;
    stack.execute("UPDATE muster.uploads SET uploaded_at = now() - interval '8 days' WHERE hash <> sha256('recent')").await;

    until("two uploads to go", async || stack.count("muster.uploads").await == 2).await;
    assert_eq!(stack.count("muster.artifacts WHERE hash <> sha256('forgotten')").await, 2);
    assert_eq!(stack.count("muster.artifacts").await, 2);
}
