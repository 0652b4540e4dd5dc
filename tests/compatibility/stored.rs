//! A database in mid-work, its node's identity, and a receipt.

use std::path::Path;

use muster_protocol::{JobId, WorldId};
use nix::sys::signal::Signal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tokio::process::Command;

use super::{read, releases};
use crate::support::models::{module, wasm_job};
use crate::support::worlds::{Live, weightless};
use crate::support::{Folder, Process, ScriptedNode, Stack, chunked_job, intent, job};

/// What the database should be found to hold.
#[derive(Serialize, Deserialize)]
pub(super) struct Contents {
    user_token: String,
    /// Each with its result.
    pub(super) finished: Vec<(JobId, Value)>,
    /// Each with its file: one half done, and one from SQL that no sentinel has read.
    pub(super) unfinished: [(JobId, String); 2],
    world: WorldId,
    positions: Vec<[f32; 3]>,
}

#[tokio::test]
async fn what_each_release_stored_opens_whole() {
    for release in releases() {
        open(&release).await;
    }
}

pub(super) async fn record(folder: &Path) {
    let mut stack = Stack::start("").await;
    let user = stack.owner("user").await;
    let node = stack.start_node("a", &mut node_command(&stack, "a")).await;

    let study = "objective = 'margin'\nstrategy = 'tournament'\nvariants.weak.inputs.strength = 4";
    let raced = user.submit(&job(2000, study)).await;
    stack.write("job.toml", wasm_job(3, ""));
    stack.write("model.wasm", module("(call $output (i32.const 0) (call $input (i32.const 0)))"));
    let with_file = stack.cli(&["submit", "job.toml", "--detach"]).await.output().trim().parse().unwrap();
    let mut finished = Vec::new();
    for id in [raced, with_file] {
        finished.push((id, json!(stack.api.result(id).await)));
    }
    let receipt = stack.cli(&["receipt", &with_file.to_string(), "-o", "-"]).await;

    // One body is in the checkpoint, and one only in the log.
    let world = Live::create(&stack.api, weightless()).await;
    let positions = vec![[1.0, 2.0, 3.0], [9.0, 0.0, 0.0]];
    world.spawn(json!({ "position": positions[0] })).await;
    stack.until_any("muster.sectors WHERE saved > 0 AND saved = logged").await;
    node.signal(Signal::SIGSTOP);
    world.spawn(json!({ "position": positions[1] })).await;

    let mut worker = ScriptedNode::enrol(&stack.api, "b", 2).await;
    let file = chunked_job(12, 50);
    let half_done = stack.api.submit(&file).await;
    for claim in &worker.claims(3).await[..2] {
        worker.complete(&ScriptedNode::work(claim, &intent(&file))).await;
    }
    stack.sentinel.kill().await;
    let unread =
        sqlx::query_scalar("SELECT muster.submit_job($1)").bind(job(99, "")).fetch_one(&stack.db).await;

    let unfinished = [(half_done, file), (unread.unwrap(), job(99, ""))];
    let contents = Contents { user_token: user.token, finished, unfinished, world: world.id, positions };
    for (name, text) in [
        ("database.sql", dump(&stack).await),
        ("contents.json", json!(contents).to_string()),
        ("identity.json", read(stack.home(), "a/identity.json")),
        ("receipt.jsonl", receipt.output().to_owned()),
    ] {
        std::fs::write(folder.join(name), text).unwrap();
    }
}

pub(super) fn contents(release: &Path) -> Contents {
    serde_json::from_str(&read(release, "contents.json")).unwrap()
}

/// This release's sentinel on that release's database, to which `changes` were made before the upgrade.
pub(super) async fn restore(release: &Path, changes: &str) -> Stack {
    let mut stack = restore_without_sentinel(release, changes).await;
    stack.start_sentinel_again().await;
    stack
}

pub(super) async fn restore_without_sentinel(release: &Path, changes: &str) -> Stack {
    // However old the finished jobs have grown, their chunks are kept.
    let mut stack = Stack::start("--lease-secs 2 --retention-secs 3000000000").await;
    stack.sentinel.kill().await;
    let mut restoring = PgConnection::connect(&stack.postgres.url()).await.unwrap();
    let sql = format!("DROP SCHEMA muster CASCADE; {} {changes}", read(release, "database.sql"));
    restoring.execute(sqlx::raw_sql(AssertSqlSafe(sql))).await.unwrap();
    stack
}

pub(super) async fn open(release: &Path) {
    let contents = contents(release);
    let stack = restore(release, "").await;

    std::fs::create_dir(stack.home().join("a")).unwrap();
    stack.write("a/identity.json", read(release, "identity.json"));
    let _node = stack.start_node("a", node_command(&stack, "a").env_remove("MUSTER_JOIN_TOKEN")).await;

    assert_eq!(stack.api.with_token(contents.user_token).get::<Value>("/v1/me").await["name"], "user");
    for (id, result) in &contents.finished {
        assert_eq!(&stack.api.get::<Value>(&format!("/v1/jobs/{id}/result")).await, result);
        stack.cli(&["receipt", &id.to_string(), "-o", "receipt"]).await.output();
        assert_eq!(
            stack.cli(&["verify", "receipt", "--json"]).await.json::<Value>()["result"]["digest"],
            result["digest"]
        );
        let folder = id.to_string();
        let path = stack.cli(&["get", &folder, &folder]).await.output().trim().to_owned();
        let text = std::fs::read_to_string(stack.home().join(&path)).unwrap();
        assert!(path.ends_with(".toml") && text.lines().any(|line| line.trim().starts_with("iterations = ")));
        assert_eq!(
            stack.cli(&["run", &path, "--json"]).await.json::<Value>()["intent_hash"],
            result["intent_hash"]
        );
    }
    for (id, file) in &contents.unfinished {
        stack.api.assert_digest(*id, file).await;
    }
    let world = Live { api: stack.api.clone(), id: contents.world };
    let bodies =
        world.until_live("both bodies", |found| found.bodies.len() == contents.positions.len()).await;
    assert_eq!(Vec::from_iter(bodies.bodies.iter().map(|body| body.motion.position)), contents.positions);

    let offline = Folder::empty().and("receipt", read(release, "receipt.jsonl"));
    let verified: Value = offline.muster(&["verify", "receipt", "--json"]).await.json();
    assert_eq!(verified["result"]["digest"], contents.finished[1].1["digest"]);
}

/// One slot is the world's.
pub(super) fn node_command(stack: &Stack, name: &str) -> Command {
    let mut command = stack.node_command(name);
    command.env("MUSTER_SLOTS", "2");
    command
}

/// As plain statements, which need no `psql`.
async fn dump(stack: &Stack) -> String {
    let mut command = Command::new("pg_dump");
    command.args(["--schema=muster", "--inserts", "--no-owner"]).arg(stack.postgres.url());
    let dumped = Process::run(&mut command).await;
    let is_statement = |line: &&str| !line.is_empty() && !line.starts_with("--") && !line.starts_with('\\');
    dumped.output().lines().filter(is_statement).flat_map(|line| [line, "\n"]).collect()
}
