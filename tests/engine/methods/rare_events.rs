use muster_engine::{RareEvent, Stopped};

use super::{answers, covers, problem};
use crate::support::{assert_contains, assert_covers, assert_near, reference, refusal};

const NORMAL: &str = "normal = { mean = 0, std_dev = 1 }";
/// The chance of a normal score above 4.
const BEYOND_FOUR: f64 = 3.167124e-5;

fn event(file: &str) -> RareEvent {
    reference(&format!("iterations = 30_000\n{file}")).rare_event.unwrap()
}

fn of_two_normals(margin: &str) -> RareEvent {
    event(&format!("rare_event = 'g'\ninputs.a.{NORMAL}\ninputs.b.{NORMAL}\nmetrics.g = '{margin}'"))
}

#[track_caller]
fn assert_finds(event: &RareEvent, truth: f64) {
    assert_covers(event.low, event.high, truth);
    assert!(event.error.unwrap() < 0.2 * truth, "{event:?}");
}

#[test]
fn every_reference_problem_gets_its_probability() {
    for (name, truth) in answers().probabilities {
        let event = event(&problem(&name));
        assert_finds(&event, truth);
        assert!(event.runs <= 30_000, "{name} took {} runs", event.runs);
    }
}

#[test]
fn each_way_to_fail_is_found_with_its_share() {
    let ways = event(&problem("rp111")).ways;
    let corner =
        |way: &muster_engine::FailureWay| ["x1", "x2"].map(|name| way.inputs[name].as_f64().unwrap() > 0.0);
    assert_eq!(std::collections::BTreeSet::from_iter(ways.iter().map(corner)).len(), 4, "{ways:?}");
    ways.iter().for_each(|way| assert_near(Some(way.share), 0.25, 0.1));
}

#[test]
fn a_failure_that_the_margin_does_not_lead_to_is_found() {
    assert_finds(&of_two_normals("if(b < -4, -1, 4 - a)"), 2.0 * BEYOND_FOUR);
}

#[test]
fn a_target_stops_it_early() {
    let result = reference(&format!("iterations = 10_000_000\ntarget_error = '5%'\n{}", problem("rp107")));
    let event = result.rare_event.unwrap();
    assert_eq!(result.stopped, Some(Stopped::TargetError));
    assert!(event.error.unwrap() <= 0.05 * event.probability.unwrap() && event.runs < 100_000, "{event:?}");
}

#[test]
fn cut_discrete_and_correlated_inputs_are_steered() {
    let of =
        |inputs: &str, margin: &str| event(&format!("rare_event = 'g'\n{inputs}\nmetrics.g = '{margin}'"));
    assert_finds(&of(&format!("inputs.a = {{ {NORMAL}, min = 0 }}"), "4 - a"), 2.0 * BEYOND_FOUR);
    assert_finds(&of("inputs.a.binomial = { n = 20, p = 0.5 }", "19.5 - a"), 1.0 / 1_048_576.0);
    let correlated = format!("inputs.a.{NORMAL}\ninputs.b.{NORMAL}\ncorrelations.a.b = 0.5");
    assert_finds(&of(&correlated, "4 * sqrt(3) - a - b"), BEYOND_FOUR);
}

#[test]
fn what_cannot_fail_gets_an_upper_bound() {
    let event = of_two_normals("1 + a^2");
    assert_eq!([event.probability, event.low], [Some(0.0); 2]);
    assert!(event.high.is_some_and(|high| high > 0.0 && high < 0.01) && event.ways.is_empty(), "{event:?}");
}

#[test]
fn invalid_runs_never_hide_failures() {
    let event = of_two_normals("4 - a + 0 * sqrt(4 - b)");
    assert!(
        covers(event.low, event.high, 1.1 * BEYOND_FOUR) && covers(event.low, event.high, 1.8 * BEYOND_FOUR),
        "{event:?}"
    );
}

#[test]
fn an_interval_on_too_few_failures_is_withheld() {
    let result = reference(&format!(
        "iterations = 30_000\nrare_event = 'g'\ninputs.a.{NORMAL}\nmetrics.g = 'abs(a - 4) - 0.0003'"
    ));
    let event = result.rare_event.unwrap();
    assert!(event.withheld.is_some() && event.low.is_none() && event.high.is_none(), "{event:?}");
    assert_contains(&result.warnings.concat(), "has no interval");
}

#[test]
fn each_variant_gets_its_own_probability() {
    let result = reference(&format!(
        "iterations = 20_000\nrare_event = 'g'\ninputs.a.{NORMAL}\ninputs.limit = 4\nmetrics.g = 'limit - a'
         variants.stronger.inputs.limit = 5"
    ));
    for (variant, truth) in result.variants.iter().zip([BEYOND_FOUR, 2.866516e-7]) {
        assert_finds(variant.rare_event.as_ref().unwrap(), truth);
    }
}

#[test]
fn mistakes_are_named() {
    let model = format!("inputs.a.{NORMAL}\nmetrics.g = '4 - a'\nmetrics.fails = 'g < 0'\nobjective = 'g'");
    for (lines, expected) in [
        ("iterations = 9000\nrare_event = 'gg'", "did you mean `g`"),
        ("iterations = 9000\nrare_event = 'fails'", "name a margin"),
        ("iterations = 100\nrare_event = 'g'", "needs 2000 at least"),
        ("iterations = 9000\nrare_event = 'g'\ndrivers = true", "does not go with `rare_event`"),
    ] {
        assert_contains(&refusal(&format!("{lines}\n{model}")), expected);
    }
}
