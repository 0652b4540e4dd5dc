//! Awkward models over many seeds. `scripts/slow` runs all of it, and `docs/users/reference/honesty.md` quotes the tables.

mod claims;
mod losses;
mod trial;

use std::path::PathBuf;
use std::sync::Arc;

use claims::{host, intent};
use losses::Loss;
use muster_engine::{Chunk, Host, JobResult, Planner, Watch, Workspace, sample_intent, simulate_intent};
use trial::{Score, job};

const SMALL_COUNT: u64 = 2000;

/// How hard the battery is run.
#[derive(Clone, Copy)]
struct Extent {
    seeds: u64,
    /// For jobs that may stop early.
    ceiling: u64,
}

/// Unlike `reference`, it runs commands, and keeps them running from round to round.
fn run(file: &str) -> JobResult {
    let guard_program = Some(PathBuf::from(env!("CARGO_BIN_EXE_muster")));
    let mut workspace = Workspace::new(Host { guard_program, ..host() });
    let mut planner = Planner::new(Arc::new(intent(file)));
    while let Some(round) = planner.round() {
        let chunk = round.whole();
        planner
            .advance(simulate_intent(planner.intent(), &chunk, &mut workspace, &Watch::default()).unwrap());
    }
    planner.result()
}

/// At a small count, under a target, and in a tournament.
fn scores(loss: &Loss, extent: Extent) -> [Score; 3] {
    // A slope costs two more variants, which is too slow for a command.
    let slope = if loss.setup.contains("command") { "" } else { "sensitivity.cover = 0.1" };
    let rules = [
        format!("iterations = {SMALL_COUNT}\n{slope}"),
        format!("iterations = {}\ntarget_error = '15%'", extent.ceiling),
        format!("iterations = {}\nstrategy = 'tournament'", extent.ceiling),
    ];
    let scores = rules.map(|rule| {
        let mut score = Score::default();
        (0..extent.seeds).for_each(|seed| score.add(loss, seed, &run(&job(loss, seed, &rule))));
        score
    });
    println!("| {} | {} | {} | {} |", loss.name, scores[0], scores[1], scores[2]);
    scores
}

fn assert_each_is_honest(losses: &[Loss], extent: Extent) {
    let is_honest =
        |score: &Score| score.percent(score.missed()) <= 7.0 && score.percent(score.wrong_winners) <= 5.0;
    let failed = losses.iter().filter(|loss| !scores(loss, extent).iter().all(is_honest));
    assert_eq!(Vec::from_iter(failed.map(|loss| loss.name.as_str())), [""; 0]);
}

/// The percentage of bounds that cover their quantile, which is read off `draws` sorted values of another seed.
fn quantile_coverage(loss: &Loss, seeds: u64, iterations: u64, draws: u64) -> f64 {
    let alone = |seed, iterations| {
        let file = job(loss, seed, &format!("iterations = {iterations}\nprobes = false"));
        file[..file.find("variants.").unwrap()].to_owned()
    };
    let mut values = Vec::new();
    let mut workspace = Workspace::new(host());
    sample_intent(
        &intent(&alone(seeds, draws)),
        &Chunk::new(vec![0], 0..draws),
        &mut workspace,
        &Watch::default(),
        None,
        |block| {
            values.extend_from_slice(block.metrics[0]);
        },
    )
    .unwrap();
    values.sort_unstable_by(f64::total_cmp);

    let mut verdicts = Vec::new();
    for seed in 0..seeds {
        for (share, bounds) in &run(&alone(seed, iterations)).variants[0].metrics["cost"].quantile_bounds {
            let truth = values[(share.parse::<f64>().unwrap() * draws as f64) as usize];
            verdicts.push((bounds.low.unwrap()..=bounds.high.unwrap()).contains(&truth));
        }
    }
    100.0 * verdicts.iter().filter(|&&covers| covers).count() as f64 / verdicts.len() as f64
}

#[test]
fn a_slice_seldom_misses_and_names_no_wrong_winner() {
    let formulas =
        losses::of_formulas().into_iter().map(|loss| scores(&loss, Extent { seeds: 8, ceiling: 50_000 }));
    let commands =
        losses::of_commands().into_iter().map(|loss| scores(&loss, Extent { seeds: 2, ceiling: 4000 }));
    let all: Vec<_> = formulas.chain(commands).flatten().collect();
    let total = |count: fn(&Score) -> u64| all.iter().map(count).sum::<u64>();
    assert!(100 * total(Score::missed) <= 7 * total(|score| score.intervals));
    assert!(3 * total(|score| score.intervals) >= total(|score| score.seeds), "it withholds too much");
    assert_eq!(total(|score| score.wrong_winners), 0);
}

#[test]
fn a_slice_of_quantile_bounds_covers() {
    let losses = losses::of_formulas();
    let coverages = losses.iter().step_by(6).map(|loss| quantile_coverage(loss, 40, 3000, 200_000));
    let coverages: Vec<_> = coverages.collect();
    assert!(coverages.iter().sum::<f64>() >= 93.5 * coverages.len() as f64, "{coverages:?}");
}

#[test]
#[ignore = "takes many minutes"]
fn in_full_formulas_are_honest() {
    assert_each_is_honest(&losses::of_formulas(), Extent { seeds: 1000, ceiling: 200_000 });
}

#[test]
#[ignore = "takes many minutes"]
fn in_full_commands_are_honest() {
    assert_each_is_honest(&losses::of_commands(), Extent { seeds: 1000, ceiling: 4000 });
}

#[test]
#[ignore = "takes minutes"]
fn in_full_quantile_bounds_cover() {
    for loss in losses::of_formulas() {
        let [few, many] = [SMALL_COUNT, 20_000].map(|count| quantile_coverage(&loss, 1000, count, 1_000_000));
        println!("| {} | {few:.1} | {many:.1} |", loss.name);
        assert!(few.min(many) >= 93.5, "{}", loss.name);
    }
}

#[test]
#[ignore = "takes a minute"]
fn in_full_insurance_finds_its_winner() {
    let fire = losses::fire(0.002);
    let mut score = Score::default();
    for seed in (0..2000).step_by(2) {
        score.add(&fire, seed, &run(&job(&fire, seed, "iterations = 1e6\nstrategy = 'tournament'")));
    }
    println!("insurance against a fire of 1 in 500: {score}");
    assert!(score.winners - score.wrong_winners >= 900 && score.intervals >= 900);
}
