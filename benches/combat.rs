//! The combat model's speed: machine code against bytecode, and instructions for a fight. It needs valgrind.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use muster_engine::combat::Decisions;
use muster_engine::{Document, JobFile, MODELS, NoFiles};
use tempfile::TempDir;

const SPEED_UP_MIN: f64 = 3.0;
const FROST_INSTRUCTIONS_MAX: f64 = 1e6;

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let profiles = [
        ("Frost, built-in rotation", "examples/combat/frost.simc"),
        ("Frost, SimC's rotation", "../shared/combat/oracle/frost_mage_1t/input.simc"),
        ("Fire, SimC's rotation", "../shared/combat/oracle/fire_mage_1t/input.simc"),
    ];
    let mut has_missed = false;
    println!(
        "| profile | ns a decision: bytecode | machine code | ratio | instructions a fight | µs a fight |"
    );
    for (name, path) in profiles {
        let Ok(text) = std::fs::read_to_string(root.join(path)) else {
            println!("| {name} | skipped: it needs {path} |");
            continue;
        };
        let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("profileset")).collect();
        let profile = lines.join("\n") + "\ntarget_error=0 max_time=300 vary_combat_length=0";
        let [bytecode, native] = nanos_per_decision(&profile);
        let instructions = (count_instructions(&profile, 1100) - count_instructions(&profile, 100)) / 1000.0;
        let micros = 1e6 * (secs(&profile, 20_100) - secs(&profile, 100)) / 20_000.0;
        let misses = bytecode / native < SPEED_UP_MIN
            || (name.starts_with("Frost") && instructions > FROST_INSTRUCTIONS_MAX);
        let verdict = if misses { " MISSED" } else { "" };
        println!(
            "| {name} | {bytecode:.1} | {native:.1} | {:.1} | {instructions:.0} | {micros:.0} |{verdict}",
            bytecode / native
        );
        has_missed |= misses;
    }
    ExitCode::from(u8::from(has_missed))
}

/// Over the states of a real fight. The back ends take turns, and each keeps its best of five.
fn nanos_per_decision(profile: &str) -> [f64; 2] {
    let job = JobFile::read(&Document::decode(profile.as_bytes()).unwrap(), MODELS, &mut NoFiles).unwrap();
    let mut decisions = Decisions::record(&job.intent).unwrap();
    let mut best = [f64::INFINITY; 2];
    let mut choices = [0; 2];
    for back_end in [0, 1].repeat(5) {
        let started = Instant::now();
        let sum = black_box(decisions.repeat(back_end == 1, 2000));
        let count = 2000 * decisions.count();
        best[back_end] = best[back_end].min(1e9 * started.elapsed().as_secs_f64() / count as f64);
        choices[back_end] = sum;
    }
    assert_eq!(choices[0], choices[1]);
    best
}

/// Runs the whole `muster run` under `wrapper`, and gives what was written to standard error.
fn run(wrapper: &[&str], profile: &str, fights: u32) -> String {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("x.simc"), format!("{profile} iterations={fights}")).unwrap();
    let words = [wrapper, &[env!("CARGO_BIN_EXE_muster"), "run", "x.simc", "--threads", "1"]].concat();
    let output = Command::new(words[0]).args(&words[1..]).current_dir(&folder).output().expect(words[0]);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn count_instructions(profile: &str, fights: u32) -> f64 {
    let log = run(&["valgrind", "--tool=callgrind"], profile, fights);
    log.lines().find_map(|line| line.split_once("Collected :")).unwrap().1.trim().parse().unwrap()
}

fn secs(profile: &str, fights: u32) -> f64 {
    let started = Instant::now();
    run(&[], profile, fights);
    started.elapsed().as_secs_f64()
}
