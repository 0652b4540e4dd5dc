//! Live worlds.

mod commands;
mod faults;
mod hosting;
mod sectors;
mod streams;

use crate::support::worlds::Live;
use crate::support::{Process, Stack, assert_near};

/// A world that runs, on a node with enough slots.
async fn running(request: serde_json::Value) -> (Stack, Process, Live) {
    let stack = Stack::start("").await;
    let node = roomy_node(&stack, "a").await;
    let world = Live::create(&stack.api, request).await;
    world.runs().await;
    (stack, node, world)
}

async fn roomy_node(stack: &Stack, name: &str) -> Process {
    stack.start_node(name, stack.node_command(name).env("MUSTER_SLOTS", "4")).await
}

#[track_caller]
fn assert_close(found: [f32; 3], expected: [f64; 3], tolerance: f64) {
    (0..3).for_each(|axis| assert_near(Some(found[axis].into()), expected[axis], tolerance));
}
