//! The outcome of each completion.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use muster_engine::{Chunk, Intent, Report};
use muster_protocol::{ClaimId, Completion, Hash, JobId, NodeId, Outcome, OwnerId, Verdict};
use uuid::Uuid;

use crate::{Audited, Cancellation, ClaimState, ClaimStatus, JobState, Trust};

/// A node's signature over a batch of completions.
#[derive(Debug)]
pub struct BatchSignature {
    pub id: Uuid,
    pub node: NodeId,
    pub completion_hashes: Vec<Hash>,
    pub signature: Vec<u8>,
}

/// A completion as it arrived, checked as far as can be without its claim.
#[derive(Debug)]
pub struct Delivery {
    pub batch: Arc<BatchSignature>,
    pub completion: Completion,
    pub report_hash: Hash,
    defect: Option<String>,
}

/// The locked jobs, the claims that the deliveries name, and every other claim on those chunks.
#[derive(Debug, Default)]
pub struct LockedRows {
    pub jobs: BTreeMap<JobId, JobState>,
    pub claims: BTreeMap<ClaimId, ClaimState>,
    /// Of the nodes that deliver. Only jobs that allow strangers need it.
    pub trust: BTreeMap<NodeId, Trust>,
    /// The audits that such a node has passed for one owner's jobs, where that owner's nodes have had a say.
    pub audits_passed: BTreeMap<(NodeId, OwnerId), u64>,
}

#[derive(Debug, Default)]
pub struct Settlement<'a> {
    /// One for each delivery, in their order.
    pub verdicts: Vec<Verdict>,
    pub reports: Vec<AcceptedReport<'a>>,
    pub audits: Vec<FinishedAudit<'a>>,
    pub evidence: Vec<Evidence<'a>>,
    /// Claims that failed, or were closed because another finished their chunk.
    pub changed: BTreeSet<ClaimId>,
    pub cancellations: Vec<Cancellation>,
    pub strikes: Vec<Strike>,
}

#[derive(Debug)]
pub struct AcceptedReport<'a> {
    pub claim: ClaimState,
    pub delivery: &'a Delivery,
    /// Its place in the job's order of acceptance.
    pub sequence: u64,
}

#[derive(Debug)]
pub struct FinishedAudit<'a> {
    pub claim: ClaimState,
    pub delivery: &'a Delivery,
    pub audited: Audited,
    pub agrees: bool,
}

/// A report that differs from the one accepted for its iterations.
#[derive(Debug)]
pub struct Evidence<'a> {
    pub claim: ClaimState,
    pub delivery: &'a Delivery,
    pub outcome: &'static str,
}

/// A node failed, with this message, a chunk that another has now finished.
#[derive(Debug)]
pub struct Strike {
    pub node: NodeId,
    pub finisher: NodeId,
    pub message: String,
}

impl Delivery {
    /// `intent` is the one that the completion names, if there is such a one.
    pub fn new(batch: Arc<BatchSignature>, completion: Completion, intent: Option<&Intent>) -> Self {
        let report_hash = Hash::of(&completion.report);
        let defect = match intent {
            _ if completion.report_hash != report_hash.0 => {
                Some("the report does not have the stated hash".to_owned())
            }
            _ if completion.failure.is_some() => {
                (!completion.report.is_empty()).then(|| "a failure cannot come with a report".to_owned())
            }
            Some(intent) => {
                let stated = Chunk::new(completion.variants.clone(), completion.start..completion.end);
                Report::decode_for(&completion.report, intent, &stated).err().map(|error| error.to_string())
            }
            None => Some("no job has the stated intent hash".to_owned()),
        };
        Self { batch, completion, report_hash, defect }
    }

    pub fn node(&self) -> NodeId {
        self.batch.node
    }

    pub fn claim_id(&self) -> Option<ClaimId> {
        ClaimId::from_slice(&self.completion.claim_id)
    }

    pub fn job_id(&self) -> Option<JobId> {
        JobId::from_slice(&self.completion.job_id)
    }

    fn defect_against(&self, claim: &ClaimState, job: Option<&JobState>) -> Option<&str> {
        let stated = &self.completion;
        let Chunk { variants, start, end, steering } = &claim.chunk;
        let terms = job.filter(|job| self.job_id() == Some(job.id)).map(|job| &job.terms);
        Some(match terms {
            _ if claim.node != Some(self.node()) => "the claim is another node's",
            None => "the claim belongs to another job",
            Some(terms) if stated.intent_hash != terms.intent_hash.0 => "the intent hash is not the job's",
            Some(terms) if stated.engine_version != terms.engine_version => {
                "the engine version is not the job's"
            }
            _ if (&stated.variants, stated.start, stated.end) != (variants, *start, *end) => {
                "the variants and range are not the claim's"
            }
            _ if stated.steering_hash != Completion::hash_of_steering(steering) => {
                "the steering is not the claim's"
            }
            _ => self.defect.as_deref()?,
        })
    }
}

/// Changes `rows`, and says what else is to be stored and told.
pub fn settle<'a>(rows: &mut LockedRows, deliveries: &'a [Delivery]) -> Settlement<'a> {
    let mut by_chunk: BTreeMap<_, Vec<ClaimId>> = BTreeMap::new();
    for claim in rows.claims.values() {
        by_chunk.entry((claim.job, claim.chunk_number)).or_default().push(claim.id);
    }
    let mut settlement = Settlement::default();
    for delivery in deliveries {
        let verdict = match delivery.claim_id().map(|id| rows.claims.get(&id)) {
            None => Verdict::refused("a claim id has 16 bytes"),
            Some(None) => Outcome::Stale.into(),
            Some(Some(claim)) => {
                let rivals = &by_chunk[&(claim.job, claim.chunk_number)];
                settlement.judge(delivery, claim.id, rivals, rows)
            }
        };
        settlement.verdicts.push(verdict);
    }
    settlement
}

impl<'a> Settlement<'a> {
    /// `rivals` are all claims on the chunk, this one included.
    fn judge(
        &mut self,
        delivery: &'a Delivery,
        id: ClaimId,
        rivals: &[ClaimId],
        rows: &mut LockedRows,
    ) -> Verdict {
        let is_other_report =
            |status: &_| matches!(status, ClaimStatus::Accepted(hash) if *hash != delivery.report_hash);
        let has_other_report = rivals.iter().any(|rival| is_other_report(&rows.claims[rival].status));
        let claim = rows.claims.get_mut(&id).expect("it was just read");
        let job = rows.jobs.get(&claim.job);
        // A retired job's reports may be in two formats, so an audit could catch an honest node.
        if claim.is_chunk_open && job.is_some_and(|job| job.terms.is_retired()) {
            return Outcome::Stale.into();
        }
        if let Some(defect) = delivery.defect_against(claim, job) {
            return Verdict::refused(defect);
        }
        let job = rows.jobs.get_mut(&claim.job).expect("a delivery without its job has a defect");
        // It got the claim before it was caught.
        if claim.is_strangers
            && claim.is_chunk_open
            && rows.trust[&delivery.node()].is_quarantined_from(job.owner)
        {
            self.changed.extend(claim.lapse(job).then_some(id));
            return Verdict::refused("this node is quarantined");
        }

        let failure = delivery.completion.failure.as_ref();
        let outcome = match (&claim.status, failure) {
            (ClaimStatus::Accepted(hash), None) if *hash == delivery.report_hash => Outcome::Idempotent,
            (ClaimStatus::Failed(_), Some(_)) => Outcome::Idempotent,
            (ClaimStatus::Accepted(_) | ClaimStatus::Failed(_), _) => Outcome::Conflict,
            _ if !claim.is_chunk_open => Outcome::Stale,
            _ => Outcome::Accepted,
        };
        let disagrees_late = outcome == Outcome::Stale && failure.is_none() && has_other_report;
        if outcome == Outcome::Conflict || disagrees_late {
            self.evidence.push(Evidence { claim: claim.clone(), delivery, outcome: outcome.name() });
        }
        match failure {
            _ if outcome != Outcome::Accepted => {}
            Some(failure) => {
                claim.status = ClaimStatus::Failed(failure.tidied());
                job.has_work = true;
                self.changed.insert(id);
            }
            None => {
                self.accept(delivery, claim, job);
                for rival in rivals.iter().filter(|&&rival| rival != id) {
                    self.close_rival(rows.claims.get_mut(rival).expect("it was just read"), delivery.node());
                }
            }
        }
        outcome.into()
    }

    fn accept(&mut self, delivery: &'a Delivery, claim: &mut ClaimState, job: &mut JobState) {
        claim.status = ClaimStatus::Accepted(delivery.report_hash);
        claim.is_chunk_open = false;
        let claim = claim.clone();
        if let Some(audited) = claim.audited {
            job.audits_open -= 1;
            let agrees = audited.hash == delivery.report_hash;
            if !agrees {
                self.evidence.push(Evidence { claim: claim.clone(), delivery, outcome: "audit" });
            }
            self.audits.push(FinishedAudit { claim, delivery, audited, agrees });
        } else {
            job.iterations_done += claim.chunk.iterations();
            job.chunks_done += 1;
            self.reports.push(AcceptedReport { claim, delivery, sequence: job.chunks_done });
        }
        job.has_work &= !job.is_round_whole();
    }

    fn close_rival(&mut self, rival: &mut ClaimState, finisher: NodeId) {
        if let Some(failure) = rival.failure()
            && let Some(node) = rival.node.filter(|&node| node != finisher)
        {
            self.strikes.push(Strike { node, finisher, message: failure.message.clone() });
        }
        self.cancellations.extend(rival.close());
        self.changed.insert(rival.id);
    }
}
