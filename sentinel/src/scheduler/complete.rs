//! Settles completions. All batches that arrive during one commit share the next, and each is
//! answered only after its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::Context;
use muster_protocol::{ClaimId, CompletionBatch, Hash, NodeId, Verdict};
use muster_sentinel_core::{Delivery, JobState, Ledger, Settlement, choose_audits, settle};
use tokio::sync::{Mutex, mpsc, oneshot};
use uuid::Uuid;

use super::credit::credit_work;
use super::{Scheduler, compute};
use crate::store::reports::{self, BatchSignature, Signed};
use crate::store::{Db, Write, audits, claims, jobs, nodes};

/// Further requests wait their turn.
const QUEUED_BATCHES_MAX: usize = 1024;
/// One commit takes batches until it has this many completions or report bytes.
const COMMIT_COMPLETIONS: usize = 4096;
const COMMIT_BYTES: usize = 16 << 20;
/// Reports are merged into their round's totals whenever this many have come in.
const REPORTS_PER_FOLD: u64 = 256;

struct Parcel {
    deliveries: Vec<Delivery>,
    signature: BatchSignature,
    reply: oneshot::Sender<Vec<Verdict>>,
}

pub(super) struct Queue {
    sender: mpsc::Sender<Parcel>,
    receiver: Mutex<mpsc::Receiver<Parcel>>,
}

impl Default for Queue {
    fn default() -> Self {
        let (sender, receiver) = mpsc::channel(QUEUED_BATCHES_MAX);
        Self { sender, receiver: Mutex::new(receiver) }
    }
}

impl Scheduler {
    /// `hashes` are the batch's, and its signature over them has been checked.
    pub(crate) async fn complete(
        &self,
        node: NodeId,
        batch: CompletionBatch,
        hashes: Vec<Hash>,
    ) -> anyhow::Result<Vec<Verdict>> {
        let mut intents = BTreeMap::new();
        for stated in
            batch.completions.iter().map(|completion| &completion.intent_hash).collect::<BTreeSet<_>>()
        {
            if let Ok(hash) = stated.as_slice().try_into().map(Hash) {
                intents.extend(self.intent(hash).await?.map(|intent| (stated.clone(), intent)));
            }
        }
        let check = move |completion: muster_protocol::Completion| {
            let intent = intents.get(&completion.intent_hash).map(Arc::as_ref);
            Delivery::new(node, completion, intent)
        };
        let bytes = batch.completions.iter().map(|completion| completion.report.len()).sum();
        let deliveries = compute(bytes, || batch.completions.into_iter().map(check).collect()).await?;
        let signature = BatchSignature {
            id: Uuid::now_v7(),
            node,
            completion_hashes: hashes,
            signature: batch.signature,
        };
        let (reply, verdicts) = oneshot::channel();
        self.to_complete
            .sender
            .send(Parcel { deliveries, signature, reply })
            .await
            .ok()
            .context("shutting down")?;
        verdicts.await.context("the completions were not stored")
    }

    pub(super) async fn keep_completing(self: Arc<Self>) {
        let mut queue = self.to_complete.receiver.lock().await;
        while let Some(first) = queue.recv().await {
            let (mut deliveries, mut signatures, mut replies, mut bytes) =
                (Vec::new(), Vec::new(), Vec::new(), 0);
            let mut next = Some(first);
            while let Some(parcel) = next {
                bytes +=
                    parcel.deliveries.iter().map(|delivery| delivery.completion.report.len()).sum::<usize>();
                signatures.extend(std::iter::repeat_n(Arc::new(parcel.signature), parcel.deliveries.len()));
                replies.push((parcel.reply, parcel.deliveries.len()));
                deliveries.extend(parcel.deliveries);
                let has_room = deliveries.len() < COMMIT_COMPLETIONS && bytes < COMMIT_BYTES;
                next = has_room.then(|| queue.try_recv().ok()).flatten();
            }
            // Dropping the replies tells the nodes to send again.
            let Some(verdicts) =
                self.attempt("store completions", self.commit(&deliveries, &signatures)).await
            else {
                continue;
            };
            let mut verdicts = verdicts.into_iter();
            for (reply, count) in replies {
                drop(reply.send(verdicts.by_ref().take(count).collect()));
            }
        }
    }

    /// `signatures` has one entry for each delivery.
    async fn commit(
        &self,
        deliveries: &[Delivery],
        signatures: &[Arc<BatchSignature>],
    ) -> anyhow::Result<Vec<Verdict>> {
        let (job_ids, started) =
            (BTreeSet::from_iter(deliveries.iter().filter_map(Delivery::job_id)), Instant::now());
        let mut db = self.store.begin().await?;
        let before = jobs::lock(&mut db, &Vec::from_iter(job_ids)).await?;
        let mut ledger = load_ledger(&mut db, &before, deliveries).await?;
        let settlement = settle(&mut ledger, deliveries);
        let audits =
            choose_audits(&mut ledger, &settlement, self.clock.now(), draw, || ClaimId(Uuid::now_v7()));
        let decision = self.end_small_rounds(&mut db, &mut ledger, &settlement, deliveries).await?;
        let changed: Vec<_> =
            before.iter().map(|old| (old, &ledger.jobs[&old.id])).filter(|(old, new)| old != new).collect();

        store_reports(&mut db, &ledger, &settlement, deliveries, signatures)
            .await?
            .and(claims::save(settlement.changed.iter().map(|id| &ledger.claims[id])))
            .and(claims::insert(&audits))
            .and(jobs::save(&Vec::from_iter(changed.iter().map(|&(_, job)| job.clone()))))
            .and(credit_work(&ledger, &settlement, deliveries))
            .and(decision)
            .run(&mut db)
            .await?;
        let caught = self.store_conduct(&mut db, &ledger, &settlement).await?;
        db.commit().await?;

        self.announce_catches(&caught);
        settlement.audits.iter().for_each(|&(_, _, agrees)| self.metrics.count_audit(agrees));
        for (verdict, delivery) in settlement.verdicts.iter().zip(deliveries) {
            self.metrics.count_completion(verdict.outcome(), &delivery.completion);
        }
        let cancelled = settlement.cancelled.iter().map(|id| (ledger.claims[id].node, *id));
        self.push_cancellations(cancelled.clone());
        for &(old, job) in &changed {
            tracing::trace!(target: "job_span", job = %job.id, secs = started.elapsed().as_secs_f64(), "store reports");
            self.push_progress(job);
            if job.is_round_whole()
                || job.failure.is_some()
                || old.chunks_done / REPORTS_PER_FOLD != job.chunks_done / REPORTS_PER_FOLD
            {
                self.to_plan.post([job.id]);
            }
        }
        // Failed chunks and audits need other nodes, and a passed canary frees its job for all.
        let has_failure = deliveries.iter().any(|delivery| delivery.completion.failure.is_some());
        let has_audits = !audits.is_empty() || !settlement.audits.is_empty();
        let is_canary =
            |id| ledger.claims[id].chunk_number == 0 && ledger.jobs[&ledger.claims[id].job].terms.may_fail;
        let has_new_round = changed.iter().any(|(old, job)| old.round != job.round);
        if has_failure
            || has_audits
            || has_new_round
            || settlement.reports.iter().any(|(_, claim, _)| is_canary(claim))
        {
            self.to_dispatch.post_all();
        }
        if self.has_seen_work.load(Ordering::Relaxed) || ledger.jobs.values().any(|job| job.has_work) {
            let senders = deliveries.iter().map(|delivery| delivery.node);
            self.to_dispatch.post(senders.chain(cancelled.map(|(node, _)| node)));
        }
        Ok(settlement.verdicts)
    }

    /// Writes all decisions but the last, so that statements come in few shapes and their plans are kept.
    async fn end_small_rounds(
        &self,
        db: &mut Db,
        ledger: &mut Ledger,
        settlement: &Settlement,
        deliveries: &[Delivery],
    ) -> anyhow::Result<Write<'static>> {
        let (mut reports, mut write) = (BTreeMap::<_, Vec<&[u8]>>::new(), Write::default());
        for (position, claim, _) in &settlement.reports {
            reports
                .entry(ledger.claims[claim].job)
                .or_default()
                .push(&deliveries[*position].completion.report);
        }
        for job in ledger.jobs.values_mut() {
            let Some(reports) = reports.get(&job.id) else { continue };
            if let Some(decision) = self.decide_at_once(job, reports).await {
                write.run(db).await?;
                (write, _) = decision.apply(db, job).await?;
            }
        }
        Ok(write)
    }
}

async fn load_ledger(db: &mut Db, jobs: &[JobState], deliveries: &[Delivery]) -> sqlx::Result<Ledger> {
    let claim_ids: Vec<_> = deliveries.iter().filter_map(Delivery::claim_id).collect();
    let (mut claims, mut standings) = (claims::with_rivals(db, &claim_ids).await?, BTreeMap::new());
    if jobs.iter().any(|job| job.terms.schedule.strangers) {
        claims.extend(audits::accepted(db, &claim_ids).await?);
        let senders: BTreeSet<_> = deliveries.iter().map(|delivery| delivery.node).collect();
        standings = nodes::standings(db, &Vec::from_iter(senders)).await?;
    }
    Ok(Ledger {
        jobs: jobs.iter().map(|job| (job.id, job.clone())).collect(),
        claims: claims.into_iter().map(|claim| (claim.id, claim)).collect(),
        standings,
    })
}

/// From the operating system, so that no node can work it out. Where that fails, the report is audited.
fn draw() -> f64 {
    getrandom::u32().map_or(0.0, |bits| f64::from(bits) / (f64::from(u32::MAX) + 1.0))
}

/// Stores the rare audits and evidence, and leaves the accepted reports and the signatures to the caller.
async fn store_reports<'a>(
    db: &mut Db,
    ledger: &'a Ledger,
    settlement: &Settlement,
    deliveries: &'a [Delivery],
    signatures: &'a [Arc<BatchSignature>],
) -> sqlx::Result<Write<'a>> {
    let signed = |position: usize, claim| Signed {
        claim: &ledger.claims[&claim],
        delivery: &deliveries[position],
        signature: &signatures[position],
    };
    let accepted: Vec<_> =
        settlement.reports.iter().map(|&(at, claim, sequence)| (signed(at, claim), sequence)).collect();
    let differing =
        settlement.evidence.iter().map(|&(at, claim, outcome)| (signed(at, claim), outcome.name()));
    let refuting = settlement.audits.iter().filter(|(_, _, agrees)| !agrees);
    let evidence: Vec<_> =
        differing.chain(refuting.map(|&(at, claim, _)| (signed(at, claim), "audit"))).collect();
    let done = settlement.audits.iter().map(|&(at, claim, _)| (claim, deliveries[at].report_hash));
    audits::insert(db, &done.collect::<Vec<_>>()).await?;
    let new_evidence = reports::insert_evidence(db, &evidence).await?;

    let stored = accepted.iter().map(|(signed, _)| signed);
    let stored = stored
        .chain(evidence.iter().map(|(signed, _)| signed).filter(|s| new_evidence.contains(&s.claim.id)));
    let needed: BTreeMap<_, _> =
        stored.map(|signed| ((signed.claim.job, signed.signature.id), signed.signature)).collect();
    let needed: Vec<_> = needed.into_iter().map(|((job, _), signature)| (job, signature)).collect();
    Ok(reports::insert(&accepted).and(reports::insert_signatures(&needed)))
}
