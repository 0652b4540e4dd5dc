//! The nodes, the network between them and the sentinels, and all that goes wrong with both.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use muster_engine::{Intent, JobResult};
use muster_node_core::{Action, Call, CallError, Event, Lane, Machine, Reply, Settings};
use muster_protocol::node::{Claim, Deployment};
use muster_protocol::{ClaimId, DeploymentId, Failure, JobId, NodeId, NodeKey, Outcome, Verdicts};
use muster_sentinel_core::{Time, Timing};
use uuid::Uuid;

use super::database::Database;
use super::invariants;
use crate::support::{self, ScriptedNode};

const FAULTY_TIME: Duration = Duration::from_secs(20);
const HEALING_TIME_MAX: Duration = Duration::from_secs(300);
const CALL_TIMEOUT: Duration = Duration::from_secs(2);
/// The last node, in the seeds that have it. It states no features.
const OUTDATED_NODE: u8 = 3;

/// How often each kind of thing happened.
pub(super) type Seen = BTreeMap<&'static str, usize>;

#[derive(Clone)]
enum Step {
    /// A call, with its node and its number, reaches a sentinel.
    Serve(usize, u64, Call),
    /// A call's reply or its time-out reaches its node. Only the first to arrive is heard.
    Answer(usize, u64, Lane, Result<Reply, CallError>),
    /// For one life of a node.
    Tell(usize, u64, Option<Event>),
    Dispatch(Option<NodeId>),
    Cron,
    Fault,
}

struct Node {
    settings: Settings,
    id: NodeId,
    machine: Machine,
    life: u64,
    /// Nothing reaches it before this.
    frozen_until: Duration,
    wake_at: Duration,
    awaited: BTreeSet<u64>,
    running: BTreeMap<ClaimId, Duration>,
    iteration_time: Duration,
    is_broken: bool,
    /// The share of its reports that are wrong.
    dishonesty: f64,
}

pub(super) struct World<'a> {
    random: fastrand::Rng,
    now: Duration,
    steps: BTreeMap<(Duration, u64), Step>,
    serial: u64,
    database: Database,
    /// No sentinel answers before this.
    outage_until: Duration,
    nodes: Vec<Node>,
    jobs: Vec<(JobId, &'a JobResult)>,
    acknowledged: BTreeSet<ClaimId>,
    failures: BTreeMap<(JobId, Vec<u32>, u64), u32>,
    loss: f64,
}

impl<'a> World<'a> {
    pub(super) fn new(seed: u64, jobs: &'a [(Arc<Intent>, JobResult)]) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut database = Database::new(Timing { lease: Duration::from_secs(random.u64(2..9)) });
        let mut submit = |_| {
            let (intent, result) = &jobs[random.usize(..jobs.len())];
            let id = database.submit(intent, random.u128(..2), |terms| {
                (terms.schedule.strangers, terms.schedule.audit) = (random.u8(..4) > 0, 1.0);
                terms.schedule.chunk_iterations =
                    random.bool().then(|| 1 + intent.total_iterations() / random.u64(2..12));
                (terms.first_chunk_iterations, terms.may_fail, terms.is_repeatable) =
                    (20, random.bool(), random.u8(..4) > 0);
            });
            (id, result)
        };
        let jobs: Vec<_> = (0..2).map(&mut submit).collect();
        let iterations: u64 = jobs.iter().map(|(_, result)| result.iterations).sum();
        let node_count = OUTDATED_NODE + u8::from(random.u8(..4) == 0);
        let node = |number: u8| {
            let (key, slots, seed) = (NodeKey::from_seed(&[number; 32]), random.u32(1..3), random.u64(..));
            let (engine_versions, drain_limit) = (vec!["formula/1".to_owned()], Duration::from_secs(1));
            let settings = Settings {
                key,
                enrolment: None,
                slots,
                share: true,
                audit_only: false,
                engine_versions,
                features: if number == OUTDATED_NODE { Vec::new() } else { support::all_features() },
                seed,
                drain_limit,
            };
            let (frozen_until, wake_at, awaited, running) = Default::default();
            let iteration_time =
                Duration::from_secs(if random.u8(..6) == 0 { 300 } else { 25 }) / iterations as u32;
            let (id, machine, is_broken) =
                (settings.key.id(), Machine::new(settings.clone()), number == 0 && random.bool());
            let is_stranger = number == 2 && random.bool();
            database.enrol(id, !is_stranger);
            Node {
                dishonesty: if is_stranger && random.bool() { random.f64() } else { 0.0 },
                settings,
                id,
                machine,
                life: 0,
                frozen_until,
                wake_at,
                awaited,
                running,
                iteration_time,
                is_broken,
            }
        };
        let nodes = (0..node_count).map(node).collect();
        let (now, steps, serial, outage_until, acknowledged, failures) = Default::default();
        Self {
            loss: 0.25 * random.f64(),
            random,
            now,
            steps,
            serial,
            database,
            outage_until,
            nodes,
            jobs,
            acknowledged,
            failures,
        }
    }

    pub(super) fn run(mut self, seen: &mut Seen) {
        (0..self.nodes.len()).for_each(|node| self.restart(node, Duration::ZERO));
        self.after(Duration::ZERO, Step::Cron);
        self.after(Duration::ZERO, Step::Fault);
        while !self.database.ledger.jobs.values().all(|job| job.status.has_ended()) {
            let ((now, _), step) = self.steps.pop_first().unwrap();
            assert!(
                now < FAULTY_TIME + HEALING_TIME_MAX,
                "the jobs never finish: {:#?}",
                self.database.ledger.jobs
            );
            self.now = now;
            self.take(step);
            for (id, push) in std::mem::take(&mut self.database.pushes) {
                let node = self.nodes.iter().position(|node| node.id == id).unwrap();
                self.send(Step::Tell(node, self.nodes[node].life, Some(Event::Pushed(push))));
            }
            invariants::check(&self.database, &self.acknowledged);
            self.database.note("steps", 1);
        }
        for node in self.nodes.iter().filter(|node| node.dishonesty == 0.0) {
            assert_eq!(self.database.ledger.standings[&node.id].quarantines, [], "an honest node was caught");
        }
        for (id, reference) in self.jobs {
            assert_eq!(&self.database.rounds[&id].0.result(), reference);
        }
        self.database.seen.into_iter().for_each(|(event, times)| *seen.entry(event).or_default() += times);
    }

    fn take(&mut self, step: Step) {
        let (time, is_up) = (Time::default() + self.now, self.now >= self.outage_until);
        match step {
            Step::Answer(node, ..) | Step::Tell(node, ..) if self.nodes[node].frozen_until > self.now => {
                self.after(self.nodes[node].frozen_until - self.now, step);
            }
            Step::Answer(node, call, lane, reply) if self.nodes[node].awaited.remove(&call) => {
                self.tell(node, Some(Event::Replied(lane, reply)));
            }
            Step::Tell(node, life, event) if life == self.nodes[node].life => self.tell(node, event),
            Step::Serve(node, number, call) if is_up => {
                let reply = self.serve(self.nodes[node].id, &call, time);
                self.send(Step::Answer(node, number, call.lane(), Ok(reply)));
            }
            Step::Dispatch(among) if is_up => {
                self.database.advance(time);
                self.database.dispatch(among, time);
            }
            Step::Cron => {
                is_up.then(|| self.database.sweep(time));
                self.after(Duration::from_millis(1), Step::Dispatch(None));
                self.after(Duration::from_secs(1), Step::Cron);
            }
            Step::Fault if self.now < FAULTY_TIME => self.break_something(),
            _ => {}
        }
    }

    fn serve(&mut self, node: NodeId, call: &Call, time: Time) -> Reply {
        match call {
            Call::Heartbeat(heartbeat) => Reply::Heartbeat(self.database.heartbeat(node, heartbeat, time)),
            Call::Complete(completions) => {
                let verdicts = self.database.complete(node, completions, time);
                for (completion, verdict) in completions.iter().zip(&verdicts) {
                    let sender = self.nodes.iter().find(|known| known.id == node).unwrap();
                    // A broken node can fail a claim, crash, and then finish the same one.
                    let changed_its_word = sender.is_broken && verdict.outcome() == Outcome::Conflict;
                    let is_rebuked = matches!(verdict.outcome(), Outcome::Refused | Outcome::Conflict);
                    assert!(!is_rebuked || changed_its_word || sender.dishonesty > 0.0, "{verdict:?}");
                    let is_stored =
                        !is_rebuked && verdict.outcome() != Outcome::Stale && completion.failure.is_none();
                    self.acknowledged.extend(ClaimId::from_slice(&completion.claim_id).filter(|_| is_stored));
                }
                // Through the network, since a sentinel may die between its commit and its next step.
                self.send(Step::Dispatch(Some(node)));
                Reply::Completed(Verdicts { verdicts })
            }
            _ => Reply::Discovered(Deployment {
                id: DeploymentId(Uuid::nil()),
                time: 0,
                protocol_versions: vec![1],
                beacon: String::new(),
            }),
        }
    }

    fn tell(&mut self, index: usize, event: Option<Event>) {
        let (now, life) = (self.now, self.nodes[index].life);
        let node = &mut self.nodes[index];
        match event {
            Some(Event::Finished { claim, .. }) if node.running.remove(&claim).is_none() => {}
            Some(event) => node.machine.handle(now, event),
            None => {}
        }
        loop {
            let Node { machine, running, iteration_time, awaited, .. } = &mut self.nodes[index];
            match machine.poll(now, |id| (now - running[&id]).div_duration_f64(*iteration_time) as u64) {
                Some(Action::Call(call)) => {
                    let (number, silence) = (self.serial, Err(CallError::Unreachable(String::new())));
                    awaited.insert(number);
                    self.after(CALL_TIMEOUT, Step::Answer(index, number, call.lane(), silence));
                    self.send(Step::Serve(index, number, call));
                }
                Some(Action::Start(claim)) => self.start(index, &claim),
                Some(Action::Cancel(claim)) => {
                    running.remove(&claim);
                    machine.handle(now, Event::Finished { claim, result: None, busy: Duration::ZERO });
                }
                Some(Action::Forget(_)) => {}
                Some(Action::Exit(_)) => return self.restart(index, Duration::from_secs(1)),
                None => break,
            }
        }
        let node = &mut self.nodes[index];
        if let Some(wake_at) =
            node.machine.wake_at().filter(|&time| time < node.wake_at || node.wake_at <= now)
        {
            node.wake_at = wake_at;
            self.after(wake_at - now, Step::Tell(index, life, None));
        }
    }

    fn start(&mut self, index: usize, claim: &Claim) {
        let node = &mut self.nodes[index];
        node.running.insert(claim.id, self.now);
        // A broken node that is left all alone may rightly fail a job, so it stops one attempt short of that.
        let failures = self.failures.entry((claim.job_id, claim.variants.clone(), claim.start)).or_default();
        let (busy, result) = if node.is_broken && *failures < 2 && self.now < FAULTY_TIME {
            *failures += 1;
            self.database.note("failure", 1);
            (Duration::ZERO, Err(Failure::new("broken")))
        } else {
            let intent = self.database.rounds[&claim.job_id].0.intent();
            let lie = (self.random.f64() < node.dishonesty)
                .then(|| intent.canonical().replace(r#""seed":7"#, r#""seed":8"#));
            let report =
                ScriptedNode::work(claim, lie.map(|file| support::intent(&file)).as_ref().unwrap_or(intent))
                    .report;
            (node.iteration_time * (claim.end - claim.start) as u32 * claim.variants.len() as u32, Ok(report))
        };
        let finished = Step::Tell(
            index,
            node.life,
            Some(Event::Finished { claim: claim.id, result: Some(result), busy }),
        );
        self.after(busy, finished);
    }

    fn break_something(&mut self) {
        let (node, length) =
            (self.random.usize(..self.nodes.len()), Duration::from_millis(self.random.u64(..10_000)));
        match self.random.u8(..4) {
            0 => self.restart(node, length),
            1 => self.nodes[node].frozen_until = self.now + length,
            2 => self.after(Duration::ZERO, Step::Tell(node, self.nodes[node].life, Some(Event::Drain))),
            _ => self.outage_until = self.now + length / 2,
        }
        let pause = Duration::from_millis(self.random.u64(..5000));
        self.after(pause, Step::Fault);
    }

    /// A crash: all that the node held is gone.
    fn restart(&mut self, index: usize, downtime: Duration) {
        let node = &mut self.nodes[index];
        (node.machine, node.frozen_until) = (Machine::new(node.settings.clone()), self.now + downtime);
        (node.awaited, node.running, node.wake_at) = Default::default();
        node.life += 1;
        let boot = Step::Tell(index, node.life, Some(Event::BeaconChanged(Some("simulated"))));
        self.after(Duration::ZERO, boot);
    }

    /// While faults last, a message may be lost, doubled or long delayed, and so overtaken.
    fn send(&mut self, step: Step) {
        let loss = if self.now < FAULTY_TIME { self.loss } else { 0.0 };
        for _ in 0..usize::from(self.random.f64() >= loss) + usize::from(self.random.f64() < loss) {
            let millis_max = if self.random.f64() < loss { 5000 } else { 20 };
            let delay = Duration::from_millis(self.random.u64(1..millis_max));
            self.after(delay, step.clone());
        }
    }

    fn after(&mut self, delay: Duration, step: Step) {
        self.serial += 1;
        self.steps.insert((self.now + delay, self.serial), step);
    }
}
