//! Settles completions. The batches that arrive during one commit share the next, and each is answered
//! only after its own.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use anyhow::anyhow;
use muster_protocol::{Completion, Hash, Verdict};
use muster_sentinel_core::{
    BatchSignature, Delivery, JobState, LockedRows, Settlement, Timing, choose_audits, credits, settle,
};
use parking_lot::Mutex;
use tokio::sync::{OwnedMutexGuard, oneshot};
use tokio::task::spawn_blocking;

use super::{Announcer, Intents, conduct};
use crate::attempt::in_time;
use crate::store::{Db, Store, audits, claims, contributions, deployment, jobs, nodes, probations, reports};

/// One commit takes batches until it has this many completions or report bytes.
const COMMIT_COMPLETIONS: usize = 4096;
const COMMIT_BYTES: usize = 16 << 20;
/// Reports are merged into their round's totals whenever this many have come in, or so many commits' worth.
const REPORTS_PER_FOLD: u64 = 256;
const COMMITS_PER_FOLD: u64 = 4;

pub struct Settler {
    store: Store,
    intents: Arc<Intents>,
    announcer: Arc<Announcer>,
    timing: Timing,
    waiting: Mutex<VecDeque<WaitingBatch>>,
    /// Held during a commit.
    turn: tokio::sync::Mutex<()>,
    /// Held by the one task that waits for its turn. More of them would pile up while batches keep coming.
    next_turn: Arc<tokio::sync::Mutex<()>>,
}

struct WaitingBatch {
    deliveries: Vec<Delivery>,
    reply: oneshot::Sender<anyhow::Result<Vec<Verdict>>>,
}

impl Settler {
    pub fn new(store: Store, intents: Arc<Intents>, announcer: Arc<Announcer>, timing: Timing) -> Self {
        Self {
            store,
            intents,
            announcer,
            timing,
            waiting: Mutex::default(),
            turn: Default::default(),
            next_turn: Arc::default(),
        }
    }

    /// The caller has checked the signature.
    pub async fn complete(
        self: &Arc<Self>,
        signature: BatchSignature,
        completions: Vec<Completion>,
    ) -> anyhow::Result<Vec<Verdict>> {
        let deliveries = self.check(Arc::new(signature), completions).await?;
        let (reply, verdicts) = oneshot::channel();
        self.waiting.lock().push_back(WaitingBatch { deliveries, reply });
        // In a task of its own, so that a node that hangs up does not cut short the others' commit.
        if let Ok(place) = self.next_turn.clone().try_lock_owned() {
            tokio::spawn(self.clone().take_turn(place));
        }
        verdicts.await?
    }

    async fn check(
        &self,
        signature: Arc<BatchSignature>,
        completions: Vec<Completion>,
    ) -> anyhow::Result<Vec<Delivery>> {
        let stated = |completion: &Completion| completion.intent_hash.as_slice().try_into().ok().map(Hash);
        let mut intents = BTreeMap::new();
        for hash in BTreeSet::from_iter(completions.iter().filter_map(stated)) {
            intents.extend(self.intents.find(hash).await?.map(|intent| (hash, intent)));
        }
        let deliver = move |completion| {
            let intent = stated(&completion).and_then(|hash| intents.get(&hash));
            Delivery::new(signature.clone(), completion, intent.map(Arc::as_ref))
        };
        Ok(spawn_blocking(|| completions.into_iter().map(deliver).collect()).await?)
    }

    async fn take_turn(self: Arc<Self>, place: OwnedMutexGuard<()>) {
        let _turn = self.turn.lock().await;
        drop(place);
        while !self.waiting.lock().is_empty() {
            self.commit_waiting().await;
        }
    }

    async fn commit_waiting(&self) {
        let mut deliveries = Vec::new();
        let mut replies = Vec::new();
        let mut bytes = 0;
        while deliveries.len() < COMMIT_COMPLETIONS
            && bytes < COMMIT_BYTES
            && let Some(batch) = self.waiting.lock().pop_front()
        {
            bytes += batch.deliveries.iter().map(|delivery| delivery.completion.report.len()).sum::<usize>();
            replies.push((batch.reply, deliveries.len()..deliveries.len() + batch.deliveries.len()));
            deliveries.extend(batch.deliveries);
        }
        let verdicts =
            if deliveries.is_empty() { Ok(Vec::new()) } else { in_time(self.commit(&deliveries)).await };
        for (reply, range) in replies {
            let own = verdicts.as_ref().map(|verdicts| verdicts[range].to_vec());
            drop(reply.send(own.map_err(|error| anyhow!("its completions were not stored: {error:#}"))));
        }
    }

    async fn commit(&self, deliveries: &[Delivery]) -> anyhow::Result<Vec<Verdict>> {
        let started = Instant::now();
        let mut db = self.store.begin_settling().await?;
        let mut rows = lock_rows(&mut db, deliveries).await?;
        let before = rows.jobs.clone();
        let settlement = settle(&mut rows, deliveries);
        let mut claims = Vec::from_iter(settlement.changed.iter().map(|id| rows.claims[id].clone()));
        if settlement.reports.iter().any(|report| report.claim.is_strangers) {
            let now = deployment::now(&mut db).await?;
            claims.extend(choose_audits(&mut rows, &settlement.reports, now, draw));
        }
        let jobs = Vec::from_iter(rows.jobs.into_values().filter(|job| *job != before[&job.id]));

        audits::insert(&mut db, &settlement.audits).await?;
        reports::insert(&mut db, &settlement).await?;
        claims::save(&mut db, &claims).await?;
        jobs::save(&mut db, &jobs).await?;
        contributions::add(&mut db, &credits(&settlement)).await?;
        let caught = conduct::store(&mut db, &settlement, &rows.trust, self.timing).await?;
        db.commit().await?;

        for job in &jobs {
            tracing::trace!(target: "job_span", job = %job.id, secs = started.elapsed().as_secs_f64(), "store reports");
            self.announce_job(&before[&job.id], job);
        }
        conduct::announce(&self.announcer, &caught);
        self.announce(&settlement, deliveries);
        // Failed chunks and audits need other nodes, and a passed canary frees its job for all.
        let mut firsts = settlement.reports.iter().filter(|report| report.claim.chunk_number == 0);
        let has_canary = firsts.any(|report| before[&report.claim.job].terms.may_fail);
        if has_canary || !settlement.audits.is_empty() || claims.iter().any(|claim| claim.is_chunk_open) {
            self.announcer.to_dispatch.post_all();
        }
        Ok(settlement.verdicts)
    }

    fn announce_job(&self, before: &JobState, job: &JobState) {
        let per_fold = REPORTS_PER_FOLD.max(COMMITS_PER_FOLD * (job.chunks_done - before.chunks_done));
        if job.is_round_whole() || before.chunks_done / per_fold != job.chunks_done / per_fold {
            self.announcer.to_plan.post([job.id]);
        }
        self.announcer.push_progress(job);
    }

    fn announce(&self, settlement: &Settlement<'_>, deliveries: &[Delivery]) {
        self.announcer.metrics.count_settlement(settlement, deliveries);
        self.announcer.push_cancellations(&settlement.cancellations);
        let relieved = settlement.cancellations.iter().map(|cancellation| cancellation.node);
        self.announcer.to_dispatch.post(deliveries.iter().map(Delivery::node).chain(relieved));
    }
}

async fn lock_rows(db: &mut Db, deliveries: &[Delivery]) -> sqlx::Result<LockedRows> {
    let job_ids = BTreeSet::from_iter(deliveries.iter().filter_map(Delivery::job_id));
    let jobs = jobs::lock(db, &Vec::from_iter(job_ids)).await?;
    let claims =
        claims::with_rivals(db, &Vec::from_iter(deliveries.iter().filter_map(Delivery::claim_id))).await?;
    let mut rows = LockedRows {
        jobs: jobs.into_iter().map(|job| (job.id, job)).collect(),
        claims: claims.into_iter().map(|claim| (claim.id, claim)).collect(),
        ..LockedRows::default()
    };
    if rows.jobs.values().any(|job| job.terms.schedule.strangers) {
        let senders = Vec::from_iter(deliveries.iter().map(Delivery::node));
        rows.trust = nodes::trust_of(db, &senders).await?;
        rows.audits_passed = probations::passed_by_owner(db, &senders).await?;
    }
    Ok(rows)
}

/// From the operating system, so that no node can work it out. Where that fails, the report is audited.
fn draw() -> f64 {
    getrandom::u32().map_or(0.0, |bits| f64::from(bits) / (f64::from(u32::MAX) + 1.0))
}
