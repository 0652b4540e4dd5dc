//! The network between the nodes and the sentinels, and all that goes wrong with both.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::FutureExt;
use muster_engine::JobResult;
use muster_node_core::{Action, Call, CallError, Event, Lane, Reply};
use muster_protocol::node::Claim;
use muster_protocol::{ClaimId, Completion, Failure, JobId, NodeId, Outcome, Verdict};
use muster_sentinel_core::Timing;
use sqlx::types::Json;
use tokio::task::unconstrained;

use super::cluster::{Cluster, Task};
use super::invariants::{self, Findings};
use super::node::{Kind, Memory, Node};
use super::study::Study;
use crate::support::ScriptedNode;

const FAULTY_TIME: Duration = Duration::from_secs(20);
/// What one slot of a node takes for all of a seed's work.
const QUICK_NODE_TIME: Duration = Duration::from_secs(25);
const SLOW_NODE_TIME: Duration = Duration::from_secs(300);
/// For jobs in which a quick node makes up for the slow ones, by taking copies of their chunks.
const SHORT_DEADLINE: Duration = FAULTY_TIME.saturating_add(SLOW_NODE_TIME);
/// Without copies, a liar's chunk is run, audited and run again, one after another.
const LONG_DEADLINE: Duration = FAULTY_TIME.saturating_add(SLOW_NODE_TIME.saturating_mul(3));
/// How long all nodes may be idle once the faults are over: for the longest pause, and then the longest lease.
const IDLE_MAX: Duration = Duration::from_secs(10 + 16);
const CALL_TIMEOUT: Duration = Duration::from_secs(2);
/// The share of tasks that are held back, to run against the next.
const RACES: f64 = 0.15;

#[derive(Clone)]
enum Step {
    /// It reaches one of the sentinels.
    Task(Task),
    /// A call's reply or its time-out reaches its node. Only the first to arrive is heard.
    Answer {
        node: usize,
        call: u64,
        lane: Lane,
        reply: Result<Reply, CallError>,
    },
    /// Without an event, it only wakes the node.
    Tell {
        node: usize,
        life: u64,
        event: Option<Event>,
    },
    Second,
    Fault,
}

pub(super) struct World<'a> {
    random: fastrand::Rng,
    now: Duration,
    /// By time, and then in the order that they were added.
    steps: BTreeMap<(Duration, u64), Step>,
    serial: u64,
    cluster: &'a mut Cluster,
    held_back: Option<Task>,
    /// No sentinel answers before this.
    outage_until: Duration,
    /// The jobs must have ended before this.
    deadline: Duration,
    /// Those that may take a copy of any chunk.
    quick_nodes: Vec<NodeId>,
    /// When a node was last at work, and never before the end of the faults.
    busy_at: Duration,
    nodes: Vec<Node>,
    jobs: BTreeMap<JobId, &'a Study>,
    acknowledged: BTreeSet<ClaimId>,
    /// By job, variants and first iteration.
    failures: BTreeMap<(JobId, Vec<u32>, u64), u32>,
    loss: f64,
    findings: Findings,
    seen: BTreeSet<String>,
}

impl<'a> World<'a> {
    pub(super) async fn new(seed: u64, studies: &'a [Study], cluster: &'a mut Cluster) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        cluster.reset(Timing::new(Duration::from_secs(random.u64(2..9)))).await;
        // Heartbeats are then further apart than the lease alone would allow.
        let fleet_size = if seed % 5 == 4 { 1000 } else { 0 };
        cluster.sentinels.iter().for_each(|sentinel| sentinel.announcer.set_fleet_size(fleet_size));
        let mut jobs = BTreeMap::new();
        for _ in 0..2 {
            let study = &studies[random.usize(..studies.len())];
            jobs.insert(study.submit(cluster, &mut random).await, study);
        }
        let iterations: u64 = jobs.values().map(|study| study.reference.iterations).sum();
        // Any six seeds in a row have every mix.
        let mut kinds = vec![
            Kind::Sound,
            [Kind::Broken, Kind::Sound][seed as usize % 2],
            [Kind::Sound, Kind::Stranger, Kind::Liar][seed as usize % 3],
        ];
        kinds.extend((random.u8(..4) == 0).then_some(Kind::Outdated));
        let has_stranger = kinds.iter().any(|kind| matches!(kind, Kind::Stranger | Kind::Liar));
        let mut nodes = Vec::new();
        let mut quick_nodes = Vec::new();
        for kind in kinds {
            let time_alone = if random.u8(..6) == 0 { SLOW_NODE_TIME } else { QUICK_NODE_TIME };
            // A broken node gets no copy of a chunk that it has failed, which costs more passes if a stranger takes it.
            let can_make_up = kind == Kind::Sound || (kind == Kind::Broken && !has_stranger);
            let node = Node::enrol(cluster, kind, time_alone / iterations as u32, &mut random).await;
            quick_nodes.extend((time_alone == QUICK_NODE_TIME && can_make_up).then_some(node.id));
            nodes.push(node);
        }
        Self {
            loss: 0.25 * random.f64(),
            random,
            now: Duration::ZERO,
            steps: BTreeMap::new(),
            serial: 0,
            cluster,
            held_back: None,
            outage_until: Duration::ZERO,
            deadline: SHORT_DEADLINE,
            quick_nodes,
            busy_at: FAULTY_TIME,
            nodes,
            jobs,
            acknowledged: BTreeSet::new(),
            failures: BTreeMap::new(),
            findings: Findings::default(),
            seen: BTreeSet::new(),
        }
    }

    /// Gives the kinds of thing that happened.
    pub(super) async fn run(mut self) -> BTreeSet<String> {
        (0..self.nodes.len()).for_each(|node| self.restart(node, Duration::ZERO));
        self.after(Duration::ZERO, Step::Second);
        self.after(Duration::ZERO, Step::Fault);
        while !self.findings.have_jobs_ended {
            let ((now, _), step) = self.steps.pop_first().unwrap();
            self.now = now;
            self.check_progress().await;
            self.take(step).await;
        }
        for (id, study) in self.jobs {
            let stored = sqlx::query_scalar("SELECT result FROM muster.results WHERE job_id = $1").bind(id);
            let Json::<JobResult>(result) = stored.fetch_one(&mut self.cluster.db).await.unwrap();
            assert_eq!(result.digest, study.reference.digest);
            assert_eq!(result.iterations, study.reference.iterations);
        }
        self.seen
    }

    async fn check_progress(&mut self) {
        if self.nodes.iter().any(|node| !node.memory.running.is_empty()) {
            self.busy_at = self.busy_at.max(self.now);
        }
        assert!(self.now < self.busy_at + IDLE_MAX, "no node works:\n{}", self.cluster.open_work().await);
        if self.now >= self.deadline && !self.cluster.owes_copies_to(&self.quick_nodes).await {
            self.deadline = LONG_DEADLINE;
        }
        assert!(self.now < self.deadline, "the jobs never finish:\n{}", self.cluster.open_work().await);
    }

    async fn take(&mut self, step: Step) {
        match step {
            Step::Answer { node, .. } | Step::Tell { node, .. }
                if self.nodes[node].frozen_until > self.now =>
            {
                self.after(self.nodes[node].frozen_until - self.now, step);
            }
            Step::Answer { node, call, lane, reply } if self.nodes[node].memory.awaited.remove(&call) => {
                self.tell(node, Some(Event::Replied(lane, reply)));
            }
            Step::Tell { node, life, event } if life == self.nodes[node].life => self.tell(node, event),
            Step::Task(task) if self.now >= self.outage_until => self.run_task(task).await,
            Step::Second => {
                self.after(Duration::ZERO, Step::Task(Task::Cron));
                self.after(Duration::from_secs(1), Step::Second);
            }
            Step::Fault if self.now < FAULTY_TIME => self.break_something(),
            _ => {}
        }
    }

    async fn run_task(&mut self, task: Task) {
        if self.held_back.is_none() && self.random.f64() < RACES {
            self.held_back = Some(task);
            return;
        }
        self.cluster.set_time(self.now).await;
        if let Some(earlier) = self.held_back.take() {
            let tasks = [earlier, task];
            let race = self.cluster.race(&tasks).await;
            self.seen.extend((race.waiters == 2).then(|| "wait for a lock".to_owned()));
            tasks.into_iter().zip(race.replies).for_each(|(task, reply)| self.answer(task, reply));
        } else {
            let reply = self.cluster.sentinels[self.random.usize(..2)].run(&task).await;
            self.answer(task, reply);
        }
        // Through the network, since a sentinel may die between its commit and its next step.
        let follow_ups =
            Vec::from_iter(self.cluster.sentinels.iter().flat_map(|sentinel| sentinel.follow_ups()));
        follow_ups.into_iter().for_each(|task| self.send(Step::Task(task)));
        for node in 0..self.nodes.len() {
            while let Some(Some(json)) = unconstrained(self.nodes[node].pushes.next()).now_or_never() {
                self.send(self.telling(node, Event::Pushed(serde_json::from_slice(&json).unwrap())));
            }
        }
        self.findings = invariants::check(&mut self.cluster.db, &self.acknowledged).await;
        self.seen.extend(self.findings.events.drain(..));
    }

    fn answer(&mut self, task: Task, reply: Option<Reply>) {
        let Task::Serve { node, number, call } = task else { return };
        let node = self.nodes.iter().position(|known| known.id == node).unwrap();
        let reply = reply.unwrap();
        if let Call::Complete(completions) = &call
            && let Reply::Completed(answer) = &reply
        {
            for (completion, verdict) in completions.iter().zip(&answer.verdicts) {
                self.note_verdict(self.nodes[node].kind, completion, verdict);
            }
        }
        self.send(Step::Answer { node, call: number, lane: call.lane(), reply: Ok(reply) });
    }

    fn note_verdict(&mut self, kind: Kind, completion: &Completion, verdict: &Verdict) {
        let claim = ClaimId::from_slice(&completion.claim_id).unwrap();
        let outcome = verdict.outcome();
        self.seen.insert(outcome.name().to_owned());
        match outcome {
            _ if kind == Kind::Liar => {}
            // It can fail a claim, crash, and then finish the same one.
            Outcome::Conflict if kind == Kind::Broken => {}
            Outcome::Accepted | Outcome::Idempotent if completion.failure.is_none() => {
                self.acknowledged.insert(claim);
                self.seen
                    .extend(self.findings.lapsed.contains(&claim).then(|| "late report used".to_owned()));
            }
            _ => assert!(!matches!(outcome, Outcome::Refused | Outcome::Conflict), "{verdict:?}"),
        }
    }

    fn tell(&mut self, index: usize, event: Option<Event>) {
        let now = self.now;
        let memory = &mut self.nodes[index].memory;
        match event {
            Some(Event::Finished { claim, .. }) if memory.running.remove(&claim).is_none() => {}
            Some(event) => memory.machine.handle(now, event),
            None => {}
        }
        loop {
            let Node { id, iteration_time, memory, .. } = &mut self.nodes[index];
            let Memory { machine, running, awaited, .. } = memory;
            match machine.poll(now, |claim| (now - running[&claim]).div_duration_f64(*iteration_time) as u64)
            {
                Some(Action::Call(call)) => {
                    let node = *id;
                    let number = self.serial;
                    awaited.insert(number);
                    let reply = Err(CallError::Unreachable(String::new()));
                    self.after(
                        CALL_TIMEOUT,
                        Step::Answer { node: index, call: number, lane: call.lane(), reply },
                    );
                    self.send(Step::Task(Task::Serve { node, number, call }));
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
        let Node { memory, life, .. } = &mut self.nodes[index];
        let life = *life;
        if let Some(wake_at) =
            memory.machine.wake_at().filter(|&time| time < memory.wake_at || memory.wake_at <= now)
        {
            memory.wake_at = wake_at;
            self.after(wake_at - now, Step::Tell { node: index, life, event: None });
        }
    }

    fn start(&mut self, index: usize, claim: &Claim) {
        let node = &mut self.nodes[index];
        node.memory.running.insert(claim.id, self.now);
        let mut busy = node.iteration_time * (claim.end - claim.start) as u32 * claim.variants.len() as u32;
        // A broken node that is left all alone may rightly fail a job, so it stops one attempt short of that.
        let failures = self.failures.entry((claim.job_id, claim.variants.clone(), claim.start)).or_default();
        let result = if node.kind == Kind::Broken && *failures < 2 && self.now < FAULTY_TIME {
            *failures += 1;
            busy = Duration::ZERO;
            Err(Failure::new("broken"))
        } else {
            let study = self.jobs[&claim.job_id];
            let lies = node.kind == Kind::Liar && self.random.bool();
            Ok(ScriptedNode::work(claim, if lies { &study.lie } else { &study.intent }).report)
        };
        self.after(
            busy,
            self.telling(index, Event::Finished { claim: claim.id, result: Some(result), busy }),
        );
    }

    fn break_something(&mut self) {
        let node = self.random.usize(..self.nodes.len());
        let length = Duration::from_millis(self.random.u64(..10_000));
        match self.random.u8(..4) {
            0 => self.restart(node, length),
            1 => self.nodes[node].frozen_until = self.now + length,
            2 => self.after(Duration::ZERO, self.telling(node, Event::Drain)),
            _ => self.outage_until = self.now + length / 2,
        }
        let pause = Duration::from_millis(self.random.u64(..5000));
        self.after(pause, Step::Fault);
    }

    fn restart(&mut self, node: usize, downtime: Duration) {
        self.nodes[node].crash(self.now + downtime);
        self.after(Duration::ZERO, self.telling(node, Event::BeaconChanged(Some("simulated"))));
    }

    fn telling(&self, node: usize, event: Event) -> Step {
        Step::Tell { node, life: self.nodes[node].life, event: Some(event) }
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
