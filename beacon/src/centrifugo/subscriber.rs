//! Just enough of Centrifugo's client protocol for a node: connect, answer pings, refresh, listen.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt, stream};
use muster_protocol::node::BeaconAccess;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::publisher::check;
use crate::channel::Messages;
use crate::quiet::quietly;
use crate::{BeaconError, Sentinel};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How late a ping may be before the connection is taken for dead.
const PING_GRACE: Duration = Duration::from_secs(8);
const REFRESH_RETRY: Duration = Duration::from_secs(2);
/// Stands for "never" where the server sets no limit.
const DAY: Duration = Duration::from_secs(86_400);

struct Connection<S> {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    sentinel: S,
    last_id: u64,
    silence_limit: Duration,
    refresh_at: Instant,
    /// One frame may bring several.
    publications: VecDeque<Bytes>,
}

/// Ends with the connection. Fresh tokens come from `sentinel`.
pub(crate) async fn messages(
    url: &str,
    token: &str,
    sentinel: impl Sentinel,
) -> Result<Messages, BeaconError> {
    let connect = async {
        let (socket, _) =
            tokio_tungstenite::connect_async_with_config(url, None, true).await.map_err(BeaconError::new)?;
        let refresh_at = Instant::now() + DAY;
        let publications = VecDeque::new();
        let mut connection =
            Connection { socket, sentinel, last_id: 0, silence_limit: DAY, refresh_at, publications };
        connection.command("connect", token).await?;
        connection.read_frame().await.map(|()| connection)
    };
    let connection = timeout(CONNECT_TIMEOUT, connect).await.map_err(BeaconError::new)??;
    Ok(stream::try_unfold(connection, |mut connection| async {
        Ok(Some((connection.next().await?, connection)))
    })
    .boxed())
}

impl<S: Sentinel> Connection<S> {
    async fn next(&mut self) -> Result<Bytes, BeaconError> {
        loop {
            if let Some(publication) = self.publications.pop_front() {
                return Ok(publication);
            }
            if Instant::now() >= self.refresh_at {
                self.refresh().await?;
            }
            self.read_frame().await?;
        }
    }

    /// A sentinel that is down is no reason to hang up: the old token may last until it is back.
    async fn refresh(&mut self) -> Result<(), BeaconError> {
        let access = timeout(REFRESH_RETRY, self.sentinel.beacon_access()).await;
        self.refresh_at = Instant::now() + REFRESH_RETRY;
        match access {
            Ok(Ok(BeaconAccess::Centrifugo { token, .. })) => self.command("refresh", &token).await,
            Ok(Ok(_)) => Err(BeaconError::new("the sentinel has changed its beacon")),
            Ok(Err(_)) | Err(_) => Ok(()),
        }
    }

    /// Returns without one when it is time to refresh.
    async fn read_frame(&mut self) -> Result<(), BeaconError> {
        let Ok(frame) = timeout_at(self.refresh_at, timeout(self.silence_limit, self.socket.next())).await
        else {
            return Ok(());
        };
        let text = match frame.map_err(|_| BeaconError::new("Centrifugo fell silent"))? {
            Some(Ok(Message::Text(text))) => text,
            Some(Ok(Message::Close(Some(close)))) => return Err(BeaconError::new(close)),
            Some(Ok(_)) => return Ok(()),
            Some(Err(error)) => return Err(BeaconError::new(error)),
            None => return Err(BeaconError::new("Centrifugo hung up")),
        };
        for line in text.lines() {
            self.take(line).await?;
        }
        Ok(())
    }

    async fn take(&mut self, line: &str) -> Result<(), BeaconError> {
        if line == "{}" {
            return self.socket.send(line.into()).await.map_err(BeaconError::new);
        }
        let reply: Value = serde_json::from_str(line).map_err(BeaconError::new)?;
        check(&reply)?;
        let secs =
            |path| reply.pointer(path).and_then(Value::as_u64).map(|secs| Duration::from_secs(secs).min(DAY));
        if let Some(lifetime) = secs("/connect/ttl").or(secs("/refresh/ttl")) {
            self.refresh_at = Instant::now() + lifetime / 2;
        }
        if let Some(ping_interval) = secs("/connect/ping") {
            self.silence_limit = ping_interval + PING_GRACE;
        }
        self.publications.extend(reply.pointer("/push/pub/data").map(|data| data.to_string().into()));
        Ok(())
    }

    async fn command(&mut self, method: &str, token: &str) -> Result<(), BeaconError> {
        self.last_id += 1;
        let command = json!({ "id": self.last_id, method: { "token": token } });
        quietly(self.socket.send(command.to_string().into())).await.map_err(BeaconError::new)
    }
}
