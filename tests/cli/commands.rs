//! Command models, as people really write them.

use muster_engine::JobResult;
use nix::sys::signal::Signal;
use tokio::process::Command;

use crate::support::models::{
    command_job, hang_with_a_runaway, python, runaway_ends, runaway_starts, starts, with_counted_script,
    with_script,
};
use crate::support::{Folder, Process, assert_contains, muster, reference};

/// What a script that answers with `x` must give.
fn echo_digest(iterations: u64) -> Option<String> {
    reference(&format!(
        "iterations = {iterations}\ninputs.x.uniform = {{ min = 0, max = 1 }}\nmetrics.y = 'x'"
    ))
    .digest
}

#[tokio::test]
async fn stray_prints_and_a_flood_on_stderr_change_nothing() {
    let noisy =
        "print('debug', {'y': 1}); print(line); print('working...', end=''); sys.stderr.write('e' * 5000)";
    assert_eq!(with_script(2000, "", &python(noisy)).result().await.digest, echo_digest(2000));
    let from_windows = format!("\u{feff}{}", python("").replace('\n', "\r\n"));
    assert_eq!(with_script(2000, "", &from_windows).result().await.digest, echo_digest(2000));
}

#[tokio::test]
async fn a_program_starts_once_for_all_blocks_rounds_and_variants() {
    let file =
        format!("target_error = 0.01\n{}", command_job(100_000, "[variants.v]\ninputs.x.uniform.min = 0.5"));
    let folder = with_counted_script(&file, &python("y = x + random.Random(request['seed']).random()"));
    assert!(folder.result().await.variants[1].iterations > 2000);
    assert_eq!(starts(&folder), 1);
}

#[tokio::test]
async fn a_slow_start_is_not_repeated_for_each_batch() {
    let file = command_job(200, "[schedule]\nchunk_iterations = 10");
    let before_reading =
        with_counted_script(&file, &format!("import time\ntime.sleep(3.05)\n{}", python("")));
    let after_reading =
        with_counted_script(&file, &format!("wait = 3.1\n{}", python("time.sleep(wait); wait = 0")));
    let results = tokio::join!(before_reading.result(), after_reading.result());
    assert_eq!([results.0.digest, results.1.digest], [echo_digest(200), echo_digest(200)]);
    assert_eq!(starts(&before_reading), 1);
    assert!(starts(&after_reading) <= 4);
}

#[tokio::test]
async fn check_counts_each_start_in_its_estimate() {
    let estimate = async |more| {
        let folder = with_script(100, more, &format!("import time\ntime.sleep(1)\n{}", python("")));
        let check: serde_json::Value =
            folder.muster(&["check", "job.toml", "--json", "--threads", "1"]).await.json();
        check["estimated_secs"].as_f64().unwrap()
    };
    assert!(estimate("").await > 0.9);
    assert!(estimate("[sweep]\nmodel.env.DEPTH = [1, 2, 3]").await > 3.6);
}

#[tokio::test]
async fn answers_as_r_writes_them_are_read() {
    let body = "print('{\"y\":%s}' % {2: '[\"NA\"]', 4: '\"Inf\"', 5: '[true]'}.get(i, '[0.5]') \
                if i != 7 else '{\"error\":[\"singular\"]}'); continue";
    let folder = with_script(8, "", &python(body));
    let variant = &folder.result().await.variants[0];
    assert_eq!((variant.metrics["y"].mean, &variant.invalid_iterations), (Some(0.6), &vec![2, 4, 7]));
    assert_contains(
        &folder.muster(&["replay", "job.toml", "--iteration", "7"]).await.stdout,
        "error: singular",
    );
}

#[tokio::test]
async fn a_c_program_that_never_flushes_works() {
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int main(void) {
            char line[999];
            while (fgets(line, sizeof line, stdin)) printf("{\"y\": %.17g}\n", atof(strstr(line, "\"x\":") + 4));
        }"#;
    let file =
        command_job(3000, "").replace("'python3', 'model.py'", "'./model'").replace("'model.py'", "'model'");
    let folder = Folder::with_job(&file).and("model.c", source);
    assert_eq!(
        Process::run(Command::new("cc").args(["model.c", "-o", "model"]).current_dir(folder.path()))
            .await
            .code,
        Some(0)
    );
    assert_eq!(folder.result().await.digest, echo_digest(3000));
}

#[tokio::test]
async fn a_program_that_reads_all_before_it_answers_works() {
    let script = python("").replace("in sys.stdin:", "in sys.stdin.readlines():");
    assert_eq!(
        with_script(1500, "[schedule]\nchunk_iterations = 700", &script).result().await.digest,
        echo_digest(1500)
    );
}

#[tokio::test]
async fn errors_and_nans_are_invalid_iterations() {
    let script =
        python("if i == 3: y = float('nan')\nif i == 5: print(json.dumps({'error': 'no root'})); continue");
    let folder = with_script(10, "", &script);
    assert_eq!(folder.result().await.variants[0].invalid_iterations, [3, 5]);
    let replay = folder.muster(&["replay", "job.toml", "--iteration", "5"]).await.stdout;
    assert!(replay.contains("invalid") && replay.contains("error: no root"), "{replay}");
}

#[tokio::test]
async fn a_failure_names_its_iteration_shows_the_log_and_gives_a_replay_command() {
    for (body, message, log) in [
        ("1 / (i - 7)", "exited with code 1", "ZeroDivisionError"),
        ("if i == 7: os.kill(os.getpid(), 11)", "was ended by SIGSEGV", ""),
        ("if i == 7: bytearray(1 << 30)", "exited with code 1", "MemoryError"),
        ("if i == 7: y = 'seven'", "not a number", ""),
        (
            "while i == 7: sys.stderr.write('again and again\\n')",
            "no answer within `timeout_secs`",
            "again and again",
        ),
        (
            "while i == 7: sys.stdout.write('no newline ' * 999)",
            "no answer within `timeout_secs`",
            "no newline",
        ),
    ] {
        let failed = with_script(100, "timeout_secs = 5\nmemory_mb = 300", &python(body)).run().await;
        failed.assert_fails(1, message);
        assert_contains(&failed.stderr, log);
        assert_contains(&failed.stderr, "muster replay job.toml --iteration 7");
        assert!(failed.stderr.len() < 12_000);
    }
    with_script(9, "", &python("").replace("{'y'", "{'why'"))
        .run()
        .await
        .assert_fails(1, "without an answer like {\"y\": 1.5}");
    with_script(999, "", &python("print('{\"y\": 0}')")).run().await.assert_fails(1, "more answers");
    let missing = Folder::with_job(&command_job(9, "").replace("python3", "pyhton3")).and("model.py", "");
    missing.run().await.assert_fails(1, "cannot start pyhton3");
}

#[tokio::test]
async fn a_program_gets_a_scratch_copy_no_shell_and_no_secrets() {
    let body = "y = int('MUSTER_TOKEN' not in os.environ and sys.argv[1] == '$HOME; x' and os.listdir() == ['model.py'])\n\
                assert request['seed'] < 2**53\nopen('model.py', 'a').write('# changed')";
    let file = command_job(1, "").replace("'python3', 'model.py'", "'python3', 'model.py', '$HOME; x'");
    let folder = Folder::with_job(&file).and("model.py", python(body));
    let run =
        Process::run(muster(folder.path()).args(["run", "job.toml", "--json"]).env("MUSTER_TOKEN", "secret"))
            .await;
    assert_eq!(run.json::<JobResult>().variants[0].metrics["y"].mean, Some(1.0));
    assert_eq!(std::fs::read_to_string(folder.path().join("model.py")).unwrap(), python(body));
}

#[tokio::test]
async fn a_time_out_ctrl_c_and_sigkill_each_end_the_whole_process_tree() {
    for (more, signal) in
        [("timeout_secs = 4", None), ("", Some(Signal::SIGINT)), ("", Some(Signal::SIGKILL))]
    {
        let folder = Folder::with_job(&command_job(1, more));
        let note = folder.path().join("note");
        let folder = folder.and("model.py", python(&hang_with_a_runaway(&note)));
        let mut run = Process::start(muster(folder.path()).args(["run", "job.toml"]));
        runaway_starts(&note).await;
        signal.into_iter().for_each(|signal| run.signal(signal));
        assert_ne!(run.finish().await.code, Some(0));
        runaway_ends(&note).await;
    }
}

#[tokio::test]
async fn unsafe_and_missing_files_are_refused_by_field() {
    for (path, message) in [
        ("../model.py", "without `..`"),
        ("/etc/hostname", "must be a relative path"),
        ("absent.py", "cannot read"),
    ] {
        let failed = Folder::with_job(
            &command_job(1, "").replace("files = ['model.py']", &format!("files = ['{path}']")),
        )
        .run()
        .await;
        failed.assert_fails(2, "model.files[0]");
        assert_contains(&failed.stderr, message);
    }
}
