use muster_engine::JobResult;

use crate::support::numpy::{Answer, EXAMPLES, job_file};
use crate::support::{Stack, reference, wasm32_digests};

#[tokio::test]
async fn each_example_gives_what_numpy_does_locally_and_hosted() {
    let stack = Stack::start("").await;
    let _nodes = (stack.node("a").await, stack.node("b").await);
    for name in EXAMPLES {
        let path = job_file(name).to_string_lossy().into_owned();
        let local: JobResult = stack.cli(&["run", &path, "--json"]).await.json();
        assert_eq!(stack.cli(&["submit", &path, "--json"]).await.json::<JobResult>(), local, "{name}");
        Answer::of(name, local.iterations).await.assert_agrees_with(&local.variants[0]);
    }
}

#[tokio::test]
async fn a_tab_gets_the_digests_of_a_node() {
    let shortened = |name: &str| {
        let file = std::fs::read_to_string(job_file(name)).unwrap();
        let is_count = |line: &str| line.starts_with("iterations");
        let lines = file.lines().map(|line| if is_count(line) { "iterations = 5000" } else { line });
        Vec::from_iter(lines).join("\n")
    };
    let mut files = Vec::from(["reinsurance", "retirement", "epidemic", "loot"].map(shortened));
    files.push(
        "iterations = 5000\ncopula.t.df = 4\ncorrelations.a.b = 0.4\nrank_correlations.b.c = 0.3\n\
         objective = 'tail_mean(y, 0.95)'\nmetrics.y = 'a + b + c + d + f + g'\nvariants.v.inputs.a.pert.max = 5\n[inputs]\n\
         a.pert = { min = 0, mode = 1, max = 4 }\nb.gamma = { p10 = 3, p90 = 20, max = 50 }\nc.poisson.mean = 4\n\
         d.dice = '4d6kh3'\nf.metalog = { p10 = 3, p50 = 8, p90 = 20 }\ng.inverse_gaussian = { mean = 'b', shape = 2 }"
            .to_owned(),
    );
    let expected = Vec::from_iter(files.iter().map(|file| reference(file).digest.unwrap()));
    assert_eq!(wasm32_digests(&files).await, expected);
}
