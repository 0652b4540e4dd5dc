use std::collections::BTreeMap;
use std::time::Duration;

use muster_protocol::NodeId;
use muster_protocol::node::{Heartbeat, HeartbeatReply};
use muster_sentinel_core::{Abilities, Time, renew};

use super::Scheduler;
use crate::store::{claims, jobs, nodes};

const QUARANTINED: &str = "this node is quarantined, because an audit found one of its reports wrong";

impl Scheduler {
    pub(crate) async fn heartbeat(
        &self,
        node: NodeId,
        heartbeat: &Heartbeat,
    ) -> anyhow::Result<HeartbeatReply> {
        let mut db = self.store.begin().await?;
        let contact = nodes::lock(&mut db, node).await?;
        let abilities = Abilities::of(heartbeat);
        let mut reply = HeartbeatReply {
            sequence: contact.heartbeat_sequence.max(heartbeat.sequence),
            heartbeat_millis: self.heartbeat_interval(heartbeat).as_millis() as u64,
            warning: contact.is_quarantined.then(|| QUARANTINED.to_owned()).or_else(|| abilities.shortfall()),
            drain: contact.should_drain,
            ..HeartbeatReply::default()
        };
        if heartbeat.sequence <= contact.heartbeat_sequence {
            return Ok(reply);
        }
        nodes::record_heartbeat(&mut db, node, heartbeat, self.timing).await?;
        let listed: Vec<_> = heartbeat.claims.iter().map(|held| held.id).collect();
        let mut renewal = renew(heartbeat, claims::of_node(&mut db, node, &listed).await?);
        claims::renew(&mut db, &renewal.renewed, contact.now + self.timing.lease).await?;
        if !renewal.missed.is_empty() {
            let missed_jobs =
                jobs::peek(&mut db, &renewal.missed.iter().map(|claim| claim.job).collect::<Vec<_>>())
                    .await?;
            let terms: BTreeMap<_, _> = missed_jobs.iter().map(|job| (job.id, &job.terms)).collect();
            // Either side may have been replaced by another release since the claim was made.
            for claim in renewal.missed {
                match terms.get(&claim.job).filter(|terms| abilities.can_run(terms) && !terms.is_retired()) {
                    Some(terms) => reply.claims.push(claim.offer(terms)),
                    None => renewal.given_back.push(claim),
                }
            }
        }
        reply.ended_jobs = jobs::ended_among(&mut db, &heartbeat.jobs).await?;
        db.commit().await?;

        // Apart from the above, since jobs are locked before nodes.
        self.requeue(&renewal.given_back, Time::MAX_UTC).await?;
        if !contact.was_taking_work && !heartbeat.draining && heartbeat.paused.is_none() {
            self.to_dispatch.post_all();
        }
        reply.cancel = renewal.cancel;
        Ok(reply)
    }

    /// A node cannot tell that its broker has stopped passing pushes on, so it is told to ask more often.
    fn heartbeat_interval(&self, heartbeat: &Heartbeat) -> Duration {
        let is_deaf =
            !self.beacon.is_healthy() && heartbeat.beacon.as_deref().is_some_and(|name| name != "builtin");
        self.timing.heartbeat() / if is_deaf { 4 } else { 1 }
    }
}
