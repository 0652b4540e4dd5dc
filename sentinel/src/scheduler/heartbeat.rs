use std::collections::BTreeMap;

use muster_protocol::NodeId;
use muster_protocol::node::{Heartbeat, HeartbeatReply};
use muster_sentinel_core::{Time, renew};

use super::Scheduler;
use crate::store::{claims, jobs, nodes};

impl Scheduler {
    pub(crate) async fn heartbeat(
        &self,
        node: NodeId,
        heartbeat: &Heartbeat,
    ) -> anyhow::Result<HeartbeatReply> {
        let mut db = self.store.begin().await?;
        let contact = nodes::lock(&mut db, node).await?;
        let mut reply = HeartbeatReply {
            sequence: contact.heartbeat_sequence.max(heartbeat.sequence),
            heartbeat_millis: self.timing.heartbeat().as_millis() as u64,
            drain: contact.should_drain,
            ..HeartbeatReply::default()
        };
        if heartbeat.sequence <= contact.heartbeat_sequence {
            return Ok(reply);
        }
        nodes::record_heartbeat(&mut db, node, heartbeat, self.timing.silence()).await?;
        let listed: Vec<_> = heartbeat.claims.iter().map(|held| held.id).collect();
        let renewal = renew(heartbeat, claims::of_node(&mut db, node, &listed).await?);
        claims::renew(&mut db, &renewal.renewed, contact.now + self.timing.lease).await?;
        if !renewal.missed.is_empty() {
            let missed_jobs =
                jobs::peek(&mut db, &renewal.missed.iter().map(|claim| claim.job).collect::<Vec<_>>())
                    .await?;
            let terms: BTreeMap<_, _> = missed_jobs.iter().map(|job| (job.id, &job.terms)).collect();
            reply.claims =
                renewal.missed.iter().filter_map(|claim| Some(claim.offer(terms.get(&claim.job)?))).collect();
        }
        db.commit().await?;

        // Apart from the above, since jobs are locked before nodes.
        self.requeue(&renewal.given_back, Time::MAX_UTC).await?;
        if !contact.was_taking_work && !heartbeat.draining && heartbeat.paused.is_none() {
            self.to_dispatch.post_all();
        }
        reply.cancel = renewal.cancel;
        Ok(reply)
    }
}
