//! The outcome of each completion.

use std::collections::{BTreeMap, BTreeSet};

use muster_engine::{Chunk, Intent, Report};
use muster_protocol::{ClaimId, Completion, Hash, JobId, NodeId, Outcome, Verdict};

use crate::{ClaimState, ClaimStatus, JobState, Standing, Time, lapse};

/// A completion as it arrived, checked as far as can be without its claim.
#[derive(Debug, Clone)]
pub struct Delivery {
    pub node: NodeId,
    pub completion: Completion,
    pub report_hash: Hash,
    defect: Option<String>,
}

/// The locked jobs, the claims that the deliveries name, and every other claim on those chunks.
#[derive(Debug, Default)]
pub struct Ledger {
    pub jobs: BTreeMap<JobId, JobState>,
    pub claims: BTreeMap<ClaimId, ClaimState>,
    /// Of the nodes that deliver. Only jobs that allow strangers need them.
    pub standings: BTreeMap<NodeId, Standing>,
}

/// Deliveries are named by their position.
#[derive(Debug, Default)]
pub struct Settlement {
    pub verdicts: Vec<Verdict>,
    /// Reports to store, each with its claim and its place in the job's order of acceptance.
    pub reports: Vec<(usize, ClaimId, u64)>,
    /// Audits that are done, each with its claim and whether it agrees.
    pub audits: Vec<(usize, ClaimId, bool)>,
    /// Reports that differ from the one accepted for their chunk.
    pub evidence: Vec<(usize, ClaimId, Outcome)>,
    /// Claims that failed, or were closed because another finished their chunk.
    pub changed: BTreeSet<ClaimId>,
    /// Those of `changed` that a node may still be working on.
    pub cancelled: Vec<ClaimId>,
    /// Nodes that failed a chunk which another has now finished, with their error.
    pub strikes: Vec<(NodeId, String)>,
}

impl Delivery {
    /// `intent` is the one that the completion names, if there is such a one.
    pub fn new(node: NodeId, completion: Completion, intent: Option<&Intent>) -> Self {
        let report_hash = Hash::of(&completion.report);
        let chunk =
            Chunk { variants: completion.variants.clone(), start: completion.start, end: completion.end };
        let defect = match (&completion.failure, intent) {
            _ if completion.report_hash != report_hash.0 => {
                Some("the report does not have the stated hash".to_owned())
            }
            (Some(_), _) if !completion.report.is_empty() => {
                Some("a failure cannot come with a report".to_owned())
            }
            (Some(_), _) => None,
            (None, Some(intent)) => {
                Report::decode_for(&completion.report, intent, &chunk).err().map(|e| e.to_string())
            }
            (None, None) => Some("no job has the stated intent hash".to_owned()),
        };
        Self { node, completion, report_hash, defect }
    }

    pub fn claim_id(&self) -> Option<ClaimId> {
        ClaimId::from_slice(&self.completion.claim_id)
    }

    pub fn job_id(&self) -> Option<JobId> {
        JobId::from_slice(&self.completion.job_id)
    }

    fn defect_against<'a>(&'a self, claim: &ClaimState, job: Option<&JobState>) -> Option<&'a str> {
        let (stated, chunk) = (&self.completion, &claim.chunk);
        let terms = job.filter(|job| self.job_id() == Some(job.id)).map(|job| &job.terms);
        Some(match terms {
            _ if self.node != claim.node => "the claim is another node's",
            None => "the claim belongs to another job",
            Some(terms) if stated.intent_hash != terms.intent_hash.0 => "the intent hash is not the job's",
            Some(terms) if stated.engine_version != terms.engine_version => {
                "the engine version is not the job's"
            }
            _ if (&stated.variants, stated.start, stated.end)
                != (&chunk.variants, chunk.start, chunk.end) =>
            {
                "the variants and range are not the claim's"
            }
            _ => self.defect.as_deref()?,
        })
    }
}

pub fn settle(ledger: &mut Ledger, deliveries: &[Delivery]) -> Settlement {
    let mut by_chunk: BTreeMap<_, Vec<ClaimId>> = BTreeMap::new();
    for claim in ledger.claims.values() {
        by_chunk.entry((claim.job, claim.chunk_number)).or_default().push(claim.id);
    }
    let mut settlement = Settlement::default();
    for (position, delivery) in deliveries.iter().enumerate() {
        let verdict = match delivery.claim_id().map(|id| ledger.claims.get(&id)) {
            None => Verdict::refused("a claim id has 16 bytes"),
            Some(None) => Outcome::Stale.into(),
            Some(Some(claim)) if is_about_to_restart(ledger, claim) => Outcome::Stale.into(),
            Some(Some(claim)) => match delivery.defect_against(claim, ledger.jobs.get(&claim.job)) {
                Some(defect) => Verdict::refused(defect),
                None if claim.is_strangers
                    && claim.is_chunk_open
                    && ledger.standings[&claim.node].is_quarantined_from(ledger.jobs[&claim.job].owner) =>
                {
                    let id = claim.id;
                    settlement.turn_away(ledger, id)
                }
                None => {
                    let (id, rivals) = (claim.id, &by_chunk[&(claim.job, claim.chunk_number)]);
                    settlement.take(ledger, position, delivery, id, rivals).into()
                }
            },
        };
        settlement.verdicts.push(verdict);
    }
    settlement
}

/// Such a job's reports may be in two formats, so an audit of one by the other would catch an honest node.
fn is_about_to_restart(ledger: &Ledger, claim: &ClaimState) -> bool {
    claim.is_chunk_open && ledger.jobs.get(&claim.job).is_some_and(|job| job.terms.is_retired())
}

impl Settlement {
    /// The claim was handed out before its node was caught.
    fn turn_away(&mut self, ledger: &mut Ledger, id: ClaimId) -> Verdict {
        let claim = ledger.claims.get_mut(&id).expect("it was just read");
        let job = ledger.jobs.get_mut(&claim.job).expect("a delivery without its job is refused");
        self.changed.extend(lapse(claim, job, Time::MAX_UTC).then_some(id));
        Verdict::refused("this node is quarantined")
    }

    /// `rivals` are all claims on the chunk, this one included.
    fn take(
        &mut self,
        ledger: &mut Ledger,
        position: usize,
        delivery: &Delivery,
        id: ClaimId,
        rivals: &[ClaimId],
    ) -> Outcome {
        let (claim, failure) = (&ledger.claims[&id], delivery.completion.failure.as_ref());
        let outcome = match (&claim.status, failure) {
            (ClaimStatus::Accepted(hash), None) if *hash == delivery.report_hash => Outcome::Idempotent,
            (ClaimStatus::Failed(_), Some(_)) => Outcome::Idempotent,
            (ClaimStatus::Accepted(_) | ClaimStatus::Failed(_), _) => Outcome::Conflict,
            _ if !claim.is_chunk_open => Outcome::Stale,
            _ => Outcome::Accepted,
        };
        let differs = |rival| matches!(ledger.claims[rival].status, ClaimStatus::Accepted(hash) if hash != delivery.report_hash);
        if outcome == Outcome::Conflict
            || (outcome == Outcome::Stale && failure.is_none() && rivals.iter().any(differs))
        {
            self.evidence.push((position, id, outcome));
        }
        if outcome != Outcome::Accepted {
            return outcome;
        }

        let claim = ledger.claims.get_mut(&id).expect("it was just read");
        let job = ledger.jobs.get_mut(&claim.job).expect("a delivery without its job is refused");
        if let Some(failure) = failure {
            claim.status = ClaimStatus::Failed(failure.tidied());
            job.has_work = true;
            self.changed.insert(id);
            return outcome;
        }
        (claim.status, claim.is_chunk_open) = (ClaimStatus::Accepted(delivery.report_hash), false);
        if let Some(audited) = claim.audited {
            job.audits_open -= 1;
            self.audits.push((position, id, audited.hash == delivery.report_hash));
        } else {
            job.iterations_done += claim.chunk.iterations();
            job.chunks_done += 1;
            self.reports.push((position, id, job.chunks_done));
        }
        job.has_work &= !job.is_round_whole();
        for rival in rivals.iter().filter(|&&rival| rival != id) {
            let rival = ledger.claims.get_mut(rival).expect("rivals come from the ledger");
            if let Some(failure) = rival.failure().filter(|_| rival.node != delivery.node) {
                self.strikes.push((rival.node, failure.message.clone()));
            }
            if rival.close() {
                self.cancelled.push(rival.id);
            }
            self.changed.insert(rival.id);
        }
        outcome
    }
}
