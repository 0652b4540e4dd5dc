//! A world's viewers at this sentinel. Each takes the latest picture when it is ready for one, so a slow
//! viewer skips frames and delays nobody.

use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use muster_protocol::WorldId;
use muster_worlds::api::{StreamMessage, World};
use muster_worlds::link::decode;
use muster_worlds::{Frame, Picture};
use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, watch};
use tokio::time::{Instant, timeout};

use super::lifecycle::explain;
use super::{Item, News, Nudge, Worlds};
use crate::store::worlds::views::{self, WorldView};

/// For asking nodes for frames, and Postgres for the world's status.
const INTERVAL: Duration = Duration::from_millis(250);
/// Longer than the gap between frames at the lowest rate. After it, a sector is shown from its checkpoint.
const SILENCE: Duration = Duration::from_millis(1500);
const CONTACT_TICKS_QUEUED_MAX: usize = 512;

pub(super) struct Audience {
    id: WorldId,
    world: watch::Sender<World>,
    picture: watch::Sender<Option<Arc<Picture>>>,
    contacts: broadcast::Sender<Bytes>,
    rates: Mutex<Vec<Weak<u32>>>,
    arrivals: Notify,
    sectors: Mutex<Vec<Shown>>,
}

/// One viewer's place. Its channels close when the world is deleted.
pub(crate) struct Seat {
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
    mark: Option<(u64, u64)>,
}

impl Worlds {
    /// The viewer hears of every contact from now on.
    pub(crate) fn take_seat(self: &Arc<Self>, world: World, rate: u32) -> Seat {
        let (mut audiences, rate) = (self.audiences.lock(), Arc::new(rate));
        let audience = audiences.entry(world.id).or_insert_with(|| {
            let audience = Arc::new(Audience::new(world));
            tokio::spawn(self.clone().entertain(audience.clone(), self.news(audience.id)));
            audience
        });
        audience.rates.lock().push(Arc::downgrade(&rate));
        audience.arrivals.notify_one();
        let mut seat = Seat {
            world: audience.world.subscribe(),
            picture: audience.picture.subscribe(),
            contacts: audience.contacts.subscribe(),
            rate,
        };
        seat.world.mark_changed();
        seat.picture.mark_changed();
        seat
    }

    async fn entertain(self: Arc<Self>, audience: Arc<Audience>, news: impl Stream<Item = News>) {
        let follow = async {
            while self.scheduler.attempt("show a world", self.refresh(&audience)).await != Some(false) {
                tokio::time::sleep(INTERVAL).await;
            }
            self.audiences.lock().remove(&audience.id);
        };
        tokio::select! {
            () = news.for_each(async |news| audience.take(news)) => {}
            () = self.keep_asking(&audience) => {}
            () = follow => {}
        }
    }

    /// Ends when the last viewer has gone.
    async fn keep_asking(&self, audience: &Audience) {
        let sectors = 0..audience.sectors.lock().len() as u32;
        loop {
            let has_newcomer = timeout(INTERVAL, audience.arrivals.notified()).await.is_ok();
            let mut audiences = self.audiences.lock();
            let Some(rate) = audience.highest_rate() else { return drop(audiences.remove(&audience.id)) };
            drop(audiences);
            for wanted in [rate].into_iter().chain(has_newcomer.then_some(0)).filter(|_| rate > 0) {
                self.nudge(audience.id, sectors.clone(), &Nudge::Watch(wanted));
            }
        }
    }

    /// Says whether the world is still there.
    async fn refresh(&self, audience: &Audience) -> anyhow::Result<bool> {
        let view = views::one(&mut *self.scheduler.store.read().await?, None, audience.id).await?;
        let Some(view) = view else { return Ok(false) };
        let (silent, marks) = (audience.silent_sectors(&view), view.marks.clone());
        audience.announce(explain(view));
        if !silent.is_empty() && audience.highest_rate() > Some(0) {
            let asked_at = Instant::now();
            let rosters =
                self.rosters(audience.id, silent.iter().map(|&sector| (sector, None)).collect()).await?;
            let mut sectors = audience.sectors.lock();
            for (sector, roster) in silent.into_iter().map(|sector| sector as usize).zip(rosters) {
                if sectors[sector].heard_at < asked_at {
                    (sectors[sector].frame, sectors[sector].mark) =
                        (Some(roster.frame().into()), Some(marks[sector]));
                }
            }
            audience.paint(&sectors);
        }
        Ok(true)
    }
}

impl Audience {
    fn new(world: World) -> Self {
        let shown = Shown { frame: None, epoch: 0, heard_at: Instant::now(), mark: None };
        Self {
            id: world.id,
            sectors: vec![shown; world.sectors.len()].into(),
            world: watch::Sender::new(world),
            picture: watch::Sender::new(None),
            contacts: broadcast::Sender::new(CONTACT_TICKS_QUEUED_MAX),
            rates: Mutex::default(),
            arrivals: Notify::new(),
        }
    }

    fn highest_rate(&self) -> Option<u32> {
        let mut rates = self.rates.lock();
        rates.retain(|rate| rate.strong_count() > 0);
        rates.iter().filter_map(Weak::upgrade).map(|rate| *rate).max()
    }

    fn take(&self, News { sector, epoch, item }: News) {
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
    fn silent_sectors(&self, WorldView { world, marks }: &WorldView) -> Vec<u32> {
        let (mut sectors, mut silent) = (self.sectors.lock(), Vec::new());
        for (index, ((shown, state), mark)) in (0..).zip(sectors.iter_mut().zip(&world.sectors).zip(marks)) {
            shown.epoch = shown.epoch.max(state.epoch);
            let is_silent = state.node.is_none() || shown.heard_at.elapsed() > SILENCE;
            silent.extend((is_silent && shown.mark != Some(*mark)).then_some(index));
        }
        silent
    }

    fn announce(&self, world: World) {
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
