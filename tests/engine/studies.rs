use muster_engine::{JobResult, Stopped};

use crate::support::{assert_contains, assert_near, example, intent, read_job, reference};

const NOISY: &str = "inputs.z.normal = { mean = 0, std_dev = 1 }\ninputs.k = 0\n";

fn ranks(result: &JobResult) -> Vec<(u32, bool)> {
    result.variants.iter().map(|variant| (variant.rank.unwrap(), variant.tied_with_best.unwrap())).collect()
}

#[test]
fn a_target_error_stops_the_whole_job_once_every_variant_meets_it() {
    let result = reference(&format!(
        "iterations = 1e9\ntarget_error = 0.01\n{NOISY}metrics.y = 'z'\nvariants.wide.inputs.z.normal.std_dev = 3"
    ));
    assert_eq!(result.stopped, Some(Stopped::TargetError));
    assert_eq!(result.variants[0].iterations, result.variants[1].iterations);
    assert_near(result.variants[1].metrics["y"].error, 0.009, 0.001);
}

#[test]
fn stopping_never_rests_on_zero_variance() {
    for rule in
        ["target_error = 0.5", "strategy = 'tournament'\nindifference = 0.5\nvariants.other.inputs.k = 1"]
    {
        let result =
            reference(&format!("iterations = 50_000\n{rule}\n{NOISY}metrics.y = '7 + 1000 * (z > 9 + k)'"));
        assert_eq!(
            (result.stopped, result.variants[0].iterations),
            (Some(Stopped::Iterations), 50_000),
            "{rule}"
        );
    }
}

#[test]
fn shared_streams_make_differences_far_sharper_than_means() {
    let result = reference(&format!(
        "iterations = 10_000\ngoal = 'minimize'\n{NOISY}metrics.y = 'z + k * z^2'\n\
         variants = {{ better.inputs.k = -0.001, twin.inputs.k = -0.001, worse.inputs.k = 0.001 }}"
    ));
    let delta = result.variants[1].delta.unwrap();
    assert_near(delta.mean, -0.001, 0.0001);
    assert!(delta.error.unwrap() < result.variants[1].metrics["y"].error.unwrap() / 300.0);
    assert_eq!((ranks(&result), result.winner), (vec![(3, false), (1, true), (2, true), (4, false)], None));
}

#[test]
fn a_beaten_baseline_runs_on_and_finalists_get_fresh_iterations() {
    let result = reference(&format!(
        "iterations = 1e6\nstrategy = 'tournament'\n{NOISY}metrics.y = 'z + k * z^2'\nsweep.inputs.k = [-1, 1, 2]"
    ));
    let [baseline, loser, _, best] = &result.variants[..] else { panic!() };
    assert_eq!((result.stopped, result.winner.as_deref()), (Some(Stopped::Decided), Some("k=2")));
    assert_eq!((baseline.iterations, best.fresh_iterations), (best.iterations, Some(1024)));
    assert!(loser.iterations < 1024 && loser.fresh_iterations.is_none());
    assert!(best.metrics["y"].min_iteration.unwrap() >= best.iterations - 1024);
    assert_eq!(ranks(&result), [(3, false), (4, false), (2, false), (1, true)]);
}

#[test]
fn the_newsvendor_tournament_finds_the_known_best_order() {
    let result = reference(&std::fs::read_to_string(example("newsvendor.toml")).unwrap());
    assert_eq!(result.stopped, Some(Stopped::Decided));
    assert!(result.iterations < 102 * 4_000_000 / 50);
    assert_eq!(
        result.variants.iter().find(|variant| variant.name == "baked=111").unwrap().tied_with_best,
        Some(true)
    );
    assert_near(result.sensitivity["cost"].slope, -100.0, 1e-9);
}

#[test]
fn a_sweep_expands_lists_and_grids() {
    let file = format!("iterations = 2\n{NOISY}metrics.y = 'z + k'\n[sweep]\n");
    let small = intent(&format!(
        "{file}inputs.z.normal.mean = [1, 2]\ninputs.k = {{ from = -0.1, to = 0.3, steps = 5 }}"
    ));
    let names: Vec<_> = small.variant_names().collect();
    assert_eq!(names[..3], ["baseline", "k=-0.1,z.normal.mean=1", "k=-0.1,z.normal.mean=2"]);
    assert_eq!((names[3], names[10]), ("k=0,z.normal.mean=1", "k=0.3,z.normal.mean=2"));

    let grid = |steps| {
        format!(
            "{file}inputs.k = {{ from = 1, to = 100, steps = 100 }}\ninputs.z.normal.mean = {{ from = 0, to = 1, steps = {steps} }}"
        )
    };
    let large = reference(&grid(100));
    assert_eq!((large.variants.len(), large.variants[10_000].rank), (10_001, Some(1)));
    assert_contains(&read_job(&grid(201)).unwrap_err().to_string(), "20000 variants");
}

#[test]
fn a_study_that_cannot_work_is_refused_by_name() {
    for (more, expected) in [
        ("target_error = '1%'\nmetrics.other = 1", "target_error: needs `objective`"),
        ("target_error = '1'", "a percentage with a decimal point"),
        ("objective = 'yy'", "did you mean `y`"),
        ("strategy = 'tournament'", "needs `[variants]`"),
        ("indifference = 1", "needs `strategy"),
        ("sensitivity.kk = 1", "sensitivity.kk: unknown input"),
        ("variants.baseline.inputs.k = 1", "choose another name"),
        ("variants.v.metrics.new = '1'", "variants.v.metrics.new: unknown metric"),
        ("sweep.inputs.k = [1, 1]", "two variants would be named `k=1`"),
        ("sweep.inputs.z.normal.std_dev = [1, -1]", "sweep.inputs.z.normal.std_dev: must be 0 or more"),
    ] {
        let error = read_job(&format!("iterations = 9\n{NOISY}metrics.y = 'z'\n{more}")).unwrap_err();
        assert_contains(&error.to_string(), expected);
    }
}
