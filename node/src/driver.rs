//! Carries out what the state machine asks for, and tells it what happened.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use muster_engine::Watch;
use muster_node_core::{Call, Event, Reply};
use muster_protocol::node::Claim;
use muster_protocol::{ClaimId, JobId, NodeId};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::Config;
use crate::client::Client;
use crate::jobs::{Jobs, LoadError};
use crate::news::News;
use crate::pool::{Order, Slot};

/// How long to wait for idle slots to clean up after their models, on the way out.
const CLOSE_LIMIT: Duration = Duration::from_secs(2);

pub(crate) struct Driver {
    client: Client,
    jobs: Arc<Jobs>,
    events: UnboundedSender<Event>,
    has_low_priority: bool,
    /// The last to finish goes first again, as it has the job's model started.
    idle: Vec<Slot>,
    busy: HashMap<ClaimId, Busy>,
    tasks: JoinSet<()>,
    /// One task at most, which hands its sectors back once `leaving` is cancelled.
    hosting: JoinSet<()>,
    leaving: CancellationToken,
    /// What it offers to host, while it does.
    logics: Option<Vec<String>>,
    is_summoned: watch::Sender<bool>,
    news: News,
}

struct Busy {
    slot: Slot,
    since: Duration,
    watch: Watch,
    loading: CancellationToken,
}

impl Driver {
    pub(crate) fn new(config: &Config, client: Client, events: UnboundedSender<Event>) -> Self {
        Self {
            jobs: Arc::new(Jobs::new(client.clone(), config)),
            client,
            events,
            has_low_priority: config.manners.has_low_priority,
            idle: Vec::new(),
            busy: HashMap::new(),
            tasks: JoinSet::new(),
            hosting: JoinSet::new(),
            leaving: CancellationToken::new(),
            logics: None,
            is_summoned: watch::Sender::new(false),
            news: News::default(),
        }
    }

    pub(crate) fn now(&self) -> Duration {
        self.client.now()
    }

    pub(crate) fn listen(&mut self, node: NodeId) {
        self.tasks.spawn(self.client.clone().keep_listening(node, self.events.clone()));
    }

    /// Starts or stops offering to.
    #[cfg_attr(not(feature = "physics"), expect(unused_variables))]
    pub(crate) fn host_worlds(&mut self, config: &Config, is_wanted: bool) {
        drop(self.hosting.try_join_next());
        if !is_wanted {
            self.leaving.cancel();
            self.logics = None;
        } else if self.hosting.is_empty() {
            self.leaving = CancellationToken::new();
            #[cfg(feature = "physics")]
            {
                self.logics = Some(config.logics.names());
                self.hosting.spawn(crate::worlds::host(
                    config.clone(),
                    self.client.clone(),
                    self.events.clone(),
                    self.is_summoned.subscribe(),
                    self.leaving.clone(),
                ));
            }
        }
    }

    pub(crate) fn call(&mut self, mut call: Call) {
        if let Call::Heartbeat(heartbeat) = &mut call {
            heartbeat.logics.clone_from(&self.logics);
        }
        let client = self.client.clone();
        let events = self.events.clone();
        self.tasks
            .spawn(async move { drop(events.send(Event::Replied(call.lane(), client.call(&call).await))) });
    }

    pub(crate) fn start(&mut self, claim: Claim) -> std::io::Result<()> {
        let slot =
            self.idle.pop().map_or_else(|| Slot::spawn(self.events.clone(), self.has_low_priority), Ok)?;
        let watch = Watch::default();
        let loading = CancellationToken::new();
        let orders = slot.orders.clone();
        self.busy.insert(
            claim.id,
            Busy { slot, since: self.now(), watch: watch.clone(), loading: loading.clone() },
        );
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

    pub(crate) fn cancel(&self, claim: ClaimId) {
        if let Some(busy) = self.busy.get(&claim) {
            busy.watch.cancel();
            busy.loading.cancel();
        }
    }

    pub(crate) fn forget(&self, job: JobId) {
        self.jobs.forget(job);
        for slot in self.idle.iter().chain(self.busy.values().map(|busy| &busy.slot)) {
            drop(slot.orders.send(Order::Forget(job)));
        }
    }

    pub(crate) fn progress(&self, claim: ClaimId) -> u64 {
        self.busy.get(&claim).map_or(0, |busy| busy.watch.done())
    }

    pub(crate) fn is_busy(&self) -> bool {
        !self.busy.is_empty()
    }

    pub(crate) fn slots_started(&self) -> u32 {
        (self.idle.len() + self.busy.len()) as u32
    }

    /// Ends idle slots with their models, and then the chunks that would lose least.
    pub(crate) fn keep_to(&mut self, slots_max: u32) {
        let slots_max = slots_max as usize;
        self.idle.truncate(slots_max.saturating_sub(self.busy.len()));
        let mut oldest_first = Vec::from_iter(self.busy.iter().map(|(&claim, busy)| (busy.since, claim)));
        oldest_first.sort();
        oldest_first.into_iter().skip(slots_max).for_each(|(_, claim)| self.cancel(claim));
    }

    pub(crate) fn observe(&mut self, event: &Event) {
        while self.tasks.try_join_next().is_some() {}
        self.news.log(event);
        match event {
            Event::Finished { claim, .. } => self.idle.extend(self.busy.remove(claim).map(|busy| busy.slot)),
            Event::Replied(_, Ok(Reply::Heartbeat(reply))) => {
                self.is_summoned.send_replace(reply.summoned);
            }
            _ => {}
        }
    }

    pub(crate) async fn close(mut self) {
        self.busy.keys().for_each(|&claim| self.cancel(claim));
        self.leaving.cancel();
        self.tasks.shutdown().await;
        let slots = self.idle.into_iter().chain(self.busy.into_values().map(|busy| busy.slot));
        let threads: Vec<_> = slots.map(Slot::close).collect();
        let joined =
            tokio::task::spawn_blocking(|| threads.into_iter().for_each(|thread| drop(thread.join())));
        drop(tokio::join!(tokio::time::timeout(CLOSE_LIMIT, joined), self.hosting.join_next()));
    }
}
