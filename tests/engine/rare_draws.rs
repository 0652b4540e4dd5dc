//! Nothing is stopped, dropped or named a winner before the draws that matter have been seen.

use std::sync::Arc;

use muster_engine::{Chunk, Doubt, JobResult, Planner, Report, Stopped};

use crate::support::{assert_contains, assert_near, intent, reference, simulate};

/// Steady upkeep, and a fire that costs `damage` unless it is covered.
fn building(rule: &str, chance: f64, damage: f64) -> String {
    format!(
        "{rule}\ngoal = 'minimize'\ninputs.upkeep.normal = {{ mean = 5000, std_dev = 300 }}\n\
         inputs.fire.bernoulli.p = {chance}\ninputs.premium = 0\ninputs.cover = 0\n\
         metrics.cost = 'upkeep + premium + fire * {damage} * (1 - cover)'\n"
    )
}

const INSURED: &str = "variants.insured.inputs = { premium = 1200, cover = 1 }";

fn seeds(count: u64, file: &str) -> impl Iterator<Item = JobResult> {
    (0..count).map(move |seed| reference(&format!("seed = {seed}\n{file}")))
}

#[test]
fn insurance_wins_its_tournament_with_intervals() {
    let file = building("iterations = 1e6\nstrategy = 'tournament'", 0.002, 1e6) + INSURED;
    for result in seeds(20, &file) {
        assert_eq!((result.stopped, result.winner.as_deref()), (Some(Stopped::Decided), Some("insured")));
        assert!(result.variants.iter().all(|variant| variant.metrics["cost"].error.is_some()));
    }
}

#[test]
fn a_target_is_not_met_before_the_event() {
    for result in seeds(5, &building("iterations = 1e6\ntarget_error = '1%'", 0.0005, 1e7)) {
        assert_eq!(result.stopped, Some(Stopped::Iterations));
        assert_near(result.variants[0].metrics["cost"].mean, 10_000.0, 700.0);
    }
}

#[test]
fn what_is_withheld_says_how_many_iterations_would_do_and_they_do() {
    let file = |iterations: u64| {
        building(&format!("iterations = {iterations}\nsensitivity.cover = 0.1"), 0.0005, 1e7) + INSURED
    };
    let early = reference(&file(100));
    let cost = &early.variants[0].metrics["cost"];
    let delta = early.variants[1].delta.unwrap();
    assert_eq!([cost.low, cost.high, cost.error, delta.error, early.sensitivity["cover"].error], [None; 5]);
    assert_eq!(early.winner, None);
    assert_contains(&early.warnings.join("\n"), "iterations would do");

    let withheld = cost.withheld.unwrap();
    assert_eq!(withheld.cause, Doubt::RareDraws);
    let later = reference(&file(withheld.iterations_needed.unwrap()));
    let delta = later.variants[1].delta.unwrap();
    assert_near(delta.mean, -3800.0, delta.error.unwrap());
    assert_near(later.sensitivity["cover"].slope, -5000.0, later.sensitivity["cover"].error.unwrap());
}

#[test]
fn a_rare_loss_that_all_variants_share_does_not_hide_their_difference() {
    let result = reference(&(building("iterations = 2000", 1e-5, 1e9) + "variants.dear.inputs.premium = 10"));
    assert!(result.variants[0].metrics["cost"].withheld.is_some());
    assert_eq!(result.winner.as_deref(), Some("baseline"));
}

#[test]
fn a_rare_event_that_costs_next_to_nothing_withholds_nothing() {
    let result = reference(
        "iterations = 1000\ninputs.demand.normal = { mean = 100, std_dev = 10 }\nmetrics.sold = 'min(demand, 55)'",
    );
    let sold = &result.variants[0].metrics["sold"];
    assert!((54.999..55.0).contains(&sold.low.unwrap()), "{sold:?}");
}

#[test]
fn an_amount_that_is_always_zero_is_no_probability() {
    let result = reference(
        "iterations = 1000\ninputs.fire.bernoulli.p = 1e-6\nmetrics = { loss = '1e9 * fire', fire = 'fire' }",
    );
    let metrics = &result.variants[0].metrics;
    assert_eq!((metrics["loss"].is_probability, metrics["loss"].high), (false, None));
    assert!(metrics["fire"].is_probability && metrics["fire"].high.is_some());
}

#[test]
fn variants_that_are_the_same_let_a_tournament_end() {
    let file = building("iterations = 1e9\nstrategy = 'tournament'", 0.2, 100.0)
        + "variants = { twin.inputs.premium = 0, dear.inputs.premium = 500 }";
    let result = reference(&file);
    assert_eq!((result.stopped, result.winner), (Some(Stopped::Decided), None));
    assert!(result.iterations < 5000);
}

#[test]
fn without_probes_nothing_is_decided_below_the_floor() {
    let file = |more: &str| {
        building(&format!("iterations = 1e6\ntarget_error = '50%'\nprobes = false\n{more}"), 0.0, 0.0)
    };
    let result = reference(&file(""));
    assert_eq!((result.iterations, result.probes), (1500, 0));
    assert_near(result.variants[0].unseen_chance, 0.002, 1e-5);
    assert_eq!(reference(&file("rarest_event = 1e-4")).iterations, 30_000);
}

#[test]
fn probes_and_finds_do_not_depend_on_the_chunks() {
    let intent = intent(
        &building("iterations = 3000", 0.001, 1e6).replace("fire *", "(upkeep > 6400) * 1e7 + fire *"),
    );
    let chunk = |start, end| Chunk::new(vec![0], start..end);
    let mut merged = Report::default();
    for (start, end) in [(77, 3000), (0, 1), (30, 77), (1, 30)] {
        let bytes = simulate(&intent, &chunk(start, end)).encode();
        merged.merge(Report::decode_for(&bytes, &intent, &chunk(start, end)).unwrap(), &intent);
    }
    assert_eq!(merged.encode(), simulate(&intent, &chunk(0, 3000)).encode());
}

#[test]
fn a_loss_that_shows_only_after_the_race_takes_the_win_back() {
    let file = building("iterations = 1e6\nstrategy = 'tournament'\nprobes = false", 0.0005, 1e7) + INSURED;
    let taken_back = seeds(20, &file).filter(|result| result.stopped == Some(Stopped::Undecidable));
    let taken_back: Vec<_> = taken_back.collect();
    // The race misses the fire about half the time, and the finalists then meet it about half the time.
    assert!(taken_back.len() >= 2);
    for result in taken_back {
        assert_eq!((result.winner, result.variants[1].tied_with_best), (None, Some(true)));
        assert_contains(&result.why_no_winner.unwrap(), "rarest_event");
    }
}

#[test]
fn provisional_figures_wait_for_the_probes() {
    let planner = Planner::new(Arc::new(intent(&building("iterations = 3000", 1e-6, 1e9))));
    let partial = simulate(planner.intent(), &Chunk::new(vec![0], 1000..3000));
    let cost = &planner.provisional(partial).variants[0].metrics["cost"];
    assert_eq!((cost.error, cost.withheld.unwrap().cause), (None, Doubt::NotProbed));
}
