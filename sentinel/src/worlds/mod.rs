//! Live worlds. Postgres has their logs, checkpoints and leases; a sentinel only passes things on.

mod audience;
mod commands;
mod held_lease;
mod lifecycle;
mod link;
mod placement;
mod reading;
mod viewers;
mod writes;

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use muster_beacon::Relay;
use muster_protocol::{DeploymentId, NodeId, WorldId};
use muster_sentinel_core::Timing;
use muster_worlds::link::{Lease, decode, encode};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, mpsc};
use uuid::Uuid;

pub(crate) use self::audience::Viewer;
use self::audience::{Audience, News};
pub(crate) use self::held_lease::Caller;
use crate::refusal::Refusal;
use crate::store::Store;
use crate::{Config, Limits};

pub(crate) struct Worlds {
    store: Store,
    deployment: DeploymentId,
    timing: Timing,
    limits: Limits,
    relay: Relay,
    /// The nodes whose links end here.
    hosts: Mutex<HashMap<Uuid, Host>>,
    audiences: Mutex<HashMap<WorldId, Arc<Audience>>>,
    to_place: Notify,
}

#[derive(Clone)]
struct Host {
    node: NodeId,
    slots: u32,
    logics: Arc<[String]>,
    grants: mpsc::UnboundedSender<Lease>,
}

const KEY_REUSED: Refusal = Refusal::KeyReused("this idempotency key was used for another request");

type Outcome<T> = Result<T, Refusal>;

/// For the sentinel that holds a sector's link.
#[derive(Serialize, Deserialize)]
enum SectorMessage {
    Logged,
    /// Its world was paused or deleted.
    Changed,
    Watch(u32),
    StandIns(Bytes),
}

impl Worlds {
    pub(crate) async fn new(store: Store, deployment: DeploymentId, config: &Config) -> anyhow::Result<Self> {
        Ok(Self {
            store,
            deployment,
            timing: Timing::new(config.lease),
            limits: config.limits,
            relay: Relay::connect(config.relay_nats_url.as_deref()).await?,
            hosts: Mutex::default(),
            audiences: Mutex::default(),
            to_place: Notify::new(),
        })
    }

    fn tell_sectors(&self, world: WorldId, sectors: impl IntoIterator<Item = u32>, message: &SectorMessage) {
        let bytes = encode(message);
        sectors
            .into_iter()
            .for_each(|sector| self.relay.publish(&format!("{world}.{sector}"), bytes.clone()));
    }

    fn messages_for(&self, world: WorldId, sector: u32) -> impl Stream<Item = SectorMessage> + Unpin + use<> {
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

fn no_world(id: WorldId) -> Refusal {
    Refusal::NotFound(format!("there is no world {id}"))
}
