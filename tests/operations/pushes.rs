//! What lies between a sentinel and those who listen to it.

use reqwest::Method;
use tokio::process::Command;

use crate::support::{Process, Server, Stack, assert_contains, job};

#[tokio::test]
async fn event_streams_forbid_compression_in_a_way_that_clients_accept() {
    const FETCH: &str = "const headers = { authorization: `Bearer ${process.argv[2]}` };
        fetch(process.argv[1], { headers }).then((answer) => answer.text()).then(console.log)";
    let stack = Stack::start("").await;
    let id = stack.api.submit(&job(10, "")).await;
    stack.api.cancel(id).await;
    let path = format!("/v1/jobs/{id}/events");
    let response = stack.api.request(Method::GET, &path).send().await.unwrap();
    assert_eq!(response.headers()["content-encoding"], "none");

    let url = format!("{}{path}", stack.api.url);
    let mut curl = Command::new("curl");
    curl.args(["--fail", "--compressed", "--noproxy", "*", "--oauth2-bearer", &stack.api.token, &url]);
    assert_contains(Process::run(&mut curl).await.output(), "cancelled");
    let mut node = Command::new("node");
    assert_contains(
        Process::run(node.args(["-e", FETCH, &url, &stack.api.token])).await.output(),
        "cancelled",
    );
}

#[tokio::test]
async fn a_nats_urls_credentials_are_percent_decoded() {
    let logins = [
        (vec!["--user", "me@home", "--pass", "p@ss:w/rd%+é"], "me%40home:p%40ss%3Aw%2Frd%25+%C3%A9"),
        (vec!["--auth", "to/ken="], "to%2Fken="),
    ];
    for (flags, credentials) in logins {
        let nats = Server::start("nats-server", |command, port, _| {
            command.args(["-a", "127.0.0.1", "-p", port]).args(flags);
        });
        let nats = nats.await;
        let url = format!("nats://{credentials}@127.0.0.1:{}", nats.port);
        let stack = Stack::start(&format!("--beacon nats --nats-url {url}")).await;
        let doctor =
            ["doctor", "--database-url", &stack.postgres.url(), "--beacon", "nats", "--nats-url", &url];
        assert_contains(&stack.cli(&doctor).await.stdout, "beacon      ok      nats");
        let _node = stack.node("a").await;
        stack.until_any("muster.nodes WHERE beacon = 'nats'").await;
    }
}
