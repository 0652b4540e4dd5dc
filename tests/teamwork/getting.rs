use std::path::Path;

use muster_engine::MODELS;
use muster_protocol::JobId;
use muster_protocol::source::{RestoredJob, Source, Submission};
use muster_source::{Contents, StoredJob};
use reqwest::Method;
use serde_json::json;
use walkdir::WalkDir;

use super::{SHOP, completed, digest_of};
use crate::support::models::{command_job, module, python, wasm_job};
use crate::support::{Stack, assert_contains, example, intent, read_job};

/// Into a folder of its own. Holds the job file to the job's digest, and gives its text.
async fn get_and_run(stack: &Stack, id: JobId) -> String {
    let folder = format!("got-{id}");
    let path = stack.cli(&["get", &id.to_string(), &folder]).await.output().trim().to_owned();
    let digest = digest_of(&stack.cli(&["run", &path, "--json"]).await);
    assert_eq!(Some(digest), stack.api.result(id).await.digest, "{path}");
    read(&stack.home().join(path))
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

#[tokio::test]
async fn each_kind_of_model_comes_back_as_it_was_written_and_gives_its_digest() {
    let stack = Stack::start("").await;
    let _node = stack.command_node("a").await;
    stack.write("model.py", python(""));
    stack.write("model.wasm", module("(call $output (i32.const 0) (call $input (i32.const 0)))"));
    stack.write("tasks.csv", "task;min;likely;max\ndig;1;2;4\n");
    stack.write("frost.simc", read(&example("combat/frost.simc")) + "\ntarget_error=0\niterations=3\n");
    let few = |name: &str| {
        let file = read(&example(name));
        let count = file.lines().find(|line| line.starts_with("iterations")).unwrap();
        file.replacen(count, "iterations = 3\nprobes = false", 1)
    };
    for (name, text) in [
        ("formula.toml", SHOP.to_owned()),
        (
            "sheet.toml",
            "iterations = 9\nestimates.cost.file = 'tasks.csv'\nmetrics.total = 'cost'".to_owned(),
        ),
        ("command.toml", command_job(3, "# Mine.").replace("['model.py']", "['*.py', 'command.toml']")),
        ("wasm.toml", wasm_job(3, "")),
        ("physics.toml", few("physics/die.toml")),
        ("frost.simc", read(&stack.home().join("frost.simc"))),
    ] {
        stack.write(name, &text);
        assert_eq!(get_and_run(&stack, completed(&stack, &["submit", name]).await).await, text);
        let changed = completed(&stack, &["submit", name, "--set", "seed=5"]).await;
        assert_contains(&get_and_run(&stack, changed).await, "seed = 5");
        let again = completed(&stack, &["rerun", &changed.to_string(), "--set", "seed=6"]).await;
        assert_contains(&get_and_run(&stack, again).await, "seed = 6");
    }
}

#[tokio::test]
async fn settings_and_extensions_are_written_in_among_the_comments() {
    let stack = Stack::start("").await;
    let _node = stack.node("a").await;
    stack.write("job.toml", SHOP);
    let id = completed(&stack, &["submit", "job.toml", "--set", "inputs.price=4"]).await;
    assert_eq!(get_and_run(&stack, id).await, SHOP.replace("price = 5", "price = 4"));
    let id =
        completed(&stack, &["rerun", &id.to_string(), "--set", "name=Stall", "--set", "schedule.priority=2"])
            .await;
    stack.cli(&["extend", &id.to_string(), "--iterations", "3000"]).await.output();
    let text = get_and_run(&stack, id).await;
    for kept in ["# A kiosk.\nname = \"Stall\"\niterations = 3000", "price = 4 # in euros", "priority = 2"] {
        assert_contains(&text, kept);
    }
    completed(&stack, &["rerun", &id.to_string(), "--set", "iterations=10"]).await;

    let from_sql =
        sqlx::query_scalar("SELECT muster.submit_job($1)").bind(SHOP).fetch_one(&stack.db).await.unwrap();
    for id in [from_sql, stack.api.submit(SHOP).await] {
        stack.api.result(id).await;
        assert_eq!(get_and_run(&stack, id).await, SHOP);
    }
    stack.cli(&["get", &id.to_string()]).await.assert_fails(2, "job.toml exists");
    assert_eq!(read(&stack.home().join("job.toml")), SHOP);
}

#[tokio::test]
async fn a_source_can_neither_misstate_its_job_nor_leave_its_folder() {
    let stack = Stack::start("").await;
    let submit = async |file_name: &str, text: &str| {
        let source = Some(Source {
            file_name: file_name.to_owned(),
            text: text.to_owned(),
            files: Default::default(),
        });
        let request =
            stack.api.request(Method::POST, "/v1/jobs").header("content-type", Submission::CONTENT_TYPE);
        request.json(&Submission { job: SHOP.to_owned(), source }).send().await.unwrap()
    };
    for name in ["../job.toml", "/job.toml", "a/job.toml", ".."] {
        assert_eq!(submit(name, SHOP).await.status(), 422, "{name}");
    }
    for text in [&SHOP.replace("270", "1"), "no job"] {
        let place = submit("job.toml", text).await.headers()["location"].to_str().unwrap().to_owned();
        let restored: RestoredJob = stack.api.get(&format!("{place}/source")).await;
        assert_eq!(intent(&restored.source.text).hash(), intent(SHOP).hash());
    }

    stack.write(".profile", "mine");
    let id = stack
        .submit_script(&command_job(3, "").replace("['model.py']", "['model.py', '.profile']"), "")
        .await;
    std::fs::remove_file(stack.home().join(".profile")).unwrap();
    stack.cli(&["get", &id.to_string()]).await.assert_fails(2, "hidden file .profile");
    stack.cli(&["get", &id.to_string(), "new"]).await.output();
}

fn written_anew(file: &str) -> Option<String> {
    let job = read_job(file).ok()?;
    let stored = StoredJob {
        intent: job.intent.canonical(),
        name: job.name.as_deref(),
        schedule: Some(job.schedule),
        metric_order: &job.metric_order,
        source: None,
        contents: &Contents::new(),
    };
    let text = stored.restore(MODELS).unwrap().source.text;
    let again = read_job(&text).unwrap_or_else(|error| panic!("{error} in:\n{text}"));
    assert_eq!(again.intent.canonical(), job.intent.canonical());
    assert_eq!((again.name, again.schedule, again.metric_order), (job.name, job.schedule, job.metric_order));
    Some(text)
}

#[test]
fn a_job_without_a_source_is_written_as_a_person_would() {
    let expected = "name = \"Shop\"\nseed = 0\niterations = 2000\ngoal = \"maximize\"\nstrategy = \"all\"\n\n[inputs]\n\
                    demand.normal = { mean = 100, std_dev = 20 }\nprice = 5\n\n[model]\nkind = \"formula\"\n\n[metrics]\n\
                    profit = \"price * min(demand, 90) - 270\"\nlost = \"max(demand - 90, 0)\"\n";
    assert_eq!(written_anew(SHOP).unwrap(), expected);
    let awkward = json!({
        "name": "a \"b\" \\ 'c' é", "seed": u64::MAX, "iterations": 5, "schedule": { "chunk_iterations": 2 },
        "inputs": { "x": 1e-300, "z": 1e300, "w": { "choice": { "values": Vec::from_iter(0..200) } } },
        "metrics": { "y": "x +\n z" }, "variants": { "a.b c": { "inputs": { "x": 2 } }, "same": {} },
    });
    written_anew(&awkward.to_string()).unwrap();
    let examples = WalkDir::new(example("")).into_iter().map(|entry| entry.unwrap().into_path());
    let jobs =
        examples.filter(|path| path.extension().is_some_and(|ending| ending == "toml" || ending == "simc"));
    assert!(jobs.filter_map(|path| written_anew(&read(&path))).count() >= 18);
}
