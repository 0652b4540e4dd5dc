//! Carries out what the state machine asks for, and tells it what happened.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use futures_util::{Stream, StreamExt};
use muster_beacon::Heard;
use muster_engine::{MODELS, Watch, features};
use muster_node_core::{Action, Backoff, Call, CallError, Event, Exit, Lifecycle, Machine, Settings};
use muster_protocol::node::{Claim, Enrolment};
use muster_protocol::{ClaimId, JobId, NodeId};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use crate::client::Client;
use crate::disk::Disks;
use crate::identity::{Identity, Revoked};
use crate::jobs::{Jobs, LoadError, can_run};
use crate::news::News;
use crate::pool::{Order, Slot};
use crate::{Config, Endpoint, fingerprint};

const BEACON_DELAY_MAX: Duration = Duration::from_secs(5);
const DISK_CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// How long to wait for idle slots to clean up after their models, on the way out.
const CLOSE_LIMIT: Duration = Duration::from_secs(2);

/// Works until it is drained. Each item of `stop_signals` asks for that; a second one means now.
pub async fn run(config: Config, stop_signals: impl Stream<Item = ()>) -> anyhow::Result<()> {
    let fingerprint = fingerprint::expected(&config)?;
    let endpoint = Endpoint::new(config.url.clone(), fingerprint, config.private_network)?;
    let identity = Identity::open(&config.data_dir)?;
    let node = identity.key.id();
    let mut machine = Machine::new(settings(&config, &identity)?);
    let (events, mut inbox) = unbounded_channel();
    let client = Client::new(endpoint, config.private_network)?;
    let jobs = Arc::new(Jobs::new(client.clone(), &config));
    let mut driver = Driver {
        client,
        jobs,
        events,
        idle: Vec::new(),
        busy: HashMap::new(),
        tasks: JoinSet::new(),
        news: News::default(),
    };
    let mut stop_signals = std::pin::pin!(stop_signals.fuse());
    let disks = Disks::new(&config.data_dir);
    let mut disk_checks = tokio::time::interval(DISK_CHECK_INTERVAL);
    disk_checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut is_listening = false;
    let leaving = CancellationToken::new();
    let mut hosting = JoinSet::<()>::new();

    let exit = 'work: loop {
        while let Some(action) = machine.poll(driver.client.now(), |claim| driver.progress(claim)) {
            match action {
                Action::Call(call) => driver.call(call),
                Action::Start(claim) => driver.start(claim)?,
                Action::Cancel(claim) => driver.cancel(claim),
                Action::Forget(job) => driver.forget(job),
                Action::Exit(exit) => break 'work exit,
            }
        }
        while driver.tasks.try_join_next().is_some() {}

        let delay = machine.wake_at().map(|time| time.saturating_sub(driver.client.now()));
        let mut event = tokio::select! {
            Some(event) = inbox.recv() => event,
            _ = disk_checks.tick() => Event::Paused(disks.shortage()),
            Some(()) = stop_signals.next() => Event::Drain,
            () = tokio::time::sleep(delay.unwrap_or_default()), if delay.is_some() => continue,
        };
        // A chunk that failed on a full disk is not to blame, so it is given back without a failure.
        if let Event::Finished { result: result @ Some(Err(_)), .. } = &mut event
            && let Some(shortage) = disks.shortage()
        {
            *result = None;
            machine.handle(driver.client.now(), Event::Paused(Some(shortage)));
        }
        // At the start someone is there to read it. Later the real sentinel may come back.
        if !is_listening && let Event::Replied(_, Err(error @ CallError::Untrusted(_))) = &event {
            bail!("{error}");
        }
        driver.observe(&event);
        let before = machine.lifecycle();
        machine.handle(driver.client.now(), event);
        if machine.lifecycle() != before {
            tracing::info!(node = ?node, "{:?}", machine.lifecycle());
            driver.client.set_signer(machine.signer());
        }
        if machine.lifecycle() == Lifecycle::Running && !std::mem::replace(&mut is_listening, true) {
            if let Err(error) = fingerprint::keep(&config.data_dir, fingerprint) {
                tracing::warn!(
                    "cannot keep the sentinel's fingerprint, so a restart needs the join token: {error}"
                );
            }
            driver.tasks.spawn(keep_listening(node, driver.client.clone(), driver.events.clone()));
            #[cfg(feature = "physics")]
            hosting.spawn(crate::worlds::host(
                config.clone(),
                driver.client.clone(),
                driver.events.clone(),
                leaving.clone(),
            ));
        }
        if machine.is_draining() {
            leaving.cancel();
        }
    };
    leaving.cancel();
    tokio::join!(driver.close(), hosting.join_next());
    match exit {
        Exit::Drained => Ok(()),
        Exit::Revoked => bail!(Revoked { identity: Identity::path(&config.data_dir) }),
        Exit::Refused(reason) => bail!("the sentinel at {} refused this node: {reason}", config.url),
    }
}

fn settings(config: &Config, identity: &Identity) -> anyhow::Result<Settings> {
    let host_name = || rustix::system::uname().nodename().to_str().ok().map(str::to_owned);
    let name = config.name.clone().or_else(host_name).unwrap_or_else(|| "node".to_owned());
    let allowed = MODELS.iter().filter(|kind| can_run(config, kind));
    Ok(Settings {
        key: identity.key.clone(),
        enrolment: config.join_token.clone().map(|join_token| Enrolment { join_token, name }),
        slots: config.slots,
        share: config.share,
        audit_only: config.audit_only,
        engine_versions: allowed.map(|kind| kind.engine_version.to_owned()).collect(),
        features: features::ALL.iter().map(ToString::to_string).collect(),
        seed: getrandom::u64()?,
        drain_limit: config.drain_limit,
    })
}

struct Driver {
    client: Client,
    jobs: Arc<Jobs>,
    events: UnboundedSender<Event>,
    /// The last to finish goes first again, as it has the job's model started.
    idle: Vec<Slot>,
    busy: HashMap<ClaimId, Busy>,
    tasks: JoinSet<()>,
    news: News,
}

struct Busy {
    slot: Slot,
    watch: Watch,
    loading: CancellationToken,
}

impl Driver {
    fn call(&mut self, call: Call) {
        let client = self.client.clone();
        let events = self.events.clone();
        self.tasks
            .spawn(async move { drop(events.send(Event::Replied(call.lane(), client.call(&call).await))) });
    }

    fn start(&mut self, claim: Claim) -> std::io::Result<()> {
        let slot = self.idle.pop().map_or_else(|| Slot::spawn(self.events.clone()), Ok)?;
        let watch = Watch::default();
        let loading = CancellationToken::new();
        let orders = slot.orders.clone();
        self.busy.insert(claim.id, Busy { slot, watch: watch.clone(), loading: loading.clone() });
        if let Some(job) = self.jobs.cached(&claim) {
            drop(orders.send(Order::Run { claim, job, watch }));
            return Ok(());
        }
        let jobs = self.jobs.clone();
        let events = self.events.clone();
        self.tasks.spawn(async move {
            let result = match loading.run_until_cancelled(jobs.load(&claim)).await {
                Some(Ok(job)) => return drop(orders.send(Order::Run { claim, job, watch })),
                Some(Err(LoadError::Failed(failure))) => Some(Err(failure)),
                Some(Err(LoadError::NoClaim)) | None => None,
            };
            drop(events.send(Event::Finished { claim: claim.id, result, busy: Duration::ZERO }));
        });
        Ok(())
    }

    fn cancel(&self, claim: ClaimId) {
        if let Some(busy) = self.busy.get(&claim) {
            busy.watch.cancel();
            busy.loading.cancel();
        }
    }

    fn forget(&self, job: JobId) {
        self.jobs.forget(job);
        for slot in self.idle.iter().chain(self.busy.values().map(|busy| &busy.slot)) {
            drop(slot.orders.send(Order::Forget(job)));
        }
    }

    fn progress(&self, claim: ClaimId) -> u64 {
        self.busy.get(&claim).map_or(0, |busy| busy.watch.done())
    }

    fn observe(&mut self, event: &Event) {
        self.news.log(event);
        if let Event::Finished { claim, .. } = event {
            self.idle.extend(self.busy.remove(claim).map(|busy| busy.slot));
        }
    }

    async fn close(mut self) {
        self.busy.keys().for_each(|&claim| self.cancel(claim));
        self.tasks.shutdown().await;
        let slots = self.idle.into_iter().chain(self.busy.into_values().map(|busy| busy.slot));
        let threads: Vec<_> = slots.map(Slot::close).collect();
        let joined =
            tokio::task::spawn_blocking(|| threads.into_iter().for_each(|thread| drop(thread.join())));
        drop(tokio::time::timeout(CLOSE_LIMIT, joined).await);
    }
}

async fn keep_listening(node: NodeId, client: Client, events: UnboundedSender<Event>) {
    let mut backoff = Backoff::new(client.now().as_nanos() as u64);
    loop {
        let started = client.now();
        let ended = muster_beacon::listen(node, &client, |heard| {
            drop(events.send(match heard {
                Heard::Connected(transport) => Event::BeaconChanged(Some(transport)),
                Heard::Push(push) => Event::Pushed(push),
            }));
        });
        if let Err(error) = ended.await {
            tracing::debug!(%error, "lost the beacon");
        }
        drop(events.send(Event::BeaconChanged(None)));
        if client.now() - started > BEACON_DELAY_MAX {
            backoff.reset();
        }
        tokio::time::sleep(backoff.delay(BEACON_DELAY_MAX)).await;
    }
}
