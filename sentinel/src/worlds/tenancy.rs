//! One lease, at the sentinel that holds its node's link.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use muster_worlds::api::Pace;
use muster_worlds::link::{Lease, Notice, Report, ToNode};
use parking_lot::Mutex;
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, timeout};

use super::{Caller, Item, News, Nudge, Worlds};
use crate::store::worlds::{checkpoints, leases, log};

/// A nudge may be lost, and without NATS it never leaves its sentinel.
const LOG_POLL: Duration = Duration::from_millis(250);
/// A node sends again what does not fit.
const WRITES_QUEUED_MAX: usize = 4;
const TEXT_CHARS_MAX: usize = 300;

pub(super) struct Tenancy {
    pub(super) worlds: Arc<Worlds>,
    pub(super) lease: Lease,
    pub(super) caller: Caller,
    to_node: mpsc::Sender<ToNode>,
    /// No other node can have the sector before this, so until then its frames are passed on.
    sure_until: Mutex<Instant>,
    /// The node's latest tick and pace.
    news: Mutex<Option<(u64, Option<Pace>)>>,
    to_renew: Notify,
    to_feed: Notify,
}

/// Takes the node's reports without waiting, so that one sector's writes delay no other's frames.
pub(super) struct Mailbox {
    tenancy: Arc<Tenancy>,
    writes: mpsc::Sender<Report>,
}

/// Text from a node ends up in tables and terminals.
pub(super) fn tidy(text: &str) -> String {
    text.chars()
        .take(TEXT_CHARS_MAX)
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect()
}

impl Mailbox {
    pub(super) fn post(&self, report: Report) {
        let Tenancy { worlds, lease, sure_until, news, to_renew, .. } = &*self.tenancy;
        let spread =
            |item| worlds.spread(lease.world, &News { sector: lease.sector, epoch: lease.epoch, item });
        match report {
            Report::Renew { tick, pace } => {
                *news.lock() = Some((
                    tick,
                    pace.map(|pace| Pace { trouble: pace.trouble.as_deref().map(tidy), ..pace }),
                ));
                to_renew.notify_one();
            }
            Report::Offer(_) | Report::Checkpoint { .. } | Report::Failed(_) => {
                drop(self.writes.try_send(report))
            }
            _ if *sure_until.lock() <= Instant::now() => {}
            Report::Frame(frame) => spread(Item::Frame(frame)),
            Report::Contacts(contacts) => spread(Item::Contacts(contacts)),
            Report::StandIns { to, bodies } => worlds.nudge(lease.world, [to], &Nudge::StandIns(bodies)),
        }
    }
}

impl Tenancy {
    /// The future ends with the lease.
    pub(super) fn start(
        worlds: Arc<Worlds>,
        lease: Lease,
        caller: Caller,
        to_node: mpsc::Sender<ToNode>,
        received: Option<u64>,
    ) -> (Mailbox, impl Future<Output = ()> + use<>) {
        let ((writes, reports), (news, to_renew, to_feed)) =
            (mpsc::channel(WRITES_QUEUED_MAX), Default::default());
        let tenancy = Arc::new(Self {
            worlds,
            lease,
            caller,
            to_node,
            sure_until: Instant::now().into(),
            news,
            to_renew,
            to_feed,
        });
        (Mailbox { tenancy: tenancy.clone(), writes }, async move { tenancy.run(received, reports).await })
    }

    async fn run(&self, received: Option<u64>, reports: mpsc::Receiver<Report>) {
        let nudges = self.worlds.nudges(self.lease.world, self.lease.sector);
        let received = match received {
            Some(received) => Some(received),
            None => self.worlds.scheduler.attempt("hand a sector to its node", self.hand_over()).await,
        };
        if let Some(received) = received {
            tokio::select! {
                () = self.keep_renewing() => {}
                () = self.keep_writing(reports) => {}
                () = self.keep_hearing(nudges) => {}
                _ = self.keep_feeding(received) => {}
            }
        }
        let release = async {
            let mut db = self.worlds.scheduler.store.begin().await?;
            leases::release(&mut db, self.lease, self.caller.node).await?;
            Ok(db.commit().await?)
        };
        self.worlds.scheduler.attempt("end a lease", release).await;
        self.tell(Notice::End).await;
        self.worlds.to_place.notify_one();
    }

    pub(super) async fn tell(&self, notice: Notice) {
        drop(self.to_node.send(ToNode::Sector(self.lease, notice)).await);
    }

    /// Gives how far into the log its checkpoint is.
    async fn hand_over(&self) -> anyhow::Result<u64> {
        let (lease, store) = (self.lease, &self.worlds.scheduler.store);
        let (plan, checkpoint) =
            checkpoints::to_resume(&mut *store.read().await?, lease, self.caller.is_trusted).await?;
        let applied = checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.applied);
        self.to_node.send(ToNode::Grant { lease, plan, checkpoint }).await?;
        Ok(applied)
    }

    /// Ends when the lease has passed on, or its world is gone.
    async fn keep_renewing(&self) {
        let scheduler = &self.worlds.scheduler;
        loop {
            let (asked_at, news) = (Instant::now(), self.news.lock().take());
            let renew = async {
                let mut db = scheduler.store.begin().await?;
                let should_stop =
                    leases::renew(&mut db, self.lease, self.caller.node, scheduler.timing.lease, news)
                        .await?;
                Ok(db.commit().await.map(|()| should_stop)?)
            };
            match scheduler.attempt("renew a sector's lease", renew).await {
                Some(None) => return,
                Some(Some(true)) => self.tell(Notice::Close).await,
                Some(Some(false)) => *self.sure_until.lock() = asked_at + scheduler.timing.lease,
                None => {}
            }
            self.to_renew.notified().await;
        }
    }

    async fn keep_hearing(&self, mut nudges: impl Stream<Item = Nudge> + Unpin) {
        let pass_on = |notice| drop(self.to_node.try_send(ToNode::Sector(self.lease, notice)));
        while let Some(nudge) = nudges.next().await {
            match nudge {
                Nudge::Logged => self.to_feed.notify_one(),
                // Renewing without a word from the node would keep a dead one's lease alive.
                Nudge::Changed => pass_on(Notice::Renew),
                Nudge::Watch(rate) => pass_on(Notice::Watch(rate)),
                Nudge::StandIns(bodies) => pass_on(Notice::StandIns(bodies)),
            }
        }
    }

    async fn keep_feeding(&self, mut received: u64) -> Infallible {
        let (Lease { world, sector, .. }, scheduler) = (self.lease, &self.worlds.scheduler);
        loop {
            let read =
                async { Ok(log::after(&mut *scheduler.store.read().await?, world, sector, received).await?) };
            let entries = scheduler.attempt("read a sector's log", read).await.unwrap_or_default();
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
