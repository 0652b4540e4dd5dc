//! Users' own models on a fleet.

use muster_engine::JobResult;
use muster_protocol::api::JobStatus;
use muster_protocol::{Hash, Problem};
use nix::sys::signal::Signal;
use reqwest::Method;

use crate::support::models::{
    build_wasm_example, command_job, hang_with_a_runaway, module, python, runaway_ends, runaway_starts,
    wasm_job,
};
use crate::support::{Process, ScriptedNode, Stack, assert_contains, example, job, until};

impl Stack {
    /// Runs `job.toml` here and on `nodes` nodes, all of which must take part.
    async fn assert_local_result(&self, nodes: i64) -> JobResult {
        let local: JobResult = self.cli(&["run", "job.toml", "--json"]).await.json();
        assert_eq!(self.cli(&["submit", "job.toml", "--json"]).await.json::<JobResult>(), local);
        assert_eq!(self.count("muster.contributions").await, nodes);
        local
    }
}

#[tokio::test]
async fn the_python_example_gives_the_local_digest_on_two_nodes() {
    let stack = Stack::start("").await;
    let _nodes = (stack.command_node("a").await, stack.command_node("b").await);
    for name in ["job.toml", "model.py"] {
        stack.write(
            name,
            std::fs::read_to_string(example("python").join(name)).unwrap().replace("20_000", "2000"),
        );
    }
    assert_eq!(stack.assert_local_result(2).await.winner.unwrap(), "faster");
}

#[tokio::test]
async fn the_wasm_example_gives_the_local_digest_on_two_nodes() {
    let stack = Stack::start("").await;
    let _nodes = (stack.node("a").await, stack.node("b").await);
    build_wasm_example(stack.home()).await;
    stack.write(
        "job.toml",
        std::fs::read_to_string(stack.home().join("job.toml")).unwrap().replace("50_000", "2000"),
    );
    assert_eq!(stack.assert_local_result(2).await.winner.unwrap(), "frugal");
}

#[tokio::test]
async fn a_tournament_stops_at_the_same_point_on_three_nodes_however_slow_its_good_outcomes() {
    let stack = Stack::start("").await;
    let _nodes =
        (stack.command_node("a").await, stack.command_node("b").await, stack.command_node("c").await);
    let sweep = "repeatable = true\n[sweep]\ninputs.x.uniform.max = [0.2, 0.9, 1.1, 1.2, 1.25]";
    stack.write("job.toml", format!("strategy = 'tournament'\n{}", command_job(1_000_000, sweep)));
    stack.write("model.py", python("y = x + random.Random(request['seed'] + int(x * 1e9)).gauss(0, 0.2)\nif y > 1.4: time.sleep(0.02)"));
    let result = stack.assert_local_result(3).await;
    assert_eq!(result.winner.unwrap(), "x.uniform.max=1.25");
    assert!(stack.count("muster.rounds").await > 3 && result.iterations < 100_000);
}

#[tokio::test]
async fn a_looping_hungry_or_trapping_module_costs_the_node_nothing() {
    let stack = Stack::start("").await;
    let _node = stack.node("node").await;
    for (body, more, message) in [
        ("(loop (br 0))", "fuel = 1e7", "used up its `fuel`"),
        ("(loop (br 0))", "fuel = 1e15\ntimeout_secs = 0.2", "ran past `timeout_secs`"),
        ("(loop (drop (memory.grow (i32.const 100))) (br 0))", "", "more than `memory_mb` (64)"),
        ("unreachable", "", "unreachable"),
        ("(call $simulate)", "", "call stack exhausted"),
        ("(drop (call $input (i32.const 5)))", "", "read input 5, of 1"),
    ] {
        stack.write("job.toml", wasm_job(100, more));
        stack.write("model.wasm", module(body));
        stack.cli(&["submit", "job.toml"]).await.assert_fails(1, message);
    }
    stack.write("job.toml", wasm_job(1, "fuel = 1e15\ntimeout_secs = 1e6"));
    stack.write("model.wasm", module("(loop (br 0))"));
    let endless = stack.cli(&["submit", "job.toml", "--detach"]).await.stdout.trim().parse().unwrap();
    stack.until_any("muster.claims WHERE status = 'live' AND iterations_done = 0").await;
    stack.api.cancel(endless).await;
    stack.api.assert_reference(stack.api.submit(&job(10, "")).await, &job(10, "")).await;
}

#[tokio::test]
async fn commands_run_only_on_their_owners_nodes_that_allow_them() {
    let stack = Stack::start("").await;
    let other = stack.owner("other").await;
    let mut strangers = stack.node_command("strangers");
    strangers.arg("--allow-commands").env("MUSTER_JOIN_TOKEN", stack.join_token(&other).await);
    let _unfit = (stack.start_node("strangers", &mut strangers).await, stack.node("unwilling").await);

    let id = stack.submit_script(&command_job(10, ""), &python("")).await;
    stack.api.result(stack.api.submit(&job(10, "")).await).await;
    assert_contains(&stack.api.job(id).await.waiting.unwrap(), "--allow-commands");
    let _fit = stack.command_node("fit").await;
    stack.api.result(id).await;

    let theirs =
        Process::run(stack.client(&["submit", "job.toml", "--detach"]).env("MUSTER_TOKEN", &other.token))
            .await;
    let replay = ["replay", theirs.stdout.trim(), "--iteration", "0", "--allow-commands"];
    stack.cli(&replay[..4]).await.assert_fails(2, "a program of other's");
    assert_eq!(stack.cli(&replay).await.code, Some(0));
}

#[tokio::test]
async fn a_cancel_and_the_nodes_own_death_end_the_whole_process_tree() {
    let stack = Stack::start("").await;
    let mut node = stack.command_node("node").await;
    let note = stack.home().join("note");
    let hanging = async || {
        let id = stack.submit_script(&command_job(1, ""), &python(&hang_with_a_runaway(&note))).await;
        runaway_starts(&note).await;
        id
    };
    stack.api.cancel(hanging().await).await;
    runaway_ends(&note).await;
    hanging().await;
    node.kill().await;
    runaway_ends(&note).await;
}

#[tokio::test]
async fn an_idle_slot_ends_a_finished_jobs_program() {
    let stack = Stack::start("").await;
    let _node = stack.command_node("node").await;
    let note = stack.home().join("note");
    let script = python(&hang_with_a_runaway(&note).replace("time.sleep(600)", ""));
    stack.api.result(stack.submit_script(&command_job(1, ""), &script).await).await;
    runaway_ends(&note).await;
}

#[tokio::test]
async fn files_go_by_hash_to_their_owner_and_to_nodes_that_need_them() {
    let stack = Stack::start("").await;
    let other = stack.owner("other").await;
    let bytes = module("");
    let hash = Hash::of(&bytes);
    let unrelated = Hash::of(b"unrelated");
    let file = wasm_job(1, &format!("[artifacts]\n'model.wasm' = '{hash}'"));
    let put = async |hash, body: &[u8]| {
        stack
            .api
            .request(Method::PUT, &format!("/v1/artifacts/{hash}"))
            .body(body.to_vec())
            .send()
            .await
            .unwrap()
            .status()
    };
    assert_eq!(put(hash, b"other bytes").await, 400);
    assert_eq!(put(hash, &vec![0; (64 << 20) + 1]).await, 413);
    assert_eq!(
        [put(hash, &bytes).await, put(hash, &bytes).await, put(unrelated, b"unrelated").await],
        [204; 3]
    );

    assert_eq!(
        other.request(Method::GET, &format!("/v1/artifacts/{hash}")).send().await.unwrap().status(),
        404
    );
    let refusal: Problem = other
        .request(Method::POST, "/v1/jobs")
        .body(file.clone())
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    assert_eq!((refusal.status, refusal.field.unwrap().as_str()), (422, "artifacts.\"model.wasm\""));

    let id = stack.api.submit(&file).await;
    let mut node = ScriptedNode::enrol(&stack.api, "node", 1).await;
    assert_eq!(node.get(&format!("/v1/jobs/{id}/artifacts/{hash}")).await.0, 404);
    node.heartbeat.engine_versions = vec!["wasm/1".into()];
    node.claims(1).await;
    assert_eq!(node.get(&format!("/v1/jobs/{id}/artifacts/{hash}")).await, (200, bytes));
    assert_eq!(node.get(&format!("/v1/jobs/{id}/artifacts/{unrelated}")).await.0, 404);
}

#[tokio::test]
async fn a_typo_does_not_occupy_the_fleet() {
    let stack = Stack::start("").await;
    let names: Vec<_> = (0..50).map(|number| format!("node-{number}")).collect();
    let _nodes = futures_util::future::join_all(names.iter().map(|name| stack.command_node(name))).await;

    let no_entry = wat::parse_str("(module)").unwrap();
    let hash = Hash::of(&no_entry);
    stack.api.request(Method::PUT, &format!("/v1/artifacts/{hash}")).body(no_entry).send().await.unwrap();
    let artifacts = format!("[artifacts]\n'model.wasm' = '{hash}'");
    for (more, field) in [("inputs = ['x', 'missing']", "model.inputs[1]"), ("", "model.module")] {
        let request = stack
            .api
            .request(Method::POST, "/v1/jobs")
            .body(wasm_job(1_000_000, &format!("{more}\n{artifacts}")));
        assert_eq!(request.send().await.unwrap().json::<Problem>().await.unwrap().field.unwrap(), field);
    }

    for typo in ["y = xx", "if i == 0: y = xx"] {
        let id = stack.submit_script(&command_job(1_000_000, ""), &python(typo)).await;
        stack.cli(&["watch", &id.to_string()]).await.assert_fails(1, "NameError: name 'xx' is not defined");
        let touched = format!(
            "(SELECT job_id, node_id FROM muster.claims UNION SELECT job_id, node_id FROM muster.reports) AS touched WHERE job_id = '{id}'"
        );
        assert!(stack.count(&touched).await <= 3);
    }
}

#[tokio::test]
async fn a_poison_iteration_is_named_and_its_neighbours_are_not_blamed() {
    let stack = Stack::start("").await;
    let mut steady = [stack.command_node("a").await, stack.command_node("b").await];
    let gate = stack.home().join("gate");
    let script = python(&format!(
        "time.sleep(0.002)\nwhile i == 4242 and not os.path.exists({gate:?}): time.sleep(0.05)\nif i == 4242: bytearray(1 << 30)"
    ));
    let id = stack.submit_script(&command_job(1_000_000, "memory_mb = 300"), &script).await;
    for _ in 0..20 {
        let mut restless = stack.command_node("restless").await;
        until("work for the restless node", async || stack.api.node("restless").await.claims > 0).await;
        restless.signal(Signal::SIGTERM);
        assert_eq!(restless.finish().await.code, Some(0));
    }
    std::fs::write(gate, "").unwrap();

    assert_eq!(stack.api.ended(id).await.status, JobStatus::Failed);
    let command = format!("muster replay {id} --iteration 4242");
    stack.cli(&["result", &id.to_string()]).await.assert_fails(1, &command);
    stack.cli(&command.split(' ').collect::<Vec<_>>()[1..]).await.assert_fails(1, "MemoryError");
    let failed = "muster.claims WHERE status = 'failed'";
    assert_eq!(stack.count(failed).await, 3);
    assert_eq!(
        stack.count(&format!("{failed} AND 4242 BETWEEN start_iteration AND end_iteration - 1")).await,
        3
    );
    assert!(steady.iter_mut().all(Process::is_running));
    assert_eq!(stack.count("muster.nodes WHERE strikes > 0").await, 0);
}

#[tokio::test]
async fn globs_variables_and_tolerated_crashes_give_the_local_digest_on_a_fleet() {
    let stack = Stack::start("").await;
    let _nodes = (stack.command_node("a").await, stack.command_node("b").await);
    let job = command_job(2000, "env.SCALE = 3").replace("files = ['model.py']", "files = ['*.py']");
    stack.write("job.toml", format!("tolerated_failures = '1%'\nschedule.chunk_iterations = 50\n{job}"));
    stack.write("scale.py", "import os\nSCALE = float(os.environ['SCALE'])");
    stack.write("model.py", python("import scale\ny = scale.SCALE / bool(i % 700)"));
    let variant = &stack.assert_local_result(2).await.variants[0];
    assert_eq!((variant.metrics["y"].mean, &variant.invalid_iterations), (Some(3.0), &vec![0, 700, 1400]));
}

#[tokio::test]
async fn a_program_that_seeds_itself_or_is_not_on_the_nodes_fails_its_job_with_the_reason() {
    let stack = Stack::start("").await;
    let _nodes = (stack.command_node("a").await, stack.command_node("b").await);
    let script = format!("import random\nrandom.seed(5)\n{}", python("y = x + random.random() * (i > 1000)"));
    let seeded = stack.submit_script(&command_job(5000, ""), &script).await;
    let stopped = stack.cli(&["watch", &seeded.to_string()]).await;
    stopped.assert_fails(1, "the program seeds itself");
    assert!(stack.api.job(seeded).await.progress.done > 0 && stopped.stdout.is_empty(), "{stopped:?}");

    let file = command_job(5, "").replace("python3", ".venv/bin/python").replace("files = ['model.py']", "");
    let absent = stack.api.submit(&file).await;
    stack.cli(&["watch", &absent.to_string()]).await.assert_fails(1, "a fleet's nodes do not");
}
