//! The node's end of the bus.

use std::time::Duration;

use futures_util::StreamExt;
use muster_protocol::NodeId;
use muster_protocol::node::{BeaconAccess, Push};

use crate::channel::Messages;
use crate::{BeaconError, Sentinel, builtin, centrifugo, nats};

/// While a broker is down, how long to stay on the builtin stream before trying it again.
const BROKER_RETRY: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub enum Heard {
    /// Pushes now arrive on this transport. Earlier ones may have been missed.
    Connected(&'static str),
    Push(Push),
}

struct Connection {
    transport: &'static str,
    messages: Messages,
}

/// Hears a node's pushes until the connection ends: from the broker if it can be reached, and
/// otherwise from the sentinel's own stream until it can.
pub async fn listen(node: NodeId, sentinel: &impl Sentinel, hear: impl Fn(Heard)) -> Result<(), BeaconError> {
    let stream = async || {
        let messages = builtin::messages(sentinel.open_stream().await?);
        relay(Connection { transport: "builtin", messages }, &hear).await
    };
    let broker = match connect_broker(node, sentinel).await {
        Ok(None) => return stream().await,
        Ok(broker) => broker,
        Err(error) => {
            tracing::debug!(%error, "cannot reach the broker");
            let broker_returns = async {
                loop {
                    tokio::time::sleep(BROKER_RETRY).await;
                    if let Ok(broker) = connect_broker(node, sentinel).await {
                        return broker;
                    }
                }
            };
            tokio::select! {
                ended = stream() => return ended,
                broker = broker_returns => broker,
            }
        }
    };
    match broker {
        Some(broker) => relay(broker, &hear).await,
        None => Ok(()),
    }
}

async fn connect_broker(node: NodeId, sentinel: &impl Sentinel) -> Result<Option<Connection>, BeaconError> {
    Ok(match sentinel.beacon_access().await? {
        BeaconAccess::Builtin => None,
        BeaconAccess::Centrifugo { url, token } => {
            let messages = centrifugo::messages(&url, &token, sentinel.clone()).await?;
            Some(Connection { transport: centrifugo::NAME, messages })
        }
        BeaconAccess::Nats { url } => {
            Some(Connection { transport: "nats", messages: nats::messages(&url, node).await? })
        }
    })
}

async fn relay(
    Connection { transport, mut messages }: Connection,
    hear: &impl Fn(Heard),
) -> Result<(), BeaconError> {
    hear(Heard::Connected(transport));
    while let Some(message) = messages.next().await {
        // What this release cannot read, the next heartbeat will say in words it can.
        hear(Heard::Push(serde_json::from_slice(&message?).unwrap_or(Push::Poll)));
    }
    Ok(())
}
