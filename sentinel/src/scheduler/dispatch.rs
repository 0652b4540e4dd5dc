//! Carves chunks for nodes that have room: commits the claims, then pushes them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use muster_protocol::{ClaimId, JobId, NodeId};
use muster_sentinel_core::{Backlog, Fleet, JobState, NodeState, dispatch};
use tokio::time::Instant;
use uuid::Uuid;

use super::{Scheduler, end};
use crate::store::{Db, claims, contributions, deployment, jobs, nodes, rounds};

/// How often the whole fleet is looked at, for stragglers and for anything that no event told of.
const RESCAN: Duration = Duration::from_millis(500);
/// How many of each owner's jobs one pass locks.
const QUEUE_DEPTH: usize = 16;

impl Scheduler {
    pub(super) async fn keep_dispatching(self: Arc<Self>) {
        let (mut rescan_at, mut fleet_slots) = (Instant::now(), 0);
        loop {
            let batch = self.to_dispatch.take(&mut rescan_at, RESCAN).await;
            let among = (!batch.is_all).then_some(batch.items.as_slice());
            self.attempt("hand out chunks", self.dispatch(among, &mut fleet_slots)).await;
        }
    }

    /// Serves the nodes `among`, or all. Only the latter counts `fleet_slots` anew.
    async fn dispatch(&self, among: Option<&[NodeId]>, fleet_slots: &mut u64) -> anyhow::Result<()> {
        let (is_whole, started) = (among.is_none(), Instant::now());
        let mut db = self.store.begin().await?;
        let glimpse = nodes::taking_work(&mut db, among).await?;
        if is_whole {
            *fleet_slots = glimpse.iter().map(|node| node.slots).sum();
        }
        if !glimpse.iter().any(|node| is_whole || node.has_room()) {
            return Ok(db.rollback().await?);
        }
        let versions: BTreeSet<_> =
            glimpse.iter().flat_map(|node| &node.engine_versions).map(String::as_str).collect();
        let mut wanted = jobs::with_work(&mut db, &Vec::from_iter(versions), QUEUE_DEPTH).await?;
        let may_have_more = wanted.len() >= QUEUE_DEPTH;
        let wants_spares = is_whole && glimpse.iter().any(NodeState::has_idle_slot);
        if wants_spares {
            wanted.extend(claims::jobs_with_live(&mut db).await?);
        }
        if wanted.is_empty() {
            return Ok(db.rollback().await?);
        }

        let locked = jobs::lock(&mut db, &wanted).await?;
        // Read again under the locks, or two sentinels could fill the same free slots.
        let nodes = nodes::taking_work(&mut db, among).await?;
        let has_rivals = locked.iter().any(|job| job.owner != locked[0].owner);
        let held_by_owner = if has_rivals { claims::live_by_owner(&mut db).await? } else { BTreeMap::new() };
        let terms: BTreeMap<_, _> = locked.iter().map(|job| (job.id, job.terms.clone())).collect();
        let backlogs = backlogs(&mut db, locked, &nodes, wants_spares).await?;
        let has_failures =
            backlogs.iter().flat_map(|backlog| &backlog.claims).any(|claim| claim.failure().is_some());
        let expected = if is_whole && has_failures { nodes::expected(&mut db).await? } else { Vec::new() };
        let fleet = Fleet { nodes, is_whole, expected, slots: *fleet_slots, held_by_owner };
        let now = deployment::now(&mut db).await?;
        let outcome = dispatch(backlogs, fleet, self.timing, now, || ClaimId(Uuid::now_v7()));

        claims::insert(&mut db, &outcome.claims).await?;
        jobs::save(&mut db, &outcome.jobs).await?;
        let failed: Vec<_> = outcome.jobs.iter().filter(|job| job.status.has_ended()).collect();
        let mut cancelled = Vec::new();
        for job in &failed {
            cancelled.extend(end::close_claims(&mut db, job.id).await?);
        }
        db.commit().await?;

        for claim in &outcome.claims {
            self.metrics.count_claim(claim, now);
            let secs = started.elapsed().as_secs_f64();
            tracing::trace!(target: "job_span", job = %claim.job, secs, claim = %claim.id, node = ?claim.node, "dispatch");
        }
        let offers = outcome.claims.iter().map(|claim| (claim.node, claim.offer(&terms[&claim.job])));
        let (urgent, ordinary): (Vec<_>, Vec<_>) =
            offers.partition(|(_, claim)| outcome.urgent.contains(&claim.id));
        urgent.into_iter().for_each(|(node, claim)| self.push_urgent_claim(node, claim));
        self.push_claims(ordinary);
        self.push_cancellations(cancelled);
        failed.iter().for_each(|job| self.push_progress(job));
        if !failed.is_empty() || (may_have_more && outcome.jobs.iter().any(|job| !job.has_work)) {
            self.to_dispatch.post_all();
        }
        Ok(())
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
        backlogs.insert(job.id, Backlog { job, round, claims: Vec::new(), paces: BTreeMap::new() });
    }
    let ids: Vec<_> = backlogs.keys().copied().collect();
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
