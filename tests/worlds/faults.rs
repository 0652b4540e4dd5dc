//! Nodes and sentinels that die, freeze and leave.

use futures_util::{SinkExt, StreamExt};
use muster_worlds::Checkpoint;
use muster_worlds::link::{self, Census, Hello, Report, ToNode, ToSentinel};
use nix::sys::signal::Signal;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use super::{assert_close, running};
use crate::support::worlds::{Live, Socket, by_hosting, connect, kill_the_host_under_spawns, weightless};
use crate::support::{ScriptedNode, Stack, eventually, until};

#[tokio::test]
async fn after_sigkill_of_its_node_every_acknowledged_spawn_exists_once() {
    kill_the_host_under_spawns(&Stack::start("--lease-secs 2").await).await;
}

#[tokio::test]
async fn a_node_woken_from_sigstop_changes_nothing() {
    let stack = Stack::start("--lease-secs 2").await;
    let nodes = [stack.node("a").await, stack.node("b").await];
    let world = Live::create(&stack.api, weightless()).await;
    let ([mut sleeper, _other], first) = by_hosting(&stack, &world, nodes).await;
    world.spawn(json!({})).await;
    world.after(1).await;
    sleeper.signal(Signal::SIGSTOP);
    world.until("another node", |world| world.sectors[0].node.is_some_and(|node| node != first)).await;
    world.spawn(json!({ "position": [5, 0, 0] })).await;
    world.command("DELETE /bodies/1", json!({})).await;
    world.command("POST /pause", json!({})).await;

    let before = world.bodies("").await;
    let mut viewer = world.watch("rate=60").await;
    assert_eq!(viewer.frame().await.1, [2]);
    sleeper.signal(Signal::SIGCONT);
    sleeper.logs("no longer hosting").await;
    assert_eq!(world.bodies("").await, before);
    world.spawn(json!({ "position": [9, 0, 0] })).await;
    assert_eq!(viewer.frame().await.1, [2, 3]);
}

async fn hear(socket: &mut Socket) -> Option<ToNode> {
    link::decode(&socket.next().await?.ok()?.into_data())
}

async fn say(socket: &mut Socket, message: ToSentinel) {
    socket.send(Message::Binary(link::encode(&message))).await.unwrap();
}

/// Opens the link as `node`, and has `signer` answer the challenge.
async fn open_link(node: &ScriptedNode, signer: &ScriptedNode) -> Socket {
    let mut socket =
        connect(&format!("{}{}", node.url, link::PATH), node.signed_get(link::PATH).headers).await;
    let Some(ToNode::Challenge { nonce, .. }) = hear(&mut socket).await else { panic!("no challenge") };
    let proof = signer.signed_get(&link::challenge_path(&nonce)).headers;
    let time = proof[1].1.parse().unwrap();
    let signature = proof[2].1.clone();
    say(
        &mut socket,
        ToSentinel::Hello(Hello { time, signature, slots: 1, logics: Vec::new(), held: Vec::new() }),
    )
    .await;
    socket
}

#[tokio::test]
async fn a_late_write_is_refused_and_so_is_a_replayed_link() {
    let mut stack = Stack::start("--lease-secs 2").await;
    let mut late = ScriptedNode::enrol(&stack.api, "late", 1).await;
    let other = ScriptedNode::unenrolled(&stack.api, "other", 1).await;
    assert!(hear(&mut open_link(&late, &other).await).await.is_none());

    let mut socket = open_link(&late, &late).await;
    let world = Live::create(&stack.api, weightless()).await;
    world.spawn(json!({})).await;
    until("a lease", async || {
        let heartbeat = late.next_heartbeat(&[]);
        late.call(heartbeat).await;
        world.get().await.sectors[0].epoch == 1
    })
    .await;
    let Some(ToNode::Grant { lease, .. }) = hear(&mut socket).await else { panic!("no grant") };
    let _node = stack.node("a").await;
    world.until("the lease to pass on", |world| world.sectors[0].epoch == 2).await;

    let checkpoint = Checkpoint { applied: 1, tick: 1 << 40, portable: "junk".into(), snapshot: None };
    let write = Report::Checkpoint {
        checkpoint,
        census: Census { gone: vec![1], ..Census::default() },
        is_last: true,
    };
    say(&mut socket, ToSentinel::Sector(lease, write)).await;
    stack.sentinel.logs("refused a late write").await;
    assert_eq!(stack.count("muster.checkpoints WHERE tick > 1e9").await, 0);
    assert_eq!((world.after(1).await.bodies.len(), world.get().await.sectors[0].epoch), (1, 2));
}

#[tokio::test]
async fn killing_the_sentinel_does_not_stop_the_ticks() {
    let mut stack = Stack::start("--lease-secs 2").await;
    let _nodes = (stack.node("a").await, stack.node("b").await);
    let world = Live::create(&stack.api, weightless()).await;
    world.spawn(json!({ "velocity": [6, 0, 0] })).await;
    let before = world.after(1).await;
    stack.sentinel.kill().await;
    stack.until_any("muster.sector_leases WHERE expires_at < now() - interval '2 s'").await;
    stack.start_sentinel_again().await;

    // It has lost no epoch, and has more ticks than any restart from a checkpoint could have given it yet.
    let after = world.until_live("the node to be back", |_| true).await;
    assert!(after.tick > before.tick + 150 && world.get().await.sectors[0].epoch == 1, "{}", after.tick);
    let moved = after.bodies[0].motion.position[0] - before.bodies[0].motion.position[0];
    assert_close([moved; 3], [(after.tick - before.tick) as f64 / 10.0; 3], 0.05);
}

#[tokio::test]
async fn a_node_that_drains_hands_its_world_on_without_a_lease_or_a_tick_lost() {
    let stack = Stack::start("--lease-secs 3600").await;
    let nodes = [stack.node("a").await, stack.node("b").await];
    let world = Live::create(&stack.api, weightless()).await;
    let ([mut host, _other], _) = by_hosting(&stack, &world, nodes).await;
    let before = world.after(20).await.tick;
    host.signal(Signal::SIGTERM);
    assert_eq!(host.finish().await.code, Some(0));
    assert!(world.bodies("").await.tick >= before);
    assert_eq!(world.runs().await.sectors[0].epoch, 2);
    world.after(1).await;
}

#[tokio::test]
async fn the_portable_form_alone_resumes_bodies_forces_and_joints() {
    let (stack, _node, world) = running(weightless()).await;
    world.spawn(json!([{ "position": [2, 0, 0], "velocity": [0, 2, 0], "shape": { "ball": { "radius": 0.01 } } }, { "position": [0, 0, 9] }])).await;
    world
        .command(
            "POST /joints",
            json!({ "kind": "hinge", "body": 1, "anchor": [0, 0, 0], "axis": [0, 0, 1] }),
        )
        .await;
    world.command("PUT /bodies/2/force", json!({ "force": [0, 0, 1] })).await;
    world.after(30).await;
    world.command("POST /pause", json!({})).await;
    let before = world.bodies("").await;
    // As a later Rapier would find it: a snapshot that it cannot open.
    sqlx::raw_sql("UPDATE muster.checkpoints SET snapshot = portable").execute(&stack.db).await.unwrap();
    world.command("POST /resume", json!({})).await;

    let after = world.after(40).await;
    let [x, y, _] = after.bodies[0].motion.position;
    let secs = (after.tick - before.tick) as f64 / 60.0;
    assert_close([(x * x + y * y).sqrt(); 3], [2.0; 3], 0.01);
    assert_close(
        after.bodies[1].motion.velocity,
        [0.0, 0.0, f64::from(before.bodies[1].motion.velocity[2]) + secs],
        1e-3,
    );

    // With neither form readable, it is paused, and says why.
    world.command("POST /pause", json!({})).await;
    sqlx::raw_sql("UPDATE muster.checkpoints SET portable = 'junk'").execute(&stack.db).await.unwrap();
    world.command("POST /resume", json!({})).await;
    eventually("a failure", async || {
        world.get().await.warning.filter(|warning| warning.contains("checkpoint is damaged"))
    })
    .await;
}
