use nix::sys::signal::Signal;

use super::get;
use crate::support::{Brokers, Folder, Process, Server, Stack, assert_contains, job, muster};

const PASSWORD: &str = "hush-hush";

/// Runs a job with everything traced, and gives the logs.
async fn traced_logs(beacon_flags: &str, transport: &str) -> String {
    let mut stack = Stack::start(&format!("--log trace {beacon_flags}")).await;
    stack.move_sentinel_to(&format!("{}&password={PASSWORD}", stack.postgres.url())).await;
    let user = stack.owner("user").await;
    let join_token = stack.join_token(&user).await;
    let mut command = stack.node_command("node");
    let mut node = stack
        .start_node("node", command.env("MUSTER_LOG", "trace").env("MUSTER_JOIN_TOKEN", &join_token))
        .await;
    assert_contains(&node.log(), &format!("hearing pushes over {transport}"));
    stack.write("job.toml", job(10, ""));
    let client = Process::run(
        stack.client(&["submit", "job.toml", "--log", "trace"]).env("MUSTER_TOKEN", &user.token),
    )
    .await;
    assert_eq!(client.code, Some(0));
    assert_eq!(get(&user.with_token(PASSWORD.into()), "/v1/me").await.status(), 401);
    node.signal(Signal::SIGINT);
    stack.sentinel.log() + &node.finish().await.stderr + &client.stderr
}

/// `mst_` starts every token that Muster makes, `eyJ` every JWT, and the tests' own all end alike.
#[track_caller]
fn assert_no_secret(log: &str) {
    for secret in [PASSWORD, "mst_", "eyJ", "-of-the-tests"] {
        let in_hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
        let leak = log.lines().find(|line| line.contains(secret) || line.contains(&in_hex));
        assert_eq!(leak, None);
    }
}

#[tokio::test]
async fn no_secret_reaches_a_trace_over_nats() {
    let nats = Server::nats().await;
    let flags = format!("--beacon nats --nats-url nats://muster:{PASSWORD}@127.0.0.1:{}", nats.port);
    let logs = traced_logs(&flags, "nats").await;
    assert_contains(&logs, "connected to NATS");
    assert_no_secret(&logs);
}

#[tokio::test]
async fn no_secret_reaches_a_trace_over_centrifugo() {
    let brokers = Brokers::start().await;
    assert_no_secret(&traced_logs(&brokers.flags(brokers.centrifugo.port), "centrifugo").await);
}

#[tokio::test]
async fn no_secret_reaches_help_or_an_error() {
    let home = Folder::empty();
    let variables = "TOKEN ADMIN_TOKEN JOIN_TOKEN DATABASE_URL NATS_URL NATS_NODE_URL CENTRIFUGO_API_KEY CENTRIFUGO_TOKEN_SECRET";
    for (arguments, expected) in [
        ("sentinel --help", "MUSTER_ADMIN_TOKEN"),
        ("up --help", "MUSTER_NATS_URL"),
        ("node --help", "MUSTER_JOIN_TOKEN"),
        ("token create --help", "MUSTER_TOKEN"),
        ("sentinel", "16 or more"),
        ("up --admin-token sixteen-or-more-letters", "16 or more"),
        ("token revoke hush-hush", "a token's id"),
    ] {
        let mut command = muster(home.path());
        command.envs(variables.split(' ').map(|name| (format!("MUSTER_{name}"), PASSWORD)));
        let finished = Process::run(command.args(arguments.split(' '))).await;
        let output = finished.stdout + &finished.stderr;
        assert_contains(&output, expected);
        assert_no_secret(&output);
    }
}
