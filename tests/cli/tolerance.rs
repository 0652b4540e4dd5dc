//! Crashes and hangs that a job puts up with.

use muster_engine::JobResult;

use crate::support::models::{
    command_job, module, python, starts, wasm_job, with_counted_script, with_script,
};
use crate::support::{Folder, assert_contains};

/// The one result that every size of chunk gives.
async fn tolerant_result(job: &str, name: &str, model: &[u8]) -> JobResult {
    let result = async |size: u64| {
        let file = format!("tolerated_failures = '10%'\nschedule.chunk_iterations = {size}\n{job}");
        Folder::with_job(&file).and(name, model).result().await
    };
    let (whole, parts) = tokio::join!(result(100), result(13));
    assert_eq!(whole.digest, parts.digest);
    whole
}

#[tokio::test]
async fn a_crash_or_a_hang_costs_only_its_own_iteration() {
    let script = python(
        "if i in (0, 12, 13): sys.exit(3)\nif i == 40: os.kill(os.getpid(), 11)\nif i == 99: time.sleep(600)",
    );
    let result = tolerant_result(&command_job(100, "timeout_secs = 5"), "model.py", script.as_bytes()).await;
    assert_eq!(result.variants[0].invalid_iterations, [0, 12, 13, 40, 99]);
}

#[tokio::test]
async fn the_culprit_is_found_when_its_neighbours_answers_die_with_it() {
    let script = "import json, sys\nrequests = [json.loads(line) for line in sys.stdin]\n\
                  answers = [{'y': 1 / (request['iteration'] - 57)} for request in requests]\n\
                  for answer in answers: print(json.dumps(answer))";
    let result = tolerant_result(&command_job(100, ""), "model.py", script.as_bytes()).await;
    assert_eq!(result.variants[0].invalid_iterations, [57]);
    with_script(100, "[schedule]\nchunk_iterations = 100", script)
        .run()
        .await
        .assert_fails(1, "--iteration 57");
}

#[tokio::test]
async fn an_iteration_is_not_blamed_for_what_the_one_before_did() {
    let script = python("if i in (12, 30): print(json.dumps({'error': 'diverged'})); sys.exit(1)");
    let result = tolerant_result(&command_job(100, "repeatable = true"), "model.py", script.as_bytes()).await;
    assert_eq!(result.variants[0].invalid_iterations, [12, 30]);
}

#[tokio::test]
async fn a_trap_or_a_broken_limit_costs_only_its_own_iteration() {
    let body = "(call $output (i32.const 0) (f64.const 1))
                (if (i64.eq (call $iteration) (i64.const 5)) (then unreachable))
                (if (i64.eq (call $iteration) (i64.const 26)) (then (loop (br 0))))
                (if (i64.eq (call $iteration) (i64.const 70)) (then (drop (memory.grow (i32.const 9999)))))";
    let job = wasm_job(100, "fuel = 1e6");
    let result = tolerant_result(&job, "model.wasm", &module(body)).await;
    assert_eq!(result.variants[0].invalid_iterations, [5, 26, 70]);
    Folder::with_job(&job)
        .and("model.wasm", module(body))
        .run()
        .await
        .assert_fails(1, "tolerated_failures = ");
}

#[tokio::test]
async fn a_job_without_tolerance_is_told_of_it_and_one_with_too_little_fails() {
    let script = python("1 / (i % 10 - 3)");
    with_script(100, "", &script).run().await.assert_fails(1, "tolerated_failures = \"0.1%\"");
    let file =
        format!("tolerated_failures = '2%'\nschedule.chunk_iterations = 100\n{}", command_job(100, ""));
    let failed = Folder::with_job(&file).and("model.py", script).run().await;
    failed.assert_fails(1, "than `tolerated_failures` allows");
    assert_contains(&failed.stderr, "ZeroDivisionError");
}

#[tokio::test]
async fn a_broken_program_is_not_tolerated() {
    let file =
        format!("tolerated_failures = '10%'\nschedule.chunk_iterations = 1\n{}", command_job(1_000_000, ""));
    for (script, message, starts_max) in [
        (format!("import absent\n{}", python("")), "No module named 'absent'", 1),
        (python("y = 'many'"), "not a number", 1),
        // The probes beside its 32 iterations crash too.
        (python("y = typo"), "failed 32 times, and never answered", 100),
    ] {
        let folder = with_counted_script(&file, &script);
        folder.run().await.assert_fails(1, message);
        assert!(starts(&folder) <= starts_max, "{message}");
    }
}

#[tokio::test]
async fn probes_are_marked_and_may_crash_or_hang_in_any_job() {
    let body = "if x > 4.5: assert request['probe']; open(note, 'a').write('.'); sys.exit(1)\n\
                if x < -4.5 and not os.path.exists(note + '.hung'): open(note + '.hung', 'w'); time.sleep(600)";
    let file = command_job(500, "timeout_secs = 1000")
        .replace("uniform = { min = 0, max = 1 }", "normal = { mean = 0, std_dev = 1 }");
    let folder = Folder::with_job(&file);
    let note = folder.path().join("note");
    let folder = folder.and("model.py", format!("note = {note:?}\n{}", python(body)));
    assert!(folder.result().await.variants[0].invalid_iterations.is_empty());
    assert!(note.exists() && note.with_extension("hung").exists());
}

#[tokio::test]
async fn reasons_are_tallied_in_the_models_own_words() {
    let reasons = |result: JobResult| {
        let reasons = result.variants[0].invalid_reasons.iter();
        reasons.map(|tallied| format!("{} {}", tallied.count, tallied.reason)).collect::<Vec<_>>()
    };
    let script =
        python("if i < 3: print(json.dumps({'error': 'no root'})); continue\nif i == 50: sys.exit(4)");
    assert_eq!(
        reasons(tolerant_result(&command_job(100, ""), "model.py", script.as_bytes()).await),
        ["3 no root", "1 the program exited with code 4, without an answer like {\"y\": 1.5}"]
    );
    let prints = module("(drop (call $write (i32.const 1) (i32.const 16) (i32.const 1) (i32.const 0)))");
    assert_eq!(reasons(tolerant_result(&wasm_job(100, ""), "model.wasm", &prints).await), ["100 hello"]);
}
