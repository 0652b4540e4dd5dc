use std::fmt;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use muster_protocol::{JobId, NodeId};

use crate::BeaconError;

pub(crate) type Messages = BoxStream<'static, Result<Bytes, BeaconError>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    /// New claims for one node.
    Chunks(NodeId),
    /// Cancellations and other news for one node.
    Node(NodeId),
    /// One job's progress.
    Job(JobId),
}

impl Channel {
    /// The channels that a node listens to.
    pub fn of_node(node: NodeId) -> [Self; 2] {
        [Self::Chunks(node), Self::Node(node)]
    }
}

/// Ids hold only hex digits and dashes, which no broker gives a meaning.
impl fmt::Display for Channel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chunks(node) => write!(formatter, "chunks:{node}"),
            Self::Node(node) => write!(formatter, "nodes:{node}"),
            Self::Job(job) => write!(formatter, "jobs:{job}"),
        }
    }
}
