//! Connections that stall are closed, and those that only take long are not.

use std::time::Duration;

use futures_util::FutureExt;
use muster_protocol::Hash;
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::Up;
use crate::support::worlds::Live;
use crate::support::{Api, PATIENCE, Stack, assert_contains, free_port, job, reference};

/// Far more than the system's buffers hold.
const LARGE_FILE_BYTES: usize = 16 << 20;
/// The preface, and empty settings.
const HTTP2_GREETING: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
/// How often a slow peer moves.
const PACE: Duration = Duration::from_millis(50);

async fn send(port: u16, bytes: impl AsRef<[u8]>) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    stream.write_all(bytes.as_ref()).await.unwrap();
    stream
}

async fn read_until_closed(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    // A reset is a close too.
    timeout(PATIENCE, stream.read_to_end(&mut bytes)).await.expect("the connection stays open").ok();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn head(api: &Api, route: &str, length: usize) -> String {
    format!(
        "{route} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\ncontent-length: {length}\r\n\r\n",
        api.token
    )
}

/// Gives the request that downloads it.
async fn upload_large_file(api: &Api) -> String {
    let contents = vec![b'#'; LARGE_FILE_BYTES];
    let path = format!("/v1/artifacts/{}", Hash::of(&contents));
    api.request(Method::PUT, &path).body(contents).send().await.unwrap().error_for_status().unwrap();
    head(api, &format!("GET {path}"), 0)
}

/// By the sentinel's own clock, which closes one silent connection after another.
async fn twice_the_limit(port: u16) {
    for _ in 0..2 {
        read_until_closed(send(port, "").await).await;
    }
}

#[tokio::test]
async fn a_connection_that_stalls_is_closed() {
    let metrics_port = free_port();
    let flags = format!("--silence-secs 3 --log muster=debug --metrics-listen 127.0.0.1:{metrics_port}");
    let mut stack = Stack::start(&flags).await;
    let port = stack.api.port();
    let reader = send(port, upload_large_file(&stack.api).await).await;
    let mute = send(port, "").await;
    let mute_scraper = send(metrics_port, "").await;
    let half_a_head = send(port, "GET /healthz HTTP/1.1\r\nhost:").await;
    let half_a_preface = send(port, "PRI * HT").await;
    let mute_http2 = send(port, HTTP2_GREETING).await;
    let idle = send(port, head(&stack.api, "GET /healthz", 0)).await;
    let upload = format!("PUT /v1/artifacts/{}", Hash::of(b"whole"));
    let half_a_body = send(port, head(&stack.api, &upload, 5) + "wh").await;

    for stream in [mute, mute_scraper, half_a_head, half_a_preface] {
        assert_eq!(read_until_closed(stream).await, "");
    }
    read_until_closed(mute_http2).await;
    assert_contains(&read_until_closed(idle).await, "200 OK");
    assert_contains(&read_until_closed(half_a_body).await, "cut_short");
    stack.sentinel.logs(&format!("peer={}\n", reader.local_addr().unwrap())).await;
    assert!(read_until_closed(reader).await.len() < LARGE_FILE_BYTES);
}

#[tokio::test]
async fn a_handshake_that_stalls_is_closed() {
    let mut up = Up::start(&["--tls", "--silence-secs", "1"]).await;
    for stream in [send(up.port, "").await, send(up.port, [0x16, 3, 1]).await] {
        assert_eq!(read_until_closed(stream).await, "");
    }
    up.stop().await;
}

#[tokio::test]
async fn a_slow_upload_and_a_slow_download_go_on() {
    let stack = Stack::start("--silence-secs 3").await;
    let port = stack.api.port();
    let mut download = send(port, upload_large_file(&stack.api).await).await;
    let contents = vec![b'x'; 10_000];
    let route = format!("PUT /v1/artifacts/{}", Hash::of(&contents));
    let mut upload = send(port, head(&stack.api, &route, contents.len())).await;

    let mut limits = std::pin::pin!(twice_the_limit(port));
    let mut sent = 0;
    let mut received = Vec::new();
    while timeout(PACE, &mut limits).await.is_err() {
        sent += upload.write(b"x").await.unwrap();
        let mut piece = [0; 16 << 10];
        let length = download.read(&mut piece).now_or_never().map_or(0, Result::unwrap);
        received.extend(&piece[..length]);
    }
    upload.write_all(&contents[sent..]).await.unwrap();
    let rest = read_until_closed(download).await;
    let whole = String::from_utf8_lossy(&received) + rest.as_str();
    assert_eq!(whole.bytes().filter(|&byte| byte == b'#').count(), LARGE_FILE_BYTES);
    assert_contains(&read_until_closed(upload).await, "204 No Content");
}

#[tokio::test]
async fn streams_sockets_and_waits_outlast_the_limit() {
    let stack = Stack::start("--silence-secs 2").await;
    let file = job(10, "");
    let id = stack.api.submit(&file).await;
    let events = stack.api.request(Method::GET, &format!("/v1/jobs/{id}/events")).send().await.unwrap();
    let world = Live::create(&stack.api, json!({})).await;
    let mut viewer = world.watch("").await;
    let work = async {
        twice_the_limit(stack.api.port()).await;
        stack.start_node("node", stack.node_command("node").env("MUSTER_SLOTS", "2")).await
    };

    let (result, _node) = tokio::join!(stack.api.awaited_result(id), work);
    assert_eq!(result, reference(&file));
    assert_contains(&events.text().await.unwrap(), "completed");
    viewer.send(json!({ "type": "spawn", "position": [0, 0, 0] })).await;
    while viewer.frame().await.1.is_empty() {}
}
