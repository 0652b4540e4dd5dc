//! Viewers.

use std::path::Path;

use muster_worlds::api::{StreamMessage, WorldStatus};
use serde_json::json;
use tokio::process::Command;
use tokio_tungstenite::tungstenite::Message;

use super::running;
use crate::support::worlds::{Live, lattice, weightless};
use crate::support::{Process, Server, Stack, assert_contains, eventually, example};

#[tokio::test]
async fn the_python_example_sees_its_contact() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    // `scripts/test` installs `websockets` there.
    let mut python = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/python/bin/python"));
    python
        .arg(example("worlds/billiards.py"))
        .env("MUSTER_URL", &stack.api.url)
        .env("MUSTER_TOKEN", &stack.api.token);
    let finished = Process::run(python.env("no_proxy", "*")).await;
    assert_eq!(finished.code, Some(0), "{finished:?}");
    assert_contains(&finished.stdout, "body 1 hit body 2");
    assert_eq!(stack.count("muster.worlds").await, 0);
}

#[tokio::test]
async fn a_stream_takes_commands_and_gives_frames_at_its_rate_until_the_world_is_deleted() {
    let (_stack, _node, world) = running(weightless()).await;
    let mut viewer = world.watch("rate=5").await;
    let mut binary = world.watch("rate=60&frames=binary").await;
    for command in [
        json!({ "type": "spawn", "key": "k", "position": [1, 2, 3] }),
        json!({ "type": "forse", "ref": "x" }),
    ] {
        viewer.send(command.clone()).await;
        viewer.send(command).await;
    }
    let mut answers = Vec::new();
    while answers.len() < 4 {
        answers.push(
            viewer
                .find(|message| match message {
                    StreamMessage::Stored { stored, .. } => Some(format!("{:?}", stored.ids)),
                    StreamMessage::Refused { reference, problem } => Some(format!("{reference} {problem}")),
                    _ => None,
                })
                .await,
        );
    }
    assert_eq!(answers[..3], ["[1]", "[1]", "\"x\" type: unknown value `forse`; did you mean `force`?"]);

    let frame = eventually("a binary frame", async || match binary.raw().await {
        Message::Binary(frame) if frame.len() == 8 + 48 => Some(frame),
        _ => None,
    });
    assert_eq!(
        frame.await[8..24],
        [1u64.to_le_bytes().as_slice(), &1f32.to_le_bytes(), &2f32.to_le_bytes()].concat()
    );
    let started = std::time::Instant::now();
    let mut frames = 0.0;
    let mut fresh = world.watch("rate=5").await;
    while frames < 8.0 {
        _ = fresh.frame().await;
        frames += 1.0;
    }
    assert!(frames - 2.0 <= 5.0 * started.elapsed().as_secs_f64());

    world.command("POST /pause", json!({})).await;
    viewer
        .find(|message| {
            matches!(message, StreamMessage::World { world } if world.status == WorldStatus::Paused)
                .then_some(())
        })
        .await;
    world.spawn(json!({ "position": [9, 9, 9] })).await;
    eventually("a frame of the paused world", async || (viewer.frame().await.1 == [1, 2]).then_some(()))
        .await;
    world.command("DELETE ", json!({})).await;
    let closed =
        eventually(
            "the end",
            async || if let Message::Close(frame) = viewer.raw().await { frame } else { None },
        );
    assert_eq!(closed.await.reason, "the world was deleted");
}

#[tokio::test]
async fn a_slow_viewer_skips_frames_and_delays_nobody() {
    let (_stack, _node, world) = running(weightless()).await;
    world.spawn(lattice(1500, [0.37, 0.0, 0.0])).await;
    let mut slow = world.watch("rate=60&frames=binary").await;
    let mut quick = world.watch("rate=60&frames=binary").await;
    let tick = |message| {
        if let Message::Binary(frame) = message {
            Some(u64::from_le_bytes(frame[..8].try_into().unwrap()))
        } else {
            None
        }
    };
    // Far more than the sockets' buffers hold.
    let mut seen = Vec::new();
    while seen.len() < 300 {
        seen.extend(tick(quick.raw().await));
    }
    let mut late = Vec::new();
    while late.last() < seen.last() {
        late.extend(tick(slow.raw().await));
    }
    assert!(late.len() < 200, "{}", late.len());
}

#[tokio::test]
async fn a_viewer_on_one_sentinel_sees_a_world_whose_node_is_on_another() {
    // A frame is over ten times the limit.
    let nats = Server::nats_with_payload_limit(1024).await;
    let stack = Stack::start(&format!("--nats-url {}", nats.url("nats"))).await;
    let _node = stack.node("a").await;
    let (api, _other) = stack.another_sentinel().await;
    let world = Live::create(&api, weightless()).await;
    let mut viewer = world.watch("rate=60").await;
    world.spawn(lattice(200, [0.0; 3])).await;
    world.after(1).await;
    viewer.send(json!({ "type": "velocity", "body": 1, "velocity": [5, 0, 0] })).await;
    let contact = viewer.find(|message| {
        if let StreamMessage::Contacts { contacts } = message { contacts.first().cloned() } else { None }
    });
    assert_eq!(contact.await.bodies, [1, 2]);

    // Checkpoints are sixty ticks apart, so frames that are closer came through NATS.
    let mut last = 0;
    eventually("two frames in a row", async || {
        let (tick, ids) = viewer.frame().await;
        (ids.len() == 200 && tick - std::mem::replace(&mut last, tick) == 1).then_some(())
    })
    .await;
}

#[tokio::test]
async fn without_nats_another_sentinel_takes_commands_and_shows_checkpoints() {
    let (stack, _node, near) = running(weightless()).await;
    let (api, _other) = stack.another_sentinel().await;
    let far = Live { api, id: near.id };
    far.spawn(json!({ "velocity": [1, 0, 0] })).await;
    let mut viewer = far.watch("").await;
    viewer
        .find(|message| {
            matches!(message, StreamMessage::Frame { bodies, .. } if bodies[0].1 > 0.5).then_some(())
        })
        .await;
    assert!(!far.bodies("").await.live);
}
