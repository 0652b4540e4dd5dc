//! Measures what the intervals and ties claim, over many seeds. `docs/users/reference/honesty.md` quotes what they print.

use muster_engine::{JobResult, MetricSummary, Stopped};

use crate::support::reference;

fn runs(seeds: u64, file: &str) -> impl Iterator<Item = JobResult> {
    (0..seeds).map(move |seed| reference(&format!("seed = {seed}\n{file}")))
}

fn covers(metric: &MetricSummary, truth: f64) -> bool {
    (metric.low.unwrap()..=metric.high.unwrap()).contains(&truth)
}

/// Variants with these means, whose noises have deviation 1 and are uncorrelated, so pairing cannot help.
fn study(rule: &str, means: impl Iterator<Item = f64>) -> String {
    let mut file = format!(
        "{rule}\nmetrics.y = 'mean + z * sqrt(2) * cos(2 * pi * wave * u)'\n\
         inputs.z.normal = {{ mean = 0, std_dev = 1 }}\ninputs.u.uniform = {{ min = 0, max = 1 }}\n"
    );
    for (mean, wave) in means.zip(1..) {
        let variant = if wave == 1 { String::new() } else { format!("variants.v{wave:03}.") };
        file += &format!("{variant}inputs.mean = {mean}\n{variant}inputs.wave = {wave}\n");
    }
    file
}

#[test]
#[ignore = "takes a minute"]
fn coverage_holds_when_stopping_early() {
    const SEEDS: u64 = 2000;
    // The counts are those of a plain t interval, which costs the least and trusts whatever it has seen.
    let cases = [
        ("normal", "normal = { mean = 1, std_dev = 1 }", 1.0, ["10%", "5%", "2%"], [1024, 1732, 10_593]),
        (
            "lognormal, σ = 1",
            "lognormal = { mu = 0, sigma = 1 }",
            libm::exp(0.5),
            ["10%", "5%", "2%"],
            [1036, 3052, 18_330],
        ),
        ("1-in-1,000 event", "bernoulli.p = 0.001", 0.001, ["100%", "50%", "25%"], [8357, 25_912, 73_164]),
    ];
    println!("| metric | `target_error` | mean iterations and probes | covered |");
    for (name, distribution, truth, targets, plain_counts) in cases {
        for (target, plain_count) in targets.into_iter().zip(plain_counts) {
            let file = format!(
                "iterations = 1e9\ntarget_error = '{target}'\ninputs.x.{distribution}\nmetrics.x = 'x'"
            );
            let mut covered = 0;
            let mut iterations = 0;
            for result in runs(SEEDS, &file) {
                assert_eq!(result.stopped, Some(Stopped::TargetError));
                covered += u64::from(covers(&result.variants[0].metrics["x"], truth));
                iterations += result.iterations + result.probes;
            }
            let percent = 100.0 * covered as f64 / SEEDS as f64;
            println!("| {name} | {target} | {} | {percent:.2}% |", iterations / SEEDS);
            assert!(percent >= 93.5, "{name} at {target}: {percent}%");
            assert!(iterations / SEEDS <= 2 * plain_count, "{name} at {target}");
        }
    }
}

#[test]
#[ignore = "takes a minute"]
fn stopping_on_a_peek_rarely_names_a_winner_among_equals() {
    for rule in ["iterations = 20_000\nstrategy = 'tournament'", "iterations = 1e9\ntarget_error = 0.03"] {
        let winners =
            runs(1000, &study(rule, [0.0, 0.0].into_iter())).filter(|result| result.winner.is_some()).count();
        println!("{winners} of 1000 runs name a winner between two equal variants, with {rule:?}");
        assert!(winners <= 70);
    }
}

#[test]
#[ignore = "takes a minute"]
fn obvious_losers_cost_little_and_true_ties_show_as_ties() {
    const SEEDS: u64 = 200;
    let mean = |position: usize| match position {
        100 | 250 | 499 => 1.0,
        _ if position % 10 == 5 && position < 470 => 0.5 + position as f64 / 1100.0,
        _ => -1.0 - position as f64 / 500.0,
    };
    let file = study("iterations = 20_000\nstrategy = 'tournament'", (0..500).map(mean));
    let mut all_tied = 0;
    let mut covered = 0;
    let mut most_iterations = 0;
    for result in runs(SEEDS, &file) {
        let is_tied = |position: usize| result.variants[position].tied_with_best == Some(true);
        all_tied += u64::from(is_tied(100) && is_tied(250) && is_tied(499));
        assert!((0..500).all(|position| mean(position) > 0.8 || !is_tied(position)));
        let leader = result.variants.iter().position(|variant| variant.rank == Some(1)).unwrap();
        covered += u64::from(covers(&result.variants[leader].metrics["y"], mean(leader)));
        most_iterations = most_iterations.max(result.iterations + result.probes);
    }
    let share = most_iterations as f64 / (500.0 * 20_000.0);
    println!(
        "of {SEEDS} runs, {all_tied} tie all three best and {covered} cover the leader's mean; at most {share} of brute force"
    );
    assert!(share <= 0.05 && all_tied >= SEEDS * 95 / 100);
    // Two standard errors below 95%.
    assert!(covered >= SEEDS * 92 / 100);
}

#[test]
#[ignore = "takes a minute"]
fn a_winners_interval_covers_its_true_mean() {
    const SEEDS: u64 = 1000;
    let mean = |position: usize| if position == 7 { 0.25 } else { 0.0 };
    let mut winners = 0;
    let mut covered = 0;
    for result in runs(SEEDS, &study("iterations = 1e6\nstrategy = 'tournament'", (0..20).map(mean))) {
        assert_eq!((result.stopped, result.winner.as_deref()), (Some(Stopped::Decided), Some("v008")));
        winners += 1;
        covered += u64::from(covers(&result.variants[7].metrics["y"], mean(7)));
    }
    println!("{covered} of {winners} winners' intervals cover their true mean");
    assert!(covered * 1000 >= winners * 935);
}

#[test]
#[ignore = "takes a minute"]
fn the_first_of_twenty_equals_is_not_flattered_by_its_luck() {
    let leads =
        |result: &JobResult| result.variants.iter().position(|variant| variant.rank == Some(1)).unwrap();
    let results = runs(1000, &study("iterations = 600\nstrategy = 'tournament'", [0.0; 20].into_iter()))
        .collect::<Vec<_>>();
    let covered =
        results.iter().filter(|result| covers(&result.variants[leads(result)].metrics["y"], 0.0)).count();
    println!("{covered} of 1000 leaders among equals cover their true mean");
    assert!(covered >= 935);
}

#[test]
fn paired_deltas_and_slopes_cover_their_truth() {
    let file = "iterations = 500\ninputs.x.normal = { mean = 1, std_dev = 1 }\ninputs.k = 1\nmetrics.y = 'k * x^2'\n\
                variants.double.inputs.k = 2\nsensitivity.x = 0.1";
    let mut deltas = 0;
    let mut slopes = 0;
    for result in runs(1000, file) {
        let delta = result.variants[1].delta.unwrap();
        let slope = result.sensitivity["x"];
        deltas += u32::from((delta.mean.unwrap() - 2.0).abs() <= delta.error.unwrap());
        slopes += u32::from((slope.low.unwrap()..=slope.high.unwrap()).contains(&2.0));
    }
    println!("of 1000 runs, {deltas} cover the true delta and {slopes} the true slope");
    assert!((930..=970).contains(&deltas) && (930..=970).contains(&slopes));
}
