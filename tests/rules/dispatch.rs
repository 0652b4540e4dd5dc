use std::time::Duration;

use muster_engine::METHOD;
use muster_protocol::Failure;
use muster_protocol::api::JobStatus;
use muster_sentinel_core::{Backlog, ClaimStatus, Dispatch, Fleet, NodeState, Pace, Time, dispatch};

use super::{ADMIN, TIMING, USER, backlog, fleet, node, stranger};

fn hand_out(backlogs: &[&Backlog], fleet: Fleet) -> Dispatch {
    dispatch(backlogs.iter().copied().cloned().collect(), fleet, TIMING, Time::default())
}

/// Gives the job's open work to `node`, whose claim then comes to `status`.
fn try_on(backlog: &mut Backlog, node: NodeState, status: ClaimStatus) {
    let mut outcome = hand_out(&[backlog], Fleet { is_whole: false, ..fleet([node]) });
    backlog.job = outcome.jobs.pop().unwrap_or(backlog.job.clone());
    backlog.claims.push(outcome.claims.pop().unwrap());
    backlog.claims.last_mut().unwrap().status = status;
}

fn failed() -> ClaimStatus {
    ClaimStatus::Failed(Failure::new("no"))
}

#[test]
fn nodes_take_turns_until_each_slot_has_one_chunk_waiting() {
    let outcome = hand_out(&[&backlog(ADMIN, 10)], fleet([node(1), node(2)]));
    assert_eq!(Vec::from_iter(outcome.offers.iter().map(|offer| offer.node.0[0])), [1, 2, 1, 2]);
    assert_eq!(Vec::from_iter(outcome.claims.iter().map(|claim| claim.chunk.start)), [0, 10, 20, 30]);
    assert_eq!(outcome.jobs[0].iterations_carved, 40);
    assert!(outcome.jobs[0].has_work);
}

#[test]
fn the_most_urgent_job_goes_first_and_then_the_oldest() {
    let mut jobs = [1, 1, 1].map(|chunks| backlog(ADMIN, chunks));
    jobs[2].job.terms.schedule.priority = 1;
    let outcome = hand_out(&[&jobs[1], &jobs[2], &jobs[0]], fleet([node(1)]));
    assert_eq!(
        Vec::from_iter(outcome.claims.iter().map(|claim| claim.job)),
        [jobs[2].job.id, jobs[0].job.id]
    );
}

#[test]
fn an_owner_who_holds_nothing_gets_an_urgent_claim_on_a_full_node() {
    let full = NodeState { held: 2, held_secs: 2.0, ..node(1) };
    let newcomer = backlog(USER, 5);
    let outcome = hand_out(&[&newcomer], Fleet { held_by_owner: [(ADMIN, 2)].into(), ..fleet([full]) });
    assert_eq!(Vec::from_iter(outcome.offers.iter().map(|offer| offer.is_urgent)), [true]);
}

#[test]
fn a_stranger_gets_only_jobs_that_allow_strangers() {
    let mut job = backlog(ADMIN, 1);
    assert_eq!(hand_out(&[&job], fleet([stranger(1)])).claims, []);
    job.job.terms.schedule.strangers = true;
    assert!(hand_out(&[&job], fleet([stranger(1)])).claims[0].is_strangers);
}

#[test]
fn strangers_get_no_new_chunk_while_too_many_audits_wait() {
    let mut job = backlog(ADMIN, 10);
    job.job.terms.schedule.strangers = true;
    let claims = [65, 66].map(|audits_open| {
        job.job.audits_open = audits_open;
        hand_out(&[&job], fleet([stranger(1)])).claims.len()
    });
    assert_eq!(claims, [2, 0]);
}

#[test]
fn a_chunk_that_a_stranger_failed_waits_for_an_auditor() {
    let mut job = backlog(ADMIN, 1);
    job.job.terms.schedule.strangers = true;
    try_on(&mut job, stranger(1), failed());
    assert_eq!(hand_out(&[&job], fleet([stranger(2)])).claims, []);
    assert_eq!(hand_out(&[&job], fleet([stranger(2), node(3)])).offers[0].node, node(3).id);
}

#[test]
fn a_job_that_may_fail_stays_on_one_node_until_its_first_chunk_has_run_for_a_while() {
    let mut job = backlog(ADMIN, 10);
    job.job.terms.may_fail = true;
    try_on(&mut job, node(1), ClaimStatus::Live);
    assert_eq!(hand_out(&[&job], fleet([node(2)])).claims, []);
    let later = Time::default() + Duration::from_secs(4);
    assert_eq!(dispatch(vec![job], fleet([node(2)]), TIMING, later).claims.len(), 2);
}

#[test]
fn a_lapsed_chunk_is_given_out_again_however_often_it_lapses() {
    let mut job = backlog(ADMIN, 1);
    (0..5).for_each(|number| try_on(&mut job, node(number), ClaimStatus::Lapsed));
    assert!(job.claims.iter().all(|claim| claim.chunk_number == 0));
    assert_eq!(job.job.iterations_carved, 10);
}

#[test]
fn a_failed_chunk_goes_to_another_node_and_fails_its_job_on_the_third() {
    let mut job = backlog(ADMIN, 1);
    try_on(&mut job, node(1), failed());
    assert_eq!(hand_out(&[&job], fleet([node(1), node(2)])).offers[0].node, node(2).id);
    try_on(&mut job, node(2), failed());
    try_on(&mut job, node(3), failed());
    let outcome = hand_out(&[&job], fleet([node(4)]));
    assert_eq!(outcome.claims, []);
    assert_eq!(outcome.jobs[0].status, JobStatus::Failed);
}

#[test]
fn only_a_chunk_that_straggles_gets_a_spare_copy() {
    let mut job = backlog(ADMIN, 1);
    try_on(&mut job, node(1), ClaimStatus::Live);
    let copies_after = |secs| {
        let now = Time::default() + Duration::from_secs(secs);
        dispatch(vec![job.clone()], fleet([node(2)]), TIMING, now).claims.len()
    };
    assert_eq!([29, 31].map(copies_after), [0, 1]);
}

#[test]
fn a_chunk_that_advances_is_copied_only_by_a_node_that_is_known_to_be_quicker() {
    let slow = Pace { iterations: 1.0, secs: 10.0 };
    let quick = Pace { iterations: 1.0, secs: 0.5 };
    let mut job = backlog(ADMIN, 1);
    try_on(&mut job, node(1), ClaimStatus::Live);
    job.claims[0].iterations_done = Some(4);
    job.paces.insert(node(1).id, slow);
    let copies_at = |pace: Option<Pace>| {
        let mut job = job.clone();
        job.paces.extend(pace.map(|pace| (node(2).id, pace)));
        let now = Time::default() + Duration::from_secs(40);
        dispatch(vec![job], fleet([node(2)]), TIMING, now).claims.len()
    };
    assert_eq!([None, Some(slow), Some(quick)].map(copies_at), [0, 0, 1]);
}

#[test]
fn a_job_of_another_release_is_left_alone() {
    for method in [METHOD - 1, METHOD + 1] {
        let mut job = backlog(ADMIN, 1);
        job.job.terms.method = method;
        let outcome = hand_out(&[&job], fleet([node(1)]));
        assert_eq!(outcome.claims, []);
        assert_eq!(outcome.jobs, []);
    }
}

/// A job of one chunk that was lost with its node after each of these times.
fn lost_after(secs: &[f64]) -> Backlog {
    let mut job = backlog(ADMIN, 1);
    for &secs in secs {
        try_on(&mut job, node(1), ClaimStatus::Lapsed);
        job.claims.last_mut().unwrap().lost_after_secs = Some(secs);
    }
    job
}

#[test]
fn machines_that_die_at_any_time_never_fail_a_job() {
    let mut random = fastrand::Rng::with_seed(1);
    let lives = Vec::from_iter((0..200).map(|_| 600.0 * random.f64()));
    assert!(hand_out(&[&lost_after(&lives)], fleet([node(1)])).claims[0].is_isolated);
    assert_eq!(hand_out(&[&lost_after(&[300.0; 10])], fleet([node(1)])).jobs[0].status, JobStatus::Failed);
}

#[test]
fn a_node_gets_one_isolated_chunk_at_a_time() {
    let roomy = NodeState { slots: 8, ..node(1) };
    assert_eq!(hand_out(&[&lost_after(&[0.0; 2]), &lost_after(&[0.0; 2])], fleet([roomy])).claims.len(), 1);
}

#[test]
fn a_blocked_node_gets_one_chunk_of_an_owner_who_has_none_on_it() {
    let blocked = NodeState { held: 3, held_secs: 9.0, blocked_by: vec![ADMIN], ..node(1) };
    let waiting = backlog(USER, 5);
    let outcome = hand_out(&[&backlog(ADMIN, 5), &waiting], fleet([blocked]));
    assert_eq!(Vec::from_iter(outcome.claims.iter().map(|claim| claim.job)), [waiting.job.id]);
}

#[test]
fn a_fleet_of_many_nodes_gets_longer_chunks() {
    let mut job = backlog(ADMIN, 1 << 30);
    job.job.terms.schedule.chunk_iterations = None;
    job.paces.insert(node(1).id, Pace { iterations: 1000.0, secs: 10.0 });
    let secs_among = |size| hand_out(&[&job], Fleet { size, ..fleet([node(1)]) }).claims[0].expected_secs;
    assert_eq!([1, 250, 10_000].map(secs_among), [1.0, 1.0, 40.0]);
}
