//! Carves chunks for nodes that have room: commits the claims, then pushes them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use muster_protocol::{ClaimId, JobId, NodeId};
use muster_sentinel_core::{Backlog, ClaimState, Fleet, JobState, JobTerms, NodeState, Time, dispatch};
use uuid::Uuid;

use super::{Scheduler, end};
use crate::store::{Db, claims, contributions, jobs, nodes, rounds};

/// How often the whole fleet is looked at, for stragglers and for anything that no event told of.
const RESCAN: Duration = Duration::from_millis(500);
/// While no node has room, a rescan can hand nothing out, and each completion brings a look of its own.
const SATURATED_RESCAN: Duration = Duration::from_secs(2);
/// How many jobs of each queue one pass locks.
const QUEUE_DEPTH: usize = 16;

impl Scheduler {
    pub(super) async fn keep_dispatching(self: Arc<Self>) {
        let (mut rescan_at, mut fleet_slots) = (tokio::time::Instant::now(), 0);
        loop {
            let batch = self.to_dispatch.take(&mut rescan_at, RESCAN).await;
            let among = (!batch.is_all).then_some(batch.items.as_slice());
            let pass = self.dispatch(among, batch.is_due, &mut fleet_slots);
            let is_saturated = self.attempt("hand out chunks", pass).await == Some(true);
            let now = tokio::time::Instant::now();
            if !is_saturated {
                rescan_at = rescan_at.min(now + RESCAN);
            } else if batch.is_due {
                rescan_at = now + SATURATED_RESCAN;
            }
        }
    }

    /// Serves the nodes `among`, or all. Only the latter counts `fleet_slots` anew. Says whether
    /// work is left that none of them has room for.
    async fn dispatch(
        &self,
        among: Option<&[NodeId]>,
        is_rescan: bool,
        fleet_slots: &mut u64,
    ) -> anyhow::Result<bool> {
        let (is_whole, started) = (among.is_none(), Instant::now());
        let mut db = self.store.begin().await?;
        let wants_spares =
            is_rescan && nodes::taking_work(&mut db, None).await?.iter().any(NodeState::has_idle_slot);
        let running = if wants_spares { claims::jobs_with_live(&mut db).await? } else { Vec::new() };
        self.has_seen_work.store(true, Ordering::Relaxed);
        let Some((locked, now)) = jobs::lock_with_work(&mut db, QUEUE_DEPTH, &running).await? else {
            self.has_seen_work.store(false, Ordering::Relaxed);
            db.rollback().await?;
            return Ok(false);
        };
        let may_have_more = locked.len() >= QUEUE_DEPTH;

        // Read under the locks, or two sentinels could fill the same free slots.
        let nodes = nodes::taking_work(&mut db, among).await?;
        if is_whole {
            *fleet_slots = nodes.iter().map(|node| node.slots).sum();
        }
        if !nodes.iter().any(|node| is_whole || node.has_room()) {
            db.rollback().await?;
            return Ok(locked.iter().any(|job| job.has_work));
        }
        let has_rivals = locked.iter().any(|job| job.owner != locked[0].owner);
        let held_by_owner = if has_rivals { claims::live_by_owner(&mut db).await? } else { BTreeMap::new() };
        let terms: BTreeMap<_, _> = locked.iter().map(|job| (job.id, job.terms.clone())).collect();
        let backlogs = backlogs(&mut db, locked, &nodes, wants_spares).await?;
        let has_failures =
            backlogs.iter().flat_map(|backlog| &backlog.claims).any(|claim| claim.failure().is_some());
        let expected = if is_whole && has_failures { nodes::expected(&mut db).await? } else { Vec::new() };
        let fleet = Fleet { nodes, is_whole, expected, slots: *fleet_slots, held_by_owner };
        let outcome = dispatch(backlogs, fleet, self.timing, now, || ClaimId(Uuid::now_v7()));

        claims::insert(&outcome.claims).and(jobs::save(&outcome.jobs)).run(&mut db).await?;
        let failed: Vec<_> = outcome.jobs.iter().filter(|job| job.status.has_ended()).collect();
        let mut cancelled = Vec::new();
        for job in &failed {
            cancelled.extend(end::close_claims(&mut db, job.id).await?);
        }
        db.commit().await?;

        self.hand_out(&outcome.claims, &outcome.urgent, |job| &terms[&job], now, started);
        self.push_cancellations(cancelled);
        for job in &failed {
            self.push_progress(job);
            self.to_plan.post([job.id]);
        }
        if !failed.is_empty() || (may_have_more && outcome.jobs.iter().any(|job| !job.has_work)) {
            self.to_dispatch.post_all();
        }
        Ok(outcome.is_saturated)
    }

    /// For a job that nobody else can see yet, and that is the only one with work.
    pub(super) async fn carve_first_claims(
        &self,
        db: &mut Db,
        backlog: &mut Backlog,
        now: Time,
    ) -> sqlx::Result<Vec<ClaimState>> {
        let nodes = nodes::taking_work(db, None).await?;
        let slots = nodes.iter().map(|node| node.slots).sum();
        let fleet =
            Fleet { nodes, is_whole: true, expected: Vec::new(), slots, held_by_owner: BTreeMap::new() };
        let mut outcome =
            dispatch(vec![backlog.clone()], fleet, self.timing, now, || ClaimId(Uuid::now_v7()));
        if let Some(job) = outcome.jobs.pop() {
            backlog.job = job;
        }
        Ok(outcome.claims)
    }

    /// Counts and pushes claims that were committed just now.
    pub(super) fn hand_out<'a>(
        &self,
        claims: &[ClaimState],
        urgent: &[ClaimId],
        terms: impl Fn(JobId) -> &'a JobTerms,
        now: Time,
        started: Instant,
    ) {
        for claim in claims {
            self.metrics.count_claim(claim, now);
            let secs = started.elapsed().as_secs_f64();
            tracing::trace!(target: "job_span", job = %claim.job, secs, claim = %claim.id, node = ?claim.node, "dispatch");
        }
        let offers = claims.iter().map(|claim| (claim.node, claim.offer(terms(claim.job))));
        let (urgent, ordinary): (Vec<_>, Vec<_>) = offers.partition(|(_, claim)| urgent.contains(&claim.id));
        urgent.into_iter().for_each(|(node, claim)| self.push_urgent_claim(node, claim));
        self.push_claims(ordinary);
    }
}

async fn backlogs(
    db: &mut Db,
    jobs: Vec<JobState>,
    nodes: &[NodeState],
    wants_spares: bool,
) -> sqlx::Result<Vec<Backlog>> {
    let mut rounds = rounds::current(db, &jobs).await?;
    let mut backlogs: BTreeMap<JobId, Backlog> = BTreeMap::new();
    for job in jobs.into_iter().filter(|job| !job.status.has_ended()) {
        let round = rounds.remove(&job.id).ok_or(sqlx::Error::RowNotFound)?;
        backlogs.insert(job.id, Backlog::new(job, round));
    }
    let begun = backlogs.values().filter(|backlog| backlog.job.chunks_carved > 0);
    let ids: Vec<_> = begun.map(|backlog| backlog.job.id).collect();
    if ids.is_empty() {
        return Ok(backlogs.into_values().collect());
    }
    let claims = if wants_spares {
        claims::on_open_chunks(db, &ids).await?
    } else {
        claims::to_retry(db, &ids).await?
    };
    for claim in claims {
        backlogs.entry(claim.job).and_modify(|backlog| backlog.claims.push(claim));
    }
    let node_ids: Vec<_> = nodes.iter().map(|node| node.id).collect();
    for (job, node, pace) in contributions::paces(db, &ids, &node_ids).await? {
        backlogs.entry(job).and_modify(|backlog| backlog.paces.extend([(node, pace)]));
    }
    Ok(backlogs.into_values().collect())
}
