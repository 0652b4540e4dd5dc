//! Carves chunks for nodes that have room: commits the claims, then pushes them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use muster_protocol::{JobId, NodeId};
use muster_sentinel_core::{Backlog, Fleet, JobState, NodeState, Timing, dispatch};

use super::{Announcer, Reach, Wanted, end};
use crate::attempt::attempt;
use crate::store::contributions::NodePace;
use crate::store::jobs::JobsWithWork;
use crate::store::rounds::RoundId;
use crate::store::{Db, Store, claims, contributions, jobs, nodes, rounds};

/// How many jobs of each queue one pass locks.
const QUEUE_DEPTH: usize = 16;
const RESCAN_INTERVAL: Duration = Duration::from_millis(500);
/// A pass over all nodes holds the jobs' locks for longer the more there are. So for every hundred nodes, two such
/// passes are this far apart, and two rescans five times as far.
const REST_PER_HUNDRED: Duration = Duration::from_millis(20);

pub struct Dispatcher {
    store: Store,
    announcer: Arc<Announcer>,
    timing: Timing,
    /// As of the last pass over all nodes.
    fleet_slots: u64,
}

impl Dispatcher {
    pub fn new(store: Store, announcer: Arc<Announcer>, timing: Timing) -> Self {
        Self { store, announcer, timing, fleet_slots: 0 }
    }

    pub(crate) async fn keep_dispatching(mut self) {
        let mut passed_at = Instant::now();
        loop {
            let wanted = self.announcer.to_dispatch.take().await;
            let is_whole = wanted.reach != Reach::Named;
            if is_whole && let Some(left) = rest(&self.announcer).checked_sub(passed_at.elapsed()) {
                tokio::time::sleep(left).await;
            }
            attempt("hand out chunks", self.dispatch(wanted)).await;
            if is_whole {
                passed_at = Instant::now();
            }
        }
    }

    /// Never ends.
    pub(crate) async fn keep_asking_for_rescans(announcer: &Announcer) {
        loop {
            announcer.to_dispatch.post_rescan();
            tokio::time::sleep(RESCAN_INTERVAL.max(5 * rest(announcer))).await;
        }
    }

    /// A rescan also gives idle slots copies of straggling chunks.
    pub async fn dispatch(&mut self, Wanted { items, reach }: Wanted<NodeId>) -> anyhow::Result<()> {
        let started = Instant::now();
        let mut db = self.store.begin_leasing().await?;
        let running =
            if reach == Reach::Rescan { claims::jobs_with_live(&mut db).await? } else { Vec::new() };
        let wants_spares = !running.is_empty() && nodes::any_has_idle_slot(&mut db).await?;
        let running = if wants_spares { running } else { Vec::new() };
        let Some(JobsWithWork { jobs, now }) = jobs::lock_with_work(&mut db, QUEUE_DEPTH, &running).await?
        else {
            return Ok(());
        };
        let may_have_more = jobs.len() >= QUEUE_DEPTH;

        // Read under the locks, or two sentinels could fill the same free slots.
        let is_whole = reach != Reach::Named;
        let named = Vec::from_iter(items);
        let nodes = nodes::taking_work(&mut db, (!is_whole).then_some(&named)).await?;
        if is_whole {
            self.fleet_slots = nodes.iter().map(|node| node.slots).sum();
        }
        if !nodes.iter().any(|node| is_whole || node.has_room() || !node.blocked_by.is_empty()) {
            return Ok(());
        }
        let has_rivals = jobs.iter().any(|job| job.owner != jobs[0].owner);
        let held_by_owner = if has_rivals { claims::live_by_owner(&mut db).await? } else { BTreeMap::new() };
        let backlogs = backlogs(&mut db, jobs, &nodes, wants_spares).await?;
        let has_failures =
            backlogs.iter().flat_map(|backlog| &backlog.claims).any(|claim| claim.failure().is_some());
        let expected = if is_whole && has_failures { nodes::expected(&mut db).await? } else { Vec::new() };
        let size = self.announcer.fleet_size();
        let fleet = Fleet { nodes, is_whole, expected, size, slots: self.fleet_slots, held_by_owner };
        let outcome = dispatch(backlogs, fleet, self.timing, now);

        claims::insert(&mut db, &outcome.claims).await?;
        jobs::save(&mut db, &outcome.jobs).await?;
        let mut failed = Vec::new();
        for job in outcome.jobs.iter().filter(|job| job.status.has_ended()) {
            failed.push((job, end::close_claims(&mut db, job.id).await?));
        }
        db.commit().await?;

        self.announcer.push_offers(outcome.offers);
        for claim in &outcome.claims {
            self.announcer.metrics.count_claim(claim, now);
            let secs = started.elapsed().as_secs_f64();
            let node = claim.node.map(tracing::field::debug);
            tracing::trace!(target: "job_span", job = %claim.job, secs, claim = %claim.id, node, "dispatch");
        }
        for (job, cancellations) in failed {
            end::announce(&self.announcer, job, &cancellations);
        }
        if may_have_more && outcome.jobs.iter().any(|job| !job.has_work) {
            self.announcer.to_dispatch.post_all();
        }
        Ok(())
    }
}

fn rest(announcer: &Announcer) -> Duration {
    REST_PER_HUNDRED * (announcer.fleet_size() / 100) as u32
}

async fn backlogs(
    db: &mut Db,
    mut jobs: Vec<JobState>,
    nodes: &[NodeState],
    wants_spares: bool,
) -> sqlx::Result<Vec<Backlog>> {
    jobs.retain(|job| !job.status.has_ended());
    let current = Vec::from_iter(jobs.iter().map(|job| RoundId { job: job.id, number: job.round }));
    let begun = Vec::from_iter(jobs.iter().filter(|job| job.chunks_carved > 0).map(|job| job.id));
    let mut rounds = rounds::get(db, &current).await?;
    let mut backlogs: BTreeMap<JobId, Backlog> = BTreeMap::new();
    for job in jobs {
        let round = rounds.remove(&job.id).ok_or(sqlx::Error::RowNotFound)?;
        backlogs.insert(job.id, Backlog::new(job, round));
    }
    if !begun.is_empty() {
        let claims = if wants_spares {
            claims::on_open_chunks(db, &begun).await?
        } else {
            claims::to_retry(db, &begun).await?
        };
        for claim in claims {
            backlogs.entry(claim.job).and_modify(|backlog| backlog.claims.push(claim));
        }
        let node_ids = Vec::from_iter(nodes.iter().map(|node| node.id));
        for NodePace { job, node, pace } in contributions::paces(db, &begun, &node_ids).await? {
            backlogs.entry(job).and_modify(|backlog| backlog.paces.extend([(node, pace)]));
        }
    }
    Ok(backlogs.into_values().collect())
}
