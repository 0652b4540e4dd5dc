//! Worlds that are cut.

use std::collections::BTreeSet;

use muster_worlds::api::{Bodies, StreamMessage};
use serde_json::{Value, json};

use super::{assert_close, roomy_node, running};
use crate::support::worlds::{Live, by_hosting};
use crate::support::{Server, Stack, assert_contains, eventually};

fn halves() -> Value {
    json!({ "gravity": [0, 0, 0], "cuts": { "x": [0] } })
}

#[tokio::test]
async fn five_hundred_bodies_cross_four_sectors_while_a_node_is_killed() {
    const COUNT: u64 = 500;
    let nats = Server::nats().await;
    let stack = Stack::start(&format!("--lease-secs 3 --nats-url {}", nats.url("nats"))).await;
    let nodes = [roomy_node(&stack, "a").await, roomy_node(&stack, "b").await];
    let world =
        Live::create(&stack.api, json!({ "gravity": [0, 0, 0], "cuts": { "x": [0], "z": [0] } })).await;
    let ([mut victim, _survivor], _) = by_hosting(&stack, &world, nodes).await;
    assert_eq!(BTreeSet::from_iter(world.get().await.sectors.iter().map(|sector| sector.node)).len(), 2);

    // Each has a layer of its own, and crosses both borders, at its own time in the next six seconds.
    let mut random = fastrand::Rng::with_seed(1);
    let signs = |index: u64| [index % 2, index / 2 % 2].map(|bit| bit as f32 * 2.0 - 1.0);
    let mut body = |index: u64| {
        let [sx, sz] = signs(index);
        let x = 1.0 + 59.0 * random.f32();
        let z = 1.0 + 59.0 * random.f32();
        json!({ "position": [-sx * x, 2 * index, -sz * z], "velocity": [10.0 * sx, 0, 10.0 * sz] })
    };
    world.spawn((0..COUNT).map(&mut body).collect()).await;

    let all = Vec::from_iter(1..=COUNT);
    let mut has_killed = false;
    let mut looks = 0;
    let arrived = |now: &Bodies| {
        now.bodies.iter().filter(|body| u64::from(body.sector) == (body.id - 1) % 4).count() as u64
    };
    let end = eventually("all to arrive", async || {
        let now = world.bodies("").await;
        assert_eq!(Vec::from_iter(now.bodies.iter().map(|body| body.id)), all, "at look {looks}");
        looks += 1;
        if arrived(&now) > 30 && !std::mem::replace(&mut has_killed, true) {
            assert!(arrived(&now) < COUNT - 30);
            victim.kill().await;
        }
        (now.live && arrived(&now) == COUNT).then_some(now)
    })
    .await;
    for (body, [sx, sz]) in end.bodies.iter().zip((0..).map(signs)) {
        assert_eq!(
            (body.motion.velocity, body.motion.position[1]),
            ([10.0 * sx, 0.0, 10.0 * sz], 2.0 * (body.id - 1) as f32)
        );
    }
    // Once all is saved, the checkpoints alone say the same.
    world.command("POST /pause", json!({})).await;
    let saved = world.bodies("").await;
    assert_eq!(
        (saved.bodies.len() as u64, arrived(&saved), stack.count("muster.sector_log").await),
        (COUNT, COUNT, 0)
    );
}

#[tokio::test]
async fn commands_reach_a_body_once_each_while_it_is_handed_back_and_forth() {
    let (stack, _node, world) =
        running(json!({ "gravity": [0, 0, 0], "cuts": { "x": [0], "margin": 0.01 } })).await;
    world.spawn(json!({ "position": [-0.1, 0, 0] })).await;
    let mut kicks = 0.0;
    let mut viewer = world.watch("rate=60").await;
    for side in [1, 0].repeat(10) {
        world.command("PUT /bodies/1/pose", json!({ "position": [f64::from(side) - 0.5, 0, 0] })).await;
        while stack.count(&format!("muster.world_bodies WHERE sector = {side}")).await == 0 {
            let kick = || world.command("POST /bodies/1/impulse", json!({ "impulse": [0, 1, 0] }));
            futures_util::future::join_all([kick(), kick(), kick()]).await;
            kicks += 3.0;
        }
        assert_eq!(viewer.frame().await.1, [1]);
    }
    assert_close(world.motion(1).await.velocity, [0.0, kicks, 0.0], 1e-3);
}

#[tokio::test]
async fn bodies_meet_across_a_border_as_stand_ins_and_the_contact_is_told_once() {
    let (_stack, _node, world) = running(halves()).await;
    let mut viewer = world.watch("rate=0").await;
    world.spawn(json!([{ "position": [-2, 0, 0] }, { "position": [0.3, 0, 0], "kind": "kinematic" }])).await;
    world.after(5).await;
    world.command("PUT /bodies/1/velocity", json!({ "velocity": [2, 0, 0] })).await;
    let stopped =
        world.until_live("the stand-in to stop it", |now| now.bodies[0].motion.velocity[0] < 0.1).await;
    assert_close(stopped.bodies[0].motion.position, [-0.7, 0.0, 0.0], 0.05);

    world.spawn(json!([{ "position": [-0.4, 9, 0] }, { "position": [0.4, 9, 0] }])).await;
    world.after(60).await;
    world.spawn(json!([{ "position": [-9, 0, 0] }, { "position": [-9.9, 0, 0] }])).await;
    let mut starts = Vec::new();
    viewer
        .find(|message| {
            let StreamMessage::Contacts { contacts } = message else { return None };
            starts.extend(contacts.iter().filter(|contact| contact.started).map(|contact| contact.bodies));
            starts.contains(&[5, 6]).then_some(())
        })
        .await;
    assert_eq!(starts, [[1, 2], [3, 4], [5, 6]]);
}

#[tokio::test]
async fn one_floor_is_in_every_sector_and_a_joined_body_stays_in_its_own() {
    let (_stack, _node, world) = running(json!({ "cuts": { "x": [0] } })).await;
    let slider = |z| json!({ "position": [-9, 0.5, z], "friction": 0 });
    world
        .spawn(json!([{ "shape": { "plane": {} } }, slider(0), slider(5), { "position": [9, 0.5, 9] }]))
        .await;
    assert_contains(
        &world.refusal("POST /joints", json!({ "kind": "ball", "body": 2, "to": 4 })).await.detail,
        "different sectors",
    );
    world.command("POST /joints", json!({ "kind": "slider", "body": 3, "to": 1, "axis": [1, 0, 0] })).await;
    for id in [2, 3] {
        world.command(&format!("PUT /bodies/{id}/velocity"), json!({ "velocity": [9, 0, 0] })).await;
    }
    let have_crossed = |now: &Bodies| {
        now.bodies[1].sector == 1 && now.bodies[1..].iter().all(|body| body.motion.position[0] > 5.0)
    };
    let across = world.until_live("both to cross", have_crossed).await;
    assert_eq!(Vec::from_iter(across.bodies.iter().map(|body| body.sector)), [1, 1, 0, 1]);
    assert_close([across.bodies[1].motion.position[1]; 3], [0.5; 3], 0.02);

    world.command("DELETE /bodies/1", json!({})).await;
    let fallen =
        |now: &Bodies| now.bodies.iter().all(|body| body.motion.position[1] < 0.0 && body.sector == 1);
    world.until_live("all to fall, and the freed one to be handed off", fallen).await;
}
