//! `muster up` with the certificate that it makes.

use std::io::Read;
use std::sync::Arc;

use muster_protocol::TokenText;
use muster_protocol::api::Node;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::Command;

use super::{Up, client, joined, mode, node, stop};
use crate::support::models::{python, with_script};
use crate::support::{Folder, Process, Proxy, Upstream, assert_contains, until};

const PROGRAM: &str = "y = x  # the secret of the trade";
const ANOTHER_CERTIFICATE: &str = "its certificate is not the one that the token names";

/// Runs a program and a world on a node behind a proxy. Names the things that the proxy could read.
async fn overheard(scheme: &str, flags: &[&str]) -> Vec<&'static str> {
    let mut up = Up::start(flags).await;
    let proxy = Proxy::start(vec![Upstream::Port(up.port)]).await;
    proxy.record();
    let url = format!("{scheme}://127.0.0.1:{}", proxy.port);
    let token = up.variable("MUSTER_TOKEN");
    let join_token = up.variable("MUSTER_JOIN_TOKEN");
    let second = Folder::empty();
    let mut node = joined(&mut node(&second, &url, Some(&join_token))).await;

    let laptop = with_script(10, "", &python(PROGRAM));
    client(&laptop, &url, &token, &["submit", "job.toml"]).await.output();
    client(&laptop, &url, &token, &["world", "create"]).await.output();
    node.logs("hosting a sector").await;
    stop(&mut node).await;
    up.stop().await;

    let recording = String::from_utf8_lossy(&proxy.recording()).into_owned();
    let secrets = [
        ("token", TokenText::read(&token).secret),
        ("join token", TokenText::read(&join_token).secret),
        ("program", PROGRAM),
        ("events", "text/event-stream"),
        ("worlds", "/v1/nodes/worlds"),
    ];
    secrets.into_iter().filter(|(_, text)| recording.contains(text)).map(|(name, _)| name).collect()
}

#[tokio::test]
async fn a_recording_proxy_sees_no_token_and_no_program() {
    assert_eq!(overheard("https", &["--tls"]).await, [""; 0]);
    assert_eq!(overheard("http", &[]).await, ["token", "join token", "program", "events", "worlds"]);
}

#[tokio::test]
async fn a_node_refuses_a_server_with_another_certificate() {
    let mut up = Up::start(&["--tls"]).await;
    let url = up.url("https");
    let token = up.variable("MUSTER_TOKEN");
    let join_token = up.variable("MUSTER_JOIN_TOKEN");
    let second = Folder::empty();
    let mut running = joined(&mut node(&second, &url, Some(&join_token))).await;

    // The same database would take the same tokens and nodes, so only the certificate is in the way.
    up.stop().await;
    std::fs::rename(up.file("tls"), up.file("first")).unwrap();
    up.start_again(&["--tls"]).await;
    running.logs(ANOTHER_CERTIFICATE).await;
    assert!(running.is_running());
    running.kill().await;
    for join_token in [None, Some(&*join_token)] {
        Process::run(&mut node(&second, &url, join_token)).await.assert_fails(1, ANOTHER_CERTIFICATE);
    }
    client(&second, &url, &token, &["jobs"]).await.assert_fails(1, ANOTHER_CERTIFICATE);
    let bare = TokenText::read(&token).secret;
    client(&second, &url, bare, &["jobs"]).await.assert_fails(1, "does not trust its certificate");

    joined(&mut node(&second, &url, Some(&up.variable("MUSTER_JOIN_TOKEN")))).await.kill().await;
    joined(&mut node(&second, &url, None)).await;
    up.stop().await;
}

#[tokio::test]
async fn a_copy_of_the_certificate_is_no_use_without_its_key() {
    let mut up = Up::start(&["--tls"]).await;
    up.stop().await;
    #[expect(deprecated, reason = "the provider that the binary uses")]
    let builder = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let key = PrivateKeyDer::try_from(rcgen::KeyPair::generate().unwrap().serialize_der()).unwrap();
    let key = builder.crypto_provider().key_provider.load_private_key(key).unwrap();
    let copy = CertifiedKey::new(vec![CertificateDer::from_pem_file(up.file("tls/cert.pem")).unwrap()], key);
    let config = builder.with_cert_resolver(Arc::new(SingleCertAndKey::from(copy)));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let connection = ServerConnection::new(Arc::new(config)).unwrap();
        StreamOwned::new(connection, listener.accept().unwrap().0).read(&mut [0]).is_ok()
    });

    let join_token = up.variable("MUSTER_JOIN_TOKEN");
    Process::run(&mut node(&up.home, &url, Some(&join_token))).await.assert_fails(1, "refusing the server");
    assert!(!server.join().unwrap(), "the node sent a request");
}

#[tokio::test]
async fn a_fleet_that_turns_to_tls_keeps_its_tokens_and_nodes_and_then_its_certificate() {
    let mut up = Up::start(&[]).await;
    let token = up.variable("MUSTER_TOKEN");
    let join_token = up.variable("MUSTER_JOIN_TOKEN");
    let second = Folder::empty();
    stop(&mut joined(&mut node(&second, &up.url("http"), Some(&join_token))).await).await;
    up.stop().await;
    // So far both folders are as release 0.1 left them.
    assert!(!up.file("tls").exists() && !second.path().join("node/sentinel-fingerprint").exists());

    up.start_again(&["--tls"]).await;
    let pinned = up.variable("MUSTER_JOIN_TOKEN");
    assert_eq!(TokenText::read(&pinned).secret, join_token);
    assert_eq!(mode(&up.file("tls/key.pem")), 0o600);
    stop(&mut joined(&mut node(&second, &up.url("https"), Some(&pinned))).await).await;
    up.stop().await;

    up.start_again(&["--tls"]).await;
    assert_eq!(up.variable("MUSTER_JOIN_TOKEN"), pinned);
    let _node = joined(&mut node(&second, &up.url("https"), None)).await;
    let nodes: Vec<Node> = client(&up.home, &up.url("https"), &token, &["nodes", "--json"]).await.json();
    assert_eq!(nodes.len(), 1);
    up.stop().await;

    std::fs::write(up.file("tls/key.pem"), "").unwrap();
    let damaged = up.home.muster(&["up", "--data-dir", "up", "--listen", "127.0.0.1:0", "--tls"]).await;
    damaged.assert_fails(1, "tls/key.pem");
}

#[tokio::test]
async fn tokens_that_are_made_later_work_from_another_machine_and_with_curl() {
    let mut up = Up::start(&["--tls"]).await;
    let url = up.url("https");
    let laptop = Folder::empty();
    let token = up.home.muster(&["user", "create", "colleague"]).await.output().trim().to_owned();
    let join_token = client(&laptop, &url, &token, &["token", "create", "--join", "--single-use"]).await;
    joined(&mut node(&laptop, &url, Some(join_token.output().trim()))).await;

    let mut curl = Command::new("curl");
    curl.args(["-fsS", "--noproxy", "*", "--oauth2-bearer", &token, &format!("{url}/v1/me"), "--cacert"]);
    assert_eq!(Process::run(curl.arg(up.file("tls/cert.pem"))).await.json::<Value>()["name"], "colleague");
    up.stop().await;
}

#[tokio::test]
async fn the_wrong_scheme_is_named() {
    let elsewhere = Folder::empty();
    for (flags, scheme, message) in
        [(["--tls"], "http", "starts with https://"), (["--tls=false"], "https", "starts with http://")]
    {
        let mut up = Up::start(&flags).await;
        let url = up.url(scheme);
        let join_token = up.variable("MUSTER_JOIN_TOKEN");
        Process::run(&mut node(&elsewhere, &url, Some(&join_token))).await.assert_fails(1, message);
        assert_contains(
            &client(&elsewhere, &url, &up.variable("MUSTER_TOKEN"), &["jobs"]).await.stderr,
            message,
        );
        up.stop().await;
    }
}

#[tokio::test]
async fn a_client_follows_no_redirect_and_a_node_takes_no_proxy_to_loopback() {
    let elsewhere = Proxy::start(Vec::new()).await;
    let elsewhere_url = format!("http://127.0.0.1:{}", elsewhere.port);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let redirect = format!("HTTP/1.1 307 Moved\r\nlocation: {elsewhere_url}\r\nconnection: close\r\n\r\n");
    let server = tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let mut lines = BufReader::new(stream).lines();
            while lines.next_line().await.is_ok_and(|line| line.is_some_and(|line| !line.is_empty())) {}
            lines.get_mut().write_all(redirect.as_bytes()).await.ok();
        }
    });

    let home = Folder::empty();
    client(&home, &url, "a-token", &["jobs"]).await.assert_fails(1, "HTTP status 307");
    let node = Process::start(node(&home, &url, None).env("http_proxy", elsewhere_url));
    until("the node's first trouble", async || node.log().contains("WARN")).await;
    assert_contains(&node.log(), "HTTP status 307");
    server.abort();
}
