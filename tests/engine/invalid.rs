//! Invalid iterations neither win a comparison nor lose it.

use muster_engine::Stopped;

use crate::support::{assert_contains, reference};

const NOISE: &str = "inputs.z.normal = { mean = 0, std_dev = 1 }\n";

#[test]
fn an_amount_with_invalid_iterations_leaves_no_winner_whether_it_leads_or_lags() {
    for (strategy, stopped) in [("all", Stopped::Iterations), ("tournament", Stopped::Undecidable)] {
        for offset in [100, -100] {
            let result = reference(&format!(
                "iterations = 5000\nstrategy = '{strategy}'\n{NOISE}metrics.y = 'z'\n\
                 variants.gappy.metrics.y = '{offset} + sqrt(z + 1)'"
            ));
            assert_eq!((result.stopped, result.winner), (Some(stopped), None));
            assert_eq!(result.variants[1].tied_with_best, Some(true));
            assert_contains(&result.warnings[0], "no variant can win");
            assert_contains(&result.why_no_winner.unwrap(), "`gappy`");
        }
    }
}

#[test]
fn a_tournament_that_nobody_can_win_ends_soon_and_is_not_decided() {
    for objective in ["k * sqrt(z + 2)", "k * sqrt(z - 99)"] {
        let result = reference(&format!(
            "iterations = 1e9\nstrategy = 'tournament'\n{NOISE}inputs.k = 1\nmetrics.y = '{objective}'\n\
             sweep.inputs.k = [2, 3]"
        ));
        assert_eq!((result.stopped, result.winner), (Some(Stopped::Undecidable), None));
        assert!(result.iterations < 10_000);
    }
}

#[test]
fn a_variant_with_no_valid_iteration_is_never_best() {
    let result = reference(&format!(
        "iterations = 100\n{NOISE}metrics.y = 'ln(z - 99)'\nvariants.fine.metrics.y = 'z'"
    ));
    assert_eq!((result.variants[0].rank, result.variants[0].tied_with_best), (Some(2), Some(false)));
}

#[test]
fn a_probability_wins_only_if_it_does_however_its_invalid_iterations_fall() {
    // The baseline fails in half its iterations, and `other` in none of its valid ones.
    let with_invalid_below = |edge: f64| {
        reference(&format!(
            "iterations = 20_000\ngoal = 'minimize'\n{NOISE}metrics.fails = 'z > 0'\n\
             variants.other.metrics.fails = 'sqrt(z - {edge}) > 9'"
        ))
    };
    assert_eq!(with_invalid_below(-2.0).winner.as_deref(), Some("other"));
    let open = with_invalid_below(0.5);
    assert_eq!(open.winner, None);
    assert_contains(&open.why_no_winner.unwrap(), "could change the outcome");
}

#[test]
fn counting_failed_solves_as_rejects_brings_a_winner_back() {
    let result = reference(&format!(
        "iterations = 5000\nobjective = 'loss'\ngoal = 'minimize'\n{NOISE}inputs.margin = 1\n\
         metrics = {{ root = 'sqrt(z + margin)', loss = 'if(invalid(root), 10, 0)' }}\nvariants.safe.inputs.margin = 2"
    ));
    assert_eq!(result.winner.as_deref(), Some("safe"));
}
