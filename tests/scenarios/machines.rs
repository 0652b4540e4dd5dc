//! Wrong clocks and full disks.

use muster_protocol::api::NodeStatus;

use crate::support::models::command_job;
use crate::support::{
    HeldJob, MID_CHUNK, SmallDisk, Stack, assert_contains, chunked_job, until, with_false_date,
};

#[tokio::test]
async fn work_goes_on_while_a_nodes_clock_jumps_and_a_sentinels_is_wrong() {
    let mut stack = Stack::start("--lease-secs 4").await;
    let held = HeldJob::new(1);
    let node_date = stack.home().join("node-date");
    let sentinel_date = stack.home().join("sentinel-date");
    stack.write("node-date", "+0");
    stack.write("sentinel-date", "+10m");
    let wrong = crate::support::Api::on_free_port();
    let wrong_process = wrong
        .serve(with_false_date(&mut stack.sentinel_command(), &sentinel_date).await, &stack.postgres.url())
        .await;
    let mut command = stack.node_command("node");
    command.arg("--allow-commands").env("MUSTER_URL", &wrong.url);
    let mut node = stack.start_node("node", with_false_date(&mut command, &node_date).await).await;
    let logged_minute = |log: String| log[..16].to_owned();
    assert_ne!(logged_minute(wrong_process.log()), logged_minute(node.log()));

    let id = held.submit(&stack.api).await;
    for offset in ["+30d", "-30d"] {
        stack.until_any(MID_CHUNK).await;
        stack.write("node-date", offset);
        let seen = stack.api.node("node").await.last_seen_at;
        until("a heartbeat", async || stack.api.node("node").await.last_seen_at > seen).await;
    }
    held.assert_finishes(&stack.api, id).await;
    assert_eq!(stack.api.metric("claims_total").await + wrong.metric("claims_total").await, 1);

    // Left alone, with its own date now jumping back, the wrong sentinel still reclaims on time.
    stack.sentinel.kill().await;
    stack.write("sentinel-date", "-30d");
    wrong.submit(&chunked_job(1, 1 << 40)).await;
    stack.until_any(MID_CHUNK).await;
    node.kill().await;
    stack
        .until_any(
            "muster.claims WHERE status = 'lapsed' AND now() > expires_at AND now() - created_at > '4 s'",
        )
        .await;
}

#[tokio::test]
async fn a_node_with_a_full_disk_stops_claiming_says_why_and_resumes() {
    let stack = Stack::start("").await;
    let disk = SmallDisk::mount().await;
    let mut command = stack.node_command("small");
    let _node = stack.start_node("small", command.arg("--allow-commands").env("TMPDIR", &disk.path)).await;

    let in_shell = |iterations| command_job(iterations, "").replace("python3", "sh");
    let flood = "yes | head -c 150000000 >&2; echo the last words >&2; exit 1";
    let failure = stack.api.ended(stack.submit_script(&in_shell(1), flood).await).await.failure.unwrap();
    assert!(failure.log.len() <= 8 << 10 && failure.log.ends_with("the last words\n"));

    disk.fill();
    let id = stack.submit_script(&in_shell(100), r#"while read -r _; do echo '{"y": 1}'; done"#).await;
    assert_contains(
        &stack.api.node_becomes("small", NodeStatus::Paused).await.reason.unwrap(),
        "under 16 MiB free",
    );
    until("a reason to wait", async || {
        stack.api.job(id).await.waiting.is_some_and(|why| why.contains("paused"))
    })
    .await;
    disk.free();
    stack.api.result(id).await;
    assert_eq!(stack.count(&format!("muster.claims WHERE job_id = '{id}' AND status = 'failed'")).await, 0);
}

#[tokio::test]
async fn a_full_database_acknowledges_nothing_and_the_job_resumes() {
    let disk = SmallDisk::mount().await;
    let file = chunked_job(3000, 3000);
    let mut stack = Stack::start_on(Some(&disk.path), &["fsync=off"], "").await;
    let _node = stack.node("node").await;
    let id = stack.api.submit(&file).await;
    stack.until_any("muster.reports").await;
    disk.fill();
    stack.sentinel.logs("No space left on device").await;
    disk.free();
    // Without room for its log, Postgres may have stopped itself.
    stack.kill_postgres().await;
    stack.postgres.launch().unwrap();
    stack.api.assert_reference(id, &file).await;
    // One that was acknowledged and not stored would have been done again, and counted again here.
    assert!(stack.api.completions("accepted").await <= 3000);
}
