//! The NATS transport. The channel `chunks:ID` is the subject `muster.chunks.ID`.

use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, ConnectOptions, Event, ServerAddr};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, stream};
use muster_protocol::NodeId;
use percent_encoding::percent_decode_str;
use tokio_util::sync::CancellationToken;

use crate::channel::Messages;
use crate::quiet::on_quiet_thread;
use crate::{BeaconError, Channel};

/// The server's own pings are minutes apart, too slow to notice a dead connection.
const PING_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) struct Publisher {
    client: Client,
    pub(crate) node_url: String,
}

impl Publisher {
    pub(crate) async fn connect(url: &str, node_url: String) -> Result<Self, BeaconError> {
        let (address, options) = options(url)?;
        let log = tracing::dispatcher::get_default(Clone::clone);
        let options = options.retry_on_initial_connect().event_callback(move |event| {
            tracing::dispatcher::with_default(&log, || match event {
                Event::Connected => tracing::info!("connected to NATS"),
                Event::Disconnected | Event::ServerError(_) => tracing::warn!("NATS: {event}"),
                _ => tracing::debug!("NATS: {event}"),
            });
            async {}
        });
        Ok(Self { client: connect(address, options).await?, node_url })
    }

    /// Publishing only enqueues. If the queue is full, the push is dropped like any lost one.
    pub(crate) fn publish(&self, channel: Channel, message: Bytes) -> bool {
        let publish =
            || tokio::task::unconstrained(self.client.publish(subject(channel), message)).now_or_never();
        self.is_connected() && publish().is_some_and(|queued| queued.is_ok())
    }

    pub(crate) async fn flush(&self) -> Result<(), BeaconError> {
        self.client.flush().await.map_err(BeaconError::new)
    }

    pub(crate) fn is_connected(&self) -> bool {
        is_connected(&self.client)
    }
}

/// Ends at the first disconnect, so that the node can fall back and catch up.
pub(crate) async fn messages(url: &str, node: NodeId) -> Result<Messages, BeaconError> {
    let (address, options) = options(url)?;
    let lost = CancellationToken::new();
    let on_event = lost.clone();
    let options = options.event_callback(move |event| {
        if event == Event::Disconnected {
            on_event.cancel();
        }
        async {}
    });
    let client = connect(address, options).await?;
    let mut subscribers = Vec::new();
    for channel in Channel::of_node(node) {
        subscribers.push(client.subscribe(subject(channel)).await.map_err(BeaconError::new)?);
    }
    client.flush().await.map_err(BeaconError::new)?;
    Ok(stream::select_all(subscribers)
        .map(|message| Ok(message.payload))
        .take_until(lost.cancelled_owned())
        .boxed())
}

pub(crate) fn is_connected(client: &Client) -> bool {
    client.connection_state() == State::Connected
}

pub(crate) async fn connect(address: ServerAddr, options: ConnectOptions) -> Result<Client, BeaconError> {
    on_quiet_thread(options.connect(address)).await?.map_err(BeaconError::new)
}

pub(crate) fn options(url: &str) -> Result<(ServerAddr, ConnectOptions), BeaconError> {
    let address: ServerAddr =
        url.parse().map_err(|error| BeaconError::new(format!("bad NATS URL: {error}")))?;
    let options = ConnectOptions::new().name("muster").ping_interval(PING_INTERVAL);
    // The client does not take credentials from the URL by itself.
    let options = match (address.username(), address.password()) {
        (Some(user), Some(password)) => options.user_and_password(decoded(user)?, decoded(password)?),
        (Some(token), None) => options.token(decoded(token)?),
        _ => options,
    };
    Ok((address, options))
}

fn decoded(credential: &str) -> Result<String, BeaconError> {
    let text = percent_decode_str(credential).decode_utf8();
    text.map(Into::into).map_err(|_| BeaconError::new("bad NATS URL: its %-escapes are not UTF-8"))
}

fn subject(channel: Channel) -> String {
    format!("muster.{channel}").replace(':', ".")
}
