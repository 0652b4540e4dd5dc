//! The combat model.

mod arcane;
mod back_ends;
mod data;
mod gear;
mod hosted;
mod inputs;
mod options;
mod oracle;
mod rules;
mod side_by_side;

use std::path::{Path, PathBuf};

use muster_engine::JobResult;
use serde_json::Value;

use crate::support::{assert_within, example, read_job, reference, shared};

/// SimulationCraft's reports and the game's tables, which may not be copied into this repository.
fn outside(path: &str) -> Option<PathBuf> {
    shared(&format!("combat/{path}"))
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// A profile for so many fights, without its profilesets.
fn alone(profile: &str, iterations: u64) -> String {
    let lines: Vec<_> = profile.lines().filter(|line| !line.starts_with("profileset")).collect();
    format!("{}\ntarget_error=0\niterations={iterations}\n", lines.join("\n"))
}

fn frost(iterations: u64) -> String {
    alone(&read(&example("combat/frost.simc")), iterations)
}

fn dps(result: &JobResult, variant: usize) -> f64 {
    result.variants[variant].metrics["dps"].mean.unwrap()
}

fn telemetry(file: &str) -> Value {
    reference(file).variants.remove(0).telemetry.unwrap()
}

#[track_caller]
fn refusal(file: &str) -> String {
    read_job(file).map(drop).unwrap_err().to_string()
}

const NO_CONSUMABLES: &str = "potion=disabled flask=disabled food=disabled augmentation=disabled";

/// The gear of the first Retribution report.
const RETRIBUTION_STATS: &str = "gear_strength=791 gear_stamina=1290 gear_crit_rating=138 \
    gear_haste_rating=641 gear_mastery_rating=608 gear_versatility_rating=391 gear_weapon_speed=3.6 gear_weapon_dps=57.917";
