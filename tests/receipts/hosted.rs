use muster_protocol::{JobId, Problem};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use super::forger::{parse, text};
use crate::support::models::{command_job, module, python, wasm_job};
use crate::support::{Api, Finished, Process, Stack, assert_contains, chunked_job, job, muster, until};

async fn save(stack: &Stack, id: JobId) -> Finished {
    stack.cli(&["receipt", &id.to_string(), "-o", "r"]).await
}

/// With no address and no token.
async fn verify(stack: &Stack, flags: &[&str]) -> Finished {
    Process::run(muster(stack.home()).args(["verify", "r"]).args(flags)).await
}

async fn refusal(api: &Api, id: JobId) -> (u16, String) {
    let response = api.request(Method::GET, &format!("/v1/jobs/{id}/receipt")).send().await.unwrap();
    let problem: Problem = response.json().await.unwrap();
    (problem.status, problem.code)
}

async fn sql(stack: &Stack, statements: &str) {
    sqlx::raw_sql(AssertSqlSafe(statements.to_owned())).execute(&stack.db).await.unwrap();
}

#[tokio::test]
async fn a_fleets_receipt_verifies_until_its_chunks_are_pruned() {
    let stack = Stack::start("").await;
    let more = "objective = 'margin'\nstrategy = 'tournament'\nschedule.chunk_iterations = 8\nvariants.b.inputs.strength = 5.01";
    let id = stack.api.submit(&job(1200, more)).await;
    assert_eq!(refusal(&stack.api, id).await, (409, "job_not_completed".to_owned()));
    let _nodes = (stack.node("a").await, stack.node("b").await);
    let result = stack.api.result(id).await;
    assert_eq!(refusal(&stack.owner("eve").await, id).await.0, 404);

    // Gaps in the numbering, and what only a sentinel can know, change nothing.
    sql(&stack, "UPDATE muster.reports SET sequence = 1000 * sequence + 100000, chunk = -1 - 2 * chunk")
        .await;
    sql(
        &stack,
        r#"UPDATE muster.results SET result = (result::jsonb || '{"audit": {}, "warnings": ["w"]}')::json"#,
    )
    .await;
    assert_eq!(save(&stack, id).await.code, Some(0));
    let said: Value = verify(&stack, &["--recompute", "all", "--json"]).await.json();
    assert_eq!(said["result"]["digest"], json!(result.digest));
    let chunks = stack.count("muster.reports").await;
    assert!(chunks > 256, "a receipt of one page would show less");
    assert_eq!(said["recomputed"]["chunks"], chunks);
    let signer: muster_protocol::NodeId = serde_json::from_value(said["nodes"][0]["node"].clone()).unwrap();
    assert!([stack.api.node("a").await.id, stack.api.node("b").await.id].contains(&signer));

    sql(&stack, "DELETE FROM muster.reports WHERE chunk = -1").await;
    assert_eq!(refusal(&stack.api, id).await, (410, "job_pruned".to_owned()));
    save(&stack, id).await.assert_fails(1, "pruned");
    assert_contains(&verify(&stack, &[]).await.stdout, &signer.to_string());
    std::fs::remove_file(stack.home().join("r")).unwrap();
    assert_contains(&save(&stack, id).await.stderr, "warning: the fleet had pruned");
    assert_eq!(verify(&stack, &["--recompute", "all"]).await.code, Some(0));
}

#[tokio::test]
async fn a_receipt_that_breaks_off_leaves_no_file() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    for (change, reason) in [
        ("DELETE FROM muster.reports WHERE sequence = 290", "have been pruned"),
        ("UPDATE muster.jobs SET finished_at = now()", "try again"),
    ] {
        let id = stack.api.submit(&chunked_job(300, 2)).await;
        stack.api.result(id).await;
        // The lock stops the sentinel between its first page and that page's signatures.
        let mut held = stack.db.begin().await.unwrap();
        sqlx::raw_sql("LOCK muster.signatures").execute(&mut *held).await.unwrap();
        let mut saving = Process::start(&mut stack.client(&["receipt", &id.to_string(), "-o", "r"]));
        stack.until_any("pg_locks WHERE NOT granted AND relation = 'muster.signatures'::regclass").await;
        sql(&stack, change).await;
        held.commit().await.unwrap();
        saving.finish().await.assert_fails(1, reason);
        let names = std::fs::read_dir(stack.home()).unwrap().map(|entry| entry.unwrap().file_name());
        assert!(names.into_iter().all(|name| name != "r" && !name.to_string_lossy().contains("archive")));
    }
    sql(&stack, "UPDATE muster.jobs SET finished_at = 'epoch'").await;
    until("pruning", async || stack.count("muster.jobs WHERE pruned_at IS NULL").await == 0).await;
    let pruned = sqlx::query_scalar("SELECT id FROM muster.jobs").fetch_one(&stack.db).await.unwrap();
    assert_eq!(refusal(&stack.api, pruned).await.0, 410);
}

#[tokio::test]
async fn models_travel_with_their_receipts_and_commands_run_only_when_allowed() {
    let stack = Stack::start("").await;
    let _node = stack.command_node("a").await;
    let finish = async |file: &str, script: &str| {
        let id = stack.submit_script(file, script).await;
        stack.api.result(id).await;
        assert_eq!(save(&stack, id).await.code, Some(0));
    };
    stack.write("model.wasm", module("(call $output (i32.const 0) (call $input (i32.const 0)))"));
    finish(&wasm_job(5, ""), "").await;
    std::fs::remove_file(stack.home().join("model.wasm")).unwrap();
    let said: Value = verify(&stack, &["--recompute", "all", "--json"]).await.json();
    assert_eq!(said["recomputed"]["iterations"], 5);
    let mut lines = parse(&std::fs::read_to_string(stack.home().join("r")).unwrap()).unwrap();
    lines[1]["artifact"]["contents"] = json!("AAAA");
    stack.write("r", text(&lines));
    verify(&stack, &[]).await.assert_fails(1, "line 2, `artifact.contents`");

    let mark = stack.home().join("ran");
    let script = python(&format!("open({mark:?}, 'w')"));
    let allowed = ["--recompute", "all", "--allow-commands"];
    finish(&command_job(3, ""), &script).await;
    std::fs::remove_file(&mark).unwrap();
    assert_contains(&verify(&stack, &allowed).await.stdout, "not repeatable");
    assert!(!mark.exists());

    finish(&command_job(3, "repeatable = true"), &script).await;
    std::fs::remove_file(&mark).unwrap();
    assert_eq!(verify(&stack, &[]).await.code, Some(0));
    verify(&stack, &allowed[..2]).await.assert_fails(2, "--allow-commands");
    assert!(!mark.exists());
    assert_contains(&verify(&stack, &allowed).await.stdout, "(3 of 3 iterations) recompute to the same bits");
    assert!(mark.exists());
}
