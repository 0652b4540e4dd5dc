//! One sector on a thread of its own, at 60 ticks a second.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use muster_engine::physics::STEPS_PER_SECOND;
use muster_worlds::link::{self, Lease, Notice, Report};
use muster_worlds::{Checkpoint, Plan, Sector, SectorInfo};
use parking_lot::Mutex;
use tokio::sync::mpsc::Sender;

use super::Logics;
use super::meter::Meter;
use crate::pool::panic_message;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / STEPS_PER_SECOND as u64);
/// It catches up on a delay of this much. Time that is lost beyond that stays lost.
const DEBT_MAX: Duration = Duration::from_millis(250);
const WATCH_TIME: Duration = Duration::from_secs(1);
/// Checkpoints are a second apart for each thousand bodies, within these bounds.
const CHECKPOINT_SECS: [usize; 2] = [1, 10];
/// With more reports than this waiting, the link is slow, and what can be skipped is.
const BACKLOG_MAX: usize = 32;

/// Dropping it ends the thread.
pub(super) struct HostedSector {
    notices: mpsc::Sender<Notice>,
    meter: Arc<Mutex<Meter>>,
    thread: JoinHandle<()>,
    /// The last entry of the log that it has been given.
    pub(super) received: u64,
}

impl HostedSector {
    pub(super) fn start(
        lease: Lease,
        plan: String,
        checkpoint: Option<Checkpoint>,
        logics: Logics,
        reports: Sender<(Lease, Report)>,
    ) -> Self {
        let (received, tick) =
            checkpoint.as_ref().map_or((0, 0), |checkpoint| (checkpoint.applied, checkpoint.tick));
        let (notices, inbox) = mpsc::channel();
        let meter = Arc::new(Mutex::new(Meter::from_tick(tick)));
        let reporter = Reporter { lease, reports };
        let shared_meter = meter.clone();
        let thread = thread::spawn(move || {
            let run = || {
                let plan: Plan = serde_json::from_str(&plan).map_err(|error| error.to_string())?;
                let info = SectorInfo::new(lease.world, lease.sector);
                let logic = plan.logic.as_ref().and_then(|name| logics.0.get(name)).map(|make| make(&info));
                let sector = Sector::open(&info, plan, checkpoint, logic)?;
                Run { sector, reporter: reporter.clone(), watches: BTreeMap::new(), packer: None }
                    .until_ended(&inbox, &shared_meter)
            };
            let outcome = catch_unwind(AssertUnwindSafe(run));
            if let Err(reason) =
                outcome.unwrap_or_else(|panic| Err(format!("a tick panicked: {}", panic_message(&*panic))))
            {
                reporter.insist(Report::Failed(reason));
            }
        });
        Self { notices, meter, thread, received }
    }

    pub(super) fn tell(&mut self, notice: Notice) {
        if let Notice::Entries(entries) = &notice {
            self.received = entries.last().map_or(self.received, |last| last.position);
        }
        drop(self.notices.send(notice));
    }

    pub(super) fn renewal(&self) -> Report {
        self.meter.lock().renewal()
    }

    pub(super) fn is_running(&self) -> bool {
        !self.thread.is_finished()
    }
}

#[derive(Clone)]
struct Reporter {
    lease: Lease,
    reports: Sender<(Lease, Report)>,
}

impl Reporter {
    fn has_room(&self) -> bool {
        self.reports.max_capacity() - self.reports.capacity() < BACKLOG_MAX
    }

    /// Never waits.
    fn send(&self, report: Report) {
        drop(self.reports.try_send((self.lease, report)));
    }

    fn insist(&self, report: Report) {
        drop(self.reports.blocking_send((self.lease, report)));
    }
}

struct Run {
    sector: Sector,
    reporter: Reporter,
    /// Until when frames are wanted, by their rate. A rate of 0 is one frame.
    watches: BTreeMap<u32, Instant>,
    packer: Option<JoinHandle<()>>,
}

impl Run {
    fn until_ended(mut self, inbox: &mpsc::Receiver<Notice>, meter: &Mutex<Meter>) -> Result<(), String> {
        let mut due = Instant::now();
        let mut saved_at = Instant::now();
        for turn in 0.. {
            let mut is_closing = false;
            let mut busy = Duration::ZERO;
            // Bounded, so that a flood of notices cannot hold off the tick.
            while busy < TICK {
                let notice = inbox.recv_timeout(due.saturating_duration_since(Instant::now()));
                let started = Instant::now();
                match notice {
                    Ok(Notice::Close) => is_closing = true,
                    Ok(notice) => self.take(notice)?,
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
                busy += started.elapsed();
            }
            let started = Instant::now();
            self.tick(turn);
            let interval = (self.sector.body_count() / 1000).clamp(CHECKPOINT_SECS[0], CHECKPOINT_SECS[1]);
            if is_closing || (saved_at.elapsed().as_secs() >= interval as u64 && self.reporter.has_room()) {
                self.save(is_closing);
                saved_at = started;
            }
            if is_closing {
                break;
            }
            meter.lock().count(&self.sector, busy + started.elapsed());
            due = (due + TICK).max(Instant::now() - DEBT_MAX);
        }
        Ok(())
    }

    fn take(&mut self, notice: Notice) -> Result<(), String> {
        match notice {
            Notice::Entries(entries) => self.sector.receive(entries)?,
            Notice::Watch(rate) => {
                self.watches.insert(rate.min(STEPS_PER_SECOND), Instant::now() + WATCH_TIME);
            }
            Notice::StandIns(message) => self.sector.receive_stand_ins(&message),
            Notice::OfferClosed(position) => self.sector.offer_closed(position),
            Notice::Saved(turn) => self.sector.saved(turn),
            Notice::Renew | Notice::Close | Notice::End => {}
        }
        Ok(())
    }

    fn tick(&mut self, turn: u64) {
        let contacts = self.sector.tick();
        if !contacts.is_empty() {
            self.reporter.send(Report::Contacts(contacts));
        }
        self.sector.offer().into_iter().for_each(|offer| self.reporter.send(Report::Offer(offer)));
        if !self.reporter.has_room() {
            return;
        }
        self.sector
            .stand_ins()
            .into_iter()
            .for_each(|(to, bodies)| self.reporter.send(Report::StandIns { to, bodies }));
        self.watches.retain(|_, until| *until > Instant::now());
        let rate = self.watches.keys().last().map_or(0, |&rate| u64::from(rate));
        if self.watches.remove(&0).is_some() || turn * rate % u64::from(STEPS_PER_SECOND) < rate {
            self.reporter.send(Report::Frame(link::encode(&self.sector.frame())));
        }
    }

    /// Packing takes several ticks' time, so it has a thread of its own. Checkpoints leave in order.
    fn save(&mut self, is_last: bool) {
        if !is_last && self.packer.as_ref().is_some_and(|packer| !packer.is_finished()) {
            return;
        }
        let (saving, census) = self.sector.save();
        let reporter = self.reporter.clone();
        let earlier = self.packer.take();
        self.packer = Some(thread::spawn(move || {
            drop(earlier.map(JoinHandle::join));
            reporter.insist(saving.pack().map_or_else(Report::Failed, |checkpoint| Report::Checkpoint {
                checkpoint,
                census,
                is_last,
            }));
        }));
    }
}
