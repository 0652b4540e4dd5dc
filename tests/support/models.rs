//! Users' models, for tests to run.

use std::path::Path;

use tokio::process::Command;

use super::{Folder, Process, example, until};

/// A job whose model is `model.py`, with the output `y`. `more` goes into `[model]`.
pub(crate) fn command_job(iterations: u64, more: &str) -> String {
    format!(
        "iterations = {iterations}\ninputs.x.uniform = {{ min = 0, max = 1 }}\n[model]\nkind = 'command'\n\
         command = ['python3', 'model.py']\nfiles = ['model.py']\noutputs = ['y']\n{more}"
    )
}

/// A script that runs `body` for each iteration `i` with input `x`, and then answers with `y`.
pub(crate) fn python(body: &str) -> String {
    format!(
        "import json, os, random, subprocess, sys, time\nfor line in sys.stdin:\n    request = json.loads(line)\n    \
         i, x = request['iteration'], request['inputs']['x']\n    y = x\n    {}\n    print(json.dumps({{'y': y}}))\n",
        body.replace('\n', "\n    ")
    )
}

pub(crate) fn with_script(iterations: u64, more: &str, script: &str) -> Folder {
    Folder::with_job(&command_job(iterations, more)).and("model.py", script)
}

/// A folder whose script notes its [`starts`].
pub(crate) fn with_counted_script(file: &str, script: &str) -> Folder {
    let folder = Folder::with_job(file);
    let script = format!("open({:?}, 'a').write('.')\n{script}", folder.path().join("starts"));
    folder.and("model.py", script)
}

pub(crate) fn starts(folder: &Folder) -> u64 {
    folder.path().join("starts").metadata().unwrap().len()
}

/// A job whose model is `model.wasm`, with the output `y`. `more` goes into `[model]`.
pub(crate) fn wasm_job(iterations: u64, more: &str) -> String {
    format!(
        "iterations = {iterations}\ninputs.x = 2\n[model]\nkind = 'wasm'\nmodule = 'model.wasm'\noutputs = ['y']\n{more}"
    )
}

/// A module whose `simulate` is `body`.
pub(crate) fn module(body: &str) -> Vec<u8> {
    let text = format!(
        r#"(module
            (import "muster" "input" (func $input (param i32) (result f64)))
            (import "muster" "output" (func $output (param i32 f64)))
            (import "muster" "iteration" (func $iteration (result i64)))
            (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
            (memory (export "memory") 1)
            (data (i32.const 16) "\18\00\00\00\05\00\00\00hello")
            (global $calls (mut f64) (f64.const 0))
            (func $simulate (export "simulate") {body}))"#
    );
    wat::parse_str(text).unwrap()
}

/// Builds the Rust example into `folder`, as its job file says to.
pub(crate) async fn build_wasm_example(folder: &Path) {
    let job = std::fs::read_to_string(example("wasm/job.toml")).unwrap();
    std::fs::write(folder.join("job.toml"), &job).unwrap();
    std::fs::copy(example("wasm/model.rs"), folder.join("model.rs")).unwrap();
    let arguments = job.lines().find_map(|line| line.strip_prefix("#   rustc ")).unwrap().split(' ');
    let sysroot = std::env::var("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS").unwrap_or_default();
    let built = Process::run(
        Command::new("rustc").args(arguments).args(sysroot.split_whitespace()).current_dir(folder),
    )
    .await;
    assert_eq!(built.code, Some(0), "{built:?}");
}

/// A script's line that starts a grandchild in a session of its own, notes both pids in `note`, and hangs.
pub(crate) fn hang_with_a_runaway(note: &Path) -> String {
    format!(
        "child = subprocess.Popen(['sleep', '600'], start_new_session=True)\n\
         open({note:?}, 'w').write(f'{{os.getpid()}} {{child.pid}} {{os.getcwd()}}\\n')\ntime.sleep(600)"
    )
}

pub(crate) async fn runaway_starts(note: &Path) {
    until("the model to start", async || {
        std::fs::read_to_string(note).is_ok_and(|text| text.ends_with('\n'))
    })
    .await;
}

/// Waits until the script, its runaway and its scratch folder are all gone.
pub(crate) async fn runaway_ends(note: &Path) {
    let text = std::fs::read_to_string(note).unwrap();
    let [script, runaway, scratch] = text.trim().split(' ').collect::<Vec<_>>()[..] else { panic!("{text}") };
    let is_gone =
        |pid: &str| nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid.parse().unwrap()), None).is_err();
    until("the model to end", async || is_gone(script) && is_gone(runaway) && !Path::new(scratch).exists())
        .await;
    std::fs::remove_file(note).unwrap();
}
