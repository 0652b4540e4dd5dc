use std::time::Duration;

use bytes::Bytes;
use muster_protocol::node::{Claim, Deployment, Enrolment, Heartbeat, HeartbeatReply, Push};
use muster_protocol::{
    ClaimId, CompletionBatch, DeploymentId, Failure, Hash, JobId, NodeKey, Problem, Verdicts,
};
use uuid::Uuid;

use crate::*;

struct Driver {
    machine: Machine,
    now: Duration,
}

impl Driver {
    fn new(join_token: Option<&str>) -> Self {
        let settings = Settings {
            key: NodeKey::from_seed(&[1; 32]),
            enrolment: join_token.map(|token| Enrolment { join_token: token.into(), name: "node".into() }),
            slots: 1,
            engine_versions: vec!["formula/1".into()],
            features: Vec::new(),
            share: false,
            audit_only: false,
            seed: 1,
            drain_limit: Duration::from_secs(30),
        };
        let mut driver = Self { machine: Machine::new(settings), now: Duration::ZERO };
        assert_eq!(driver.next(), Action::Call(Call::Discover));
        driver.discover(1000);
        assert_eq!(driver.heartbeat().sequence, 0);
        driver
    }

    fn running() -> Self {
        let mut driver = Self::new(None);
        driver.send(Event::BeaconChanged(Some("builtin")));
        driver.answer_heartbeat();
        assert_eq!(driver.heartbeat().sequence, 42);
        driver.answer_heartbeat();
        driver
    }

    fn send(&mut self, event: Event) {
        self.machine.handle(self.now, event);
    }

    /// Moves the clock on until the machine wants something.
    fn next(&mut self) -> Action {
        loop {
            if let Some(action) = self.machine.poll(self.now, |_| 7) {
                return action;
            }
            self.now = self.machine.wake_at().expect("the machine waits for nothing");
        }
    }

    fn heartbeat(&mut self) -> Heartbeat {
        match self.next() {
            Action::Call(Call::Heartbeat(heartbeat)) => heartbeat,
            other => panic!("expected a heartbeat, got {other:?}"),
        }
    }

    fn batch_size(&mut self) -> usize {
        match self.next() {
            Action::Call(Call::Complete(batch)) => batch.len(),
            other => panic!("expected a batch, got {other:?}"),
        }
    }

    fn discover(&mut self, time: i64) {
        let deployment = Deployment {
            id: DeploymentId(Uuid::nil()),
            time,
            protocol_versions: vec![1],
            beacon: String::new(),
        };
        self.send(Event::Replied(Lane::Control, Ok(Reply::Discovered(deployment))));
    }

    fn answer_heartbeat(&mut self) {
        let reply = HeartbeatReply { sequence: 41, heartbeat_millis: 2000, ..HeartbeatReply::default() };
        self.send(Event::Replied(Lane::Control, Ok(Reply::Heartbeat(reply))));
    }

    fn answer_batch(&mut self) {
        self.send(Event::Replied(Lane::Outbox, Ok(Reply::Completed(Verdicts::default()))));
    }

    fn refuse(&mut self, code: &str) {
        let problem = Problem { code: code.into(), detail: code.into(), ..Problem::default() };
        self.send(Event::Replied(Lane::Control, Err(CallError::Refused(problem.into()))));
    }

    fn time_out(&mut self, lane: Lane) {
        self.send(Event::Replied(lane, Err(CallError::Unreachable("timed out".into()))));
    }

    fn offer(&mut self, numbers: &[u128]) {
        self.send(Event::Pushed(Push::Claims { claims: numbers.iter().copied().map(claim).collect() }));
    }

    fn finish(&mut self, number: u128, report_bytes: usize) {
        let result = Some(Ok(Bytes::from(vec![0; report_bytes])));
        self.send(Event::Finished { claim: claim(number).id, result, busy: Duration::ZERO });
    }
}

fn claim(number: u128) -> Claim {
    Claim {
        id: ClaimId(Uuid::from_u128(number)),
        job_id: JobId(Uuid::nil()),
        intent_hash: Hash::of(b""),
        engine_version: "formula/1".into(),
        variants: vec![0],
        start: 0,
        end: 10,
        owner: None,
        isolate: false,
        steering: String::new(),
    }
}

#[test]
fn an_unknown_node_enrols_and_then_runs() {
    let mut driver = Driver::new(Some("secret"));
    driver.refuse(Problem::UNKNOWN_NODE);
    assert_eq!(driver.machine.lifecycle(), Lifecycle::Registering);
    assert!(matches!(driver.next(), Action::Call(Call::Enrol(_))));
    driver.send(Event::Replied(Lane::Control, Ok(Reply::Enrolled)));
    driver.heartbeat();
    driver.answer_heartbeat();
    assert_eq!(driver.machine.lifecycle(), Lifecycle::Running);
}

#[test]
fn a_revoked_node_exits_though_it_has_run() {
    let mut driver = Driver::running();
    driver.heartbeat();
    driver.refuse(Problem::REVOKED_NODE);
    assert_eq!(driver.next(), Action::Exit(Exit::Revoked));
}

#[test]
fn being_unknown_ends_a_new_node_but_one_that_ran_keeps_asking() {
    let mut new = Driver::new(None);
    new.refuse(Problem::UNKNOWN_NODE);
    assert!(matches!(new.next(), Action::Exit(Exit::Refused(_))));

    let mut old = Driver::running();
    old.heartbeat();
    old.refuse(Problem::UNKNOWN_NODE);
    assert_eq!(old.machine.lifecycle(), Lifecycle::NotFound);
    assert_eq!(old.next(), Action::Call(Call::Discover));
}

#[test]
fn a_claim_offered_again_runs_once() {
    let mut driver = Driver::running();
    driver.offer(&[1, 1]);
    assert_eq!(driver.next(), Action::Start(claim(1)));
    driver.finish(1, 1);
    assert_eq!(driver.batch_size(), 1);
    driver.answer_batch();
    driver.offer(&[1]);
    assert_eq!(driver.heartbeat().claims, []);
}

#[test]
fn an_urgent_claim_goes_first_but_no_claim_is_overtaken_twice() {
    let mut driver = Driver::running();
    driver.offer(&[1]);
    [2, 3]
        .into_iter()
        .for_each(|number| driver.send(Event::Pushed(Push::UrgentClaim { claim: claim(number) })));
    for number in [2, 1, 3] {
        assert_eq!(driver.next(), Action::Start(claim(number)));
        driver.finish(number, 1);
    }
}

#[test]
fn a_long_chunk_lets_one_chunk_of_another_owner_run_beside_it() {
    let mut driver = Driver::running();
    let owned = |number, owner| Claim {
        owner: Some(muster_protocol::OwnerId(Uuid::from_u128(owner))),
        ..claim(number)
    };
    let claims = [owned(1, 1), owned(2, 1), owned(3, 2), owned(4, 3)];
    driver.send(Event::Pushed(Push::Claims { claims: claims.to_vec() }));
    assert_eq!(driver.next(), Action::Start(claims[0].clone()));
    let started = |heartbeat: Heartbeat| heartbeat.claims.iter().filter(|held| held.done.is_some()).count();
    assert_eq!(started(driver.heartbeat()), 1);
    driver.answer_heartbeat();

    driver.now += muster_protocol::node::BLOCKED_AFTER;
    assert_eq!(driver.next(), Action::Start(claims[2].clone()));
    assert_eq!(started(driver.heartbeat()), 2);
    driver.finish(3, 1);
    assert_eq!(driver.next(), Action::Start(claims[3].clone()));
}

#[test]
fn reports_wait_for_each_other_only_while_there_is_work_to_go_on_with() {
    let mut driver = Driver::running();
    let busy = Duration::from_millis(400);
    let finish_and_go_on = |driver: &mut Driver, number, result| {
        driver.send(Event::Finished { claim: claim(number).id, result: Some(result), busy });
        assert_eq!(driver.next(), Action::Start(claim(number + 1)));
    };
    driver.offer(&[1, 2, 3, 4, 5]);
    assert_eq!(driver.next(), Action::Start(claim(1)));
    let due = driver.now + busy / 2;
    finish_and_go_on(&mut driver, 1, Ok(Bytes::new()));
    driver.now += busy / 4;
    finish_and_go_on(&mut driver, 2, Ok(Bytes::new()));
    assert_eq!((driver.batch_size(), driver.now), (2, due));

    // A failure goes at once, and so does a report once no claim waits.
    for (number, result) in [(3, Err(Failure::new("broken"))), (4, Ok(Bytes::new()))] {
        driver.answer_batch();
        finish_and_go_on(&mut driver, number, result);
        assert_eq!((driver.batch_size(), driver.now), (1, due));
    }
}

#[test]
fn reports_outlast_an_outage_and_leave_in_capped_batches() {
    let mut driver = Driver::running();
    driver.heartbeat();
    driver.time_out(Lane::Control);
    assert_eq!(driver.machine.lifecycle(), Lifecycle::Unavailable);
    driver.offer(&[1, 2, 3]);
    for number in 1..=3 {
        assert_eq!(driver.next(), Action::Start(claim(number)));
        driver.finish(number, CompletionBatch::BYTES_TARGET * 2 / 5);
    }
    let mut delays = Vec::new();
    for _ in 0..10 {
        let failed_at = driver.now;
        assert_eq!(driver.heartbeat().claims.len(), 3);
        delays.push(driver.now - failed_at);
        driver.time_out(Lane::Control);
    }
    assert!(delays[0] < delays[3] && delays[8] != delays[9], "delays grow, with jitter: {delays:?}");
    assert!(delays.iter().all(|&delay| delay <= Duration::from_secs(2)));

    driver.heartbeat();
    driver.answer_heartbeat();
    assert_eq!(driver.batch_size(), 2);
    driver.answer_batch();
    assert_eq!(driver.batch_size(), 1);
}

#[test]
fn a_node_that_slept_takes_the_sentinels_time() {
    let mut driver = Driver::running();
    driver.heartbeat();
    driver.refuse(Problem::CLOCK_SKEW);
    assert_eq!(driver.next(), Action::Call(Call::Discover));
    driver.discover(5_000_000);
    let request = driver.machine.signer().unwrap().get("/".into(), driver.now);
    assert!(request.headers.contains(&("x-node-ts", "5000000".into())));
}

#[test]
fn a_drain_gives_back_what_waits_and_hands_in_what_runs() {
    let mut driver = Driver::running();
    driver.offer(&[1, 2]);
    assert_eq!(driver.next(), Action::Start(claim(1)));
    driver.send(Event::Drain);
    let heartbeat = driver.heartbeat();
    assert!(heartbeat.draining && !heartbeat.leaving);
    assert_eq!(heartbeat.claims.iter().map(|held| held.id).collect::<Vec<_>>(), [claim(1).id]);
    driver.answer_heartbeat();
    driver.finish(1, 1);
    assert_eq!(driver.batch_size(), 1);
    driver.answer_batch();
    assert!(driver.heartbeat().leaving);
    driver.answer_heartbeat();
    assert_eq!(driver.next(), Action::Exit(Exit::Drained));
}

#[test]
fn a_second_drain_stops_what_runs() {
    let mut driver = Driver::running();
    driver.offer(&[1]);
    driver.next();
    driver.send(Event::Drain);
    driver.send(Event::Drain);
    assert_eq!(driver.next(), Action::Cancel(claim(1).id));
}

#[test]
fn a_node_of_a_large_fleet_does_not_hurry_back_after_trouble() {
    let mut driver = Driver::running();
    driver.heartbeat();
    let reply = HeartbeatReply { heartbeat_millis: 20_000, ..HeartbeatReply::default() };
    driver.send(Event::Replied(Lane::Control, Ok(Reply::Heartbeat(reply))));
    let lost_at = driver.now;
    driver.send(Event::BeaconChanged(None));
    driver.heartbeat();
    assert!(driver.now - lost_at > Duration::from_secs(18));

    // Without a large fleet, five retries come within about three seconds.
    let failed_at = driver.now;
    for _ in 0..5 {
        driver.time_out(Lane::Control);
        driver.heartbeat();
    }
    assert!(driver.now - failed_at > Duration::from_secs(20));
}
