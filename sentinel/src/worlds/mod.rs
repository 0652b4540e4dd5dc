//! Live worlds. Postgres has their logs, checkpoints and leases; a sentinel only passes things on.

mod audience;
mod commands;
mod lifecycle;
mod link;
mod placement;
mod reading;
mod tenancy;
mod writes;

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use muster_beacon::Relay;
use muster_engine::InputError;
use muster_protocol::WorldId;
use muster_worlds::api::Contact;
use muster_worlds::link::{decode, encode};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use uuid::Uuid;

pub(crate) use self::audience::Seat;
pub(crate) use self::link::Caller;
use crate::limits::Excess;
use crate::scheduler::Scheduler;

pub(crate) struct Worlds {
    /// For its database, clock and limits. It knows nothing of worlds.
    scheduler: Arc<Scheduler>,
    relay: Relay,
    /// The nodes whose links end here.
    hosts: Mutex<HashMap<Uuid, placement::Host>>,
    audiences: Mutex<HashMap<WorldId, Arc<audience::Audience>>>,
    to_place: Notify,
}

pub(crate) enum Refusal {
    NotFound(String),
    /// With its line and column in a scene's text.
    Invalid(Box<InputError>, Option<(usize, usize)>),
    /// It is well formed, and does not suit the world as it is.
    Conflict(String),
    KeyReused,
    OwnerRevoked,
    OverQuota(Excess),
    Trouble(anyhow::Error),
}

type Outcome<T> = Result<T, Refusal>;

/// For the sentinel that holds a sector's link.
#[derive(Serialize, Deserialize)]
enum Nudge {
    Logged,
    /// Its world was paused or deleted.
    Changed,
    Watch(u32),
    StandIns(Bytes),
}

/// For the sentinels that have a world's viewers.
#[derive(Serialize, Deserialize)]
struct News {
    sector: u32,
    epoch: u64,
    item: Item,
}

#[derive(Serialize, Deserialize)]
enum Item {
    Frame(Bytes),
    Contacts(Vec<Contact>),
}

impl Worlds {
    pub(crate) async fn new(scheduler: Arc<Scheduler>, nats_url: Option<&str>) -> anyhow::Result<Self> {
        let (hosts, audiences, to_place) = Default::default();
        Ok(Self { scheduler, relay: Relay::connect(nats_url).await?, hosts, audiences, to_place })
    }

    fn nudge(&self, world: WorldId, sectors: impl IntoIterator<Item = u32>, nudge: &Nudge) {
        let message = encode(nudge);
        sectors
            .into_iter()
            .for_each(|sector| self.relay.publish(&format!("{world}.{sector}"), message.clone()));
    }

    fn nudges(&self, world: WorldId, sector: u32) -> impl Stream<Item = Nudge> + Unpin + use<> {
        self.hear(&format!("{world}.{sector}"))
    }

    fn spread(&self, world: WorldId, news: &News) {
        self.relay.publish(&format!("{world}.news"), encode(news));
    }

    fn news(&self, world: WorldId) -> impl Stream<Item = News> + Unpin + use<> {
        self.hear(&format!("{world}.news"))
    }

    fn hear<T: DeserializeOwned>(&self, topic: &str) -> impl Stream<Item = T> + Unpin + use<T> {
        self.relay.subscribe(topic).filter_map(|message| std::future::ready(decode(&message)))
    }
}

impl Refusal {
    fn no_world(id: WorldId) -> Self {
        Self::NotFound(format!("there is no world {id}"))
    }
}

impl From<Excess> for Refusal {
    fn from(excess: Excess) -> Self {
        Self::OverQuota(excess)
    }
}

impl<Cause: std::error::Error + Send + Sync + 'static> From<Cause> for Refusal {
    fn from(cause: Cause) -> Self {
        Self::Trouble(cause.into())
    }
}
