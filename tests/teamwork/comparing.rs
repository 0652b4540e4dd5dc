use std::sync::Arc;

use muster_engine::{Compared, FigureChange, Pairing, Planner, figure_changes};
use muster_source::Diff;
use serde_json::json;

use super::{SHOP, completed};
use crate::support::{Stack, assert_contains, assert_covers, intent, setting, simulate, until};

fn planned(file: &str) -> Planner {
    let mut planner = Planner::new(Arc::new(intent(file)));
    while let Some(round) = planner.round() {
        planner.advance(simulate(planner.intent(), &round.whole()));
    }
    planner
}

fn changes(before: &str, after: &str) -> Vec<FigureChange> {
    let planners = [before, after].map(planned);
    let results = planners.each_ref().map(Planner::result);
    let side = |at: usize| Compared {
        result: &results[at],
        seed: planners[at].intent().seed(),
        planner: Some(&planners[at]),
    };
    figure_changes(side(0), side(1))
}

/// Two jobs over a standard normal `x` and a uniform `u`, and how far one figure truly moves.
struct Case {
    name: &'static str,
    jobs: [&'static str; 2],
    figure: &'static str,
    truth: f64,
    /// Added to the second job's.
    seed: u64,
}

const fn case(name: &'static str, jobs: [&'static str; 2], figure: &'static str, truth: f64) -> Case {
    Case { name, jobs, figure, truth, seed: 0 }
}

/// Each job is its metric, its iterations, and perhaps more keys.
#[rustfmt::skip]
const CASES: &[Case] = &[
    case("a skewed mean",        ["exp(x);2000;", "exp(1.1 * x);2000;"], "y", 0.182_530_938_185_645),
    case("opposite draws",       ["x;1000;", "1 - x;1000;"], "y", 1.0),
    case("more iterations",      ["x;500;", "x + 1;4000;"], "y", 1.0),
    case("beyond the kept ones", ["x + u;20000;", "x + 2 * u;20000;"], "y", 0.5),
    case("a probability",        ["u < 0.1;2000;", "u < 0.11;2000;"], "y", 0.01),
    case("a rare difference",    ["x;2000;", "x + 20 * (u < 0.002);2000;"], "y", 0.04),
    case("a quantile",           ["x;2000;", "1.1 * x;2000;"], "quantile(y, 0.95)", 0.164_485_362_695_147),
    case("a deviation",          ["x;2000;", "x + u;2000;"], "std_dev(y)", 0.040_832_999_733_066),
    case("even points",          ["exp(u);1024;sampling = 'sobol'", "exp(u) + u * u;1024;sampling = 'sobol'"], "y", 1.0 / 3.0),
    case("points and draws",     ["u;1024;sampling = 'sobol'", "2 * u;1024;"], "y", 0.5),
    Case { seed: 1 << 32, ..case("other seeds", ["x;1000;", "x + 1;1000;"], "y", 1.0) },
];

fn change_in(case: &Case, seed: u64) -> FigureChange {
    let file = |job: &str, seed: u64| {
        let [metric, iterations, more] = Vec::from_iter(job.split(';'))[..] else { panic!("{job}") };
        format!(
            "seed = {seed}\niterations = {iterations}\n{more}\ninputs.x.normal = {{ mean = 0, std_dev = 1 }}\n\
             inputs.u.uniform = {{ min = 0, max = 1 }}\nmetrics.y = '{metric}'"
        )
    };
    let all = changes(&file(case.jobs[0], seed), &file(case.jobs[1], seed + case.seed));
    all.into_iter().find(|change| change.figure == case.figure).unwrap()
}

#[test]
fn intervals_of_changes_cover_the_truth() {
    let seeds = setting("DIFF_SEEDS", 60);
    for case in CASES {
        let intervals =
            (0..seeds).map(|seed| change_in(case, seed).change).filter_map(|it| it.low.zip(it.high));
        let covered = Vec::from_iter(intervals.map(|(low, high)| (low..=high).contains(&case.truth)));
        let missed = covered.iter().filter(|&&covers| !covers).count();
        println!("{}: {} intervals of {seeds}, {missed} missed", case.name, covered.len());
        let allowed = 0.05 * seeds as f64;
        assert!(missed as f64 <= allowed + 3.0 * allowed.sqrt(), "{}: {missed}", case.name);
        assert!(case.name == "a rare difference" || covered.len() as u64 > seeds / 2, "{}", case.name);
    }
}

#[test]
fn shared_draws_narrow_an_interval_and_others_do_not() {
    let width = |change: &FigureChange| change.change.error.unwrap() / change.after.error.unwrap();
    let paired = change_in(&CASES[3], 1);
    assert!(paired.pairing == Pairing::Paired && width(&paired) < 0.3, "{paired:?}");
    let apart = change_in(&CASES[10], 1);
    assert!(apart.pairing == Pairing::Independent && (1.3..1.5).contains(&width(&apart)), "{apart:?}");
}

#[tokio::test]
async fn jobs_and_archives_compare_alike_and_pruned_ones_more_loosely() {
    let stack = Stack::start("--retention-secs 3600").await;
    let _node = stack.node("a").await;
    stack.write("job.toml", SHOP);
    let before = completed(&stack, &["submit", "job.toml"]).await.to_string();
    let after = completed(&stack, &["rerun", &before, "--set=inputs.price=5.01"]).await.to_string();
    stack.cli(&["run", "job.toml", "--save=first"]).await.output();
    stack.cli(&["rerun", "first", "--set=inputs.price=5.01", "--save=second"]).await.output();

    let diff =
        async |before: &str, after: &str| stack.cli(&["diff", before, after, "--json"]).await.json::<Diff>();
    let paired = diff(&before, &after).await;
    assert_eq!(json!(paired.changes), json!([{ "key": "inputs.price", "before": 5, "after": 5.01 }]));
    let profit = paired.figures[0].change;
    // 0.01 × (90 − 20 × (φ(0.5) − 0.5 × Φ(−0.5)))
    assert_covers(profit.low, profit.high, 0.860_440_7);
    assert!(profit.low > Some(0.0));
    assert_eq!(diff("first", "second").await, paired);
    assert_eq!(diff("first", &after).await, paired);
    assert_contains(stack.cli(&["diff", &before, &after]).await.output(), "higher (paired)");

    stack.execute("UPDATE muster.jobs SET finished_at = finished_at - interval '2 hours'").await;
    until("pruning", async || stack.count("muster.jobs WHERE pruned_at IS NULL").await == 0).await;
    let loose = diff(&before, &after).await;
    assert_eq!((loose.figures[0].change.mean, loose.figures[0].pairing), (profit.mean, Pairing::WorstCase));
    assert!(loose.figures[0].change.low < Some(0.0));
    assert_contains(&loose.warnings[0], "no longer has its reports");

    let unfinished = stack.api.submit(&SHOP.replace("2000", "1e14")).await.to_string();
    stack.cli(&["diff", &before, &unfinished]).await.assert_fails(1, "only completed jobs");
}
