//! The same bits on Linux, on Windows under Wine, and on ARM under qemu.

use muster_engine::JobResult;
use muster_protocol::JobId;
use serde_json::Value;
use walkdir::WalkDir;

use super::foreign::System;
use crate::engine::golden::{EVERYTHING, WASM_MODULE};
use crate::support::models::{build_wasm_example, command_job, python, wasm_job};
use crate::support::{Folder, Process, Stack, example, muster};

const SYSTEMS: [System; 2] = [System::Windows, System::Arm];

#[tokio::test]
#[ignore = "needs Wine and qemu"]
async fn the_golden_jobs_and_all_examples_give_the_native_result() {
    let folder = Folder::with_job(EVERYTHING).and("wasm.toml", wasm_job(100, ""));
    let folder = folder.and("model.wasm", wat::parse_str(WASM_MODULE).unwrap()).and("rust/job.toml", "");
    build_wasm_example(&folder.path().join("rust")).await;
    let mut calls =
        Vec::from(["job.toml", "wasm.toml", "rust/job.toml --set=iterations=300"].map(str::to_owned));
    for path in
        WalkDir::new(example("")).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path())
    {
        let path = path.display().to_string();
        let sizes = [("/combat/", 16), ("/physics/", 2), ("", 4096)];
        let (_, iterations) = sizes.into_iter().find(|(part, _)| path.contains(part)).unwrap();
        // Two releases of Python need not draw alike.
        let is_left_out = ["/wasm/", "/python/"].iter().any(|part| path.contains(part));
        if (path.ends_with(".toml") || path.ends_with(".simc")) && !is_left_out {
            calls.push(format!("{path} --set=iterations={iterations}"));
        }
    }
    for call in calls {
        let mut native = muster(folder.path());
        native.args(["run", "--json"]).args(call.split(' '));
        let expected: Value = Process::run(&mut native).await.json();
        for system in SYSTEMS {
            let found: Value = Process::run(&mut system.translate(&native)).await.json();
            assert!(found == expected, "{system:?} differs on {call}");
        }
        println!("{} {call}", expected["digest"]);
    }
}

#[tokio::test]
#[ignore = "needs Wine and qemu"]
async fn three_kinds_of_machine_share_a_job_of_each_model() {
    let stack = Stack::start("").await;
    let mut nodes = vec![stack.command_node("Linux").await];
    for system in SYSTEMS {
        let name = format!("{system:?}");
        nodes.push(
            stack
                .start_node(&name, &mut system.translate(stack.node_command(&name).arg("--allow-commands")))
                .await,
        );
    }
    stack.write("formula.toml", EVERYTHING);
    stack.write("wasm.toml", wasm_job(1, ""));
    stack.write("model.wasm", wat::parse_str(WASM_MODULE).unwrap());
    stack.write("command.toml", command_job(1, "repeatable = true"));
    stack.write("model.py", python("y += random.Random(request['seed']).random()"));
    let combat = example("combat/frost.simc").display().to_string();
    let physics = example("physics/die.toml").display().to_string();

    for file in ["formula.toml", "wasm.toml", "command.toml", &combat, &physics] {
        // A short job is over before the slow machines have finished a chunk.
        for iterations in (3..).map(|power| 4u64.pow(power)) {
            assert_eq!(stack.count("muster.claims WHERE status = 'failed'").await, 0);
            let size = format!("--set=iterations={iterations}");
            let local: JobResult = stack.cli(&["run", file, &size, "--json"]).await.json();
            let submitted =
                stack.cli(&["submit", file, &size, "--set=schedule.chunk_iterations=4", "--detach"]).await;
            let id: JobId = submitted.output().trim().parse().unwrap();
            assert_eq!(stack.api.result(id).await.digest, local.digest, "{file}");
            if stack.count(&format!("muster.contributions WHERE job_id = '{id}' AND chunks > 0")).await == 3 {
                println!("{iterations} iterations of {file} were shared by all three");
                break;
            }
        }
    }
}
