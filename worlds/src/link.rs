//! The WebSocket that a node opens to host worlds. Each message is one of these, in postcard's encoding.

use bytes::Bytes;
use muster_engine_physics::BodyKind;
use muster_protocol::WorldId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::api::{Contact, Pace};
use crate::{Body, Checkpoint};

/// The number changes with any change here, since the encoding has no names to skip by, and with the physics.
pub const PATH: &str = "/v1/nodes/worlds?version=2";
pub const MESSAGE_BYTES_MAX: usize = 160 << 20;

/// One node's hold on one sector. Whatever it writes is refused once the epoch has moved on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Lease {
    pub world: WorldId,
    pub sector: u32,
    pub epoch: u64,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToNode {
    /// Comes first. A signed request can be replayed, so the node signs this too.
    Challenge {
        nonce: String,
        renew_millis: u64,
    },
    /// The plan is JSON.
    Grant {
        lease: Lease,
        plan: String,
        checkpoint: Option<Checkpoint>,
    },
    Sector(Lease, Notice),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Notice {
    Entries(Vec<Logged>),
    /// Send so many frames a second for the next second, or with 0 just one.
    Watch(u32),
    StandIns(Bytes),
    /// What came of the last offer is in the log, up to here.
    OfferClosed(u64),
    /// The checkpoint with this [`Census::turn`] is stored.
    Saved(u64),
    /// There is news of the lease: renew it now.
    Renew,
    /// Send a last checkpoint.
    Close,
    /// The lease is over.
    End,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Logged {
    pub position: u64,
    /// When it was stored, since 1970.
    pub millis: i64,
    pub json: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToSentinel {
    Hello(Hello),
    /// It takes no more sectors.
    Leaving,
    Sector(Lease, Report),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    /// Of a GET of [`challenge_path`].
    pub time: i64,
    pub signature: String,
    pub slots: u32,
    pub logics: Vec<String>,
    /// What it runs already, with the last entry that it has of each.
    pub held: Vec<(Lease, u64)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    Renew { tick: u64, pace: Option<Pace> },
    Frame(Bytes),
    Contacts(Vec<Contact>),
    StandIns { to: u32, bodies: Bytes },
    Offer(Offer),
    Checkpoint { checkpoint: Checkpoint, census: Census, is_last: bool },
    Failed(String),
}

/// Bodies that have left the sector. It keeps each until its log says otherwise.
#[derive(Debug, Serialize, Deserialize)]
pub struct Offer {
    /// The last entry of the log that their state has.
    pub applied: u64,
    pub bodies: Vec<Body>,
}

impl Offer {
    pub const BODIES_MAX: usize = 2000;
}

/// The bodies that came or went without a command, since the last checkpoint that is known to be stored.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Census {
    pub turn: u64,
    pub born: Vec<(u64, BodyKind)>,
    pub gone: Vec<u64>,
}

pub fn challenge_path(nonce: &str) -> String {
    format!("{PATH}&nonce={nonce}")
}

pub fn encode(message: &impl Serialize) -> Bytes {
    postcard::to_stdvec(message).expect("messages are plain data").into()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
