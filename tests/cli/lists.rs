//! Texts, lists and series, into and out of users' programs.

use muster_engine::JobResult;

use crate::support::{Folder, assert_covers};

const START: &str = "iterations = 3000\nsteps = 3\nrarest_event = 0.01\nmetrics.top = 'highest(level)'\n\
    inputs.rain = { uniform = { min = 0, max = 2 }, each_step = true }\n\
    inputs.weights = [1, 10, 100]\ninputs.site = 'dam'\n[model]\noutputs = ['letters']\nseries = ['level']\n";

/// The level at each step is that step's rain times its weight.
fn assert_weighted(result: &JobResult) {
    let variant = &result.variants[0];
    assert_eq!(variant.metrics["letters"].mean, Some(3.0));
    let level = &variant.series["level"];
    assert_eq!(level.steps, [1, 2, 3]);
    for (step, weight) in [1.0, 10.0, 100.0].into_iter().enumerate() {
        assert_covers(level.low[step], level.high[step], weight);
    }
    assert!(variant.metrics["top"].mean > level.mean[2]);
}

#[tokio::test]
async fn a_command_reads_and_returns_lists() {
    let script = "import json, sys\nfor line in sys.stdin:\n    given = json.loads(line)['inputs']\n    \
                  level = [rain * weight for rain, weight in zip(given['rain'], given['weights'])]\n    \
                  print(json.dumps({'letters': len(given['site']), 'level': level}))";
    let job = format!("{START}kind = 'command'\ncommand = ['python3', 'model.py']\nfiles = ['model.py']");
    assert_weighted(&Folder::with_job(&job).and("model.py", script).result().await);
    let short = Folder::with_job(&job).and("model.py", script.replace(": level}", ": level[1:]}"));
    short.run().await.assert_fails(1, "has 2 values, and the job has 3 `steps`");
}

#[tokio::test]
async fn a_module_reads_and_returns_lists() {
    let module = r#"(module
        (import "muster" "input_length" (func $length (param i32) (result i32)))
        (import "muster" "input_at" (func $at (param i32 i32) (result f64)))
        (import "muster" "series" (func $series (param i32 i32 f64)))
        (import "muster" "output" (func $output (param i32 f64)))
        (func (export "simulate") (local $step i32)
            (call $output (i32.const 0) (f64.convert_i32_u (call $length (i32.const 2))))
            (loop $steps
                (call $series (i32.const 0) (local.get $step)
                    (f64.mul (call $at (i32.const 0) (local.get $step)) (call $at (i32.const 1) (local.get $step))))
                (local.set $step (i32.add (local.get $step) (i32.const 1)))
                (br_if $steps (i32.lt_u (local.get $step) (call $length (i32.const 0)))))))"#;
    let job = format!("{START}kind = 'wasm'\nmodule = 'model.wasm'\ninputs = ['rain', 'weights', 'site']");
    assert_weighted(
        &Folder::with_job(&job).and("model.wasm", wat::parse_str(module).unwrap()).result().await,
    );
}
