//! A sentinel whose Postgres is down, or has few connections to give.

use futures_util::future::join_all;
use muster_protocol::api::NodePage;
use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::models::{command_job, python};
use crate::support::worlds::Live;
use crate::support::{
    Folder, Process, Proxy, Server, Stack, assert_contains, chunked_job, free_port, job, muster, until,
};

const WAITING: &str = "waiting for the database";

async fn waiting_sentinel(stack: &mut Stack, url: &str) -> Process {
    let mut command = stack.sentinel_command();
    let address = format!("127.0.0.1:{}", stack.api.port());
    let mut sentinel = Process::start(command.args(["--database-url", url, "--listen", &address]));
    sentinel.logs(WAITING).await;
    sentinel
}

#[tokio::test]
async fn a_sentinel_that_starts_before_postgres_waits_for_it() {
    let mut stack = Stack::start("").await;
    let id = stack.api.submit(&job(100, "")).await;
    stack.sentinel.kill().await;
    stack.kill_postgres().await;
    let url = stack.postgres.url();
    let mut sentinel = waiting_sentinel(&mut stack, &url).await;

    stack.postgres.launch().unwrap();
    sentinel.logs("listening on").await;
    let _node = stack.node("a").await;
    stack.api.assert_reference(id, &job(100, "")).await;
}

#[tokio::test]
async fn it_waits_behind_a_pooler_too() {
    let mut stack = Stack::start("").await;
    let network = Proxy::start(vec![stack.postgres_socket()]).await;
    let pgbouncer = Server::pgbouncer(network.port).await;
    let url = format!("{}/postgres", pgbouncer.url("postgresql"));
    // A pooler that has never reached Postgres keeps its clients waiting. This one refuses them.
    stack.move_sentinel_to(&url).await;
    stack.sentinel.kill().await;
    stack.kill_postgres().await;
    let mut sentinel = waiting_sentinel(&mut stack, &url).await;
    sentinel.logs("server login has been failing").await;
    stack.postgres.launch().unwrap();
    sentinel.logs("listening on").await;
}

#[tokio::test]
async fn a_waiting_sentinel_says_why_and_stops_when_asked() {
    let home = Folder::empty();
    let place = format!("127.0.0.1:{}", free_port());
    let url = format!("postgres://muster:hunter2@{place}/muster");
    let mut sentinel = Process::start(muster(home.path()).args(["sentinel", "--database-url", &url]));
    sentinel.logs(WAITING).await;
    sentinel.signal(Signal::SIGTERM);
    let finished = sentinel.finish().await;
    finished.output();
    assert_contains(&finished.stderr, &format!("{place}: Connection refused"));
    assert!(!finished.stderr.contains("hunter2"));
}

#[tokio::test]
async fn a_url_that_can_never_work_ends_the_sentinel_at_once() {
    let stack = Stack::start("").await;
    let url = stack.postgres.url();
    let mistakes = [
        (url.replacen("/postgres?", "/missing?", 1), "database \"missing\" does not exist"),
        (url.replacen("muster@", "nobody@", 1), "role \"nobody\" does not exist"),
        (url.replacen("postgresql:", "mysql:", 1), "must look like"),
        (url.replacen("localhost", "localhost:port", 1), "invalid port number"),
        (format!("{url}&sslmode=always"), "always"),
        (stack.api.url.replacen("http", "postgres", 1), "unexpected response"),
    ];
    for (url, cause) in mistakes {
        stack
            .cli(&["sentinel", "--listen", "127.0.0.1:0", "--database-url", &url])
            .await
            .assert_fails(1, cause);
    }
}

/// The pool has one connection here, so whoever held one and asked for a second would fail.
#[tokio::test]
async fn two_connections_are_enough_for_everything() {
    let stack = Stack::start("--database-connections 2").await;
    let api = &stack.api;
    let user = stack.owner("user").await;
    let stranger = stack.owner("stranger").await;
    let token = stack.join_token(&stranger).await;
    let _strangers =
        stack.start_node("stranger", stack.node_command("stranger").env("MUSTER_JOIN_TOKEN", token)).await;
    let _trusted = stack.command_node("trusted").await;

    let file = chunked_job(40, 1000);
    let audited = user.submit(&file).await;
    user.assert_digest(audited, &file).await;
    stack.cli(&["receipt", &audited.to_string(), "-o", "receipt.jsonl"]).await.output();
    api.result(stack.submit_script(&command_job(10, ""), &python("")).await).await;
    let endless = api.submit(&job(1 << 40, "")).await;
    stack.until_any(&format!("muster.reports WHERE job_id = '{endless}'")).await;
    join_all((0..30).map(|_| api.get::<NodePage>("/v1/nodes"))).await;
    api.cancel(endless).await;
    stack.cli(&["result", &endless.to_string()]).await.output();
    let world = Live::create(api, json!({})).await;
    world.spawn(json!({})).await;
    world.after(10).await;

    let held = "pg_stat_activity WHERE application_name LIKE 'muster%'";
    until("two connections", async || stack.count(held).await == 2).await;
    assert!(!stack.sentinel.log().contains("cannot"), "{}", stack.sentinel.log());
    let too_few = ["sentinel", "--database-url", "none", "--database-connections", "1"];
    stack.cli(&too_few).await.assert_fails(2, "1 is not in 2..=1000");
}

/// `scripts/test` chooses a release through the PATH, which would be easy to break unnoticed.
#[tokio::test]
async fn the_tests_get_the_postgres_that_is_first_on_the_path() {
    let stack = Stack::start("").await;
    let first = Process::run(tokio::process::Command::new("initdb").arg("--version")).await;
    let version: String = sqlx::query_scalar("SHOW server_version").fetch_one(&stack.db).await.unwrap();
    assert_contains(first.output(), &version);
}
