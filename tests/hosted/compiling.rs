//! WebAssembly modules that are valid, and costly to compile or to validate.

use std::fs;

use muster_protocol::JobId;
use nix::unistd::Pid;
use tokio::process::Command;

use crate::support::models::{module, wasm_job};
use crate::support::{Folder, Process, Stack, assert_contains, eventually, until};

const END: u8 = 0x0b;
const I32: u8 = 0x7f;
const NO_LOCALS: &[u8] = &[0];

/// In LEB128. These modules are too large to parse from text.
fn number(value: usize) -> Vec<u8> {
    match value {
        0..0x80 => vec![value as u8],
        _ => [vec![value as u8 | 0x80], number(value >> 7)].concat(),
    }
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&number(bytes.len()), bytes].concat()
}

/// `count` functions with the same locals and code. Type 1 has `results` results.
fn assemble(count: usize, body: &[&[u8]], results: usize) -> Vec<u8> {
    let types = [&[2, 0x60, 0, 0, 0x60, 0], &*sized(&vec![I32; results])].concat();
    let code = [number(count), sized(&[body.concat(), vec![END]].concat()).repeat(count)].concat();
    let sections = [
        [vec![1], sized(&types)],
        [vec![3], sized(&sized(&vec![0; count]))],
        [vec![7], sized(b"\x01\x08simulate\0\0")],
        [vec![10], sized(&code)],
    ];
    [b"\0asm\x01\0\0\0".to_vec(), sections.concat().concat()].concat()
}

/// Nothing but empty loops.
fn slow_module() -> Vec<u8> {
    assemble(40, &[NO_LOCALS, &[0x03, 0x40, END].repeat(20_000)], 0)
}

/// The compiler keeps a table of locals by blocks.
fn hungry_module() -> Vec<u8> {
    const LOCALS: usize = 50_000;
    let writes = Vec::from_iter((0..LOCALS).flat_map(|local| [vec![0x41, 0, 0x21], number(local)].concat()));
    assemble(1, &[&[1], &number(LOCALS), &[I32], &[0x02, 0x40, END].repeat(20_000), &writes], 0)
}

/// Branches to a block of `results` results, which the validator checks one by one.
fn branching_module(results: usize, last: &[u8]) -> Vec<u8> {
    let values = [0x41, 0].repeat(results + 1);
    let branches = [vec![0x0e], sized(&[0; 50_000]), vec![0, END]].concat();
    assemble(100, &[NO_LOCALS, &[0x02, 1], &values, &branches, &vec![0x1a; results], last], results)
}

async fn submit(stack: &Stack, file: &str, module: &[u8]) -> JobId {
    stack.write("job.toml", file);
    stack.write("model.wasm", module);
    stack.cli(&["submit", "job.toml", "--detach"]).await.output().trim().parse().unwrap()
}

async fn run_a_small_module(stack: &Stack) {
    let id = submit(stack, &wasm_job(5, ""), &module("(call $output (i32.const 0) (f64.const 3))")).await;
    assert_eq!(stack.api.result(id).await.variants[0].metrics["y"].mean, Some(3.0));
}

fn about(process: Pid, file: &str) -> String {
    fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default()
}

fn is_compiler(process: Pid) -> bool {
    about(process, "cmdline").starts_with("muster-compiler")
}

fn compilers(node: &Process) -> Vec<Pid> {
    let all =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_child = |process| about(process, "status").contains(&format!("PPid:\t{}\n", node.pid));
    all.map(Pid::from_raw).filter(|&process| is_compiler(process) && is_child(process)).collect()
}

async fn compiler(node: &Process) -> Pid {
    eventually("a compiler to start", async || compilers(node).pop()).await
}

#[tokio::test]
async fn a_slow_module_is_compiled_once_while_other_modules_run() {
    let stack = Stack::start("").await;
    let node = stack.start_node("node", stack.node_command("node").args(["--slots", "3"])).await;
    let first = submit(&stack, &wasm_job(1, ""), &slow_module()).await;
    let shared = compiler(&node).await;
    let second = submit(&stack, &wasm_job(1, ""), &slow_module()).await;
    stack.until_any(&format!("muster.claims WHERE status = 'live' AND job_id = '{second}'")).await;
    run_a_small_module(&stack).await;
    assert_eq!(compilers(&node), [shared]);

    stack.api.cancel(first).await;
    run_a_small_module(&stack).await;
    assert_eq!(compilers(&node), [shared]);
    stack.api.cancel(second).await;
    until("the compiler to end", async || !is_compiler(shared)).await;
}

#[tokio::test]
async fn a_compiler_ends_with_its_job_or_its_node() {
    let stack = Stack::start("").await;
    let mut node = stack.node("node").await;
    let id = submit(&stack, &wasm_job(1, ""), &slow_module()).await;
    let cancelled = compiler(&node).await;
    stack.api.cancel(id).await;
    run_a_small_module(&stack).await;
    until("the compiler to end", async || !is_compiler(cancelled)).await;

    submit(&stack, &wasm_job(1, ""), &slow_module()).await;
    let orphan = compiler(&node).await;
    node.kill().await;
    until("the compiler to end", async || !is_compiler(orphan)).await;
}

#[tokio::test]
async fn a_module_past_the_compilers_limits_fails_its_job_and_the_node_goes_on() {
    let stack = Stack::start("").await;
    let node = stack.node("node").await;
    let hungry = submit(&stack, &wasm_job(1, ""), &hungry_module()).await;
    stack.cli(&["watch", &hungry.to_string()]).await.assert_fails(1, "more than 2048 MiB of memory");

    let slow = submit(&stack, &wasm_job(1, ""), &slow_module()).await;
    let hurried = compiler(&node).await;
    until("its limit to be set", async || {
        about(hurried, "limits")
            .lines()
            .any(|line| line.starts_with("Max cpu time") && line.contains(" 300 "))
    })
    .await;
    // As if that time had passed.
    Process::run(Command::new("prlimit").args(["--cpu=1:", &format!("--pid={hurried}")])).await.output();
    stack.cli(&["watch", &slow.to_string()]).await.assert_fails(1, "more than 300 s of processor time");
    run_a_small_module(&stack).await;
}

#[tokio::test]
async fn a_sentinel_admits_a_job_without_validating_at_length() {
    let stack = Stack::start("").await;
    submit(&stack, &wasm_job(1, ""), &branching_module(1000, &[])).await;
    let fuels = Vec::from_iter(1..=2000);
    submit(&stack, &wasm_job(1, &format!("[sweep]\nmodel.fuel = {fuels:?}")), &slow_module()).await;
    assert_eq!(stack.count("muster.jobs").await, 2);
}

#[tokio::test]
async fn code_that_was_too_costly_to_check_at_once_is_still_checked_before_it_runs() {
    // A `drop` with nothing to drop.
    let folder =
        |results| Folder::with_job(&wasm_job(1, "")).and("model.wasm", branching_module(results, &[0x1a]));
    folder(1).run().await.assert_fails(2, "model.module: the module is not valid here");
    let failed = folder(30).run().await;
    failed.assert_fails(1, "cannot load the module");
    assert_contains(&failed.stderr, "the module is not valid here");
}
