//! The sentinel's transactions, on tables in memory. Each function is one commit.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use muster_engine::{Intent, Planner, Report, Schedule};
use muster_protocol::api::JobStatus;
use muster_protocol::node::{Heartbeat, HeartbeatReply, Push};
use muster_protocol::{ClaimId, Completion, JobId, NodeId, OwnerId, Verdict};
use muster_sentinel_core::{
    Abilities, Backlog, ClaimState, ClaimStatus, Delivery, Fleet, JobState, JobTerms, Ledger, NodeState,
    Pace, Record, Standing, Time, Timing, Withdrawal, choose_audits, dispatch, is_outage, lapse, renew,
    settle,
};
use uuid::Uuid;

use super::world::Seen;

pub(super) struct Database {
    pub(super) timing: Timing,
    pub(super) ledger: Ledger,
    /// Each job's planner, and the reports of its current round.
    pub(super) rounds: BTreeMap<JobId, (Planner, BTreeMap<ClaimId, Report>)>,
    /// Strangers' reports that no audit has yet agreed with, by job and chunk.
    unaudited: BTreeMap<(JobId, u64), ClaimId>,
    pub(super) withdrawn: BTreeSet<ClaimId>,
    pub(super) nodes: BTreeMap<NodeId, NodeRow>,
    paces: BTreeMap<JobId, BTreeMap<NodeId, Pace>>,
    swept_at: Time,
    /// What the last commits have to announce.
    pub(super) pushes: Vec<(NodeId, Push)>,
    pub(super) seen: Seen,
}

#[derive(Default)]
pub(super) struct NodeRow {
    pub(super) heartbeat: Heartbeat,
    online_until: Time,
    record: Record,
}

impl Database {
    pub(super) fn new(timing: Timing) -> Self {
        let (ledger, rounds, nodes, paces, swept_at, pushes, seen) = Default::default();
        let (unaudited, withdrawn) = Default::default();
        Self { timing, ledger, unaudited, withdrawn, rounds, nodes, paces, swept_at, pushes, seen }
    }

    pub(super) fn note(&mut self, event: &'static str, times: usize) {
        if times > 0 {
            *self.seen.entry(event).or_default() += times;
        }
    }

    pub(super) fn submit(
        &mut self,
        intent: &Arc<Intent>,
        owner: u128,
        adjust: impl FnOnce(&mut JobTerms),
    ) -> JobId {
        let (id, planner) = (JobId(Uuid::from_u128(self.rounds.len() as u128)), Planner::new(intent.clone()));
        let mut job =
            JobState::new(id, OwnerId(Uuid::from_u128(owner)), JobTerms::new(intent, Schedule::default()));
        adjust(&mut job.terms);
        job.begin_round(planner.round().unwrap());
        self.ledger.jobs.insert(id, job);
        self.rounds.insert(id, (planner, BTreeMap::new()));
        id
    }

    pub(super) fn heartbeat(&mut self, node: NodeId, heartbeat: &Heartbeat, now: Time) -> HeartbeatReply {
        let row = self.nodes.entry(node).or_default();
        let (sequence, heartbeat_millis) =
            (row.heartbeat.sequence, self.timing.heartbeat().as_millis() as u64);
        let mut reply = HeartbeatReply {
            sequence: sequence.max(heartbeat.sequence),
            heartbeat_millis,
            ..Default::default()
        };
        if heartbeat.sequence <= sequence {
            return reply;
        }
        (row.heartbeat, row.online_until) = (heartbeat.clone(), now + self.timing.silence());
        let own = self
            .ledger
            .claims
            .values()
            .filter(|claim| claim.node == node && !matches!(claim.status, ClaimStatus::Accepted(_)));
        let renewal = renew(heartbeat, own.cloned().collect());
        for (id, done) in renewal.renewed {
            let claim = self.ledger.claims.get_mut(&id).unwrap();
            (claim.expires_at, claim.iterations_done) = (now + self.timing.lease, done);
        }
        reply.claims =
            renewal.missed.iter().map(|claim| claim.offer(&self.ledger.jobs[&claim.job].terms)).collect();
        reply.cancel = renewal.cancel;
        self.requeue("given back", |claim| renewal.given_back.contains(claim), Time::MAX_UTC);
        reply
    }

    pub(super) fn complete(&mut self, node: NodeId, completions: &[Completion], now: Time) -> Vec<Verdict> {
        let deliver = |completion: &Completion| {
            let (planner, _) = &self.rounds[&JobId::from_slice(&completion.job_id).unwrap()];
            Delivery::new(node, completion.clone(), Some(planner.intent()))
        };
        let deliveries: Vec<_> = completions.iter().map(deliver).collect();
        let is_late = |delivery: &Delivery| {
            self.ledger.claims[&delivery.claim_id().unwrap()].status == ClaimStatus::Lapsed
        };
        let late: Vec<_> = deliveries.iter().map(is_late).collect();
        let settlement = settle(&mut self.ledger, &deliveries);
        let new_id = self.new_ids();
        let audits = choose_audits(&mut self.ledger, &settlement, now, || 0.5, new_id);
        self.ledger.claims.extend(audits.into_iter().map(|claim| (claim.id, claim)));

        for &(position, claim, _) in &settlement.reports {
            let (claim, completion) = (&self.ledger.claims[&claim], &completions[position]);
            let (_, reports) = self.rounds.get_mut(&claim.job).unwrap();
            reports.insert(claim.id, Report::decode(&completion.report).unwrap());
            self.unaudited.extend(claim.is_strangers.then_some(((claim.job, claim.chunk_number), claim.id)));
            let pace = self.paces.entry(claim.job).or_default().entry(node).or_default();
            pace.iterations = pace.iterations * Pace::FADE + claim.chunk.iterations() as f64;
            pace.secs = pace.secs * Pace::FADE + completion.busy_micros.max(1) as f64 / 1e6;
            self.nodes.get_mut(&node).unwrap().record.strikes = 0;
            self.note("late report used", late[position].into());
        }
        for &(_, claim, agrees) in &settlement.audits {
            let (job, audited) =
                (self.ledger.claims[&claim].job, self.ledger.claims[&claim].audited.unwrap());
            if agrees {
                self.unaudited.remove(&(job, audited.chunk_number));
            } else {
                self.ledger.standings.get_mut(&audited.node).unwrap().quarantines = vec![None];
            }
            self.note(if agrees { "audit passed" } else { "audit failed" }, 1);
        }
        for (node, message) in &settlement.strikes {
            let record = &mut self.nodes.get_mut(node).unwrap().record;
            record.strike(message, self.timing, now);
            let is_benched = record.benched_until > now;
            self.note("bench", is_benched.into());
        }
        for &id in &settlement.cancelled {
            self.pushes.push((self.ledger.claims[&id].node, Push::Cancel { claims: vec![id] }));
        }
        let has_strangers = self.ledger.standings.values().any(|standing| !standing.is_trusted);
        let has_two_reports =
            settlement.evidence.iter().any(|&(.., outcome)| outcome == muster_protocol::Outcome::Stale);
        assert!(has_strangers || !has_two_reports, "honest nodes disagree");
        settlement.verdicts.iter().for_each(|verdict| self.note(verdict.outcome().name(), 1));
        settlement.verdicts
    }

    /// For the node `among`, or for all.
    pub(super) fn dispatch(&mut self, among: Option<NodeId>, now: Time) {
        let live: Vec<_> = self.ledger.claims.values().filter(|claim| claim.is_live()).collect();
        let willing = |(&id, row): (&NodeId, &NodeRow)| {
            let held = || live.iter().filter(move |claim| claim.node == id);
            (row.online_until > now && row.record.benched_until <= now && !row.heartbeat.draining).then(
                || NodeState {
                    id,
                    standing: self.ledger.standings[&id].clone(),
                    slots: row.heartbeat.slots.into(),
                    abilities: Abilities::of(&row.heartbeat),
                    held: held().count() as u64,
                    held_secs: held().map(|claim| claim.expected_secs).sum(),
                },
            )
        };
        let mut nodes: Vec<_> = self.nodes.iter().filter_map(willing).collect();
        let (slots, mut held_by_owner) = (nodes.iter().map(|node| node.slots).sum(), BTreeMap::new());
        nodes.retain(|node| among.is_none_or(|id| id == node.id));
        live.iter()
            .for_each(|claim| *held_by_owner.entry(self.ledger.jobs[&claim.job].owner).or_default() += 1);
        let backlog = |job: &JobState| Backlog {
            job: job.clone(),
            round: self.rounds[&job.id].0.round().unwrap().clone(),
            claims: self
                .ledger
                .claims
                .values()
                .filter(|claim| claim.job == job.id && claim.is_chunk_open)
                .cloned()
                .collect(),
            paces: self.paces.get(&job.id).cloned().unwrap_or_default(),
        };
        let is_wanted = |job: &&JobState| {
            job.has_work || (among.is_none() && live.iter().any(|claim| claim.job == job.id))
        };
        let backlogs = self.ledger.jobs.values().filter(is_wanted).map(backlog).collect();
        let fleet = Fleet { nodes, is_whole: among.is_none(), expected: Vec::new(), slots, held_by_owner };
        let outcome = dispatch(backlogs, fleet, self.timing, now, self.new_ids());

        let is_copy = |new: &&ClaimState| {
            live.iter().any(|old| (old.job, old.chunk_number) == (new.job, new.chunk_number))
        };
        self.note("spare copy", outcome.claims.iter().filter(is_copy).count());
        self.ledger.jobs.extend(outcome.jobs.into_iter().map(|job| (job.id, job)));
        for claim in outcome.claims {
            let offer = claim.offer(&self.ledger.jobs[&claim.job].terms);
            let is_urgent = outcome.urgent.contains(&claim.id);
            self.pushes.push((
                claim.node,
                if is_urgent {
                    Push::UrgentClaim { claim: offer }
                } else {
                    Push::Claims { claims: vec![offer] }
                },
            ));
            self.ledger.claims.insert(claim.id, claim);
        }
    }

    pub(super) fn enrol(&mut self, node: NodeId, is_trusted: bool) {
        let (owner, quarantines) = (OwnerId(Uuid::from_u128(if is_trusted { 0 } else { 9 })), Vec::new());
        let standing =
            Standing { owner, is_trusted, shares: true, is_audit_only: false, audits_passed: 0, quarantines };
        self.ledger.standings.insert(node, standing);
    }

    /// Every report is audited here, so a caught node's are all in the current round.
    fn withdraw(&mut self, id: JobId, now: Time) {
        let caught = self.ledger.standings.iter().filter(|(_, standing)| !standing.quarantines.is_empty());
        let (nodes, new_id): (Vec<_>, _) = (caught.map(|(&node, _)| node).collect(), self.new_ids());
        let Ledger { jobs, claims, .. } = &mut self.ledger;
        let doubted =
            self.unaudited.extract_if(.., |key, claim| key.0 == id && nodes.contains(&claims[claim].node));
        let doubted: Vec<_> = doubted.map(|(_, claim)| claim).collect();
        if doubted.is_empty() {
            return;
        }
        let (job, chunks) =
            (jobs.get_mut(&id).unwrap(), doubted.iter().map(|id| claims[id].chunk.clone()).collect());
        let withdrawal =
            Withdrawal { nodes, round: job.round, iterations_planned: job.iterations_planned, chunks };
        let mut open = Vec::new();
        for claim in claims.values_mut().filter(|claim| claim.job == id && claim.is_chunk_open) {
            if !withdrawal.voids(claim) {
                open.push(claim.clone());
            } else if claim.close() {
                self.pushes.push((claim.node, Push::Cancel { claims: vec![claim.id] }));
            }
        }
        claims.extend(withdrawal.apply(job, &open, now, new_id).into_iter().map(|claim| (claim.id, claim)));
        self.rounds.get_mut(&id).unwrap().1.retain(|claim, _| !doubted.contains(claim));
        self.note("withdrawal", doubted.len());
        self.withdrawn.extend(doubted);
    }

    fn new_ids(&self) -> impl FnMut() -> ClaimId + use<> {
        let mut ids = (self.ledger.claims.len() as u128..).map(|number| ClaimId(Uuid::from_u128(number)));
        move || ids.next().unwrap()
    }

    pub(super) fn advance(&mut self, now: Time) {
        Vec::from_iter(self.rounds.keys().copied()).into_iter().for_each(|job| self.withdraw(job, now));
        for job in self.ledger.jobs.values_mut().filter(|job| job.is_round_whole()) {
            let ((planner, reports), mut totals) = (self.rounds.get_mut(&job.id).unwrap(), Report::default());
            std::mem::take(reports).into_values().for_each(|report| totals.merge(report, planner.intent()));
            planner.advance(totals);
            match planner.round() {
                Some(round) => job.begin_round(round),
                None => job.end(JobStatus::Completed, None),
            }
        }
    }

    pub(super) fn sweep(&mut self, now: Time) {
        if is_outage(std::mem::replace(&mut self.swept_at, now), now) {
            self.ledger
                .claims
                .values_mut()
                .for_each(|claim| claim.expires_at = claim.expires_at.max(now + self.timing.lease));
            self.note("outage", 1);
        }
        self.requeue("lapse", |_| true, now);
    }

    fn requeue(&mut self, event: &'static str, is_candidate: impl Fn(&ClaimState) -> bool, deadline: Time) {
        let Ledger { jobs, claims, .. } = &mut self.ledger;
        let candidates = claims.values_mut().filter(|claim| claim.is_live() && is_candidate(claim));
        let lapsed = candidates
            .map(|claim| usize::from(lapse(claim, jobs.get_mut(&claim.job).unwrap(), deadline)))
            .sum();
        self.note(event, lapsed);
    }
}
