use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use muster_protocol::node::{Claim, Enrolment, Heartbeat, HeartbeatReply, JOBS_MAX, PROTOCOL_VERSION, Push};
use muster_protocol::{ClaimId, Failure, JobId, NodeKey, Problem};

use crate::claims::Claims;
use crate::{Backoff, Call, CallError, Lane, Reply, Signer};

/// Until the sentinel names its own.
const FIRST_HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);
/// With a free slot and no beacon, heartbeats are the only way to get work.
const DEAF_HEARTBEAT_INTERVAL: Duration = Duration::from_millis(250);
/// Pushes that ask for a heartbeat are not trusted to set the pace.
const HEARTBEAT_GAP_MIN: Duration = Duration::from_millis(10);
const NOT_FOUND_DELAY_MAX: Duration = Duration::from_secs(30);
/// While claims wait to run, a report waits for others to share its request and its commit: half as
/// long as its chunk took, and no longer than this.
const GATHER_MAX: Duration = Duration::from_millis(500);
/// After a drain's deadline, how long to keep trying to hand in reports and say goodbye.
const FAREWELL: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub struct Settings {
    pub key: NodeKey,
    /// Needed until the node is enrolled.
    pub enrolment: Option<Enrolment>,
    pub slots: u32,
    pub engine_versions: Vec<String>,
    pub features: Vec<String>,
    /// Serve everyone, and not its owner alone.
    pub share: bool,
    pub audit_only: bool,
    /// For back-off jitter.
    pub seed: u64,
    /// How long running chunks may take once a drain begins.
    pub drain_limit: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lifecycle {
    /// Learning the deployment's id and time.
    Setup,
    /// Asking whether the sentinel knows this key.
    Verifying,
    /// Enrolling with the join token.
    Registering,
    Running,
    /// The sentinel no longer knows this key, and no join token helps.
    NotFound,
    /// The sentinel does not answer. Work goes on, and reports wait in the outbox.
    Unavailable,
}

#[derive(Debug, Clone)]
pub enum Event {
    Replied(Lane, Result<Reply, CallError>),
    Pushed(Push),
    /// A slot is free again. There is no result if the claim was cancelled or could not be started.
    Finished {
        claim: ClaimId,
        result: Option<Result<Bytes, Failure>>,
        busy: Duration,
    },
    /// The transport on which pushes now arrive, if any.
    BeaconChanged(Option<&'static str>),
    /// Why the node should get no work for now, if it should not.
    Paused(Option<String>),
    /// So many of its slots are in other use, and take no chunks.
    SlotsTaken(u32),
    /// Finish what runs, hand it in and exit. A second one stops what runs.
    Drain,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Answer with [`Event::Replied`], whatever happens.
    Call(Call),
    /// Answer with [`Event::Finished`], whatever happens.
    Start(Claim),
    Cancel(ClaimId),
    /// Free whatever is kept for this job, such as its started models.
    Forget(JobId),
    Exit(Exit),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Exit {
    Drained,
    /// The sentinel will not have this node, and trying again cannot help.
    Refused(String),
    /// Its key is shut out for good, so what it runs and holds is of no use.
    Revoked,
}

#[derive(Debug)]
pub struct Machine {
    settings: Settings,
    lifecycle: Lifecycle,
    has_run: bool,
    /// No heartbeat that counts has been answered yet.
    is_starting: bool,
    signer: Option<Signer>,
    claims: Claims,
    /// The jobs that it has worked on and not yet forgotten, the latest last.
    jobs: VecDeque<JobId>,
    actions: VecDeque<Action>,
    /// When the next control call is due, or none while one is under way.
    control_due: Option<Duration>,
    control_backoff: Backoff,
    /// Something happened that the heartbeat under way does not tell.
    has_news: bool,
    last_heartbeat: Duration,
    heartbeat_interval: Duration,
    sequence: u64,
    outbox_due: Duration,
    outbox_backoff: Backoff,
    /// When the most pressing of the unsent reports has waited long enough.
    gather_until: Option<Duration>,
    beacon: Option<&'static str>,
    paused: Option<String>,
    slots_taken: u32,
    drain: Option<Drain>,
}

#[derive(Debug)]
struct Drain {
    deadline: Duration,
    is_overdue: bool,
    has_said_goodbye: bool,
}

/// What the sentinel has added to the usual interval between heartbeats, which it does as its fleet grows.
pub fn slack(heartbeat_interval: Duration) -> Duration {
    heartbeat_interval.saturating_sub(FIRST_HEARTBEAT_INTERVAL)
}

impl Machine {
    pub fn new(settings: Settings) -> Self {
        Self {
            lifecycle: Lifecycle::Setup,
            has_run: false,
            is_starting: true,
            signer: None,
            claims: Claims::default(),
            jobs: VecDeque::new(),
            actions: VecDeque::new(),
            control_due: Some(Duration::ZERO),
            control_backoff: Backoff::new(settings.seed),
            has_news: false,
            last_heartbeat: Duration::ZERO,
            heartbeat_interval: FIRST_HEARTBEAT_INTERVAL,
            sequence: 0,
            outbox_due: Duration::ZERO,
            outbox_backoff: Backoff::new(!settings.seed),
            gather_until: None,
            beacon: None,
            paused: None,
            slots_taken: 0,
            drain: None,
            settings,
        }
    }

    pub fn lifecycle(&self) -> Lifecycle {
        self.lifecycle
    }

    pub fn is_draining(&self) -> bool {
        self.drain.is_some()
    }

    pub fn signer(&self) -> Option<&Signer> {
        self.signer.as_ref()
    }

    pub fn handle(&mut self, now: Duration, event: Event) {
        match event {
            Event::Replied(Lane::Control, Ok(reply)) => self.on_control_reply(now, reply),
            Event::Replied(Lane::Control, Err(error)) => self.on_control_error(now, &error),
            Event::Replied(Lane::Outbox, reply) => self.on_outbox_reply(now, reply),
            Event::Pushed(Push::Claims { claims }) => {
                claims.into_iter().for_each(|claim| self.take(claim, false))
            }
            Event::Pushed(Push::UrgentClaim { claim }) => self.take(claim, true),
            Event::Pushed(Push::Cancel { claims }) => self.cancel(claims),
            Event::Pushed(Push::Poll) => self.hasten_heartbeat(),
            Event::Finished { claim, result, busy } => {
                let is_report = matches!(result, Some(Ok(_)));
                let until = if is_report { now + GATHER_MAX.min(busy / 2) } else { now };
                self.gather_until = Some(until.min(self.gather_until.unwrap_or(until)));
                self.claims.finish(claim, result, busy.as_micros() as u64);
            }
            Event::BeaconChanged(None) => {
                if self.beacon.take().is_some() {
                    self.suspect_trouble();
                }
            }
            Event::BeaconChanged(beacon) => {
                self.beacon = beacon;
                self.hasten_heartbeat();
            }
            Event::Paused(reason) if reason != self.paused => {
                self.paused = reason;
                self.claims.give_back_waiting();
                self.hasten_heartbeat();
            }
            Event::Paused(_) => {}
            Event::SlotsTaken(count) if count == self.slots_taken => {}
            Event::SlotsTaken(count) => {
                self.slots_taken = count;
                if self.pause_reason().is_some() {
                    self.claims.give_back_waiting();
                }
                self.hasten_heartbeat();
            }
            Event::Drain => self.begin_drain(now),
        }
    }

    /// The next thing to do. Call it until it gives none, and again after an event or at [`Self::wake_at`].
    pub fn poll(&mut self, now: Duration, progress: impl Fn(ClaimId) -> u64) -> Option<Action> {
        self.advance_drain(now);
        if let Some(action) = self.actions.pop_front() {
            return Some(action);
        }
        if let Some(claim) = self.claims.start_next(self.slots(), now) {
            self.jobs.retain(|&job| job != claim.job_id);
            self.jobs.push_back(claim.job_id);
            self.actions
                .extend(self.jobs.drain(..self.jobs.len().saturating_sub(JOBS_MAX)).map(Action::Forget));
            return Some(Action::Start(claim));
        }
        if self.batch_due().is_some_and(|due| due <= now) {
            self.gather_until = None;
            return Some(Action::Call(Call::Complete(self.claims.next_batch())));
        }
        self.control_due().filter(|&due| due <= now)?;
        self.control_due = None;
        Some(Action::Call(self.control_call(now, progress)))
    }

    pub fn wake_at(&self) -> Option<Duration> {
        let drain = self.drain.as_ref().map(|drain| drain.deadline + FAREWELL * u32::from(drain.is_overdue));
        [self.control_due(), self.batch_due(), drain].into_iter().flatten().min()
    }

    fn slots(&self) -> u32 {
        self.settings.slots.saturating_sub(self.slots_taken)
    }

    fn pause_reason(&self) -> Option<&str> {
        self.paused
            .as_deref()
            .or((self.slots_taken > 0 && self.slots() == 0).then_some("all its slots are taken"))
    }

    fn batch_due(&self) -> Option<Duration> {
        let gathered = self.gather_until.filter(|_| self.claims.has_waiting()).unwrap_or_default();
        (self.lifecycle == Lifecycle::Running && self.claims.can_send())
            .then(|| self.outbox_due.max(gathered))
    }

    fn control_due(&self) -> Option<Duration> {
        let due = self.control_due?;
        let sooner = match &self.drain {
            _ if self.lifecycle != Lifecycle::Running => return Some(due),
            Some(_) if self.claims.is_empty() => Duration::ZERO,
            _ if self.has_news => HEARTBEAT_GAP_MIN,
            _ if self.beacon.is_none()
                && self.pause_reason().is_none()
                && self.claims.has_free_slot(self.slots()) =>
            {
                DEAF_HEARTBEAT_INTERVAL + slack(self.heartbeat_interval)
            }
            _ => return Some(due),
        };
        Some(due.min(self.last_heartbeat + sooner))
    }

    fn control_call(&mut self, now: Duration, progress: impl Fn(ClaimId) -> u64) -> Call {
        match (self.lifecycle, &self.settings.enrolment) {
            (Lifecycle::Setup | Lifecycle::NotFound, _) => return Call::Discover,
            (Lifecycle::Registering, Some(enrolment)) => return Call::Enrol(enrolment.clone()),
            _ => {}
        }
        let leaving = self.drain.is_some() && self.claims.is_empty();
        // Sequence 0 is never new, so verifying changes nothing and learns where to count on from.
        let is_verifying = self.lifecycle == Lifecycle::Verifying;
        if let Some(drain) = &mut self.drain {
            drain.has_said_goodbye = leaving && !is_verifying;
        }
        self.sequence += 1;
        self.last_heartbeat = now;
        self.has_news = false;
        Call::Heartbeat(Heartbeat {
            protocol_version: PROTOCOL_VERSION,
            sequence: if is_verifying { 0 } else { self.sequence },
            slots: self.slots(),
            engine_versions: self.settings.engine_versions.clone(),
            features: self.settings.features.clone(),
            share: self.settings.share,
            audit_only: self.settings.audit_only,
            draining: self.drain.is_some(),
            starting: self.is_starting,
            leaving,
            paused: self.pause_reason().map(str::to_owned),
            beacon: self.beacon.map(str::to_owned),
            claims: self.claims.held(progress),
            jobs: self.jobs.iter().copied().collect(),
            logics: None,
        })
    }

    fn on_control_reply(&mut self, now: Duration, reply: Reply) {
        self.control_due = Some(now);
        match reply {
            Reply::Discovered(deployment) => {
                self.signer = Some(Signer::new(self.settings.key.clone(), &deployment, now));
                self.lifecycle = Lifecycle::Verifying;
            }
            Reply::Enrolled => self.lifecycle = Lifecycle::Verifying,
            Reply::Heartbeat(reply) => self.on_heartbeat_reply(now, reply),
            Reply::Completed(_) => {}
        }
    }

    fn on_heartbeat_reply(&mut self, now: Duration, reply: HeartbeatReply) {
        self.control_backoff.reset();
        self.heartbeat_interval = Duration::from_millis(reply.heartbeat_millis).max(HEARTBEAT_GAP_MIN);
        if self.lifecycle != Lifecycle::Verifying {
            self.control_due = Some(self.last_heartbeat + self.heartbeat_interval);
            self.is_starting = false;
        }
        self.lifecycle = Lifecycle::Running;
        self.has_run = true;
        self.sequence = self.sequence.max(reply.sequence);
        self.cancel(reply.cancel);
        self.jobs.retain(|job| !reply.ended_jobs.contains(job));
        self.actions.extend(reply.ended_jobs.into_iter().map(Action::Forget));
        reply.claims.into_iter().for_each(|claim| self.take(claim, false));
        match &self.drain {
            Some(drain) if drain.has_said_goodbye => self.actions.push_back(Action::Exit(Exit::Drained)),
            None if reply.drain => self.begin_drain(now),
            _ => {}
        }
    }

    fn on_control_error(&mut self, now: Duration, error: &CallError) {
        let code = if let CallError::Refused(problem) = error { problem.code.as_str() } else { "" };
        self.lifecycle = match code {
            Problem::UNKNOWN_NODE if self.settings.enrolment.is_some() => {
                self.lifecycle = Lifecycle::Registering;
                self.control_due = Some(now);
                return;
            }
            Problem::UNKNOWN_NODE | Problem::BAD_JOIN_TOKEN | Problem::PROTOCOL_MISMATCH => {
                // At the start someone is there to read it. Later it may be a restore or an upgrade under way.
                if !self.has_run {
                    self.actions.push_back(Action::Exit(Exit::Refused(error.to_string())));
                }
                Lifecycle::NotFound
            }
            Problem::REVOKED_NODE => {
                self.actions.push_back(Action::Exit(Exit::Revoked));
                Lifecycle::NotFound
            }
            // The machine slept, or another deployment now answers here.
            Problem::CLOCK_SKEW | Problem::BAD_SIGNATURE => Lifecycle::Setup,
            _ if self.lifecycle == Lifecycle::Running => Lifecycle::Unavailable,
            _ => self.lifecycle,
        };
        // Retries stay as frequent as heartbeats, so that a sentinel that returns hears all within a lease.
        let ceiling =
            if self.lifecycle == Lifecycle::NotFound { NOT_FOUND_DELAY_MAX } else { self.heartbeat_interval };
        self.control_due =
            Some(now + self.control_backoff.scattered_delay(ceiling, slack(self.heartbeat_interval)));
    }

    fn on_outbox_reply(&mut self, now: Duration, reply: Result<Reply, CallError>) {
        // A batch that the sentinel cannot read would otherwise block the outbox for good.
        let is_hopeless =
            matches!(&reply, Err(CallError::Refused(problem)) if problem.code == Problem::BAD_REQUEST);
        if reply.is_ok() || is_hopeless {
            self.claims.batch_answered();
            self.outbox_backoff.reset();
        } else {
            self.claims.batch_failed();
            let slack = slack(self.heartbeat_interval);
            self.outbox_due = now + self.outbox_backoff.scattered_delay(self.heartbeat_interval, slack);
            self.suspect_trouble();
        }
    }

    fn take(&mut self, claim: Claim, is_urgent: bool) {
        if self.drain.is_some() || self.pause_reason().is_some() {
            // The next heartbeat gives it back, by not listing it.
            self.hasten_heartbeat();
        } else if self.settings.engine_versions.contains(&claim.engine_version) {
            self.claims.offer(claim, is_urgent);
        }
    }

    fn cancel(&mut self, claims: Vec<ClaimId>) {
        let claims = BTreeSet::from_iter(claims);
        self.actions.extend(self.claims.cancel(|id| claims.contains(&id)).into_iter().map(Action::Cancel));
    }

    fn hasten_heartbeat(&mut self) {
        self.has_news = true;
    }

    /// A heartbeat finds out what is wrong. In a large fleet all may have the same trouble, and would add to it.
    fn suspect_trouble(&mut self) {
        if slack(self.heartbeat_interval).is_zero() {
            self.hasten_heartbeat();
        }
    }

    fn begin_drain(&mut self, now: Duration) {
        match &mut self.drain {
            Some(drain) => drain.deadline = drain.deadline.min(now),
            None => {
                let deadline = now + self.settings.drain_limit;
                self.drain = Some(Drain { deadline, is_overdue: false, has_said_goodbye: false });
                self.claims.give_back_waiting();
                self.hasten_heartbeat();
            }
        }
    }

    fn advance_drain(&mut self, now: Duration) {
        let Some(drain) = &mut self.drain else { return };
        if now >= drain.deadline && !std::mem::replace(&mut drain.is_overdue, true) {
            self.actions.extend(self.claims.cancel(|_| true).into_iter().map(Action::Cancel));
        }
        let has_nobody_to_tell = self.lifecycle != Lifecycle::Running && self.claims.is_empty();
        if has_nobody_to_tell || now >= drain.deadline + FAREWELL {
            self.actions.push_back(Action::Exit(Exit::Drained));
        }
    }
}
