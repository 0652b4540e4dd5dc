//! Nodes by the thousand in one process: the real state machine, client and engine, but each
//! iteration only pretends to take long.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use muster_engine::Intent;
use muster_node::{Client, Endpoint};
use muster_node_core::{Action, Event, Lifecycle, Machine, Settings};
use muster_protocol::node::{Claim, Enrolment};
use muster_protocol::{ClaimId, Failure, Hash, NodeId, NodeKey};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;

use super::api::JOIN_TOKEN;
use super::{Api, ScriptedNode, intent, one_percent_more};

/// Every job that it is given must have the intent of `file`.
pub(crate) struct Swarm {
    shared: Arc<Shared>,
    nodes: JoinSet<()>,
}

struct Shared {
    endpoint: Endpoint,
    intent: Intent,
    false_intent: Intent,
    finished_chunks: AtomicU64,
}

pub(crate) struct Quirks {
    iteration_time: Duration,
    pub(crate) fails_at_once: AtomicBool,
    truths_first: AtomicU64,
    pub(crate) lies_left: AtomicU64,
}

impl Quirks {
    /// From now on: `truths` right reports, then `lies` wrong ones, then right ones again.
    pub(crate) fn lie(&self, truths: u64, lies: u64) {
        self.truths_first.store(truths, Ordering::Relaxed);
        self.lies_left.store(lies, Ordering::Relaxed);
    }

    fn lies_now(&self) -> bool {
        let take = |count: &AtomicU64| {
            count.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
        };
        !take(&self.truths_first) && take(&self.lies_left)
    }
}

impl Swarm {
    pub(crate) fn new(api: &Api, file: &str) -> Self {
        let shared = Shared {
            endpoint: Endpoint::new(api.url.parse().unwrap(), None, false).unwrap(),
            intent: intent(file),
            false_intent: one_percent_more(file),
            finished_chunks: 0.into(),
        };
        Self { shared: Arc::new(shared), nodes: JoinSet::new() }
    }

    /// A trusted node of one slot.
    pub(crate) fn add(&mut self, name: &str, iteration_time: Duration) -> Arc<Quirks> {
        self.join(JOIN_TOKEN, name, iteration_time)
    }

    pub(crate) fn join(&mut self, join_token: &str, name: &str, iteration_time: Duration) -> Arc<Quirks> {
        let key = Hash::of(name.as_bytes()).0;
        let machine = Machine::new(Settings {
            key: NodeKey::from_seed(&key),
            enrolment: Some(Enrolment { join_token: join_token.into(), name: name.into() }),
            slots: 1,
            share: true,
            audit_only: false,
            engine_versions: vec!["formula/1".into()],
            features: super::all_features(),
            seed: u64::from_le_bytes(key.as_chunks().0[0]),
            drain_limit: Duration::ZERO,
        });
        let quirks = Arc::new(Quirks {
            iteration_time,
            fails_at_once: false.into(),
            truths_first: 0.into(),
            lies_left: 0.into(),
        });
        self.nodes.spawn(drive(NodeKey::from_seed(&key).id(), machine, self.shared.clone(), quirks.clone()));
        quirks
    }

    /// Copies and repeats included.
    pub(crate) fn finished_chunks(&self) -> u64 {
        self.shared.finished_chunks.load(Ordering::Relaxed)
    }
}

async fn drive(id: NodeId, mut machine: Machine, shared: Arc<Shared>, quirks: Arc<Quirks>) {
    let client = Client::new(shared.endpoint.clone(), false);
    let (events, mut inbox) = unbounded_channel();
    let mut tasks = JoinSet::new();
    let mut running: HashMap<ClaimId, (Instant, tokio::task::AbortHandle)> = HashMap::new();
    let mut is_listening = false;
    loop {
        let progress = |running: &HashMap<_, (Instant, _)>, id| {
            running[&id].0.elapsed().div_duration_f64(quirks.iteration_time) as u64
        };
        while let Some(action) = machine.poll(client.now(), |id| progress(&running, id)) {
            match action {
                Action::Call(call) => {
                    client.set_signer(machine.signer());
                    let client = client.clone();
                    let events = events.clone();
                    tasks.spawn(async move {
                        drop(events.send(Event::Replied(call.lane(), client.call(&call).await)))
                    });
                }
                Action::Start(claim) => {
                    let id = claim.id;
                    running.insert(
                        id,
                        (
                            Instant::now(),
                            tasks.spawn(work(claim, shared.clone(), quirks.clone(), events.clone())),
                        ),
                    );
                }
                Action::Cancel(claim) => {
                    running[&claim].1.abort();
                    machine
                        .handle(client.now(), Event::Finished { claim, result: None, busy: Duration::ZERO });
                }
                Action::Forget(_) => {}
                Action::Exit(exit) => panic!("{exit:?}"),
            }
        }
        while tasks.try_join_next().is_some() {}
        let delay =
            machine.wake_at().map_or(Duration::from_secs(60), |time| time.saturating_sub(client.now()));
        let Ok(Some(event)) = tokio::time::timeout(delay, inbox.recv()).await else { continue };
        machine.handle(client.now(), event);
        if machine.lifecycle() == Lifecycle::Running && !std::mem::replace(&mut is_listening, true) {
            tasks.spawn(client.clone().keep_listening(id, events.clone()));
        }
    }
}

async fn work(claim: Claim, shared: Arc<Shared>, quirks: Arc<Quirks>, events: UnboundedSender<Event>) {
    let busy = quirks.iteration_time * (claim.end - claim.start) as u32;
    let result = if quirks.fails_at_once.load(Ordering::Relaxed) {
        Err(Failure::new("its memory is bad"))
    } else {
        tokio::time::sleep(busy).await;
        shared.finished_chunks.fetch_add(1, Ordering::Relaxed);
        let intent = if quirks.lies_now() { &shared.false_intent } else { &shared.intent };
        Ok(ScriptedNode::work(&claim, intent).report)
    };
    drop(events.send(Event::Finished { claim: claim.id, result: Some(result), busy }));
}
