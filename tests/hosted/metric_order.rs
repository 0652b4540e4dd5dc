//! Metrics keep their job file's order on every way in, although the intent has them sorted.

use muster_engine::JobResult;

use crate::support::{Stack, read_job};

const TOML: &str = "iterations = 100\ninputs.x.uniform = { min = 0, max = 1 }\n\
                    [metrics]\nzulu = 'x'\nalpha = 'zulu + 1'\nmike = 'x > 0.5'";
const JSON: &str = r#"{ "metrics": { "zulu": "x", "alpha": "zulu + 1", "mike": "x > 0.5" },
                        "iterations": 100, "inputs": { "x": { "uniform": { "min": 0, "max": 1 } } } }"#;
const ORDER: [&str; 3] = ["zulu", "alpha", "mike"];

fn order(result: &JobResult) -> Vec<&str> {
    result.variants[0].metrics.keys().map(String::as_str).collect()
}

#[test]
fn the_order_of_metrics_is_the_files_and_no_part_of_the_intent() {
    let dotted = "metrics.mike = 'x > 0.5'\niterations = 100\nmetrics.zulu = 'x'\n\
                  inputs.x.uniform = { min = 0, max = 1 }\nmetrics.alpha = 'zulu + 1'";
    for (text, expected) in [(TOML, ORDER), (JSON, ORDER), (dotted, ["mike", "zulu", "alpha"])] {
        let job = read_job(text).unwrap();
        assert_eq!(job.metric_order, expected);
        assert_eq!(read_job(job.json()).unwrap().metric_order, expected);
        assert_eq!(job.intent.hash(), read_job(TOML).unwrap().intent.hash());
    }
}

#[test]
fn a_models_outputs_come_first_as_it_lists_them() {
    let text = "iterations = 1\nmetrics = { total = 'y + b', b = 'b', gap = 'y - b' }\n\
                model = { kind = 'command', command = ['model'], outputs = ['y', 'b'] }";
    assert_eq!(read_job(text).unwrap().metric_order, ["y", "b", "total", "gap"]);
}

#[tokio::test]
async fn metrics_keep_the_files_order_locally_and_on_a_fleet() {
    let stack = Stack::start("").await;
    let waiting = stack.api.submit(TOML).await;
    stack.execute("UPDATE muster.jobs SET method = method - 1").await;
    stack.until_any("muster.jobs WHERE generation = 1").await;
    let _node = stack.node("node").await;
    let mut results = vec![stack.api.result(waiting).await];

    for (text, sql) in [(TOML, "SELECT muster.submit_job($1)"), (JSON, "SELECT muster.submit_job($1::json)")]
    {
        stack.write("job", text);
        results.push(stack.cli(&["run", "job", "--json"]).await.json());
        results.push(stack.cli(&["submit", "job", "--json"]).await.json());
        results.push(stack.api.result(stack.api.submit(text).await).await);
        let id = sqlx::query_scalar(sql).bind(text).fetch_one(&stack.db).await.unwrap();
        results.push(stack.api.result(id).await);
    }
    for result in &results {
        assert_eq!((order(result), &result.digest), (ORDER.to_vec(), &results[0].digest));
    }

    let endless = stack.api.submit(&TOML.replace("100", "1e12")).await;
    stack.until_any(&format!("muster.reports WHERE job_id = '{endless}'")).await;
    let path = format!("/v1/jobs/{endless}/result");
    assert_eq!(order(&stack.api.get(&path).await), ORDER);
}
