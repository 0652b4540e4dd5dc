//! Sobol's points, drivers and rare events, for each kind of model and on a fleet.

use muster_engine::JobResult;
use muster_protocol::{Completion, Outcome};
use serde_json::Value;

use crate::accounts::node_of;
use crate::support::models::{module, python};
use crate::support::{
    Folder, ScriptedNode, Stack, assert_contains, assert_covers, eventually, example, intent, job, reference,
    wasm32_digests,
};

const METHODS: [&str; 3] = [
    "iterations = 1024\nsampling = 'sobol'",
    "iterations = 256\ndrivers = true",
    "iterations = 3000\nrare_event = 'g'",
];
/// In each model `y` is `x`, so the margin is below zero beyond a score of 4.
const STUDY: &str = "objective = 'g'\ninputs.x.normal = { mean = 0, std_dev = 1 }\nmetrics.g = '4 - y'";
const MODELS: [&str; 4] = [
    "metrics.y = 'x'",
    "[model]\nkind = 'command'\ncommand = ['python3', 'model.py']\nfiles = ['model.py']\noutputs = ['y']",
    "[model]\nkind = 'wasm'\nmodule = 'model.wasm'\noutputs = ['y']",
    "metrics.y = 'ball.x'\n[model]\nkind = 'physics'\nduration = 0.02\nstep = 0.01
     bodies.ball = { shape.ball.radius = 1, position = ['x', 0, 0] }",
];
const RARE: &str = "rare_event = 'margin'";

#[tokio::test]
async fn each_method_gives_each_model_its_answer_locally_and_on_a_fleet() {
    let stack = Stack::start("").await;
    let _nodes = [stack.command_node("a").await, stack.command_node("b").await];
    stack.write("model.py", python("pass"));
    stack.write("model.wasm", module("(call $output (i32.const 0) (call $input (i32.const 0)))"));
    for model in MODELS {
        for method in METHODS {
            stack.write("job.toml", format!("{method}\nschedule.chunk_iterations = 211\n{STUDY}\n{model}"));
            let local: JobResult = stack.cli(&["run", "job.toml", "--json"]).await.json();
            assert_eq!(stack.cli(&["submit", "job.toml", "--json"]).await.json::<JobResult>(), local);
            let margin = &local.variants[0].metrics["g"];
            match (&local.rare_event, local.drivers["x"].total) {
                (Some(event), _) => assert_covers(event.low, event.high, 3.167124e-5),
                (_, Some(total)) => assert_covers(total.low, total.high, 1.0),
                _ => assert!(margin.error.is_some_and(|error| error < 0.04), "{model}: {margin:?}"),
            }
        }
    }
}

#[tokio::test]
async fn a_tab_has_the_same_digests() {
    let files = ["asian-option.toml", "ishigami.toml", "cantilever.toml"];
    let files = files.map(|name| std::fs::read_to_string(example(name)).unwrap());
    let native = Vec::from_iter(files.iter().flat_map(|file| reference(file).digest));
    assert_eq!(wasm32_digests(&files).await, native);
}

#[tokio::test]
async fn a_way_to_fail_replays_from_the_file_and_from_the_job() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    let file = job(20_000, RARE);
    stack.write("job.toml", &file);
    let id = stack.api.submit(&file).await;
    let way = stack.api.result(id).await.rare_event.unwrap().ways.remove(0);
    for source in ["job.toml", &id.to_string()] {
        let shown: Value =
            stack.cli(&["replay", source, "--json", "--iteration", &way.iteration.to_string()]).await.json();
        assert!(shown["metrics"]["margin"].as_f64().unwrap() < 0.0, "{shown}");
        assert_eq!(shown["inputs"]["load"], way.inputs["load"]);
    }
}

#[tokio::test]
async fn extended_jobs_have_receipts_that_hold() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    for method in ["sampling = 'sobol'", "objective = 'margin'\ndrivers = true", RARE] {
        let id = stack.api.submit(&job(4096, method)).await;
        stack.api.result(id).await;
        let extended: JobResult =
            stack.cli(&["extend", &id.to_string(), "--iterations", "16384", "--json"]).await.json();
        assert_eq!(stack.cli(&["receipt", &id.to_string(), "-o", "r"]).await.code, Some(0));
        let said: Value = stack.cli(&["verify", "r", "--recompute", "all", "--json"]).await.json();
        assert_eq!(said["result"]["digest"].as_str(), extended.digest.as_deref(), "{method}");
    }
}

#[tokio::test]
async fn steered_chunks_pass_their_audits_and_must_name_their_steering() {
    let stack = Stack::start("").await;
    let user = stack.owner("user").await;
    let mut stranger = node_of(&stack, &stack.owner("guest").await, "stranger").await;
    let file = job(4000, &format!("{RARE}\nschedule = {{ strangers = true, audit = 1.0 }}"));
    let id = user.submit(&file).await;
    let _auditor = stack.start_node("auditor", stack.node_command("auditor").arg("--audit-only")).await;
    let mut steered = 0;
    loop {
        let offered = async || {
            let has_ended = user.job(id).await.status.has_ended();
            if has_ended { Some(None) } else { stranger.beat(&[]).await.claims.pop().map(Some) }
        };
        let Some(claim) = eventually("a claim, or the end", offered).await else { break };
        let done = ScriptedNode::work(&claim, &intent(&file));
        if !claim.steering.is_empty() {
            let unsteered = Completion { steering_hash: Vec::new(), ..done.clone() };
            assert_eq!(stranger.complete(&unsteered).await, Outcome::Refused);
            steered += 1;
        }
        assert_eq!(stranger.complete(&done).await, Outcome::Accepted);
    }
    let audit = user.assert_digest(id, &file).await.audit;
    assert!(steered > 1 && audit.strangers_share == 1.0 && audit.unaudited_share == 0.0, "{audit:?}");
}

#[tokio::test]
async fn the_command_line_shows_what_each_method_found() {
    let folder = Folder::empty();
    let said = async |verb: &str, name: &str| {
        folder.muster(&[verb, &example(name).to_string_lossy()]).await.output().to_owned()
    };
    assert_contains(&said("check", "four-uniforms.toml").await, "try it: `sampling = \"sobol\"`");
    assert_contains(&said("run", "ishigami.toml").await, "with its interactions");
    assert_contains(&said("run", "cantilever.toml").await, "chance that margin < 0");
    for (name, columns) in [("ishigami.toml", "x3_total_low"), ("cantilever.toml", "rare_event_low")] {
        assert_contains(
            folder.muster(&["run", "--csv", &example(name).to_string_lossy()]).await.output(),
            columns,
        );
    }
}
