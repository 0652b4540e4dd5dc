//! The push bus. A push arrives at most once and is never trusted: it only saves waiting for the
//! next heartbeat, so losing a broker slows a fleet down and loses nothing.

mod builtin;
mod centrifugo;
mod channel;
mod error;
mod listener;
mod nats;
mod quiet;
mod relay;
mod sentinel;

use bytes::Bytes;
use muster_protocol::api::JobBeacon;
use muster_protocol::node::{BeaconAccess, Push};
use muster_protocol::{JobId, NodeId, OwnerId};

pub use builtin::Subscription;
pub use centrifugo::Centrifugo;
pub use channel::Channel;
pub use error::BeaconError;
pub use listener::{Heard, listen};
pub use relay::Relay;
pub use sentinel::{ByteStream, Sentinel};

/// Which broker carries pushes, besides the sentinel's own streams.
#[derive(Clone)]
pub enum Transport {
    Builtin,
    /// Nodes are told `node_url`, credentials and all, so this is for private networks.
    Nats {
        url: String,
        node_url: String,
    },
    Centrifugo(Centrifugo),
}

/// The sentinel's end of the bus.
pub struct Beacon {
    hub: builtin::Hub,
    broker: Option<Broker>,
}

/// The nodes that are connected to a broker.
pub struct Presence {
    pub transport: &'static str,
    pub nodes: Vec<NodeId>,
}

enum Broker {
    Nats(nats::Publisher),
    Centrifugo(centrifugo::Publisher),
}

impl Beacon {
    /// Succeeds while the broker is down, and keeps trying to reach it.
    pub async fn connect(transport: Transport) -> Result<Self, BeaconError> {
        let broker = match transport {
            Transport::Builtin => None,
            Transport::Centrifugo(settings) => {
                Some(Broker::Centrifugo(centrifugo::Publisher::start(settings)?))
            }
            Transport::Nats { url, node_url } => {
                Some(Broker::Nats(nats::Publisher::connect(&url, node_url).await?))
            }
        };
        Ok(Self { hub: builtin::Hub::default(), broker })
    }

    /// Never waits. Says whether the message went to a broker or to a stream on this sentinel.
    pub fn publish(&self, channel: Channel, message: &impl serde::Serialize) -> bool {
        let json = to_json(message);
        let is_streamed = self.hub.publish(channel, &json);
        let is_brokered = match &self.broker {
            Some(Broker::Nats(nats)) => nats.publish(channel, json),
            Some(Broker::Centrifugo(centrifugo)) => centrifugo.publish(channel, json),
            None => false,
        };
        is_streamed || is_brokered
    }

    /// Only to the streams on this sentinel.
    pub fn publish_here(&self, channel: Channel, message: &impl serde::Serialize) {
        self.hub.publish(channel, &to_json(message));
    }

    /// Cuts off revoked nodes, and a revoked user's clients, as far as the broker allows.
    pub async fn disconnect(&self, nodes: &[NodeId], user: Option<OwnerId>) {
        self.disconnect_here(nodes);
        match &self.broker {
            // NATS cannot tell nodes apart. An honest one learns why from its heartbeat, and leaves.
            Some(Broker::Nats(nats)) => {
                for &node in nodes {
                    nats.publish(Channel::Node(node), to_json(&Push::Poll));
                }
            }
            Some(Broker::Centrifugo(centrifugo)) => {
                let subjects = nodes.iter().map(NodeId::to_string).chain(user.map(|user| user.to_string()));
                if let Err(error) = centrifugo.api.disconnect(subjects.collect()).await {
                    tracing::warn!("Centrifugo keeps revoked listeners until their tokens expire: {error}");
                }
            }
            None => {}
        }
    }

    /// Ends their streams on this sentinel.
    pub fn disconnect_here(&self, nodes: &[NodeId]) {
        nodes.iter().for_each(|&node| self.hub.close(&Channel::of_node(node)));
    }

    /// What this sentinel publishes on `channels`, as JSON.
    pub fn subscribe(&self, channels: &[Channel]) -> Subscription {
        self.hub.subscribe(channels)
    }

    /// What to tell a node that asks where to listen. `now` is in seconds since 1970.
    pub fn node_access(&self, node: NodeId, now: i64) -> BeaconAccess {
        match &self.broker {
            Some(Broker::Nats(nats)) => BeaconAccess::Nats { url: nats.node_url.clone() },
            Some(Broker::Centrifugo(centrifugo)) => centrifugo.api.settings.node_access(node, now),
            None => BeaconAccess::Builtin,
        }
    }

    /// Tokens for one job's progress, if the broker takes clients. The caller checks the ownership.
    pub fn job_access(&self, owner: OwnerId, job: JobId, now: i64) -> Option<JobBeacon> {
        let Some(Broker::Centrifugo(centrifugo)) = &self.broker else { return None };
        Some(centrifugo.api.settings.job_access(owner, job, now))
    }

    /// None unless the transport keeps count, and answers.
    pub async fn presence(&self) -> Option<Presence> {
        let Some(Broker::Centrifugo(centrifugo)) = &self.broker else { return None };
        let nodes =
            centrifugo.api.present_nodes().await.inspect_err(|error| tracing::debug!(%error, "no presence"));
        Some(Presence { transport: centrifugo::NAME, nodes: nodes.ok()? })
    }

    /// Waits for an answer from the broker, which from a NATS that is down never comes.
    pub async fn check(&self) -> Result<(), BeaconError> {
        match &self.broker {
            Some(Broker::Nats(nats)) => nats.flush().await,
            Some(Broker::Centrifugo(centrifugo)) => centrifugo.api.present_nodes().await.map(drop),
            None => Ok(()),
        }
    }

    pub fn name(&self) -> &'static str {
        match &self.broker {
            Some(Broker::Nats(_)) => "nats",
            Some(Broker::Centrifugo(_)) => centrifugo::NAME,
            None => "builtin",
        }
    }

    /// Where browsers connect, if the broker takes them.
    pub fn client_url(&self) -> Option<String> {
        let Some(Broker::Centrifugo(centrifugo)) = &self.broker else { return None };
        Some(centrifugo.api.settings.socket_url())
    }

    /// False while a broker is configured and cannot be reached.
    pub fn is_healthy(&self) -> bool {
        match &self.broker {
            Some(Broker::Nats(nats)) => nats.is_connected(),
            Some(Broker::Centrifugo(centrifugo)) => centrifugo.is_healthy(),
            None => true,
        }
    }
}

fn to_json(message: &impl serde::Serialize) -> Bytes {
    serde_json::to_vec(message).expect("messages are plain data").into()
}
