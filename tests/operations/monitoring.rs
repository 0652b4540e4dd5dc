use std::collections::BTreeSet;
use std::fs::read_to_string;
use std::path::PathBuf;

use nix::sys::signal::Signal;
use serde_json::Value;
use tokio::process::Command;

use crate::support::{
    Process, Server, Stack, assert_contains, chunked_job, eventually, free_port, http, in_checkout, shared,
    until,
};

fn dashboards() -> Vec<PathBuf> {
    ["jobs", "fleet", "cost"].map(|name| in_checkout(&format!("grafana/dashboards/{name}.json"))).into()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

async fn get(server: &Server, path: &str, query: &[(&str, &str)]) -> Value {
    let response = http().get(server.url("http") + path).query(query).send().await.unwrap();
    response.json().await.unwrap_or_default()
}

/// With the settings that Compose gives it, hurried.
async fn prometheus(metrics: &str) -> Server {
    Server::start("prometheus", |command, port, folder| {
        let settings = read_to_string(in_checkout("grafana/prometheus.yml")).unwrap();
        std::fs::write(
            folder.join("prometheus.yml"),
            settings.replace("15s", "1s").replace("sentinel:9091", metrics),
        )
        .unwrap();
        std::fs::copy(in_checkout("grafana/alerts.yml"), folder.join("alerts.yml")).unwrap();
        command.args([
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            &format!("--web.listen-address=127.0.0.1:{port}"),
        ]);
    })
    .await
}

#[tokio::test]
async fn every_query_of_the_dashboards_and_alerts_gets_data_from_prometheus() {
    let metrics = format!("127.0.0.1:{}", free_port());
    let stack = Stack::start(&format!("--metrics-listen {metrics}")).await;
    let _node = stack.node("a").await;
    let prometheus = prometheus(&metrics).await;

    let rules = eventually("the rules to load", async || {
        Some(get(&prometheus, "/api/v1/rules", &[]).await["data"]["groups"][0]["rules"].clone())
            .filter(Value::is_array)
    });
    // An alert without its threshold gives a number, however well things are.
    let measure =
        |rule: &Value| rule["query"].as_str().unwrap().rsplit_once(['<', '>']).unwrap().0.to_owned();
    let mut queries = Vec::from_iter(items(&rules.await).map(measure));
    for path in dashboards() {
        let dashboard: Value = serde_json::from_str(&read_to_string(path).unwrap()).unwrap();
        let targets = items(&dashboard["panels"]).flat_map(|panel| items(&panel["targets"]));
        queries
            .extend(targets.map(|target| target["expr"].as_str().unwrap().replace("$__rate_interval", "1m")));
    }
    assert!(queries.len() > 40, "{queries:?}");

    let number = async |query: &str| {
        let answer = get(&prometheus, "/api/v1/query", &[("query", query)]).await;
        assert_eq!(answer["status"], "success", "{query}: {answer}");
        answer["data"]["result"][0]["value"][1].as_str()?.parse().ok().filter(|value: &f64| value.is_finite())
    };
    for query in &queries {
        until(query, async || {
            let has_data = number(query).await.is_some();
            if !has_data {
                stack.api.result(stack.api.submit(&chunked_job(2, 100)).await).await;
            }
            has_data
        })
        .await;
    }
    assert_eq!(number("muster_nodes{status='online'}").await, Some(1.0));
    assert!(number("muster_work_seconds_total{fate='used'}").await > Some(0.0));
}

#[tokio::test]
async fn each_alert_fires_on_its_fault_and_none_while_all_is_well() {
    let tested = Process::run(
        Command::new("promtool").args(["test", "rules"]).arg(in_checkout("grafana/alerts.test.yml")),
    )
    .await;
    assert_contains(tested.output(), "SUCCESS");
}

#[tokio::test]
async fn the_dashboards_pass_grafanas_schema() {
    let Some(schema) = shared("specs/grafana-dashboard.schema.json") else { return };
    const VALIDATE: &str = "import json, jsonschema, sys
schema, *files = (json.load(open(path)) for path in sys.argv[1:])
print(len([jsonschema.validate(file, schema) for file in files]))";
    let checked = Process::run(
        Command::new(in_checkout(".tools/python/bin/python"))
            .args(["-c", VALIDATE])
            .arg(schema)
            .args(dashboards()),
    )
    .await;
    assert_eq!(checked.output().trim(), "3");
}

#[tokio::test]
#[ignore = "Jaeger takes minutes to build"]
async fn a_job_is_one_trace_in_jaeger_and_the_logs_are_json() {
    let otlp = free_port();
    let local = || format!("127.0.0.1:{}", free_port());
    let jaeger = Server::start("all-in-one", |command, port, _| {
        command.env("OTEL_TRACES_SAMPLER", "always_off").args([
            format!("--query.http-server.host-port=127.0.0.1:{port}"),
            format!("--collector.otlp.http.host-port=127.0.0.1:{otlp}"),
        ]);
        let unused = [
            "admin.http",
            "query.grpc-server",
            "collector.otlp.grpc",
            "collector.grpc-server",
            "collector.http-server",
        ];
        command.args(unused.map(|listener| format!("--{listener}.host-port={}", local())));
    })
    .await;
    let flags = format!("--log-format json --otlp-url http://127.0.0.1:{otlp}");
    let stack = Stack::start(&flags).await;
    let mut node = stack.start_node("a", stack.node_command("a").args(flags.split(' '))).await;
    let id = stack.api.submit(&chunked_job(3, 100)).await;
    stack.api.result(id).await;
    node.signal(Signal::SIGTERM);

    let log = node.finish().await.stderr + &stack.sentinel.log();
    assert!(
        log.lines()
            .all(|line| serde_json::from_str::<Value>(line).is_ok_and(|line| line["message"].is_string())),
        "{log}"
    );
    let expected = [
        "node: run chunk",
        "sentinel: dispatch",
        "sentinel: result",
        "sentinel: store reports",
        "sentinel: submit",
    ];
    until("the whole trace", async || {
        let trace = get(&jaeger, &format!("/api/traces/{}", id.0.simple()), &[]).await["data"][0].clone();
        let service = |span: &Value| {
            trace["processes"][span["processID"].as_str().unwrap()]["serviceName"].as_str().unwrap()
        };
        let spans = BTreeSet::from_iter(
            items(&trace["spans"])
                .map(|span| format!("{}: {}", service(span), span["operationName"].as_str().unwrap())),
        );
        let roots = items(&trace["spans"]).filter(|span| items(&span["references"]).count() == 0).count();
        roots == 1 && spans.into_iter().eq(expected.map(|span| format!("muster-{span}")))
    })
    .await;
}
