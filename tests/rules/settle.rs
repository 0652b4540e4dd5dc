use std::sync::Arc;

use muster_engine::METHOD;
use muster_protocol::Outcome::{Accepted, Conflict, Idempotent, Refused, Stale};
use muster_protocol::{ClaimId, Completion, Failure, Outcome};
use muster_sentinel_core::{
    BatchSignature, Cancellation, ClaimState, ClaimStatus, Delivery, JobState, LockedRows, Settlement, Time,
    choose_audits, dispatch, settle,
};
use uuid::Uuid;

use super::{ADMIN, TIMING, backlog, fleet, node, small_intent, stranger};
use crate::support::{ScriptedNode, job, other_numbers};

/// A job of one chunk, which nodes 1 and 2 both hold. Node 1 is a stranger.
struct Fixture {
    rows: LockedRows,
    first: ClaimState,
    second: ClaimState,
}

impl Fixture {
    fn new() -> Self {
        let mut backlog = backlog(ADMIN, 1);
        backlog.job.terms.schedule.strangers = true;
        let mut outcome = dispatch(vec![backlog], fleet([stranger(1)]), TIMING, Time::default());
        let job = outcome.jobs.remove(0);
        let first = outcome.claims.remove(0);
        let second = ClaimState {
            id: ClaimId(Uuid::now_v7()),
            node: Some(node(2).id),
            is_strangers: false,
            ..first.clone()
        };
        let rows = LockedRows {
            jobs: [(job.id, job)].into(),
            claims: [&first, &second].map(|claim| (claim.id, claim.clone())).into(),
            trust: [stranger(1), node(2)].map(|node| (node.id, node.trust)).into(),
            ..LockedRows::default()
        };
        Self { rows, first, second }
    }

    fn job(&mut self) -> &mut JobState {
        self.rows.jobs.get_mut(&self.first.job).unwrap()
    }

    fn report(&self, claim: &ClaimState) -> Delivery {
        deliver(claim, ScriptedNode::work(&claim.offer(&self.rows.jobs[&claim.job]), &small_intent(1)))
    }

    fn lie(&self, claim: &ClaimState) -> Delivery {
        let offer = claim.offer(&self.rows.jobs[&claim.job]);
        deliver(claim, ScriptedNode::work(&offer, &other_numbers(&job(10, ""))))
    }

    fn failure(&self, claim: &ClaimState) -> Delivery {
        deliver(claim, Completion::new(&claim.offer(&self.rows.jobs[&claim.job]), Err(Failure::new("no")), 1))
    }
}

fn deliver(claim: &ClaimState, completion: Completion) -> Delivery {
    let node = claim.node.unwrap();
    let batch =
        BatchSignature { id: Uuid::nil(), node, completion_hashes: Vec::new(), signature: Vec::new() };
    Delivery::new(Arc::new(batch), completion, Some(&small_intent(1)))
}

fn outcomes(settlement: &Settlement<'_>) -> Vec<Outcome> {
    settlement.verdicts.iter().map(|verdict| verdict.outcome()).collect()
}

#[test]
fn a_chunk_counts_once_whoever_sends_it_again() {
    let mut fixture = Fixture::new();
    let deliveries = [&fixture.first, &fixture.first, &fixture.second].map(|claim| fixture.report(claim));
    let settlement = settle(&mut fixture.rows, &deliveries);
    assert_eq!(outcomes(&settlement), [Accepted, Idempotent, Stale]);
    assert_eq!(settlement.cancellations, [Cancellation { node: node(2).id, claim: fixture.second.id }]);
    assert_eq!(settlement.reports.len(), 1);
    assert!(settlement.evidence.is_empty());
    assert_eq!(fixture.job().iterations_done, 10);
    assert!(fixture.job().is_round_whole());
}

#[test]
fn a_report_that_differs_is_kept_as_evidence() {
    let mut fixture = Fixture::new();
    let deliveries =
        [fixture.report(&fixture.first), fixture.lie(&fixture.first), fixture.lie(&fixture.second)];
    let settlement = settle(&mut fixture.rows, &deliveries);
    assert_eq!(outcomes(&settlement), [Accepted, Conflict, Stale]);
    assert_eq!(Vec::from_iter(settlement.evidence.iter().map(|item| item.outcome)), ["conflict", "stale"]);
}

#[test]
fn a_lapsed_claim_may_still_finish_its_chunk() {
    let mut fixture = Fixture::new();
    fixture.rows.claims.get_mut(&fixture.first.id).unwrap().status = ClaimStatus::Lapsed;
    let deliveries = [fixture.report(&fixture.first)];
    assert_eq!(outcomes(&settle(&mut fixture.rows, &deliveries)), [Accepted]);
}

#[test]
fn a_failure_earns_a_strike_only_once_another_node_has_finished_the_chunk() {
    let mut fixture = Fixture::new();
    let failure = [fixture.failure(&fixture.first)];
    assert!(settle(&mut fixture.rows, &failure).strikes.is_empty());
    assert!(fixture.job().has_work);
    let report = [fixture.report(&fixture.second)];
    assert_eq!(settle(&mut fixture.rows, &report).strikes[0].node, node(1).id);
}

#[test]
fn another_nodes_claim_and_a_quarantined_node_are_refused() {
    let mut fixture = Fixture::new();
    fixture.rows.trust.get_mut(&node(1).id).unwrap().quarantines = vec![None];
    let stolen = ClaimState { node: Some(node(3).id), ..fixture.second.clone() };
    let deliveries = [fixture.report(&stolen), fixture.report(&fixture.first)];
    assert_eq!(outcomes(&settle(&mut fixture.rows, &deliveries)), [Refused, Refused]);
    assert_eq!(fixture.rows.claims[&fixture.first.id].status, ClaimStatus::Lapsed);
    assert_eq!(fixture.job().iterations_done, 0);
}

#[test]
fn a_round_waits_for_the_audit_of_a_new_strangers_report() {
    let mut fixture = Fixture::new();
    let lie = [fixture.lie(&fixture.first)];
    let reports = settle(&mut fixture.rows, &lie).reports;
    let queued = choose_audits(&mut fixture.rows, &reports, Time::default(), || 0.999).remove(0);
    assert!(!fixture.job().is_round_whole());

    let audit = ClaimState { node: Some(node(2).id), status: ClaimStatus::Live, ..queued };
    fixture.rows.claims.insert(audit.id, audit.clone());
    let truth = [fixture.report(&audit)];
    let settlement = settle(&mut fixture.rows, &truth);
    assert!(!settlement.audits[0].agrees);
    assert!(settlement.reports.is_empty());
    assert_eq!(fixture.job().audits_open, 0);
}

#[test]
fn a_retired_job_takes_neither_report_nor_failure() {
    let mut fixture = Fixture::new();
    fixture.job().terms.method = METHOD - 1;
    let before = fixture.job().clone();
    let deliveries = [fixture.report(&fixture.first), fixture.failure(&fixture.second)];
    assert_eq!(outcomes(&settle(&mut fixture.rows, &deliveries)), [Stale, Stale]);
    assert_eq!(*fixture.job(), before);
}
