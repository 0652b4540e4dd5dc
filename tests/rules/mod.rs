//! Unit tests of the scheduling rules, on state that is written out by hand.

mod dispatch;
mod settle;

use std::sync::Arc;
use std::time::Duration;

use muster_engine::{Intent, Planner, Schedule};
use muster_protocol::{JobId, NodeId, OwnerId};
use muster_sentinel_core::{Abilities, Backlog, Fleet, JobState, JobTerms, NodeState, Timing, Trust};
use uuid::Uuid;

use crate::support::{all_features, intent, job};

const TIMING: Timing = Timing { lease: Duration::from_secs(30), heartbeat: Duration::from_secs(2) };
const ADMIN: OwnerId = OwnerId(Uuid::from_u128(1));
const USER: OwnerId = OwnerId(Uuid::from_u128(2));
const CHUNK_ITERATIONS: u64 = 10;

fn small_intent(chunks: u64) -> Intent {
    intent(&job(chunks * CHUNK_ITERATIONS, ""))
}

/// A job that has not begun. One that is made later is younger.
fn backlog(owner: OwnerId, chunks: u64) -> Backlog {
    let planner = Planner::new(Arc::new(small_intent(chunks)));
    let round = planner.round().unwrap().clone();
    let schedule = Schedule { chunk_iterations: Some(CHUNK_ITERATIONS), ..Schedule::default() };
    let mut job = JobState::new(JobId(Uuid::now_v7()), owner, JobTerms::new(planner.intent(), schedule));
    job.begin_round(&round);
    Backlog::new(job, round)
}

/// One of the admin's, idle, with one slot.
fn node(number: u8) -> NodeState {
    let trust = Trust {
        grantees: Vec::new(),
        owner: ADMIN,
        is_trusted: true,
        shares: true,
        is_audit_only: false,
        audits_passed: 0,
        quarantines: Vec::new(),
    };
    let abilities = Abilities { engine_versions: vec!["formula/1".to_owned()], features: all_features() };
    NodeState {
        id: NodeId([number; 32]),
        trust,
        slots: 1,
        abilities,
        heartbeat: TIMING.heartbeat,
        held: 0,
        held_secs: 0.0,
        holds_isolated: false,
        blocked_by: Vec::new(),
    }
}

fn stranger(number: u8) -> NodeState {
    let node = node(number);
    NodeState { trust: Trust { owner: USER, is_trusted: false, ..node.trust }, ..node }
}

fn fleet(nodes: impl Into<Vec<NodeState>>) -> Fleet {
    let nodes = nodes.into();
    let slots = nodes.iter().map(|node| node.slots).sum();
    Fleet {
        size: nodes.len() as u64,
        nodes,
        is_whole: true,
        expected: Vec::new(),
        slots,
        held_by_owner: Default::default(),
    }
}
