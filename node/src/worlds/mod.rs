//! Hosts sectors of live worlds. Each takes a slot, and ticks on whether or not a sentinel answers.
//!
//! The link is open only while the node hosts a sector, or is summoned to.

mod hosted;
mod logics;
mod meter;
mod socket;

use std::collections::BTreeMap;
use std::time::Duration;

use muster_node_core::{Backoff, Event};
use muster_worlds::link::{Lease, Notice, Report, ToNode, ToSentinel};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, MissedTickBehavior};
use tokio_util::sync::CancellationToken;

use self::hosted::HostedSector;
pub use self::logics::Logics;
use self::socket::Socket;
use crate::Config;
use crate::client::Client;

const REPORTS_QUEUED_MAX: usize = 256;
const RECONNECT_DELAY_MAX: Duration = Duration::from_secs(5);
/// How long last checkpoints may take, on the way out.
const LEAVE_LIMIT: Duration = Duration::from_secs(10);

struct Host {
    config: Config,
    client: Client,
    events: mpsc::UnboundedSender<Event>,
    is_summoned: watch::Receiver<bool>,
    sectors: BTreeMap<Lease, HostedSector>,
    reporter: mpsc::Sender<(Lease, Report)>,
    reports: mpsc::Receiver<(Lease, Report)>,
    renew_interval: Duration,
}

/// Ends once `leaving` is cancelled and its sectors are handed back.
pub(crate) async fn host(
    config: Config,
    client: Client,
    events: mpsc::UnboundedSender<Event>,
    is_summoned: watch::Receiver<bool>,
    leaving: CancellationToken,
) {
    let (reporter, reports) = mpsc::channel(REPORTS_QUEUED_MAX);
    let mut backoff = Backoff::new(client.now().as_nanos() as u64);
    let mut host = Host {
        config,
        client,
        events,
        is_summoned,
        sectors: BTreeMap::new(),
        reporter,
        reports,
        renew_interval: RECONNECT_DELAY_MAX,
    };
    let work = async {
        while !leaving.is_cancelled() {
            if host.sectors.is_empty() {
                drop(
                    leaving.run_until_cancelled(host.is_summoned.wait_for(|&is_summoned| is_summoned)).await,
                );
            }
            let started = Instant::now();
            let Err(error) = host.serve(&leaving).await else { continue };
            tracing::debug!(%error, "lost the link for worlds");
            if started.elapsed() > RECONNECT_DELAY_MAX {
                backoff.reset();
            }
            // A node that hosts must be back within its leases.
            let delay = backoff.delay(if host.sectors.is_empty() {
                RECONNECT_DELAY_MAX
            } else {
                host.renew_interval / 2
            });
            leaving.run_until_cancelled(tokio::time::timeout(delay, host.discard_reports())).await;
        }
    };
    let overdue = async {
        leaving.cancelled().await;
        tokio::time::sleep(LEAVE_LIMIT).await;
    };
    tokio::select! { () = work => {}, () = overdue => {} }
    host.sectors.clear();
    host.count_slots();
}

impl Host {
    /// Until the link is lost or no longer needed, or all is handed back.
    async fn serve(&mut self, leaving: &CancellationToken) -> anyhow::Result<()> {
        self.sectors.retain(|_, sector| sector.is_running());
        self.count_slots();
        let held = self.sectors.iter().map(|(&lease, sector)| (lease, sector.received)).collect();
        let Some(opened) = leaving.run_until_cancelled(Socket::open(&self.config, &self.client, held)).await
        else {
            return Ok(());
        };
        let mut socket;
        (socket, self.renew_interval) = opened?;
        let mut renewals = tokio::time::interval(self.renew_interval);
        let mut is_leaving = false;
        renewals.set_missed_tick_behavior(MissedTickBehavior::Delay);

        while !(is_leaving && self.sectors.is_empty()) {
            tokio::select! {
                message = socket.next() => match message? {
                    ToNode::Sector(_, Notice::Renew) => renewals.reset_immediately(),
                    message => self.take(message, is_leaving),
                },
                Some((lease, report)) = self.reports.recv() => socket.send(ToSentinel::Sector(lease, report)).await?,
                _ = renewals.tick() => {
                    if self.sectors.is_empty() && !*self.is_summoned.borrow() {
                        return socket.send(ToSentinel::Leaving).await;
                    }
                    socket.check_pulse(!self.sectors.is_empty()).await?;
                    for (&lease, sector) in &self.sectors {
                        socket.send(ToSentinel::Sector(lease, sector.renewal())).await?;
                    }
                }
                () = leaving.cancelled(), if !is_leaving => {
                    is_leaving = true;
                    socket.send(ToSentinel::Leaving).await?;
                    self.sectors.values_mut().for_each(|sector| sector.tell(Notice::Close));
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, message: ToNode, is_leaving: bool) {
        match message {
            ToNode::Grant { lease, plan, checkpoint } if !is_leaving => {
                tracing::info!(world = %lease.world, lease.sector, lease.epoch, "hosting a sector");
                let sector = HostedSector::start(
                    lease,
                    plan,
                    checkpoint,
                    self.config.logics.clone(),
                    self.reporter.clone(),
                );
                self.sectors.insert(lease, sector);
                self.count_slots();
            }
            ToNode::Sector(lease, Notice::End) if self.sectors.remove(&lease).is_some() => {
                tracing::info!(world = %lease.world, lease.sector, lease.epoch, "no longer hosting a sector");
                self.count_slots();
            }
            ToNode::Sector(lease, notice) => {
                if let Some(sector) = self.sectors.get_mut(&lease) {
                    sector.tell(notice);
                }
            }
            ToNode::Grant { .. } | ToNode::Challenge { .. } => {}
        }
    }

    fn count_slots(&self) {
        drop(self.events.send(Event::SlotsTaken(self.sectors.len() as u32)));
    }

    /// Sectors say again whatever matters, so nothing piles up while there is no link.
    async fn discard_reports(&mut self) {
        while self.reports.recv().await.is_some() {}
    }
}
