//! A node holds one connection, and a second only for worlds.

use serde_json::json;

use super::{Up, node};
use crate::support::worlds::Live;
use crate::support::{Folder, Process, Proxy, Stack, Upstream, chunked_job, muster, until};

async fn node_behind(proxy: &Proxy, stack: &Stack) -> Process {
    let url = format!("http://127.0.0.1:{}", proxy.port);
    stack.start_node("a", stack.node_command("a").env("MUSTER_URL", url)).await
}

#[tokio::test]
async fn a_node_opens_a_second_connection_only_to_host_a_world() {
    let stack = Stack::start("").await;
    let proxy = Proxy::start(vec![Upstream::Port(stack.api.port())]).await;
    let _node = node_behind(&proxy, &stack).await;
    let file = chunked_job(20, 1000);
    stack.api.assert_reference(stack.api.submit(&file).await, &file).await;
    assert_eq!(proxy.connections(), 1);

    for _ in 0..2 {
        let world = Live::create(&stack.api, json!({})).await;
        world.runs().await;
        assert_eq!(proxy.connections(), 2);
        world.command("DELETE ", json!({})).await;
        until("the link to close", async || proxy.connections() == 1).await;
    }
}

#[tokio::test]
async fn a_node_holds_one_connection_over_tls_too() {
    let mut up = Up::start(&["--tls"]).await;
    let proxy = Proxy::start(vec![Upstream::Port(up.port)]).await;
    let home = Folder::empty();
    let url = format!("https://127.0.0.1:{}", proxy.port);
    let mut node = Process::start(&mut node(&home, &url, Some(&up.variable("MUSTER_JOIN_TOKEN"))));
    node.logs("hearing pushes").await;

    std::fs::write(home.path().join("job.toml"), chunked_job(20, 1000)).unwrap();
    let mut submit = muster(home.path());
    submit.args(["submit", "job.toml"]).env("MUSTER_URL", up.url("https"));
    Process::run(submit.env("MUSTER_TOKEN", up.variable("MUSTER_TOKEN"))).await.output();
    assert_eq!(proxy.connections(), 1);
    up.stop().await;
}

#[tokio::test]
async fn a_node_works_through_a_proxy_without_http2() {
    let stack = Stack::start("").await;
    let proxy = Proxy::start(vec![Upstream::Port(stack.api.port())]).await;
    let _node = node_behind(&proxy, &stack).await;
    // The proxy is replaced while the node runs.
    proxy.refuse_http2();
    proxy.cut();
    let file = chunked_job(20, 1000);
    stack.api.assert_reference(stack.api.submit(&file).await, &file).await;
}
