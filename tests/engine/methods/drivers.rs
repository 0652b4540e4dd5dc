use muster_engine::{Estimated, Stopped};

use super::{answers, covers, percent, problem, results};
use crate::support::{assert_contains, assert_covers, assert_near, reference, refusal};

const NORMAL: &str = "normal = { mean = 0, std_dev = 1 }";

#[track_caller]
fn assert_index(index: impl Into<Option<Estimated>>, truth: f64) {
    let index = index.into().unwrap();
    assert_covers(index.low, index.high, truth);
    assert!(index.error.unwrap() < 0.05, "{index:?}");
}

/// `least` holds for each index by itself.
fn assert_coverage(iterations: u64, seeds: u64, least: f64) {
    for (name, truths) in answers().indices {
        let results = Vec::from_iter(results(&format!("iterations = {iterations}"), &problem(&name), seeds));
        for (input, (&first, &total)) in (1..).zip(truths.first.iter().zip(&truths.total)) {
            let drivers = || results.iter().map(|result| result.drivers[&format!("x{input}")]);
            let coverage = |indices: Vec<Estimated>, truth| {
                percent(
                    indices.iter().filter(|index| covers(index.low, index.high, truth)).count(),
                    indices.len(),
                )
            };
            let of_first = coverage(drivers().map(|driver| driver.first).collect(), first);
            let of_total = coverage(drivers().flat_map(|driver| driver.total).collect(), total);
            println!("| {name} | {iterations} | x{input} | {of_first:.1}% | {of_total:.1}% |");
            assert!(of_first.min(of_total) >= least, "x{input} of {name}: {of_first}% and {of_total}%");
        }
    }
}

#[test]
fn indices_have_honest_intervals() {
    assert_coverage(512, 30, 86.0);
}

#[test]
#[ignore = "takes minutes"]
fn indices_in_full() {
    [256, 1024].into_iter().for_each(|iterations| assert_coverage(iterations, 500, 93.0));
}

#[test]
fn a_design_goes_on_until_the_indices_are_as_sure_as_asked() {
    let until = |target: f64| {
        let result =
            reference(&format!("iterations = 1_000_000\ntarget_error = {target}\n{}", problem("g-function")));
        assert_eq!(result.stopped, Some(Stopped::TargetError));
        let indices = result.drivers.values().flat_map(|driver| [driver.first, driver.total.unwrap()]);
        assert!(indices.flat_map(|index| index.error).all(|error| error <= target));
        result.iterations
    };
    assert!(until(0.02) < until(0.001));
}

#[test]
fn an_ordinary_job_ranks_its_inputs_at_no_cost() {
    let result =
        reference(&format!("iterations = 10_000\n{}", problem("ishigami").replace("drivers = true", "")));
    assert_eq!(result.iterations, 10_000);
    assert_eq!(Vec::from_iter(result.drivers.keys()), ["x2", "x1", "x3"]);
    for (input, truth) in (1..).zip(&answers().indices["ishigami"].first) {
        let driver = result.drivers[&format!("x{input}")];
        assert_index(driver.first, *truth);
        assert_eq!(driver.total, None);
    }
}

#[test]
fn a_group_has_the_interactions_within_it() {
    let file = problem("ishigami").replace("drivers = true", "drivers.groups.odd = ['x1', 'x3']");
    let drivers = reference(&format!("iterations = 2048\n{file}")).drivers;
    assert_eq!(Vec::from_iter(drivers.keys()), ["odd", "x2"]);
    assert_index(drivers["odd"].first, 0.557589);
    assert_index(drivers["odd"].total, 0.557589);
}

/// The sum has a variance of 4. `a` alone explains 1.5 squared of that, and `b` leaves 0.75 of it open.
#[test]
fn a_correlated_input_explains_more_alone_than_it_adds_to_the_rest() {
    let file = format!(
        "iterations = 8192\ninputs.a.{NORMAL}\ninputs.b.{NORMAL}\ninputs.c.{NORMAL}
         correlations.a.b = 0.5\nmetrics.y = 'a + b + c'"
    );
    let drivers = reference(&format!("drivers = true\n{file}")).drivers;
    assert_index(drivers["a"].first, 0.5625);
    assert_index(drivers["a"].total, 0.1875);
    assert_index(drivers["c"].total, 0.25);
    assert_eq!([drivers["a"].is_correlated, drivers["c"].is_correlated], [true, false]);
    assert_index(reference(&file).drivers["b"].first, 0.5625);
}

#[test]
fn cut_and_discrete_inputs_have_their_shares() {
    let file = format!(
        "iterations = 4096\ndrivers = true\ninputs.cut = {{ {NORMAL}, min = -1, max = 2 }}
         inputs.count.poisson.mean = 2\ninputs.hit.bernoulli.p = 0.5\nmetrics.y = 'cut + count + if(hit, 2, 0)'"
    );
    let drivers = reference(&file).drivers;
    for (name, variance) in [("cut", 0.519763), ("count", 2.0), ("hit", 1.0)] {
        assert_index(drivers[name].total, variance / 3.519763);
    }
}

#[test]
fn invalid_runs_are_named_and_leave_the_ranking() {
    let file = format!(
        "iterations = 4096\ndrivers = true\ninputs.a.{NORMAL}\ninputs.b.{NORMAL}\nmetrics.y = '2 * a + b + 0 * sqrt(b + 2.5)'"
    );
    let result = reference(&file);
    assert_near(result.drivers["a"].first.mean, 0.8, 0.02);
    assert_contains(&result.warnings.concat(), "runs for `drivers` are invalid");
}

/// The fire has nearly all of the variance. It comes up in neither the first job nor the second's first iterations.
#[test]
fn a_rare_loss_leaves_no_other_input_sure_of_its_share() {
    let model =
        format!("inputs.x.{NORMAL}\ninputs.fire.bernoulli.p = 1e-5\nmetrics.y = 'x + if(fire, 1e6, 0)'");
    for rules in ["iterations = 4096", "iterations = 20_000_000", "iterations = 1024\ndrivers = true"] {
        let share = reference(&format!("{rules}\n{model}")).drivers["x"].first;
        assert!(share.low.is_none_or(|low| low < 1e-6), "{rules}: {share:?}");
    }
}

#[test]
fn an_input_that_is_drawn_by_another_is_marked() {
    let drivers = reference(
        "iterations = 2000\ninputs.count.poisson.mean = 10\nmetrics.y = 'loss'
         inputs.loss = { exponential = { rate = 1 }, sum_of = 'count' }",
    )
    .drivers;
    assert_covers(drivers["count"].first.low, drivers["count"].first.high, 0.5);
    assert!(drivers["loss"].is_correlated);
}

/// The deviation of the sum is 5, and rises by each part's deviation over 5.
#[test]
fn a_step_in_a_tolerance_says_what_tightening_it_buys() {
    let slopes = reference(
        "iterations = 200_000\nobjective = 'std_dev(y)'\nmetrics.y = 'wide + narrow'
         inputs.wide.normal = { mean = 10, std_dev = 4 }\ninputs.narrow.normal = { mean = 10, std_dev = 3 }
         [sensitivity]\nwide.std_dev = 0.1\n'narrow.std_dev' = 0.1",
    )
    .sensitivity;
    for (name, truth) in [("wide.std_dev", 0.8), ("narrow.std_dev", 0.6)] {
        assert_covers(slopes[name].low, slopes[name].high, truth);
        assert_near(slopes[name].slope, truth, 0.02);
    }
}

#[test]
fn mistakes_are_named() {
    let model = format!("iterations = 1000\ninputs.a.{NORMAL}\ninputs.fixed = 1\nmetrics.y = 'a * fixed'");
    for (line, expected) in [
        ("drivers.groups.all = ['a', 'b']", "unknown input `b`"),
        ("drivers.groups.all = ['fixed']", "`fixed` is not random"),
        ("drivers.groups = { one = ['a'], two = ['a'] }", "in the group `one` too"),
        ("drivers.groups.all = []", "at least one input"),
        ("sensitivity.a.std_dv = 0.1", "std_dev"),
        ("sensitivity.a.std_dev = 2", "with `a.std_dev` moved by -2"),
    ] {
        assert_contains(&refusal(&format!("{line}\n{model}")), expected);
    }
}
