use std::collections::BTreeMap;

use muster_protocol::webhooks::WebhookList;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use crate::accounts::cli;
use crate::support::{Api, PATIENCE, Stack, assert_contains, eventually, job};

/// python/tests checks the signature, with the specification's own library.
struct Receiver(TcpListener);

struct Call {
    path: String,
    id: String,
    event: Value,
    connection: BufReader<TcpStream>,
}

impl Receiver {
    async fn start() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.0.local_addr().unwrap())
    }

    async fn next(&self) -> Call {
        let mut connection = BufReader::new(timeout(PATIENCE, self.0.accept()).await.unwrap().unwrap().0);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(connection.read_line(&mut head).await.unwrap(), 0);
        }
        let headers = BTreeMap::from_iter(head.lines().filter_map(|line| line.split_once(": ")));
        let mut body = vec![0; headers["content-length"].parse().unwrap()];
        connection.read_exact(&mut body).await.unwrap();
        let path = head.split(' ').nth(1).unwrap().to_owned();
        Call {
            path,
            id: headers["webhook-id"].to_owned(),
            event: serde_json::from_slice(&body).unwrap(),
            connection,
        }
    }
}

impl Call {
    /// `status` may have header lines after it.
    async fn answer(&mut self, status: &str) {
        let answer = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
        self.connection.write_all(answer.as_bytes()).await.unwrap();
    }
}

async fn has_trouble(user: &Api, words: &str) {
    eventually(words, async || {
        let list: WebhookList = user.get("/v1/webhooks").await;
        list.webhooks[0].trouble.clone().filter(|trouble| trouble.contains(words))
    })
    .await;
}

#[tokio::test]
async fn a_call_is_repeated_until_it_gets_through_and_follows_no_redirect() {
    let mut stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let receiver = Receiver::start().await;
    let ana = stack.owner("ana").await;
    let add = format!("webhook add {}", receiver.url("/hooks/ana"));
    cli(&stack, &ana, &add).await.assert_fails(1, "an admin can run `muster webhook allow");
    stack.cli(&["webhook", "allow", &receiver.url("/hooks")]).await.output();
    assert!(cli(&stack, &ana, &add).await.output().starts_with("whsec_"));

    stack.api.result(stack.api.submit(&job(10, "")).await).await;
    let id = ana.submit(&job(10, "name = 'a \"b\"'")).await;
    let mut first = receiver.next().await;
    assert_eq!(first.event["type"], "job.completed");
    assert_eq!([&first.event["data"]["id"], &first.event["data"]["name"]], [&id.to_string(), "a \"b\""]);
    first.answer("307 Temporary Redirect\r\nlocation: /elsewhere").await;
    has_trouble(&ana, "307").await;
    stack.sentinel.kill().await;
    stack.start_sentinel_again().await;

    let mut second = receiver.next().await;
    assert_eq!((second.path.as_str(), &second.id, &second.event), ("/hooks/ana", &first.id, &first.event));
    second.answer("200 OK").await;
    eventually("the call to go", async || (stack.count("muster.webhook_calls").await == 0).then_some(()))
        .await;
}

#[tokio::test]
async fn every_ending_is_told_while_the_address_is_allowed() {
    let stack = Stack::start("").await;
    let receiver = Receiver::start().await;
    let silent = Receiver::start().await;
    for url in [receiver.url("/"), silent.url("/")] {
        stack.cli(&["webhook", "allow", &url]).await.output();
        stack.cli(&["webhook", "add", &url]).await.output();
    }
    stack.api.cancel(stack.api.submit(&job(10, "")).await).await;
    let mut call = receiver.next().await;
    assert_eq!(call.event["type"], "job.cancelled");
    call.answer("204 No Content").await;
    stack.execute("SELECT muster.submit_job('iterations = 0')").await;
    let mut call = receiver.next().await;
    assert_eq!(call.event["type"], "job.failed");
    assert!(call.event["data"]["failure"].is_string());

    stack.cli(&["webhook", "disallow", &receiver.url("")]).await.output();
    call.answer("500 Internal Server Error").await;
    has_trouble(&stack.api, "no longer allows").await;
    stack.execute("UPDATE muster.webhook_calls SET created_at = now() - interval '4 days'").await;
    let list = eventually("the call to be given up", async || {
        Some(stack.api.get::<WebhookList>("/v1/webhooks").await).filter(|list| list.webhooks[0].waiting == 0)
    });
    stack.cli(&["webhook", "remove", &list.await.webhooks[1].id.to_string()[..20]]).await.output();
    assert_contains(stack.cli(&["webhook", "list"]).await.output(), "no longer allows");
    assert_eq!(stack.count("muster.webhook_calls").await, 0);
}
