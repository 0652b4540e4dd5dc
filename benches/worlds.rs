//! Live worlds on the release binary, with fsync on: tick times, latency under viewers, and the time to resume.

#[path = "../tests/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest of it")]
mod support;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::Stack;
use support::worlds::{Live, kill_the_host_under_spawns, weightless};
use tokio::task::JoinSet;

const BUDGET_MILLIS: f32 = 1000.0 / 60.0;
const MEASURED_SECS: usize = 30;
const VIEWERS: u32 = 50;
const CALLS: usize = 300;

#[tokio::main]
async fn main() -> ExitCode {
    let stack = Stack::start_durable("").await;
    let node = stack.node("host").await;
    let mut fits = true;
    println!("| world | ticks a second | mean tick, ms | a second's longest tick: median | worst |");
    for (name, request, bodies) in
        [("1,000 touching", json!({}), pile()), ("10,000 free", weightless(), swarm())]
    {
        let world = Live::create(&stack.api, request).await;
        world.spawn(bodies).await;
        world.after(180).await;
        fits &= tick_times(name, &world).await;
        world.command("DELETE ", json!({})).await;
    }

    println!(
        "\n| 1,000 touching | command, ms: p50 | p99 | read a body: p50 | p99 | list jobs: p50 | p99 | frames a viewer a second |"
    );
    let world = Live::create(&stack.api, json!({})).await;
    world.spawn(pile()).await;
    world.after(180).await;
    for (name, viewers, query) in [
        ("no viewers", 0, ""),
        ("50 viewers, JSON", VIEWERS, "rate=20"),
        ("50 viewers, binary", VIEWERS, "rate=60&frames=binary"),
    ] {
        latency(name, &world, viewers, query).await;
    }
    drop((node, stack));

    println!("\n| lease, s | seconds from SIGKILL to ticks on another node |");
    for lease in [2, 30] {
        let stack = Stack::start_durable(&format!("--lease-secs {lease}")).await;
        // A sentinel that has just started takes no lease away.
        tokio::time::sleep(Duration::from_secs(lease)).await;
        let pause = kill_the_host_under_spawns(&stack).await;
        println!("| {lease} | {:.2} |", pause.as_secs_f64());
        fits &= pause <= Duration::from_secs(2 * lease);
    }
    println!("{}", if fits { "" } else { "MISSED" });
    ExitCode::from(u8::from(!fits))
}

/// Cubes that fall into a pit, and lie there on and against each other. None sleeps.
fn pile() -> Value {
    let mut random = fastrand::Rng::with_seed(1);
    let cuboid = |half_extents: [f32; 3]| json!({ "cuboid": { "half_extents": half_extents } });
    let mut place = |index: u16| 1.3 * (f32::from(index % 10) - 4.5) + 0.25 * (random.f32() - 0.5);
    let cubes = (0..1000).map(|at| json!({ "shape": cuboid([0.5; 3]), "position": [place(at), 7.0 + place(at / 100), place(at / 10)] }));
    let walls = [[0, 1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]];
    cubes.chain(walls.map(|[x, y, z]| json!({ "shape": { "plane": { "normal": [x, y, z] } }, "position": [-7 * x, 0, -7 * z] }))).collect()
}

/// Balls that fly apart, each at a velocity of its own.
fn swarm() -> Value {
    let places =
        (0..10_000u16).map(|at| [at % 22, at / 22 % 22, at / 484].map(|cell| 3.0 * (f32::from(cell) - 10.5)));
    places
        .map(|position| json!({ "position": position, "velocity": position.map(|place| place / 10.0) }))
        .collect()
}

fn quantile(figures: &mut [f32], share: f32) -> f32 {
    figures.sort_by(f32::total_cmp);
    figures[((figures.len() - 1) as f32 * share).round() as usize]
}

/// Each viewer counts the messages that it reads.
async fn watch(world: &Live, viewers: u32, query: &str) -> (JoinSet<()>, Arc<AtomicU64>) {
    let mut tasks = JoinSet::new();
    let frames = Arc::new(AtomicU64::new(0));
    for _ in 0..viewers {
        let mut viewer = world.watch(query).await;
        let frames = frames.clone();
        tasks.spawn(async move {
            loop {
                let is_frame = viewer.raw().await.len() > 40_000;
                frames.fetch_add(is_frame.into(), Ordering::Relaxed);
            }
        });
    }
    (tasks, frames)
}

/// With one viewer. Says whether the world fits its budget.
async fn tick_times(name: &str, world: &Live) -> bool {
    let _viewer = watch(world, 1, "frames=binary").await;
    let mut paces = Vec::new();
    while paces.len() < MEASURED_SECS {
        tokio::time::sleep(Duration::from_millis(200)).await;
        paces.extend(world.get().await.sectors.remove(0).pace);
        paces.dedup();
    }
    let mean = |figure: fn(&muster_worlds::api::Pace) -> f32| {
        paces.iter().map(figure).sum::<f32>() / paces.len() as f32
    };
    let rate = mean(|pace| pace.ticks_per_sec);
    let millis = mean(|pace| pace.mean_tick_millis);
    let mut longest = Vec::from_iter(paces.iter().map(|pace| pace.max_tick_millis));
    println!(
        "| {name} | {rate:.1} | {millis:.1} | {:.1} | {:.1} |",
        quantile(&mut longest, 0.5),
        quantile(&mut longest, 1.0)
    );
    rate > 59.5 && millis < BUDGET_MILLIS
}

async fn latency(name: &str, world: &Live, viewers: u32, query: &str) {
    let (_viewers, frames) = watch(world, viewers, query).await;
    let started = Instant::now();
    let requests = [
        world.request("PUT /bodies/1/force", &json!({ "force": [0, 1, 0] })),
        world.request("GET /bodies?ids=1", &json!({})),
        world.api.request(reqwest::Method::GET, "/v1/jobs"),
    ];
    let mut millis = [const { Vec::new() }; 3];
    for call in 0..3 * CALLS {
        tokio::time::sleep(Duration::from_millis(7)).await;
        let asked_at = Instant::now();
        requests[call % 3]
            .try_clone()
            .unwrap()
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap()
            .bytes()
            .await
            .unwrap();
        millis[call % 3].push(1e3 * asked_at.elapsed().as_secs_f32());
    }
    let columns = millis
        .map(|mut millis| format!("{:.1} | {:.1}", quantile(&mut millis, 0.5), quantile(&mut millis, 0.99)));
    let rate =
        frames.load(Ordering::Relaxed) as f64 / f64::from(viewers.max(1)) / started.elapsed().as_secs_f64();
    println!("| {name} | {} | {rate:.1} |", columns.join(" | "));
}
