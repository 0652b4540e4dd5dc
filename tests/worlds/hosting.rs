//! Where a world runs, and what it takes there.

use std::path::Path;

use muster_worlds::api::WorldStatus;
use serde_json::json;
use tokio::process::Command;

use super::running;
use crate::support::worlds::{Live, lattice, weightless};
use crate::support::{Process, Stack, assert_contains, eventually, job, until};

#[tokio::test]
async fn a_world_takes_a_slot_and_gives_it_back_when_it_is_paused() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let world = Live::create(&stack.api, json!({})).await;
    let second = Live::create(&stack.api, json!({})).await;
    world.spawn(json!({})).await;
    until("the slot to be taken", async || stack.api.node("a").await.slots == 0).await;
    let id = stack.api.submit(&job(10, "")).await;
    assert!(stack.api.job(id).await.waiting.is_some());
    assert_eq!(second.get().await.status, WorldStatus::Waiting);
    second.command("DELETE ", json!({})).await;

    world.after(10).await;
    world.command("POST /pause", json!({})).await;
    let still = world.bodies("").await;
    stack.api.assert_reference(id, &job(10, "")).await;
    assert!(still.tick >= 10 && still == world.bodies("").await);
    world.command("POST /resume", json!({})).await;
    assert!(world.after(5).await.bodies[0].motion.position[1] < still.bodies[0].motion.position[1]);
}

#[tokio::test]
async fn a_world_runs_on_its_owners_or_a_trusted_node_within_a_quota() {
    let stack = Stack::start("--max-sectors 2").await;
    let user = stack.owner("user").await;
    let stranger = stack.owner("stranger").await;
    let start = async |name, owner| {
        stack
            .start_node(
                name,
                stack.node_command(name).env("MUSTER_JOIN_TOKEN", stack.join_token(owner).await),
            )
            .await
    };
    let _strangers = start("strangers", &stranger).await;
    let _private =
        stack.start_node("private", stack.node_command("private").env("MUSTER_SHARE", "false")).await;
    let world = Live::create(&user, json!({ "cuts": { "x": [0] } })).await;
    let _nodes = (start("own", &user).await, stack.node("trusted").await);
    let hosts = Vec::from_iter(world.runs().await.sectors.iter().map(|sector| sector.node.unwrap()));
    assert_eq!(hosts, [stack.api.node("own").await.id, stack.api.node("trusted").await.id]);

    let another = user.request(reqwest::Method::POST, "/v1/worlds").send().await.unwrap();
    assert_eq!((another.status().as_u16(), another.headers().contains_key("retry-after")), (429, true));
    assert_eq!(stack.cli(&["user", "revoke", "user"]).await.code, Some(0));
    let trusted = "muster.sector_leases WHERE sector = 1 AND node_id IS NULL";
    stack.until_any(trusted).await;
}

#[tokio::test]
async fn a_world_selects_the_logic_of_the_example_node() {
    let stack = Stack::start("--lease-secs 2").await;
    let _plain = stack.node("plain").await;
    let world = Live::create(&stack.api, json!({ "logic": "fountain" })).await;
    assert_contains(&world.get().await.warning.unwrap(), "the logic `fountain`");

    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("debug/examples/fountain");
    let token = stack.join_token(&stack.api).await;
    let start = |name| {
        Process::start(
            Command::new(&program)
                .arg(stack.home().join(name))
                .env("MUSTER_URL", &stack.api.url)
                .env("MUSTER_JOIN_TOKEN", &token),
        )
    };
    let mut first = start("first");
    world
        .until_live("the first drop to vanish", |now| now.bodies.len() > 5 && now.bodies[0].id > 1 << 46)
        .await;
    first.kill().await;
    let _second = start("second");
    world.until("the second node", |world| world.sectors[0].epoch == 2).await;
    world.after(120).await;

    // What the logic spawned and removed is in the books, so commands reach its bodies too.
    world.command("POST /pause", json!({})).await;
    let drops = world.bodies("detail=true").await.bodies;
    assert!((9..=12).contains(&drops.len()) && drops.iter().all(|drop| drop.tag.as_deref() == Some("drop")));
    assert_eq!(
        (world.get().await.body_count, stack.count("muster.world_bodies").await),
        (drops.len() as u64, drops.len() as i64)
    );
    world.command(&format!("DELETE /bodies/{}", drops[0].id), json!({})).await;
}

#[tokio::test]
async fn a_world_that_cannot_hold_its_rate_says_so() {
    let (_stack, node, world) = running(weightless()).await;
    world.spawn(lattice(10, [0.0; 3])).await;
    // It gets a tenth of the processor, as on a machine that is far too busy.
    let warning = eventually("a warning", async || {
        node.signal(nix::sys::signal::Signal::SIGSTOP);
        tokio::time::sleep(std::time::Duration::from_millis(600)).await;
        node.signal(nix::sys::signal::Signal::SIGCONT);
        tokio::time::sleep(std::time::Duration::from_millis(60)).await;
        world.get().await.warning
    })
    .await;
    assert_contains(&warning, "cannot hold its rate");
    world.until("the warning to end", |world| world.warning.is_none()).await;
}

#[tokio::test]
async fn a_heap_in_one_place_stops_the_world_and_not_its_node() {
    let (_stack, _node, world) = running(weightless()).await;
    world.spawn(json!(vec![json!({}); 1001])).await;
    world
        .until("a warning", |world| {
            world.warning.as_ref().is_some_and(|warning| warning.contains("500,000 pairs"))
        })
        .await;
    assert_eq!(world.until_live("an answer", |_| true).await.bodies.len(), 1001);
}
