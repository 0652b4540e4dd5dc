//! What the table says of a result.

use muster_engine::JobResult;
use nix::sys::signal::Signal;

use crate::support::models::{command_job, python};
use crate::support::{Folder, Process, assert_contains, job, muster, reference, until};

const NOISE: &str = "inputs.z.normal = { mean = 0, std_dev = 1 }";

async fn table(file: &str) -> String {
    Folder::with_job(file).muster(&["run", "job.toml"]).await.output().to_owned()
}

/// The filled cells of the first row that has `name` in one.
#[track_caller]
fn row<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let cells =
        |line: &'a str| Vec::from_iter(line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()));
    let found = table.lines().map(cells).find(|cells| cells.contains(&name));
    found.unwrap_or_else(|| panic!("no row for {name} in:\n{table}"))
}

fn first_number(cell: &str) -> f64 {
    cell.split(' ').next().unwrap().parse().unwrap_or_else(|_| panic!("{cell:?} starts with no number"))
}

#[tokio::test]
async fn a_quantile_has_the_digits_of_its_own_bounds_however_wide_the_spread() {
    let text = table(&format!(
        "iterations = 400_000\n{NOISE}\ninputs.fee.choice = {{ values = [37.5, 90000], weights = [19, 1] }}\n\
         metrics.paid = 'fee'\nmetrics.wild = '7.3 * exp(2.5 * z)'\nmetrics.gauge = '25 + z / 1000'"
    ))
    .await;
    assert_eq!(row(&text, "paid")[3..6], ["37.5", "37.5", "90000"]);
    let median = row(&text, "wild")[4];
    assert!((first_number(median) - 7.3).abs() < 0.15 && median.len() <= 4, "{text}");
    let lower = row(&text, "gauge")[3];
    assert!(lower.starts_with("24.998") && lower.len() > 6, "{text}");
}

#[tokio::test]
async fn no_event_is_an_upper_bound_and_only_a_truth_value_is_a_probability() {
    let text = table(&format!(
        "iterations = 1000\n{NOISE}\nmetrics.never = 'z > 5'\nmetrics.amount = 'if(z > 0, 1, 0)'"
    ))
    .await;
    assert_eq!(row(&text, "never")[1], "0 (0 to 0.0037)");
    assert_eq!(row(&text, "never").last(), Some(&"true or false"));
    assert!(row(&text, "amount").last().unwrap().contains('█'), "{text}");
}

#[tokio::test]
async fn a_withheld_interval_says_why_and_what_would_do() {
    let file = format!(
        "iterations = 500\n{NOISE}\ninputs.flood.bernoulli.p = 0.0001\ninputs.damage = 3e7\n\
         metrics.cost = '800 + 10 * z + flood * damage'\nvariants.dyke.inputs.damage = 1e7\nsensitivity.damage = 1e6"
    );
    let text = table(&file).await;
    let result = reference(&file);
    let needed = result.variants[0].metrics["cost"].withheld.unwrap().iterations_needed.unwrap();
    let expected = format!("~800 [rare draws: needs {needed} iterations]");
    assert_eq!(row(&text, "cost")[1].replace(',', ""), expected);
    assert_contains(row(&text, "dyke").last().unwrap(), "rare draws: needs");
    assert_contains(row(&text, "damage")[1], "[rare draws: needs");
    assert!(!text.contains('±') && !text.contains("best"), "{text}");
    assert_contains(&text.replace(',', ""), &format!(" iterations and {} probes;", result.probes));
}

#[tokio::test]
async fn a_mean_with_invalid_iterations_is_said_to_be_of_the_valid_ones() {
    let file = format!(
        "iterations = 20_000\n{NOISE}\nmetrics.whole = 'z'\nmetrics.root = 'sqrt(z + 2)'\nmetrics.high = 'root > 1.5'"
    );
    let text = table(&file).await;
    let result = reference(&file);
    assert!(!row(&text, "whole")[1].contains("valid"), "{text}");
    assert_contains(row(&text, "root")[1], "[valid iterations only]");
    assert_contains(row(&text, "high")[1], ") [valid iterations only; bounds cover the invalid]");
    let tally = &result.variants[0].invalid_reasons[0];
    assert_eq!(row(&text, &tally.reason)[..2], [tally.count.to_string(), tally.first_iteration.to_string()]);
}

#[tokio::test]
async fn a_programs_reasons_stay_text_and_its_unseen_events_are_owned_up_to() {
    let script =
        python("if i % 10 == 3:\n    print(json.dumps({'error': 'no \\x1b[2Jroot\\nfound'}))\n    continue");
    let folder = Folder::with_job(&command_job(200, "")).and("model.py", script);
    let text = folder.muster(&["run", "job.toml"]).await.output().to_owned();
    let tally = text.lines().find(|line| line.contains("root")).unwrap();
    assert!(tally.trim_start().starts_with("20 ") && tally.ends_with("found"), "{text}");
    assert!(!text.contains('\x1b'), "{text:?}");
    let odds = text.split_once("rarer than 1 in ").unwrap().1.split_once(" may have been missed").unwrap().0;
    let chance = folder.result().await.variants[0].unseen_chance.unwrap();
    assert!((0.9..=1.0 + 1e-9).contains(&(first_number(odds) * chance)), "{text}");
}

#[tokio::test]
async fn a_tournament_without_a_winner_says_why_first_and_calls_nothing_best() {
    let file = format!(
        "iterations = 50_000\nstrategy = 'tournament'\n{NOISE}\ninputs.shift = 1.5\n\
         metrics.y = 'ln(z + shift)'\nsweep.inputs.shift = [2, -50]"
    );
    let text = table(&file).await;
    let why = reference(&file).why_no_winner.unwrap();
    assert_eq!(text.lines().next(), Some(why.as_str()));
    assert_eq!(text.matches(&why).count(), 1);
    assert_contains(&text, "cannot be decided");
    assert_eq!(row(&text, "shift=-50").last(), Some(&"no valid iteration"));
    assert!(!text.replace(&why, "").contains("best"), "{text}");
}

#[tokio::test]
async fn a_tournaments_rows_add_up() {
    let file = format!(
        "iterations = 200_000\nstrategy = 'tournament'\n{NOISE}\ninputs.aim = 3\n\
         metrics.score = '-(z - aim)^2'\nsweep.inputs.aim = [0, 0.3, 1, 2]"
    );
    let text = table(&file).await;
    let result = reference(&file);
    let best = row(&text, "aim=0");
    let baseline = row(&text, "baseline");
    assert_eq!((best[0], best.last()), ("1", Some(&"best")));
    let gap = first_number(baseline[2]) - first_number(best[2]);
    assert!((first_number(baseline[3]) - gap).abs() < 0.02, "{text}");
    assert!((first_number(best[3]) + gap).abs() < 0.02, "{text}");

    // Its own mean is of other iterations, so the gap alone stands in its row.
    let dropped = &result.variants[3];
    let cells = row(&text, "aim=1");
    assert_eq!(cells.len(), 5, "{text}");
    assert!((first_number(cells[2]) - dropped.gap_to_best.unwrap().mean.unwrap()).abs() < 0.01, "{text}");
    assert_eq!(cells[4].replace(',', ""), format!("dropped after {}", dropped.dropped_after.unwrap()));
}

#[tokio::test]
async fn equal_variants_are_tied_and_neither_is_best() {
    let text = table(&job(2000, "objective = 'margin'\nvariants.twin.inputs.strength.normal.mean = 5")).await;
    assert_eq!(row(&text, "baseline").last(), Some(&"tied for the lead"));
    assert!(!text.contains("best"), "{text}");
}

#[tokio::test]
async fn whole_numbers_get_a_bar_each_and_tiny_values_a_histogram() {
    let text = table(&format!(
        "iterations = 200_000\n{NOISE}\ninputs.u.uniform = {{ min = 0, max = 1 }}\n\
         metrics.slot = 'floor(100 * u) + 1'\nmetrics.even = '2 * floor(3 * u)'\nmetrics.tiny = '1e-10 * (5 + z)'"
    ))
    .await;
    let bars = |name| Vec::from_iter(row(&text, name).last().unwrap().split(' '));
    assert_eq!((bars("slot")[0], bars("slot")[1].chars().count(), bars("slot")[2]), ("1", 100, "100"));
    assert_eq!(row(&text, "even").last(), Some(&"0 █ █ █ 4"));
    let tiny = bars("tiny");
    assert!(tiny[0].ends_with("e-10") && tiny[1].starts_with('▁') && tiny[1].contains("▇█"), "{text}");
}

#[tokio::test]
async fn a_sweep_without_an_objective_shows_every_variant_and_metric_in_order() {
    let text = table(&format!(
        "iterations = 500\n{NOISE}\ninputs.k = 0\nmetrics.up = 'k + z'\nmetrics.down = 'z - k'\n\
         sweep.inputs.k = {{ from = 1, to = 30, steps = 30 }}"
    ))
    .await;
    assert_eq!(row(&text, "variant")[1..3], ["up (95%)", "down (95%)"]);
    for k in 1..=30 {
        let cells = row(&text, &format!("k={k}"));
        assert_eq!((first_number(cells[1]).round(), first_number(cells[2]).round()), (k.into(), (-k).into()));
    }
}

#[tokio::test]
async fn a_cancelled_comparison_shows_every_variant_and_no_best() {
    let file = command_job(1_000_000_000, "[sweep]\ninputs.x.uniform.max = [2, 3, 4, 5, 6]");
    let folder = Folder::with_job(&file);
    let mark = folder.path().join("far");
    let folder = folder.and("model.py", python(&format!("if i == 2000: open({mark:?}, 'w')")));
    let mut run = Process::start(muster(folder.path()).args(["run", "job.toml", "--threads", "1"]));
    until("the job to get going", async || mark.exists()).await;
    run.signal(Signal::SIGINT);
    let text = run.finish().await.stdout;
    assert_contains(&text, "provisional");
    for max in 2..=6 {
        let mean = first_number(row(&text, &format!("x.uniform.max={max}"))[1].trim_start_matches('~'));
        assert!((mean / f64::from(max) - 0.5).abs() < 0.2, "{text}");
    }
    assert!(!text.contains("best"), "{text}");
}

#[tokio::test]
async fn the_worst_iteration_can_be_replayed() {
    for goal in ["maximize", "minimize"] {
        let folder = Folder::with_job(&job(1000, &format!("objective = 'margin'\ngoal = '{goal}'")));
        let text = folder.muster(&["run", "job.toml"]).await.stdout;
        let flags = text.lines().find_map(|line| line.split_once("shows it with ")).unwrap().1;
        let words = Vec::from_iter(["replay", "job.toml", "--json"].into_iter().chain(flags.split(' ')));
        let replay: serde_json::Value = folder.muster(&words).await.json();
        let result: JobResult = folder.result().await;
        let margin = &result.variants[0].metrics["margin"];
        assert_eq!(
            replay["metrics"]["margin"].as_f64(),
            if goal == "maximize" { margin.min } else { margin.max }
        );
    }
}
