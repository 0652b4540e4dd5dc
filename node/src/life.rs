//! A node's life, from its first call to its last.

use std::time::Duration;

use anyhow::{anyhow, bail};
use futures_util::{Stream, StreamExt};
use muster_engine::{MODELS, features};
use muster_node_core::{Action, CallError, Event, Exit, Lifecycle, Machine, Settings};
use muster_protocol::node::Enrolment;
use muster_protocol::{Hash, Problem};
use tokio::sync::mpsc::unbounded_channel;

use crate::client::Client;
use crate::driver::Driver;
use crate::identity::{Identity, Revoked};
use crate::jobs::can_run;
use crate::manners::{Conduct, Disks, Ruling, Sight, keep_looking};
use crate::{Config, Endpoint, fingerprint};

/// A node that has yet to make its first call.
struct Opened {
    identity: Identity,
    fingerprint: Option<Hash>,
    client: Client,
    machine: Machine,
}

struct Life {
    machine: Machine,
    driver: Driver,
    conduct: Conduct,
    disks: Disks,
    slots: u32,
    /// Slots that run no chunks: for want of memory, and since worlds have them.
    slots_withheld: u32,
    slots_hosting: u32,
    is_resting: bool,
    /// Why it left, if nobody asked it to.
    left_because: Option<&'static str>,
}

/// Makes sure that the sentinel knows this node, and takes no work. From then on the node needs no join token.
pub async fn enrol(config: &Config) -> anyhow::Result<()> {
    let Opened { identity: _locked, fingerprint, client, mut machine } = Opened::new(config)?;
    while machine.lifecycle() != Lifecycle::Running {
        let call = match machine.poll(client.now(), |_| 0) {
            Some(Action::Call(call)) => call,
            Some(Action::Exit(exit)) => return outcome(exit, config),
            _ => bail!("the sentinel at {} gave no clear answer", config.url),
        };
        let reply = client.call(&call).await;
        let is_for_the_machine = |problem: &Problem| {
            [Problem::UNKNOWN_NODE, Problem::BAD_JOIN_TOKEN, Problem::REVOKED_NODE].contains(&&*problem.code)
        };
        match &reply {
            Err(CallError::Refused(problem)) if is_for_the_machine(problem) => {}
            Err(error) => bail!("{error}"),
            Ok(_) => {}
        }
        machine.handle(client.now(), Event::Replied(call.lane(), reply));
        client.set_signer(machine.signer());
    }
    Ok(fingerprint::keep(&config.data_dir, fingerprint)?)
}

/// Works until it is drained. Each item of `stop_signals` asks for that; a second one means now.
pub async fn run(mut config: Config, stop_signals: impl Stream<Item = ()>) -> anyhow::Result<()> {
    config.drain_limit = Conduct::drain_limit(&config.manners, config.drain_limit);
    let Opened { identity, fingerprint, client, machine } = Opened::new(&config)?;
    let node = identity.key.id();
    let (events, mut inbox) = unbounded_channel();
    let disks = Disks::new(&config.data_dir);
    let mut sights = keep_looking(config.manners.clone(), disks.clone())?;
    let mut life = Life {
        machine,
        driver: Driver::new(&config, client.clone(), events),
        conduct: Conduct::new(config.manners.clone(), config.drain_limit),
        disks,
        slots: config.slots,
        slots_withheld: 0,
        slots_hosting: 0,
        is_resting: false,
        left_because: None,
    };
    let mut stop_signals = std::pin::pin!(stop_signals.fuse());
    let mut has_run = false;
    // So that a node which should rest never asks for work.
    life.heed(sights.recv().await.unwrap_or_default());

    let exit = loop {
        if let Some(exit) = life.act()? {
            break exit;
        }
        let delay = life.machine.wake_at().map(|time| time.saturating_sub(client.now()));
        let event = tokio::select! {
            Some(event) = inbox.recv() => event,
            Some(()) = stop_signals.next() => Event::Drain,
            Some(sight) = sights.recv() => {
                life.heed(sight);
                continue;
            }
            () = tokio::time::sleep(delay.unwrap_or(Duration::ZERO)), if delay.is_some() => continue,
        };
        // At the start someone is there to read it. Later the real sentinel may come back.
        if !has_run && let Event::Replied(_, Err(error @ CallError::Untrusted(_))) = &event {
            bail!("{error}");
        }
        let before = life.machine.lifecycle();
        life.handle(event);
        if life.machine.lifecycle() != before {
            tracing::info!(node = ?node, "{:?}", life.machine.lifecycle());
            client.set_signer(life.machine.signer());
        }
        if life.machine.lifecycle() == Lifecycle::Running && !std::mem::replace(&mut has_run, true) {
            if let Err(error) = fingerprint::keep(&config.data_dir, fingerprint) {
                tracing::warn!(
                    "cannot keep the sentinel's fingerprint, so a restart needs the join token: {error}"
                );
            }
            life.driver.listen(node);
        }
        // One that leaves when it is idle would never be, with a world.
        let may_host = has_run && !life.is_resting && config.manners.idle_limit.is_none();
        life.driver.host_worlds(&config, may_host && !life.machine.is_draining());
    };
    life.driver.close().await;
    if life.left_because.is_some() && !has_run {
        bail!("this node never reached the sentinel at {}", config.url);
    }
    outcome(exit, &config)
}

fn outcome(exit: Exit, config: &Config) -> anyhow::Result<()> {
    match exit {
        Exit::Drained => Ok(()),
        Exit::Revoked => Err(anyhow!(Revoked { identity: Identity::path(&config.data_dir) })),
        Exit::Refused(reason) => Err(anyhow!("the sentinel at {} refused this node: {reason}", config.url)),
    }
}

impl Opened {
    fn new(config: &Config) -> anyhow::Result<Self> {
        let fingerprint = fingerprint::expected(config)?;
        let endpoint = Endpoint::new(config.url.clone(), fingerprint, config.private_network)?;
        let identity = Identity::open(&config.data_dir)?;
        let name =
            config.name.clone().unwrap_or_else(|| gethostname::gethostname().to_string_lossy().into_owned());
        let allowed = MODELS.iter().filter(|kind| can_run(config, kind));
        let machine = Machine::new(Settings {
            key: identity.key.clone(),
            enrolment: config.join_token.clone().map(|join_token| Enrolment { join_token, name }),
            slots: config.slots,
            share: config.share,
            audit_only: config.audit_only,
            engine_versions: allowed.map(|kind| kind.engine_version.to_owned()).collect(),
            features: features::ALL.iter().map(ToString::to_string).collect(),
            seed: getrandom::u64()?,
            drain_limit: config.drain_limit,
        });
        Ok(Self { identity, fingerprint, client: Client::new(endpoint, config.private_network), machine })
    }
}

impl Life {
    /// Does all that the machine asks for just now.
    fn act(&mut self) -> std::io::Result<Option<Exit>> {
        while let Some(action) = self.machine.poll(self.driver.now(), |claim| self.driver.progress(claim)) {
            match action {
                Action::Call(call) => self.driver.call(call),
                Action::Start(claim) => self.driver.start(claim)?,
                Action::Cancel(claim) => self.driver.cancel(claim),
                Action::Forget(job) => {
                    self.conduct.job_ended();
                    self.driver.forget(job);
                }
                Action::Exit(exit) => return Ok(Some(exit)),
            }
        }
        Ok(None)
    }

    fn handle(&mut self, mut event: Event) {
        let now = self.driver.now();
        match &mut event {
            Event::Finished { result, .. } => {
                self.conduct.worked(now);
                // Whatever stops this node may have stopped the chunk's own processes too.
                result.take_if(|result| result.is_err() && self.machine.is_draining());
                // A chunk that failed on a full disk is not to blame, so it is given back without a failure.
                if let Some(Err(_)) = result
                    && let Some(shortage) = self.disks.shortage()
                {
                    *result = None;
                    self.machine.handle(now, Event::Paused(Some(shortage)));
                }
            }
            Event::SlotsTaken(count) => {
                self.slots_hosting = *count;
                *count += self.slots_withheld;
            }
            _ => {}
        }
        self.driver.observe(&event);
        self.machine.handle(now, event);
    }

    fn heed(&mut self, sight: Sight) {
        let now = self.driver.now();
        if self.driver.is_busy() {
            self.conduct.worked(now);
        }
        let Ruling { pause, is_resting, slots_max, leave } =
            self.conduct.rule(now, sight, self.driver.slots_started());
        self.is_resting = is_resting;
        self.handle(Event::Paused(pause));

        let slots_max = slots_max.unwrap_or(u32::MAX);
        let withheld = if is_resting {
            0
        } else {
            self.slots.saturating_sub(slots_max.saturating_add(self.slots_hosting))
        };
        if withheld > std::mem::replace(&mut self.slots_withheld, withheld) {
            tracing::warn!(
                "running only {slots_max} chunk(s) at once, since more would not fit in this node's memory"
            );
        }
        self.handle(Event::SlotsTaken(self.slots_hosting));
        self.driver.keep_to(slots_max);

        if let Some(reason) = leave.filter(|_| !self.machine.is_draining()) {
            tracing::info!("leaving, since {reason}");
            self.left_because = leave;
            self.machine.handle(now, Event::Drain);
        }
    }
}
