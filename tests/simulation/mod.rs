//! The sentinel's own steps on a real Postgres, and the node's own state machine, under a virtual clock and
//! a hostile network.
//!
//! Each seed breaks things for a while, checks the invariants after every step, then heals and requires the
//! reference results. `SIMULATION_SEED` replays one seed; `SIMULATION_SEEDS` sets how many run from there.

mod cluster;
mod crowding;
mod invariants;
mod node;
mod study;
mod world;

use std::collections::BTreeSet;

use self::cluster::Cluster;
use self::study::Study;
use self::world::World;
use crate::support::{job, setting};

const SEEDS_DEFAULT: u64 = 18;
const SEEDS_PER_VACUUM: u64 = 5;
const EVENTS: [&str; 13] = [
    "idempotent",
    "stale",
    "late report used",
    "lapse",
    "spare copy",
    "failure",
    "bench",
    "outage",
    "given back",
    "audit passed",
    "audit failed",
    "withdrawal",
    "wait for a lock",
];

#[tokio::test]
async fn every_seed_heals_to_the_reference_result() {
    let studies = [
        job(60, ""),
        job(2000, "objective = 'margin'\ntarget_error = '1.5%'"),
        job(300, "objective = 'margin'\nstrategy = 'tournament'\nsweep.inputs.strength = [1, 5.1]"),
        job(256, "sampling = 'sobol'"),
        job(64, "objective = 'margin'\ndrivers = true"),
        job(3000, "rare_event = 'margin'"),
        job(
            60,
            "steps = 5\nseries.wear = { start = '0', next = 'wear + load' }\nmetrics.worn = 'last(wear)'",
        ),
    ]
    .map(Study::new);
    let is_replay = std::env::var_os("SIMULATION_SEED").is_some();
    let first = setting("SIMULATION_SEED", 0);
    let seeds = first..first + setting("SIMULATION_SEEDS", if is_replay { 1 } else { SEEDS_DEFAULT });
    let is_full_run = seeds.end - seeds.start >= SEEDS_DEFAULT;
    let mut cluster = Cluster::start().await;
    let mut seen = BTreeSet::new();
    for seed in seeds {
        println!("SIMULATION_SEED={seed} scripts/test simulation");
        let events = World::new(seed, &studies, &mut cluster).await.run().await;
        println!("{events:?}");
        seen.extend(events);
        if seed % SEEDS_PER_VACUUM == 0 {
            cluster.vacuum().await;
        }
    }
    for event in EVENTS {
        assert!(!is_full_run || seen.contains(event), "no seed led to: {event}");
    }
}
