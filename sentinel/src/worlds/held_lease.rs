//! One lease, at the sentinel that holds its node's link.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use muster_protocol::NodeId;
use muster_worlds::api::Pace;
use muster_worlds::link::{Lease, Notice, Report, ToNode};
use parking_lot::Mutex;
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use super::audience::{Item, News};
use super::{SectorMessage, Worlds};
use crate::attempt::attempt;
use crate::store::worlds::checkpoints::{self, SavedSector};
use crate::store::worlds::leases::{self, Progress, Renewal};
use crate::store::worlds::{LogPlace, log};

/// A message may be lost, and without NATS it never leaves its sentinel.
const LOG_POLL: Duration = Duration::from_millis(250);
/// A node sends again what does not fit.
const WRITES_QUEUED_MAX: usize = 4;
const TEXT_CHARS_MAX: usize = 300;

#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub(crate) node: NodeId,
    pub(crate) is_trusted: bool,
}

pub(super) struct HeldLease {
    pub(super) worlds: Arc<Worlds>,
    pub(super) lease: Lease,
    pub(super) caller: Caller,
    to_node: mpsc::Sender<ToNode>,
    /// No other node can have the sector before this, so until then its frames are passed on.
    sure_until: Mutex<Instant>,
    progress: Mutex<Progress>,
    to_renew: Notify,
    to_feed: Notify,
}

/// Takes the node's reports without waiting, so that one sector's writes delay no other's frames.
pub(super) struct Mailbox {
    held: Arc<HeldLease>,
    writes: mpsc::Sender<Report>,
}

/// Text from a node ends up in tables and terminals.
pub(super) fn tidy(text: &str) -> String {
    text.chars()
        .take(TEXT_CHARS_MAX)
        .map(|character| if muster_engine::disturbs_text(character) { ' ' } else { character })
        .collect()
}

impl Mailbox {
    pub(super) fn post(&self, report: Report) {
        let HeldLease { worlds, lease, sure_until, progress, to_renew, .. } = &*self.held;
        let spread =
            |item| worlds.spread(lease.world, &News { sector: lease.sector, epoch: lease.epoch, item });
        match report {
            Report::Renew { tick, pace } => {
                let pace = pace.map(|pace| Pace { trouble: pace.trouble.as_deref().map(tidy), ..pace });
                *progress.lock() = Progress { tick: Some(tick), pace };
                to_renew.notify_one();
            }
            Report::Offer(_) | Report::Checkpoint { .. } | Report::Failed(_) => {
                drop(self.writes.try_send(report))
            }
            _ if *sure_until.lock() <= Instant::now() => {}
            Report::Frame(frame) => spread(Item::Frame(frame)),
            Report::Contacts(contacts) => spread(Item::Contacts(contacts)),
            Report::StandIns { to, bodies } => {
                worlds.tell_sectors(lease.world, [to], &SectorMessage::StandIns(bodies))
            }
        }
    }
}

impl HeldLease {
    pub(super) fn new(
        worlds: Arc<Worlds>,
        lease: Lease,
        caller: Caller,
        to_node: mpsc::Sender<ToNode>,
    ) -> Self {
        Self {
            worlds,
            lease,
            caller,
            to_node,
            sure_until: Instant::now().into(),
            progress: Mutex::default(),
            to_renew: Notify::new(),
            to_feed: Notify::new(),
        }
    }

    /// Its task ends with the lease.
    pub(super) fn start(self, received: Option<u64>, tasks: &mut JoinSet<Lease>) -> Mailbox {
        let (writes, reports) = mpsc::channel(WRITES_QUEUED_MAX);
        let held = Arc::new(self);
        tasks.spawn(held.clone().run(received, reports));
        Mailbox { held, writes }
    }

    pub(super) fn place(&self, position: u64) -> LogPlace {
        LogPlace { world: self.lease.world, sector: self.lease.sector, position }
    }

    async fn run(self: Arc<Self>, received: Option<u64>, reports: mpsc::Receiver<Report>) -> Lease {
        let messages = self.worlds.messages_for(self.lease.world, self.lease.sector);
        let received = match received {
            Some(received) => Some(received),
            None => attempt("hand a sector to its node", self.hand_over()).await,
        };
        if let Some(received) = received {
            tokio::select! {
                () = self.keep_renewing() => {}
                () = self.keep_writing(reports) => {}
                () = self.keep_hearing(messages) => {}
                _ = self.keep_feeding(received) => {}
            }
        }
        let release =
            self.worlds.store.write(async |db| leases::release(db, self.lease, self.caller.node).await);
        attempt("end a lease", release).await;
        self.tell(Notice::End).await;
        self.worlds.to_place.notify_one();
        self.lease
    }

    pub(super) async fn tell(&self, notice: Notice) {
        drop(self.to_node.send(ToNode::Sector(self.lease, notice)).await);
    }

    /// Gives how far into the log its checkpoint is.
    async fn hand_over(&self) -> anyhow::Result<u64> {
        let lease = self.lease;
        let store = &self.worlds.store;
        let SavedSector { plan, checkpoint } =
            checkpoints::to_resume(&mut *store.read().await?, lease, self.caller.is_trusted).await?;
        let applied = checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.applied);
        self.to_node.send(ToNode::Grant { lease, plan, checkpoint }).await?;
        Ok(applied)
    }

    /// Ends when the lease has passed on, or its world is gone.
    async fn keep_renewing(&self) {
        let length = self.worlds.timing.lease;
        loop {
            let asked_at = Instant::now();
            let progress = std::mem::take(&mut *self.progress.lock());
            let renew = async {
                let mut db = self.worlds.store.begin_leasing().await?;
                let renewal = leases::renew(&mut db, self.lease, self.caller.node, length, progress).await?;
                db.commit().await.map(|()| renewal)
            };
            match attempt("renew a sector's lease", renew).await {
                Some(Renewal::Over) => return,
                Some(Renewal::ShouldStop) => self.tell(Notice::Close).await,
                Some(Renewal::Renewed) => *self.sure_until.lock() = asked_at + length,
                None => {}
            }
            self.to_renew.notified().await;
        }
    }

    async fn keep_hearing(&self, mut messages: impl Stream<Item = SectorMessage> + Unpin) {
        let pass_on = |notice| drop(self.to_node.try_send(ToNode::Sector(self.lease, notice)));
        while let Some(message) = messages.next().await {
            match message {
                SectorMessage::Logged => self.to_feed.notify_one(),
                // Renewing without a word from the node would keep a dead one's lease alive.
                SectorMessage::Changed => pass_on(Notice::Renew),
                SectorMessage::Watch(rate) => pass_on(Notice::Watch(rate)),
                SectorMessage::StandIns(bodies) => pass_on(Notice::StandIns(bodies)),
            }
        }
    }

    async fn keep_feeding(&self, mut received: u64) -> Infallible {
        loop {
            let read =
                async { log::after(&mut *self.worlds.store.read().await?, self.place(received)).await };
            let entries = attempt("read a sector's log", read).await.unwrap_or_default();
            // After a gap another node has saved the sector, and this one is about to hear so.
            match entries.last().filter(|last| last.position == received + entries.len() as u64) {
                Some(last) => {
                    received = last.position;
                    self.tell(Notice::Entries(entries)).await;
                }
                None => drop(timeout(LOG_POLL, self.to_feed.notified()).await),
            }
        }
    }
}
