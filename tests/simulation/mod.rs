//! The real scheduling rules and the real node state machine, on a virtual clock and a hostile network.
//!
//! Each seed breaks things for a while, checks the invariants after every step, then heals and
//! requires the reference results. `SIMULATION_SEED` replays one seed; `SIMULATION_SEEDS` sets how many run.

mod database;
mod invariants;
mod retired;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::support::{intent, job, reference, setting};

#[test]
fn every_seed_heals_to_the_reference_result() {
    let files = [
        job(60, ""),
        job(2000, "objective = 'margin'\ntarget_error = '1.5%'"),
        job(300, "objective = 'margin'\nstrategy = 'tournament'\nsweep.inputs.strength = [1, 5.1]"),
    ];
    let jobs: Vec<_> = files.iter().map(|file| (Arc::new(intent(file)), reference(file))).collect();
    let seeds = match std::env::var("SIMULATION_SEED") {
        Ok(seed) => seed.parse().map(|seed| seed..seed + 1).unwrap(),
        Err(_) => 0..setting("SIMULATION_SEEDS", 1000),
    };
    let (is_full_run, mut seen) = (seeds.end - seeds.start >= 100, world::Seen::new());
    for seed in seeds {
        let run = catch_unwind(AssertUnwindSafe(|| world::World::new(seed, &jobs).run(&mut seen)));
        assert!(run.is_ok(), "replay it with: SIMULATION_SEED={seed} scripts/test simulation");
    }
    println!("{seen:#?}");
    for event in [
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
    ] {
        assert!(!is_full_run || seen.contains_key(event), "no seed led to: {event}");
    }
}
