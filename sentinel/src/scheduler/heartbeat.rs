//! Renews a node's leases, and tells it what lost pushes would have.

use muster_protocol::NodeId;
use muster_protocol::node::{Heartbeat, HeartbeatReply};
use muster_sentinel_core::{Abilities, ClaimState, Timing, renew, request_gap};

use super::{Announcer, reclaim};
use crate::store::{Store, claims, grants, jobs, nodes};

const QUARANTINED: &str = "this node is quarantined, because an audit found one of its reports wrong";

pub async fn heartbeat(
    store: &Store,
    announcer: &Announcer,
    usual: Timing,
    node: NodeId,
    heartbeat: &Heartbeat,
) -> anyhow::Result<HeartbeatReply> {
    let mut db = store.begin_leasing().await?;
    let known = nodes::lock(&mut db, node).await?;
    let last_sequence = known.heartbeat_sequence as u64;
    let abilities = Abilities::of(heartbeat);
    let gap = request_gap(announcer.fleet_size());
    let timing = usual.slowed_to(gap);
    // A node cannot tell that its broker has stopped passing pushes on, so it is told to ask more often.
    let is_deaf =
        !announcer.beacon.is_healthy() && heartbeat.beacon.as_deref().is_some_and(|name| name != "builtin");
    let soon = usual.heartbeat / if is_deaf { 4 } else { 1 };
    let mut reply = HeartbeatReply {
        sequence: last_sequence.max(heartbeat.sequence),
        heartbeat_millis: soon.max(gap).as_millis() as u64,
        warning: known.is_quarantined.then(|| QUARANTINED.to_owned()).or_else(|| abilities.shortfall()),
        drain: known.should_drain,
        summoned: known.is_summoned,
        ..HeartbeatReply::default()
    };
    if heartbeat.sequence <= last_sequence {
        return Ok(reply);
    }
    nodes::record_heartbeat(&mut db, node, heartbeat, timing).await?;
    let listed = Vec::from_iter(heartbeat.claims.iter().map(|held| held.id));
    let mut renewal = renew(heartbeat, claims::of_node(&mut db, node, &listed).await?);
    claims::renew(&mut db, &renewal.renewed, known.now + timing.lease).await?;
    if !renewal.missed.is_empty() {
        // These offers must be acknowledged before they lapse, however the fleet has grown since.
        reply.heartbeat_millis = soon.as_millis() as u64;
        let jobs = jobs::peek(&mut db, &Vec::from_iter(renewal.missed.iter().map(|claim| claim.job))).await?;
        // Either side may have been replaced by another release since the claim was made.
        for claim in renewal.missed {
            let job = jobs.iter().find(|job| job.id == claim.job);
            match job.filter(|job| abilities.can_run(&job.terms) && !job.terms.is_retired()) {
                Some(job) => reply.claims.push(claim.offer(job)),
                None => renewal.given_back.push(claim),
            }
        }
    }
    if !heartbeat.jobs.is_empty() {
        reply.ended_jobs = jobs::ended_among(&mut db, &heartbeat.jobs).await?;
        // The programs of these may still be waiting for their next chunk.
        reply.ended_jobs.extend(grants::barred_among(&mut db, node, &heartbeat.jobs).await?);
    }
    db.commit().await?;

    // Apart from the above, since jobs are locked before nodes.
    reclaim::requeue(store, announcer, &renewal.given_back, ClaimState::lapse).await?;
    let heard_at = known.last_seen_at.unwrap_or_default();
    reclaim::requeue(store, announcer, &renewal.lost, |claim, job| claim.lose(job, heard_at)).await?;
    if !known.was_taking_work && !heartbeat.draining && heartbeat.paused.is_none() {
        announcer.to_dispatch.post([node]);
    }
    Ok(HeartbeatReply { cancel: renewal.cancel, ..reply })
}
