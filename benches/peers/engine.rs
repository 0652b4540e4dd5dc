//! How fast iterations run, and how few are needed.

use std::time::Instant;

use muster_engine::JobResult;
use tokio::process::Command;

use crate::contest::{Target, take_turns};
use crate::schedulers::node_command;
use crate::support::numpy::{Answer, EXAMPLES, job_file};
use crate::support::{Folder, Process, Stack, assert_within, example, in_checkout, muster, shared};
use crate::tool;

async fn timed(command: &mut Command) -> (JobResult, f64) {
    let started = Instant::now();
    let finished = Process::run(command.arg("--json")).await;
    (finished.json(), started.elapsed().as_secs_f64())
}

/// Both as a user would: the whole command, from its start to its exit.
pub(crate) async fn hosted_against_local() -> Vec<Target> {
    let stack = Stack::start_durable("").await;
    let _node = stack.start_node("node", &mut node_command(&stack)).await;
    let file = std::fs::read_to_string(example("viscometer.toml")).unwrap();
    let job = async |verb: &str, iterations: u64| {
        stack.write("job.toml", file.replace("10_000_000", &iterations.to_string()));
        timed(&mut stack.client(&[verb, "job.toml"])).await
    };
    let in_ten_secs = (2e8 * 10.0 / job("run", 200_000_000).await.1) as u64;
    let mut digest = None;
    let [local, hosted] = take_turns("seconds", ["run", "submit"], async |verb| {
        let (result, secs) = job(verb, in_ten_secs).await;
        assert_eq!(digest.get_or_insert(result.digest.clone()), &result.digest);
        secs
    })
    .await;
    let ratio = local / hosted;
    vec![Target::must("hosted speed", ratio, 0.95..), Target::aim("hosted speed", ratio, 0.99..)]
}

/// Muster's time is that of its whole process. NumPy's leaves out Python's start and its imports.
pub(crate) async fn viscometer() -> Vec<Target> {
    let folder = Folder::empty();
    let mut all_figures = Vec::new();
    let [ours, numpy] = take_turns("milliseconds on one core", ["Muster", "NumPy"], async |&who| {
        let (figures, secs) = if who == "Muster" {
            let mut command = muster(folder.path());
            let (result, secs) =
                timed(command.args(["run", "--threads", "1"]).arg(example("viscometer.toml"))).await;
            let viscosity = &result.variants[0].metrics["viscosity"];
            let moments = [viscosity.mean, viscosity.std_dev].into_iter();
            (moments.chain(viscosity.quantiles.values().copied()).flatten().collect(), secs)
        } else {
            let mut command = Command::new(tool("peers/bin/python"));
            command.arg(in_checkout("benches/peers/viscometer.py")).arg("10000000");
            let printed = Process::run(command.env("OPENBLAS_NUM_THREADS", "1")).await;
            let mut numbers: Vec<f64> = printed.output().split_whitespace().flat_map(str::parse).collect();
            (numbers.split_off(1), numbers[0])
        };
        all_figures.push(figures);
        1000.0 * secs
    })
    .await;
    assert_eq!(all_figures[0].len(), all_figures[1].len());
    for (&ours, &theirs) in all_figures[0].iter().zip(&all_figures[1]) {
        assert_within("a statistic", ours, theirs, 0.2);
    }
    let ratio = numpy / ours;
    vec![Target::must("against NumPy", ratio, 2.0..), Target::aim("against NumPy", ratio, 4.0..)]
}

/// Timed as the viscometer is.
pub(crate) async fn examples() -> Vec<Target> {
    let folder = Folder::empty();
    let mut targets = Vec::new();
    for name in EXAMPLES {
        let run =
            async || timed(muster(folder.path()).args(["run", "--threads", "1"]).arg(job_file(name))).await;
        let (result, _) = run().await;
        let measure = format!("{name}, milliseconds on one core");
        let [ours, numpy] = take_turns(&measure, ["Muster", "NumPy"], async |&who| {
            if who == "Muster" {
                return 1000.0 * run().await.1;
            }
            let answer = Answer::of(name, result.iterations).await;
            answer.assert_agrees_with(&result.variants[0]);
            1000.0 * answer.seconds
        })
        .await;
        targets.push(Target::must(name, numpy / ours, 3.0..));
    }
    targets
}

/// Counts of iterations are the same in every run, so one turn is enough.
pub(crate) async fn tournament() -> Vec<Target> {
    let Some(path) = shared("combat/oracle/frost_mage_1t/input.simc") else { return Vec::new() };
    let profile = std::fs::read_to_string(path).unwrap() + "\ntarget_error=0.2 iterations=1000000";
    let folder = Folder::empty().and("builds.simc", profile);
    let run = async |strategy| {
        timed(muster(folder.path()).args(["run", "builds.simc", "--strategy", strategy])).await
    };
    let (raced, _) = run("tournament").await;
    let (all, _) = run("all").await;
    for (strategy, result) in [("tournament", &raced), ("all", &all)] {
        let best = result.variants.iter().find(|variant| variant.rank == Some(1)).unwrap();
        let dps = &best.metrics["dps"];
        let error = 100.0 * dps.error.unwrap() / dps.mean.unwrap();
        println!("  {strategy:12}{:8} fights; the best is {}, to ±{error:.3}%", result.iterations, best.name);
    }
    let share = raced.iterations as f64 / all.iterations as f64;
    vec![Target::must("share of fights", share, ..=0.2), Target::aim("share of fights", share, ..=0.1)]
}
