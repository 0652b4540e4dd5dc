//! Objectives other than a mean, constraints, conditions and outcomes.

use muster_engine::{JobResult, Stopped};

use crate::support::{assert_covers, assert_near, reference};

/// The baseline has the lowest mean loss, and `hedged` the lightest tail.
fn hedging(rules: &str) -> JobResult {
    reference(&format!(
        "goal = 'minimize'\n{rules}\n\
         inputs = {{ z.normal = {{ mean = 0, std_dev = 1 }}, fee = 10, exposure = 3 }}\n\
         metrics = {{ loss = 'fee + exposure * z', held = 'exposure + 0.1 * z', ruined = 'loss > 14' }}\n\
         variants.half.inputs = {{ fee = 10.5, exposure = 2 }}\nvariants.hedged.inputs = {{ fee = 11, exposure = 1 }}"
    ))
}

#[test]
fn a_study_ranks_by_and_stops_on_any_figure() {
    for (objective, winner, of_hedged) in [
        ("quantile(loss, 0.99)", "hedged", 13.326_348),
        ("tail_mean(loss, 0.99)", "hedged", 13.665_214),
        ("std_dev(loss)", "hedged", 1.0),
        ("mean(loss) / mean(held)", "baseline", 11.0),
    ] {
        let precise = hedging(&format!("objective = '{objective}'\niterations = 1e8\ntarget_error = '0.3%'"));
        assert_eq!(precise.stopped, Some(Stopped::TargetError), "{objective}");
        assert_eq!(precise.winner.as_deref(), Some(winner), "{objective}");
        let figure = precise.variants[2].objective.unwrap();
        assert_covers(figure.low, figure.high, of_hedged);
        assert!(figure.error.unwrap() <= 0.003 * figure.mean.unwrap());

        let raced = hedging(&format!("objective = '{objective}'\niterations = 1e6\nstrategy = 'tournament'"));
        assert_eq!(raced.winner.as_deref(), Some(winner), "{objective}");
        assert_eq!(raced.stopped, Some(Stopped::Decided), "{objective}");
    }
}

/// The chances of ruin are 9.1%, 4.0% and 0.1%.
#[test]
fn the_cheapest_variant_that_is_safe_enough_wins() {
    for strategy in ["all", "tournament"] {
        let rules = format!("objective = 'loss'\niterations = 100_000\nstrategy = '{strategy}'");
        let result = hedging(&format!("{rules}\nsubject_to = 'ruined < 5%'"));
        assert_eq!(result.winner.as_deref(), Some("half"), "{strategy}");
        assert_eq!(result.variants[0].constraints[0].holds, Some(false));
    }
}

#[test]
fn if_every_variant_fails_none_wins_and_gaps_are_to_the_first() {
    let result = hedging("objective = 'held'\niterations = 100_000\nsubject_to = 'ruined < 0.01%'");
    assert_eq!((result.winner, result.variants[2].rank), (None, Some(1)));
    assert_near(result.variants[0].gap_to_best.unwrap().mean, 2.0, 1e-9);
}

#[test]
fn no_winner_is_named_while_a_cheaper_variant_may_be_safe() {
    let result = hedging("objective = 'loss'\niterations = 5000\nsubject_to = 'ruined < 4.006%'");
    assert_eq!(result.variants[1].constraints[0].holds, None);
    assert_eq!(result.winner, None);
}

#[test]
fn the_variant_closest_to_a_value_wins() {
    for strategy in ["all", "tournament"] {
        let result = reference(&format!(
            "iterations = 100_000\nstrategy = '{strategy}'\ngoal.closest_to = '50%'\nmetrics.wins = 'u < skill'\n\
             inputs = {{ u.uniform = {{ min = 0, max = 1 }}, skill = 0.2 }}\nsweep.inputs.skill = [0.4, 0.47, 0.55, 0.9]"
        ));
        let winner = result.variants.iter().find(|variant| Some(&variant.name) == result.winner.as_ref());
        assert_eq!(winner.unwrap().swept["inputs.skill"], 0.47);
    }
}

#[test]
fn a_condition_leaves_iterations_out_without_making_them_invalid() {
    let file = "iterations = 200_000\ninputs.z.normal = { mean = 0, std_dev = 1 }\n\
                metrics.y = { value = 'z', given = 'z > 1' }";
    let variant = &reference(file).variants[0];
    let metric = &variant.metrics["y"];
    assert_covers(metric.low, metric.high, 1.525_135);
    assert_near(Some(metric.left_out as f64 / 200_000.0), 0.841_345, 0.003);
    assert_eq!((variant.invalid, metric.invalid), (0, 0));
}

#[test]
fn every_metric_has_its_paired_delta() {
    let result = hedging("objective = 'ruined'\niterations = 100_000");
    for (name, truth) in [("loss", 1.0), ("held", -2.0), ("ruined", 0.001_350 - 0.091_211)] {
        let delta = result.variants[2].metrics[name].delta.unwrap();
        assert_near(delta.mean, truth, 1.75 * delta.error.unwrap() + 1e-12);
    }
}

#[test]
fn whole_numbers_get_a_table_of_outcomes() {
    let result = reference(
        "iterations = 200_000\ninputs.roll.dice = '2d6'\nmetrics = { y = 'roll', half = 'roll / 2' }",
    );
    let outcomes = &result.variants[0].metrics["y"].outcomes;
    assert_eq!(Vec::from_iter(outcomes.iter().map(|outcome| outcome.value)), Vec::from_iter(2..=12));
    let mut cumulative = 0.0;
    for outcome in outcomes {
        let chance = (6 - (outcome.value - 7).abs()) as f64 / 36.0;
        cumulative = f64::min(cumulative + chance, 1.0);
        assert_covers(Some(outcome.low), Some(outcome.high), chance);
        assert_covers(Some(outcome.cumulative_low), Some(outcome.cumulative_high), cumulative);
    }
    assert_eq!(result.variants[0].metrics["half"].outcomes, []);
}
