//! Where a command model takes its randomness from.

use std::collections::BTreeSet;

use crate::support::models::{command_job, python, starts, with_counted_script, with_script};
use crate::support::{Finished, Folder, assert_contains};

const SEEDS_ITSELF: &str = "import random\nown = random.Random(7)\n";

fn holding_back(script: &str) -> String {
    script.replace("in sys.stdin:", "in sys.stdin.readlines():")
}

async fn run_on(folder: &Folder, threads: &str) -> Finished {
    folder.muster(&["run", "job.toml", "--json", "--threads", threads]).await
}

#[tokio::test]
async fn a_program_that_seeds_itself_is_stopped() {
    for body in [
        "y = own.random()",
        "y = 1000 * x + own.gauss(0, 1)",
        "y = own.random() < 0.5",
        "y = own.random() < 0.02",
        "y = x + 50 * (own.random() < 0.002)",
        "y = own.random() * random.Random(request['seed']).random()",
        "y = sum(own.random() for _ in range(1 + request['seed'] % 7))",
        "y = own.random() if i % 2 == 0 else None",
        "if own.random() < 0.05: y = None",
    ] {
        let folder = with_script(20_000, "", &format!("{SEEDS_ITSELF}{}", python(body)));
        for threads in ["1", "4"] {
            let stopped = run_on(&folder, threads).await;
            stopped.assert_fails(1, "the program seeds itself");
            assert_contains(&stopped.stderr, "the request's `seed`");
            assert_eq!(stopped.stdout, "", "{body}");
        }
    }
}

#[tokio::test]
async fn it_is_stopped_in_a_tiny_job_in_one_variant_and_when_it_holds_back() {
    let script = format!("{SEEDS_ITSELF}{}", python("y = own.random() if x > 1 else x"));
    let always = script.replace("x > 1", "True");
    let tolerant = format!("tolerated_failures = 0.5\n{}", command_job(100, ""));
    for folder in [
        with_script(2, "", &always),
        with_script(100, "", &always.replace("own.random()", "own.random() < 0.5")),
        with_script(300, "[variants.v]\ninputs.x = 2", &script),
        with_script(50, "timeout_secs = 5\n[schedule]\nchunk_iterations = 1", &holding_back(&always)),
        Folder::with_job(&tolerant).and("model.py", &always),
    ] {
        folder.run().await.assert_fails(1, "the program seeds itself");
    }
}

#[tokio::test]
async fn sound_programs_go_on_at_the_cost_of_few_starts() {
    for (before, body, starts_max) in [
        ("", "y = random.Random(request['seed32']).random() < 0.01", 1),
        ("", "y = random.random()", 5),
        ("", "y = random.random() < 0.01", 13),
        ("own = None\n", "own = own or random.Random(request['seed']); y = own.random()", 9),
        ("calls = 0\n", "calls += 1; y = calls", 13),
        ("root = 1.0\n", "while abs(root * root - x) > 1e-6: root = (root + x / root) / 2\ny = root", 13),
    ] {
        let folder = with_counted_script(&command_job(3000, ""), &format!("{before}{}", python(body)));
        assert_eq!(folder.result().await.iterations, 3000, "{body}");
        assert!(starts(&folder) <= starts_max, "{body}");
    }
}

#[tokio::test]
async fn seed32_is_short_distinct_shared_by_variants_and_keyed_by_the_job() {
    let seeds = async |job_seed: u64| {
        let file = format!("seed = {job_seed}\n{}", command_job(1000, "[variants.v]\ninputs.x = 2"));
        let folder = Folder::with_job(&file).and("model.py", python("y = request['seed32']"));
        let samples = folder.muster(&["samples", "job.toml"]).await;
        let last_field = |line: &str| line.rsplit(',').next().unwrap().parse::<u32>().unwrap();
        samples.output().lines().skip(1).map(last_field).collect::<Vec<_>>()
    };
    let first = seeds(1).await;
    assert_eq!(first[..1000], first[1000..]);
    let both: BTreeSet<_> = first.into_iter().chain(seeds(2).await).collect();
    assert!(both.len() == 2000 && both.last() < Some(&(1 << 31)));
}
