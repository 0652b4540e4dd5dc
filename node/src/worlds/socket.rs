//! The node's end of the link for worlds.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use muster_worlds::link::{self, Hello, Lease, ToNode, ToSentinel};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream};

use crate::Config;
use crate::client::Client;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the sentinel may be silent before it is pinged: for a node that hosts nothing, and for one that does.
const QUIET: [Duration; 2] = [Duration::from_secs(15), Duration::from_secs(2)];
const PONG_TIMEOUT: Duration = Duration::from_secs(8);

pub(super) struct Socket {
    stream: WebSocketStream<MaybeTlsStream<TcpStream>>,
    heard_at: Instant,
    pinged_at: Option<Instant>,
}

impl Socket {
    /// Also gives how often leases are to be renewed.
    pub(super) async fn open(
        config: &Config,
        client: &Client,
        held: Vec<(Lease, u64)>,
    ) -> anyhow::Result<(Self, Duration)> {
        let url = format!("{}{}", client.endpoint.url().replacen("http", "ws", 1), link::PATH);
        let mut request = url.into_client_request()?;
        for (name, value) in client.signed_get(link::PATH.to_owned())?.headers {
            request.headers_mut().insert(name, value.parse()?);
        }
        let limit = Some(link::MESSAGE_BYTES_MAX);
        let settings = WebSocketConfig::default()
            .read_buffer_size(16 << 10)
            .max_message_size(limit)
            .max_frame_size(limit);
        let tls = client.endpoint.tls.clone().map(Connector::Rustls);
        let connecting = tokio_tungstenite::connect_async_tls_with_config(request, Some(settings), true, tls);
        let (stream, _) = timeout(CONNECT_TIMEOUT, connecting).await??;

        let mut socket = Self { stream, heard_at: Instant::now(), pinged_at: None };
        let ToNode::Challenge { nonce, renew_millis } = timeout(CONNECT_TIMEOUT, socket.next()).await??
        else {
            bail!("the sentinel sent no challenge");
        };
        let proof = client.signed_get(link::challenge_path(&nonce))?.headers;
        let [_, (_, time), (_, signature)] = proof.as_slice() else { bail!("a signature has three headers") };
        let logics = config.logics.names();
        let hello =
            Hello { time: time.parse()?, signature: signature.clone(), slots: config.slots, logics, held };
        socket.send(ToSentinel::Hello(hello)).await?;
        Ok((socket, Duration::from_millis(renew_millis.max(10))))
    }

    pub(super) async fn next(&mut self) -> anyhow::Result<ToNode> {
        loop {
            let message = self.stream.next().await.context("the sentinel hung up")??;
            self.heard_at = Instant::now();
            self.pinged_at = None;
            if let Message::Binary(bytes) = message {
                return link::decode(&bytes).context("the sentinel sent a message that makes no sense");
            }
        }
    }

    pub(super) async fn send(&mut self, message: ToSentinel) -> anyhow::Result<()> {
        Ok(timeout(SEND_TIMEOUT, self.stream.send(Message::Binary(link::encode(&message)))).await??)
    }

    /// A connection can die without any error.
    pub(super) async fn check_pulse(&mut self, is_hosting: bool) -> anyhow::Result<()> {
        ensure!(
            self.pinged_at.is_none_or(|pinged_at| pinged_at.elapsed() < PONG_TIMEOUT),
            "the sentinel is silent"
        );
        if self.pinged_at.is_none() && self.heard_at.elapsed() > QUIET[usize::from(is_hosting)] {
            self.pinged_at = Some(Instant::now());
            timeout(SEND_TIMEOUT, self.stream.send(Message::Ping(Default::default()))).await??;
        }
        Ok(())
    }
}
