//! Who runs whose jobs, and what happens to nodes that lie.

mod catch_rate;
mod fleet;
mod probation;
mod sharing;
mod withdrawal;

use std::sync::Arc;
use std::time::Duration;

use muster_protocol::api::{Node, NodePage, NodeStatus};

use crate::support::{Quirks, Stack, Swarm, job};

const CHUNK_ITERATIONS: u64 = 10;

fn shared_job(chunks: u64, more: &str) -> String {
    let schedule = format!("schedule.chunk_iterations = {CHUNK_ITERATIONS}\nschedule.strangers = true");
    job(chunks * CHUNK_ITERATIONS, &format!("{schedule}\n{more}"))
}

/// A node whose owner has its name, and no other node.
async fn add_stranger(stack: &Stack, swarm: &mut Swarm, name: &str, iteration_time: Duration) -> Arc<Quirks> {
    swarm.join(&stack.join_token(&stack.owner(name).await).await, name, iteration_time)
}

async fn nodes(stack: &Stack) -> Vec<Node> {
    stack.api.get::<NodePage>("/v1/nodes?limit=1000").await.nodes
}

/// Their names, sorted.
async fn quarantined(stack: &Stack) -> Vec<String> {
    let caught = nodes(stack).await.into_iter().filter(|node| node.status == NodeStatus::Quarantined);
    let mut names: Vec<_> = caught.map(|node| node.name).collect();
    names.sort();
    names
}
