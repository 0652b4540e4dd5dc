//! A world's viewers at this sentinel. Each takes the latest picture when it is ready for one, so a slow
//! viewer skips frames and delays nobody.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use muster_worlds::api::{Contact, StreamMessage, World};
use muster_worlds::link::decode;
use muster_worlds::{Frame, Picture};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, broadcast, watch};
use tokio::time::Instant;

use crate::store::worlds::views::{Mark, WorldView};

/// Longer than the gap between frames at the lowest rate. After it, a sector is shown from its checkpoint.
const SILENCE: Duration = Duration::from_millis(1500);
const CONTACT_TICKS_QUEUED_MAX: usize = 512;

pub(super) struct Audience {
    world: watch::Sender<World>,
    picture: watch::Sender<Option<Arc<Picture>>>,
    contacts: broadcast::Sender<Bytes>,
    rates: Mutex<Vec<Weak<u32>>>,
    pub(super) arrivals: Notify,
    sectors: Mutex<Vec<Shown>>,
}

/// One viewer's place. Its channels close when the world is deleted.
pub(crate) struct Viewer {
    pub(crate) world: watch::Receiver<World>,
    pub(crate) picture: watch::Receiver<Option<Arc<Picture>>>,
    /// Each is a whole message, as JSON.
    pub(crate) contacts: broadcast::Receiver<Bytes>,
    pub(crate) rate: Arc<u32>,
}

#[derive(Clone)]
struct Shown {
    frame: Option<Arc<Frame>>,
    epoch: u64,
    heard_at: Instant,
    /// If the frame is from Postgres: which state there it is of.
    mark: Option<Mark>,
}

/// For the sentinels that have a world's viewers.
#[derive(Serialize, Deserialize)]
pub(super) struct News {
    pub(super) sector: u32,
    pub(super) epoch: u64,
    pub(super) item: Item,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Item {
    Frame(Bytes),
    Contacts(Vec<Contact>),
}

impl Audience {
    pub(super) fn new(world: World) -> Self {
        let shown = Shown { frame: None, epoch: 0, heard_at: Instant::now(), mark: None };
        Self {
            sectors: vec![shown; world.sectors.len()].into(),
            world: watch::Sender::new(world),
            picture: watch::Sender::new(None),
            contacts: broadcast::Sender::new(CONTACT_TICKS_QUEUED_MAX),
            rates: Mutex::default(),
            arrivals: Notify::new(),
        }
    }

    /// The viewer hears of every contact from now on.
    pub(super) fn add(&self, rate: u32) -> Viewer {
        let rate = Arc::new(rate);
        self.rates.lock().push(Arc::downgrade(&rate));
        self.arrivals.notify_one();
        let mut world = self.world.subscribe();
        let mut picture = self.picture.subscribe();
        world.mark_changed();
        picture.mark_changed();
        Viewer { world, picture, contacts: self.contacts.subscribe(), rate }
    }

    /// Shows frames from Postgres, by sector, unless their nodes have been heard since `asked_at`.
    pub(super) fn show_stored(&self, frames: BTreeMap<u32, Frame>, marks: &[Mark], asked_at: Instant) {
        let mut sectors = self.sectors.lock();
        for (sector, frame) in frames {
            let shown = &mut sectors[sector as usize];
            if shown.heard_at < asked_at {
                shown.frame = Some(frame.into());
                shown.mark = Some(marks[sector as usize]);
            }
        }
        self.paint(&sectors);
    }

    pub(super) fn highest_rate(&self) -> Option<u32> {
        let mut rates = self.rates.lock();
        rates.retain(|rate| rate.strong_count() > 0);
        rates.iter().filter_map(Weak::upgrade).map(|rate| *rate).max()
    }

    pub(super) fn take(&self, News { sector, epoch, item }: News) {
        let mut sectors = self.sectors.lock();
        let Some(shown) = sectors.get_mut(sector as usize).filter(|shown| shown.epoch <= epoch) else {
            return;
        };
        match item {
            Item::Frame(frame) => {
                *shown = Shown {
                    frame: decode(&frame).map(Arc::new),
                    epoch,
                    heard_at: Instant::now(),
                    mark: None,
                };
                self.paint(&sectors);
            }
            Item::Contacts(contacts) => {
                let json = serde_json::to_vec(&StreamMessage::Contacts { contacts });
                drop(self.contacts.send(json.expect("contacts are plain data").into()));
            }
        }
    }

    /// Not until every sector is known, so that no picture has a hole.
    fn paint(&self, sectors: &[Shown]) {
        if let Some(frames) = sectors.iter().map(|shown| shown.frame.clone()).collect() {
            self.picture.send_replace(Some(Picture::new(frames).into()));
        }
    }

    /// Those that no node tells of, and that have changed in Postgres since they were shown.
    pub(super) fn silent_sectors(&self, WorldView { world, marks }: &WorldView) -> Vec<u32> {
        let mut sectors = self.sectors.lock();
        let mut silent = Vec::new();
        for (index, ((shown, state), mark)) in (0..).zip(sectors.iter_mut().zip(&world.sectors).zip(marks)) {
            shown.epoch = shown.epoch.max(state.epoch);
            let is_silent = state.node.is_none() || shown.heard_at.elapsed() > SILENCE;
            silent.extend((is_silent && shown.mark != Some(*mark)).then_some(index));
        }
        silent
    }

    pub(super) fn announce(&self, world: World) {
        let gist = |world: &World| {
            (
                world.status,
                world.warning.clone(),
                world.body_count,
                Vec::from_iter(world.sectors.iter().map(|sector| sector.node)),
            )
        };
        self.world.send_if_modified(|known| gist(&world) != gist(&std::mem::replace(known, world.clone())));
    }
}
